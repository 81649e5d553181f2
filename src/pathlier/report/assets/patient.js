// The patient view: the pathways, genes and layers that are hit in one case, and any drug targets.

const PATHWAYS_WITHOUT_FINDINGS = 5;
const CHIPS = 18;

class PatientView {
  constructor(root, report) {
    Object.assign(this, { report, patients: report.patients });
    const drawn = [...report.details.keys()].filter((at) => this.patients.members[at]);
    const findings = drawn.filter((at) => report.details[at].isFinding);
    this.shown = findings.length ? findings : drawn.slice(0, PATHWAYS_WITHOUT_FINDINGS);
    this.scope = this.describeScope(findings.length);
    this.view = root.querySelector("#patient-view");
    this.picker = root.querySelector("select");
    this.download = root.querySelector(".download");
    const search = root.querySelector("input[type=search]");
    search.addEventListener("input", () => this.list(search.value));
    this.picker.addEventListener("change", () => this.show());
    this.download.addEventListener("click", () => this.save());
    this.list("");
  }

  describeScope(findings) {
    const [one, many] = this.report.paper
      ? ["passes the published rule", "pass the published rule"]
      : ["is a finding", "are findings"];
    const all = this.patients.nFindings;
    if (!all) return `the ${counted(this.shown.length, "best-ranked pathway")}, none of which ${one}`;
    const cut = findings < all ? ` (the first ${findings} of ${all})` : "";
    return `the ${counted(findings, "distinct pathway")} that ${findings === 1 ? one : many}${cut}`;
  }

  label(sample) {
    const [id, patient] = [this.patients.cases[sample], this.patients.patients[sample]];
    return id.toUpperCase().includes(patient.toUpperCase()) ? id : `${patient} (sample ${id})`;
  }

  list(wanted) {
    const matches = (sample) => this.label(sample).toLowerCase().includes(wanted.trim().toLowerCase());
    const samples = [...this.patients.cases.keys()].filter(matches);
    this.picker.replaceChildren(
      ...samples.map((sample) => element("option", { value: sample }, this.label(sample))),
    );
    this.show();
  }

  // The picked case's hits among some genes: a list of { gene, layers }.
  hits(genes, direction) {
    const hits = hitsOf(this.patients, Number(this.picker.value), direction);
    return genes.filter((gene) => hits.has(gene)).map((gene) => ({ gene, layers: hits.get(gene) }));
  }

  targets(direction) {
    return this.hits(
      [...this.patients.genes.keys()].filter((gene) => drugsOf(this.patients, gene).length),
      direction,
    );
  }

  show() {
    this.download.disabled = !this.picker.value;
    if (!this.picker.value) {
      this.view.replaceChildren(
        element("p", {}, "No case matches. Outliers are called in cases, not in controls."),
      );
      return;
    }
    const sample = Number(this.picker.value);
    const lacking = this.patients.layers
      .filter((layer) => layer.lacking.includes(sample))
      .map((layer) => layer.label);
    const pathways = this.shown.map((place) => this.pathway(place)).filter(Boolean);
    const summary = `Hit in ${pathways.length} of ${this.scope}.`;
    const parts = [
      element("h3", {}, this.label(sample)),
      element(
        "p",
        { role: "status" },
        summary,
        lacking.length > 0 && ` Not measured in this sample: ${lacking.join(", ")}.`,
      ),
      folded(pathways, 6, "pathway", (items) => items),
      this.patients.drugs
        ? this.drugTargets()
        : element("p", { class: "quiet small" }, "No drug targets were given to this run."),
    ];
    this.view.replaceChildren(element("div", {}, ...parts));
  }

