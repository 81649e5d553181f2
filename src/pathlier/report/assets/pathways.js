// The table of pathways and their details, kept in step with the page's address.

class PathwayBrowser {
  constructor(root, study) {
    Object.assign(this, { study, filters: null, holding: new Map() });
    this.address = new Address((state) => this.show(state));
    this.names = new NameIndex(study.details.map(({ pathway }) => pathway));
    this.controls = [...root.querySelectorAll("[name]")];
    this.table = new SortableTable(root, study.pathways, {
      fileName: "pathways.tsv",
      cells: { pathway: (row) => this.nameCell(row), result: (row) => this.resultCell(row) },
      onSort: (sort) => this.address.change({ sort }),
    });
    const close = () =>
      this.address.state.has("pathway") && this.address.change(NO_PATHWAY, { isStep: true });
    this.detail = new PathwayDetail(document.querySelector("#detail"), study, close);
    root.addEventListener("input", ({ target }) => {
      this.address.change({
        [target.name]: target.type === "checkbox" && !target.checked ? "" : target.value,
      });
    });
    this.show(this.address.state);
    this.address.scroll();
  }

  show(state) {
    const [search, sort, only, among] = ["search", "sort", "only", "among"].map(
      (key) => state.get(key) ?? "",
    );
    for (const control of this.controls) {
      if (control.type === "checkbox") control.checked = state.has(control.name);
      else control.value = state.get(control.name) ?? "";
    }
    // Opening a pathway leaves the table as it is: as far unfolded, and with the focus where it was.
    const filters = JSON.stringify([search, sort, only, among]);
    if (filters !== this.filters) this.list(search, sort, only, among);
    this.filters = filters;
    const agrees = (detail, key) => !state.has(key) || detail[key] === state.get(key);
    const rowWith = (...keys) =>
      this.study.details.findIndex(
        (detail) => detail.pathway === state.get("pathway") && keys.every((key) => agrees(detail, key)),
      );
    this.detail.show([rowWith("class", "direction"), rowWith("class")].find((row) => row >= 0) ?? -1);
  }

  list(search, sort, only, among) {
    const { details } = this.study;
    const closeness = this.names.match(search);
    this.holding = this.setsHolding(search);
    const isWanted = (row) =>
      (closeness[row] || this.holding.has(details[row].set)) &&
      (!only || details[row].isFinding) &&
      (!among || details[row].class === among);
    const rows = [...details.keys()].filter(isWanted).sort((a, b) => closeness[b] - closeness[a]);
    const folded = new Map();
    // A search shows every match, since its group's leader may not be one.
    const isFolded = (row) => only && !search && details[row].leader !== null;
    for (const row of rows.filter(isFolded)) {
      folded.set(details[row].leader, [...(folded.get(details[row].leader) ?? []), row]);
    }
    this.table.show(
      rows.filter((row) => !isFolded(row)),
      sort,
      folded,
    );
  }

  // The sets that hold the gene of this name, each with its spelling.
  setsHolding(typed) {
    const { geneNames, members } = this.study;
    const gene = geneNames.findIndex((name) => name.toUpperCase() === typed.trim().toUpperCase());
    const sets = [...members.keys()].filter((set) => gene >= 0 && members[set].includes(gene));
    return new Map(sets.map((set) => [set, geneNames[gene]]));
  }

  nameCell(row) {
    const detail = this.study.details[row];
    const tags = [detail.collection, this.holding.has(detail.set) && `holds ${this.holding.get(detail.set)}`];
    return [detailLink(detail, detail.title), tags.filter(Boolean).map((text) => [" ", tag(text)])];
  }

  resultCell(row) {
    return this.study.details[row].marks.map(([text, kind]) => [tag(text, kind), " "]);
  }
}

function showGenes(root, genes) {
  const table = new SortableTable(root, genes, { fileName: "genes.tsv" });
  const names = genes.values.gene.map((name) => name.toUpperCase());
  const list = (typed) => {
    const rows = [...names.keys()].filter((row) => names[row].includes(typed));
    table.show(
      rows.sort((a, b) => (names[b] === typed) - (names[a] === typed)),
      table.sort,
    );
  };
  root.addEventListener("input", ({ target }) => list(target.value.trim().toUpperCase()));
  list("");
}

async function showPathways({ tables, scores, cells }) {
  const parts = await Promise.all([tables, scores, cells].map(unpacked));
  const study = { ...JSON.parse(new TextDecoder().decode(parts[0])), scores: parts[1], cells: parts[2] };
  new PathwayBrowser(document.querySelector("#pathway-table"), study);
  if (study.genes) showGenes(document.querySelector("#gene-table"), study.genes);
}

if (pageData.pathways) showPathways(pageData.pathways);
