"""Each feature through the command and through the API, at one size. Every figure has its own process."""

import json
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from benchmarks.processes import run_pathlier, run_python

SIZES = {  # genes, samples, gene sets
    "small": (2_000, 60, "hallmark"),
    "paper": (11_158, 192, "KEGG and BioCarta"),
    "large": (20_000, 1_000, "reactome"),
    "patients": (4_383, 5_000, "hallmark"),
}
FEATURES = ("check", "outliers", "graph", "biomarker", "run", "report", "predict")
LAYERS = ("expression", "methylation", "copy_number")


def write_inputs(size, folder):
    import pathlier
    from benchmarks.cohorts import kegg_biocarta

    genes, samples, collection = SIZES[size]
    sets = kegg_biocarta() if size == "paper" else pathlier.read_gene_sets(collection)
    private, shared = [name for name in sorted(sets) if 30 <= len(sets[name]) <= 100][:2]
    planted = {private: pathlier.Effect("private"), shared: pathlier.Effect("shared", size=0.1)}
    half = samples // 2
    pathlier.simulate_cohort(half, half, n_genes=genes, gene_sets=sets, planted=planted, seed=7).write(folder)
    (folder / "sets.gmt").write_text("".join("\t".join([name, "", *sets[name]]) + "\n" for name in sets))


def command(feature, folder):
    if feature == "report":
        return ["report", folder / "run"]
    if feature == "predict":
        model = folder / "run/biomarker/model.json"
        return ["predict", model, folder / f"{json.loads(model.read_text())['layer']}.tsv"]
    layers = [f"--layer={name}={folder / name}.tsv" for name in LAYERS]
    files = ["--samples", folder / "samples.tsv", "--gene-sets", folder / "sets.gmt"]
    return [feature, *layers, *files, "--label", "group", "--case", "case", "--out", folder / feature]


def time_api(feature, folder):
    """Prints the seconds of the call alone, once the libraries and the compiled code are loaded."""
    import pathlier

    def read():
        layers = {name: folder / f"{name}.tsv" for name in LAYERS}
        return pathlier.read_cohort(layers, folder / "samples.tsv")

    analyses = {
        "outliers": pathlier.outlier_analysis,
        "graph": pathlier.graph_analysis,
        "biomarker": lambda *inputs: pathlier.run_study(*inputs, analyses=["biomarker"]),
        "run": pathlier.run_study,
    }
    if feature in analyses:
        tiny = pathlier.simulate_cohort(12, 12, n_genes=400)
        analyses[feature](tiny.cohort, tiny.contrast, tiny.gene_sets)
        inputs = read(), pathlier.Contrast("group", "case"), pathlier.read_gene_sets(folder / "sets.gmt")
        call = partial(analyses[feature], *inputs)
    elif feature == "report":
        call = partial(pathlier.load_study(folder / "run").save, folder / "copy")
    elif feature == "predict":
        call = partial(pathlier.load_biomarker(folder / "run/biomarker/model.json").predict, read())
    else:
        pathlier.read_cohort  # noqa: B018  (loads the readers)
        call = read
    started = time.perf_counter()
    call()
    print(time.perf_counter() - started)


def main(size):
    genes, samples, collection = SIZES[size]
    print(f"{genes:,} genes x {samples:,} samples x 3 layers, {collection}.\n")
    print("| Feature | Command, s | Peak MB | API, s | Peak MB |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        run_pathlier("demo", "--out", folder / "compiling")
        run_python("-m", __spec__.name, "write", size, folder)
        for feature in FEATURES:
            whole = run_pathlier(*command(feature, folder))
            cells = f"{whole.seconds:.1f} | {whole.megabytes:,.0f}"
            api = run_python("-m", __spec__.name, "api", feature, folder)
            seconds = float(api.output.split()[-1])
            print(f"| `{feature}` | {cells} | {seconds:.3g} | {api.megabytes:,.0f} |", flush=True)


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["write", size, folder]:
            write_inputs(size, Path(folder))
        case ["api", feature, folder]:
            time_api(feature, Path(folder))
        case [size]:
            main(size)
