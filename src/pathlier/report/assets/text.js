// Building elements and writing values. Users' names only ever become text nodes.

function element(tag, attributes, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return node;
}

function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

function tag(text, kind = "") {
  return element("span", { class: `tag ${kind}` }, text);
}

// A cell that a spreadsheet shows as it is: never a formula, and never split in two.
function spreadsheetCell(value) {
  if (typeof value !== "string") return String(value ?? "");
  const line = value.replace(/[\p{Cc}\u2028\u2029]/gu, " ");
  // A spreadsheet may split a TSV at commas or semicolons too, so the text after one is also a cell.
  const inert = line.replace(/(^|[,;])(?=[\s"]*[=+\-@＝＋－＠])/g, "$1'");
  return /[",;]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}

function downloadTable(name, header, rows) {
  const lines = [header, ...rows].map((row) => `${row.map(spreadsheetCell).join("\t")}\n`);
  // Without the byte order mark, Excel garbles non-Latin names.
  saveFile(name, ["\ufeff", ...lines], "text/tab-separated-values");
}

function saveFile(name, parts, type) {
  const address = URL.createObjectURL(new Blob(parts, { type }));
  element("a", { href: address, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60000);
}

// A user's name as part of a file's name.
function fileStem(name) {
  return name.replace(/[^\p{L}\p{N}-]+/gu, "_").slice(0, 60);
}
