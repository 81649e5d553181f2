// A table that sorts, pages and downloads. Only the rows on show are in the document.

const PAGE_ROWS = 15;

class SortableTable {
  // report/page_tables.py describes `values` and `columns`. `cells` has a function of the row for any
  // column that is more than text. `onSort(sort)` hears of a click on a heading, as "key" or "-key".
  constructor(root, { values, columns }, { fileName, cells = {}, onSort }) {
    Object.assign(this, { root, values, columns, cells, rows: [], folded: new Map(), sort: "" });
    this.onSort = onSort ?? ((sort) => this.show(this.rows, sort));
    this.body = element("tbody", {});
    this.headers = columns.map((column) => this.header(column));
    root
      .querySelector("table")
      .replaceChildren(element("thead", {}, element("tr", {}, this.headers)), this.body);
    root.querySelector(".more").addEventListener("click", () => this.fill(this.limit * 4));
    root.querySelector(".download").addEventListener("click", () => this.download(fileName));
  }

  header({ key, label, kind, descends }) {
    const [first, second] = descends ? [`-${key}`, key] : [key, `-${key}`];
    const button = element("button", { type: "button" }, label);
    button.addEventListener("click", () => this.onSort(this.sort === first ? second : first));
    return element("th", { scope: "col", class: kind }, button);
  }

  // `folded` maps a row to those that a click unfolds beneath it.
  show(rows, sort = "", folded = new Map()) {
    Object.assign(this, { rows, sort, folded });
    this.columns.forEach(({ key }, place) => {
      const order = { [key]: "ascending", [`-${key}`]: "descending" }[sort];
      this.headers[place].setAttribute("aria-sort", order ?? "none");
    });
    this.fill(PAGE_ROWS);
  }

  sorted() {
    const column = this.columns.find(({ key }) => key === this.sort.replace(/^-/, ""));
    if (!column) return this.rows;
    const keys = (column.kind !== "number" && column.text) || this.values[column.key];
    const order = this.sort.startsWith("-") ? -1 : 1;
    const isEmpty = (row) => keys[row] === null || keys[row] === "";
    const compare = (a, b) => (typeof a === "string" ? a.localeCompare(b) : a - b);
    return [...this.rows].sort((a, b) => isEmpty(a) - isEmpty(b) || order * compare(keys[a], keys[b]));
  }

  fill(limit) {
    this.limit = limit;
    const rows = this.sorted();
    this.body.replaceChildren(...rows.slice(0, limit).map((row) => this.line(row)));
    const shown = rows.length > limit ? `${limit.toLocaleString("en")} of ` : "";
    this.root.querySelector(".count").textContent = rows.length
      ? shown + counted(rows.length, "row")
      : "No row matches.";
    this.root.querySelector(".more").hidden = rows.length <= limit;
  }

  line(row, attributes = {}) {
    const cell = ({ key, label, kind, text }) =>
      element(
        "td",
        { class: kind, "data-label": label },
        this.cells[key]?.(row) ?? (text ?? this.values[key])[row],
      );
    const line = element("tr", attributes, this.columns.map(cell));
    if (this.folded.has(row)) line.firstChild.append(this.unfolder(line, this.folded.get(row)));
    return line;
  }

  unfolder(line, rows) {
    const attributes = { type: "button", class: "unfold", "aria-expanded": false };
    const button = element("button", attributes, counted(rows.length, "overlapping set"));
    let lines = [];
    button.addEventListener("click", () => {
      for (const each of lines) each.remove();
      lines = lines.length ? [] : rows.map((row) => this.line(row, { class: "folded" }));
      line.after(...lines);
      button.setAttribute("aria-expanded", lines.length > 0);
    });
    return button;
  }

  download(fileName) {
    const rows = this.sorted().flatMap((row) => [row, ...(this.folded.get(row) ?? [])]);
    const columns = Object.values(this.values);
    downloadTable(
      fileName,
      Object.keys(this.values),
      rows.map((row) => columns.map((column) => column[row])),
    );
  }
}
