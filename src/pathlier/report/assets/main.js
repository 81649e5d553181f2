// Wiring the page to its data.

const report = pageData;

// The place of a pathway's detail, or -1. With no direction, either will do.
function detailOf(pathway, direction) {
  return report.details.findIndex(
    (each) => each.pathway === pathway && (!direction || each.direction === direction),
  );
}

function showPathways(root, table) {
  const { pathway, direction, outlier_significant: deregulated, graph_significant: predicts } = table.values;
  const [wanted, onlyFindings] = [root.querySelector("select"), root.querySelector("input[type=checkbox]")];
  const bestRow = new Map([...pathway.entries()].reverse().map(([row, name]) => [name, row]));
  const inDirection = (row) => {
    if (!wanted || wanted.value === "both") return true;
    return wanted.value === "stronger"
      ? bestRow.get(pathway[row]) === row || deregulated[row]
      : direction[row] === wanted.value;
  };
  new SortableTable(root, table, {
    fileName: "pathways.tsv",
    keeps: (row) => inDirection(row) && (!onlyFindings.checked || deregulated?.[row] || predicts?.[row]),
    nameCell: (row, text) => {
      const place = detailOf(pathway[row], direction?.[row]);
      const name = place < 0 ? text : opener(place, text);
      return element("span", { title: pathway[row] }, name, table.tags?.[row] && [" ", tag(table.tags[row])]);
    },
  });
}

if (report.pathways) showPathways(document.querySelector("#pathway-table"), report.pathways);
if (report.genes)
  new SortableTable(document.querySelector("#gene-table"), report.genes, { fileName: "genes.tsv" });
if (report.patients) new PatientView(document.querySelector("#patients"), report);

for (const link of document.querySelectorAll("[data-pathway]")) {
  link.dataset.detail = detailOf(link.dataset.pathway, link.dataset.direction);
}

const dialog = document.querySelector("#detail");
dialog.querySelector(".close").addEventListener("click", () => dialog.close());
document.addEventListener("click", (event) => {
  const link = event.target.closest("[data-detail]");
  if (link && link.dataset.detail >= 0) {
    event.preventDefault();
    openDetail(report, Number(link.dataset.detail));
  } else if (event.target === dialog) {
    dialog.close(); // the click was on the backdrop
  }
});
