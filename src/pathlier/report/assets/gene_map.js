// A pathway's leading genes in each sample. report/gene_maps.py describes the cells.

const Z_COLOURS = ["#1c4f8c", "#4a8ac4", "#a3c6e4", "#f7f7f7", "#f2b79a", "#d9693f", "#9c2a12"];
const NO_VALUE = Z_COLOURS.length;
const CALLED = 8;
const ROW_HEIGHT = 15;
const MAP_TOP = 22;

// `rows` has { gene, layer, cells } with a cell for each of `samples`, which come group by group.
function geneMap(outcome, samples, rows, { width, title }) {
  const longest = (key) => Math.min(Math.max(...rows.map((row) => row[key].length)), 12) * LETTER_WIDTH;
  const [geneRoom, layerRoom] = [longest("gene") * 1.25 + 6, longest("layer") + 4];
  const left = geneRoom + layerRoom;
  const step = (width - left) / samples.length;
  const bottom = MAP_TOP + rows.length * ROW_HEIGHT;
  const names = rows.map(({ gene, layer }, place) => {
    const y = MAP_TOP + (place + 0.5) * ROW_HEIGHT;
    return [
      label(0, y, shortened(gene, geneRoom / 1.2), "start", { class: "gene" }),
      label(geneRoom, y, shortened(layer, layerRoom), "start", { fill: colour("muted") }),
    ];
  });
  const cells = shape(
    "g",
    {
      transform: `translate(${left} ${MAP_TOP}) scale(${step} ${ROW_HEIGHT})`,
      "shape-rendering": "crispEdges",
    },
    [...Z_COLOURS, colour("rule")].map((fill, level) =>
      cellsWhere(rows, (cell) => cell % CALLED === level, 0.93, fill),
    ),
    cellsWhere(rows, (cell) => cell >= CALLED, 0.25, "#000"),
  );
  const bands = outcome.groups.map(({ name, colour: fill }, group) => {
    const count = samples.filter((sample) => outcome.group[sample] === group).length;
    const x = left + step * samples.filter((sample) => outcome.group[sample] < group).length;
    return [
      shape("rect", { x, y: MAP_TOP - 8, width: count * step, height: 5, fill }),
      count > 0 && label(x + (count * step) / 2, 5, shortened(name, count * step)),
      x > left && line(x, MAP_TOP - 8, x, bottom, colour("ink")),
    ];
  });
  return drawing(width, bottom + 40, title, [names, cells, bands, mapKey(rows, bottom + 10)]);
}

// One path for all the cells of a colour keeps the picture small. A cell is one unit square.
function cellsWhere(rows, isWanted, height, fill) {
  const top = (0.93 - height) / 2;
  const squares = rows.flatMap(({ cells }, y) =>
    Array.from(cells, (cell, x) => (isWanted(cell) ? `M${x} ${y + top}h1v${height}h-1z` : "")),
  );
  return shape("path", { d: squares.join(""), fill });
}

function mapKey(rows, y) {
  const has = (isWanted) => rows.some(({ cells }) => cells.some(isWanted));
  const box = (x, fill, height = 10) => shape("rect", { x, y: y + 5 - height / 2, width: 16, height, fill });
  const zKey = Z_COLOURS.map((fill, level) => [
    box(12 + 16 * level, fill),
    label(20 + 16 * level, y + 19, `${level - 3}`),
  ]);
  return [
    has((cell) => ![3, NO_VALUE].includes(cell % CALLED)) && [label(0, y + 5, "z", "start"), zKey],
    has((cell) => cell >= CALLED) && [box(138, "#000", 4), label(158, y + 5, "outlier call", "start")],
    has((cell) => cell === NO_VALUE) && [box(226, colour("rule")), label(246, y + 5, "no value", "start")],
  ];
}
