// The patient view: finding one sample, and showing the sheet that report/patient_view.py made for it.

const BARCODE = /^(TCGA-\w\w-\w{4}|TARGET-\d\d-\w+?)(-\d\d[A-Z]?(-.*)?)?$/;

class PatientView {
  constructor(root, patients) {
    Object.assign(this, patients);
    this.view = root.querySelector("#patient-view");
    this.search = root.querySelector("input[type=search]");
    this.picker = root.querySelector("select");
    this.status = root.querySelector("[role=status]");
    this.buttons = root.querySelectorAll(".controls button");
    this.title = document.title;
    this.search.addEventListener("input", () => this.list());
    this.picker.addEventListener("change", () => this.show());
    root.querySelector(".print").addEventListener("click", () => window.print());
    root.querySelector(".download").addEventListener("click", () => this.save());
    root.querySelector(".close").addEventListener("click", () => {
      this.search.value = "";
      this.list();
    });
    this.list();
  }

  label(place) {
    const [sample, patient] = [this.samples[place], this.patients[place]];
    return sample.toUpperCase().includes(patient.toUpperCase()) ? sample : `${patient} (sample ${sample})`;
  }

  // The samples that the text names, by the first rule that any meets. Part of an ID names nobody.
  named(text) {
    const key = (id) => id.toUpperCase().replace(/[\s._]/g, "-");
    const rules = [
      (sample) => sample === text,
      (_, patient) => patient === text,
      (sample, patient) => [key(sample), key(patient)].includes(key(text)),
      (sample) => isSameSample(key(text), key(sample)),
    ];
    const places = [...this.samples.keys()];
    const found = rules.map((rule) => places.filter((at) => rule(this.samples[at], this.patients[at])));
    return found.find((matches) => matches.length) ?? [];
  }

  list() {
    const text = this.search.value.trim();
    const named = text ? this.named(text) : [];
    const contains = (place) => this.label(place).toLowerCase().includes(text.toLowerCase());
    const listed = named.length ? named : [...this.samples.keys()].filter(contains);
    this.picker.replaceChildren(
      element("option", { value: "" }, `Choose from ${counted(listed.length, "sample")}`),
      ...listed.map((place) => element("option", { value: place }, this.label(place))),
    );
    if (named.length === 1) this.picker.value = named[0];
    const first = listed.slice(0, 10).map((place) => this.label(place));
    const matches = `Choose one of the matches: ${first.join(", ")}${listed.length > 10 ? " and more" : ""}.`;
    this.status.textContent =
      !text || named.length === 1 ? "" : listed.length ? matches : "No sample matches.";
    this.show();
  }

  async show() {
    const place = this.picker.value;
    this.view.replaceChildren();
    document.title = place ? `${this.samples[place]} · pathlier` : this.title;
    for (const button of this.buttons) button.disabled = !place;
    if (!place) return;
    this.unpacked ??= unpacked(this.sheets).then((bytes) => JSON.parse(new TextDecoder().decode(bytes)));
    const sheets = await this.unpacked;
    if (this.picker.value !== place) return;
    this.view.innerHTML = sheets[place]; // escaped by the template
    for (const name of this.view.querySelectorAll(".percentiles [title]")) {
      name.replaceChildren(pathwayLink(name.title, name.textContent));
    }
  }

  save() {
    const sample = this.samples[this.picker.value];
    const table = [...this.view.querySelectorAll(".hits")].at(-1);
    const headings = [...(table?.tHead.rows[0].cells ?? [])].map((cell) => cell.textContent);
    const rows = [...(table?.querySelectorAll("tbody td:has(b)") ?? [])].map((cell) => {
      const row = cell.parentElement;
      const figures = cell.textContent.match(/[-+]?\d+\.\d+/g) ?? [];
      return [
        ...[sample, row.cells[0].firstChild.textContent.trim(), headings[cell.cellIndex], cell.className],
        ...[cell.firstChild.textContent, ...[0, 1, 2].map((at) => figures[at] && Number(figures[at]))],
        row.querySelector(".drugs")?.textContent ?? "",
      ];
    });
    const header = [
      "sample",
      "gene",
      "layer",
      "direction",
      "change",
      "value",
      "reference_median",
      "z",
      "drugs",
    ];
    downloadTable(`calls_${fileStem(sample)}.tsv`, header, rows);
  }
}

// Whether one barcode is a longer form of the other. A patient's own barcode heads her tumour's column.
function isSameSample(wanted, known) {
  const [one, other] = [wanted.match(BARCODE), known.match(BARCODE)];
  if (!one || !other || one[1] !== other[1]) return false;
  return other[2] ? wanted.startsWith(known) || known.startsWith(wanted) : !one[2]?.startsWith("-1");
}

if (pageData.patients) new PatientView(document.querySelector("#patients"), pageData.patients);
