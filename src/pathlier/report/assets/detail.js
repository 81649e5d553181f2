// One pathway's detail: its evidence in words, its score by outcome, its map and its genes.

class PathwayDetail {
  // `close()` asks the page to close it. report/pathway_details.py describes `study`.
  constructor(dialog, study, close) {
    Object.assign(this, { dialog, study, row: -1 });
    dialog.querySelector(".close").addEventListener("click", close);
    dialog.addEventListener("close", () => dialog.open || close());
    // A drag that selects text may end on the backdrop, so the press must have begun there too.
    let pressed = null;
    dialog.addEventListener("pointerdown", (event) => (pressed = event.target));
    dialog.addEventListener("click", (event) => event.target === dialog && pressed === dialog && close());
  }

  // A row of the pathway table, or -1 for none.
  show(row) {
    if (row === this.row) return;
    this.row = row;
    if (row < 0) return this.dialog.close();
    const body = this.dialog.querySelector("#detail-body");
    const detail = this.study.details[row];
    body.replaceChildren(this.words(detail));
    if (!this.dialog.open) this.dialog.showModal();
    if (detail.score) {
      const column = body.querySelector(".columns").appendChild(element("div", {}));
      column.append(this.scoreFigure(detail, column.clientWidth));
    }
    filled(body, {}, [this.mapFigure(detail, body.clientWidth), this.geneTable(detail)]);
    this.dialog.scrollTop = 0;
  }

  words(detail) {
    const { details } = this.study;
    const paragraphs = detail.evidence.map(([heading, text]) => [
      element("h3", {}, heading),
      element("p", {}, text),
    ]);
    const leader = detail.leader ?? this.row;
    const overlapping = details.filter((other, row) => (other.leader ?? row) === leader && other !== detail);
    const siblings = details.filter((other) => other.pathway === detail.pathway && other !== detail);
    return element(
      "div",
      {},
      element("h2", { id: "detail-title" }, detail.title),
      element(
        "p",
        { class: "quiet small" },
        detail.title !== detail.pathway && `${detail.pathway} · `,
        detail.movement,
      ),
      element(
        "div",
        { class: "columns" },
        element(
          "div",
          {},
          paragraphs,
          linkList(
            `${counted(overlapping.length, "other finding")} with the same leading genes`,
            overlapping,
            "title",
          ),
          linkList(`${counted(siblings.length, "other row")} of this pathway`, siblings, "movement"),
        ),
      ),
    );
  }

  figureTitle(detail) {
    return `${pageData.simulated ? "SIMULATED: " : ""}${detail.title}`;
  }

  scoreFigure(detail, width) {
    const { outcome, scores } = this.study;
    const { start, stride, median, step, middle, name } = detail.score;
    const codes = scores.subarray(start, start + Math.ceil(outcome.group.length / stride));
    const point = (at) => ({
      sample: at * stride,
      score: median + (codes[at] - middle - 0.5) * step,
      isHigh: codes[at] > middle,
    });
    const points = [...codes.keys()].filter((at) => codes[at]).map(point);
    const thinned = stride > 1 ? ` To keep the page small, one sample in ${stride} is shown.` : "";
    const meaning = detail.direction === "silencing" ? " A high score means more silencing." : "";
    const { svg, caption } = scorePlot(outcome, points, {
      width,
      title: this.figureTitle(detail),
      scoreName: name,
    });
    return savableFigure(
      svg,
      `${caption}${meaning}${thinned} ${outcome.caveat}`,
      `${fileStem(detail.pathway)}_score.svg`,
    );
  }

  mapFigure(detail, width) {
    if (!detail.map.length) return null;
    const { outcome, map, cells } = this.study;
    const rows = detail.map.map((row) => ({
      gene: map.genes[row],
      layer: map.layers[row],
      cells: cells.subarray(row * map.samples.length, (row + 1) * map.samples.length),
    }));
    const svg = geneMap(outcome, map.samples, rows, { width, title: this.figureTitle(detail) });
    svg.classList.add("gene-map");
    return savableFigure(svg, map.caption, `${fileStem(detail.pathway)}_map.svg`);
  }

  geneTable(detail) {
    const { genes, geneNames, members } = this.study;
    const inside = new Set(members[detail.set].map((gene) => geneNames[gene]));
    if (!genes || !inside.size) return null;
    const { gene, class: classes } = genes.values;
    const rows = [...gene.keys()].filter(
      (row) => inside.has(gene[row]) && (!classes || classes[row] === detail.class),
    );
    const mapped = new Set(detail.map.map((row) => this.study.map.genes[row]));
    rows.sort((a, b) => mapped.has(gene[b]) - mapped.has(gene[a]));
    const root = document.querySelector("#pathway-genes").content.cloneNode(true).firstElementChild;
    new SortableTable(root, genes, { fileName: `${fileStem(detail.pathway)}_genes.tsv` }).show(rows);
    return root;
  }
}

function detailLink(detail, text) {
  return pathwayLink(detail.pathway, text, { direction: detail.direction, class: detail.class });
}

function linkList(summary, details, key) {
  const items = details.map((detail) => element("li", {}, detailLink(detail, detail[key])));
  return (
    items.length > 0 &&
    element("details", {}, element("summary", {}, summary), element("ul", { class: "small" }, items))
  );
}