  pathway(place) {
    const { title, direction, inControls } = this.report.details[place];
    const hits = this.hits(this.patients.members[place], direction);
    if (!hits.length) return null;
    const weight = ({ gene, layers }) => layers.length + (drugsOf(this.patients, gene).length ? 100 : 0);
    const chips = hits.sort((a, b) => weight(b) - weight(a)).map((hit) => this.chip(hit, direction));
    const calls = hits.reduce((sum, hit) => sum + hit.layers.length, 0);
    const context = `${direction}: ${counted(calls, "call")} in ${counted(hits.length, "gene")}. ${inControls}.`;
    return element(
      "div",
      { class: "hit" },
      element(
        "div",
        {},
        element("p", {}, pathwayLink(this.report.details[place].pathway, title, { direction })),
        element("p", { class: "quiet context" }, context),
      ),
      element(
        "div",
        {},
        folded(chips, CHIPS, "gene", (items) => element("ul", { class: "chips" }, items)),
      ),
    );
  }

  chip({ gene, layers }, direction) {
    const isTarget = drugsOf(this.patients, gene).length > 0;
    const name = element("b", {}, this.patients.genes[gene]);
    return element(
      "li",
      {},
      name,
      this.moves(layers, direction),
      isTarget && [" ", tag("drug target", "amber")],
    );
  }

  moves(layers, direction) {
    return layers.map((layer) =>
      element(
        "span",
        { class: "move" },
        " ",
        swatch(`layer-${layer}`),
        moveOf(this.patients, layer, direction),
      ),
    );
  }

  drugTargets() {
    const inShown = new Set(this.shown.flatMap((place) => this.patients.members[place]));
    const targets = DIRECTIONS.flatMap((direction) =>
      this.targets(direction).map((hit) => ({ ...hit, direction })),
    );
    targets.sort((a, b) => inShown.has(b.gene) - inShown.has(a.gene) || b.layers.length - a.layers.length);
    const rows = targets.map(({ gene, layers, direction }) =>
      element(
        "div",
        { class: "hit target" },
        element("p", {}, element("b", {}, this.patients.genes[gene]), this.moves(layers, direction)),
        element("p", {}, drugNames(this.patients, gene)),
      ),
    );
    const scope = this.patients.hasAllDrugs
      ? "those of the pathways above first"
      : "in the top pathways only";
    const meaning = `Listed genes with a call, ${scope}. The list does not say whether a drug suits the direction of the change.`;
    return [
      element("h3", {}, `Drug targets hit: ${rows.length || "none"}`),
      element("p", { class: "quiet small" }, meaning),
      ...folded(rows, 8, "target", (items) => items),
    ];
  }

  save() {
    const { patients } = this;
    const sample = Number(this.picker.value);
    const rows = (pathway, direction, hits) =>
      hits.flatMap(({ gene, layers }) =>
        layers.map((layer) => [
          ...[patients.patients[sample], patients.cases[sample], pathway, direction],
          ...[patients.genes[gene], patients.layers[layer].name, drugsOf(patients, gene).join(", ")],
        ]),
      );
    const inPathways = this.shown.flatMap((place) => {
      const { pathway, direction } = this.report.details[place];
      return rows(pathway, direction, this.hits(patients.members[place], direction));
    });
    const targets = DIRECTIONS.flatMap((direction) => rows("", direction, this.targets(direction)));
    const header = ["patient", "sample", "pathway", "direction", "gene", "layer", "drugs"];
    const name = patients.cases[sample].replace(/[^\p{L}\p{N}-]+/gu, "_").slice(0, 60);
    downloadTable(`calls_${name}.tsv`, header, [...inPathways, ...targets]);
  }
}

// The first few items, and the rest behind a line that opens them.
function folded(items, most, noun, wrap) {
  if (items.length <= most + 2) return [wrap(items)].flat();
  const summary = element("summary", {}, counted(items.length - most, `more ${noun}`));
  return [wrap(items.slice(0, most)), element("details", {}, summary, wrap(items.slice(most)))].flat();
}

if (pageData.patients) {
  const { patients } = pageData;
  new PatientView(document.querySelector("#patients"), { ...patients, patients });
}
