// Figures drawn in the page as SVG. They are styled by attributes, so that a saved one looks the same.

const TITLE_ROOM = 26;
const LETTER_WIDTH = 6.6;

function colour(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

function shape(tag, attributes, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function line(x1, y1, x2, y2, stroke = colour("muted")) {
  return shape("line", { x1, y1, x2, y2, stroke });
}

function label(x, y, text, anchor = "middle", attributes = {}) {
  return shape("text", { x, y, dy: "0.35em", "text-anchor": anchor, ...attributes }, text);
}

function shortened(text, room) {
  const letters = [...text];
  const most = Math.max(Math.floor(room / LETTER_WIDTH), 2);
  return letters.length > most ? `${letters.slice(0, most - 1).join("")}…` : text;
}

// `parts` are drawn beneath the title, in a box of `width` by `height`.
function drawing(width, height, title, parts) {
  const [fill, full] = [colour("ink"), height + TITLE_ROOM];
  const font = { "font-family": "Helvetica, Arial, sans-serif", "font-size": 11, fill };
  return shape(
    "svg",
    { width, height: full, viewBox: `0 0 ${width} ${full}`, role: "img", "aria-label": title, ...font },
    shape("rect", { width, height: full, fill: "#fff" }),
    label(0, 10, shortened(title, width / 1.1), "start", { "font-weight": "bold" }),
    shape("g", { transform: `translate(0 ${TITLE_ROOM})` }, parts),
  );
}

// A linear map from values to pixels, with about five round values to mark.
function scale(values, from, to) {
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const span = high - low || 1;
  const power = 10 ** Math.floor(Math.log10(span / 5));
  const step = power * [1, 2, 5, 10].find((each) => span / (each * power) <= 5);
  const first = Math.ceil(low / step);
  const ticks = Array.from({ length: Math.floor(high / step) - first + 1 }, (_, at) => (first + at) * step);
  const place = (value) => Math.round(10 * (from + ((value - low) / span) * (to - from))) / 10;
  return Object.assign(place, { from, to, ticks: ticks.map((tick) => Number(tick.toPrecision(12))) });
}

function leftAxis(y, x, title) {
  const middle = (y.from + y.to) / 2;
  return [
    line(x, y.from, x, y.to),
    y.ticks.map((tick) => [line(x - 4, y(tick), x, y(tick)), label(x - 7, y(tick), `${tick}`, "end")]),
    label(8, middle, shortened(title, y.from - y.to + 40), "middle", {
      transform: `rotate(-90 8 ${middle})`,
    }),
  ];
}

function bottomAxis(x, y, title) {
  return [
    line(x.from, y, x.to, y),
    x.ticks.map((tick) => [line(x(tick), y, x(tick), y + 4), label(x(tick), y + 13, `${tick}`)]),
    label((x.from + x.to) / 2, y + 29, shortened(title, x.to - x.from)),
  ];
}

function savableFigure(svg, caption, fileName) {
  const save = element("button", { type: "button", class: "button" }, "Save as SVG");
  save.addEventListener("click", () =>
    saveFile(fileName, [new XMLSerializer().serializeToString(svg)], "image/svg+xml"),
  );
  return element("figure", {}, svg, element("figcaption", {}, element("span", {}, caption), save));
}
