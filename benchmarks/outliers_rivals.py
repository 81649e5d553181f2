"""What the default outlier test is measured against: single statistics, and limma's camera."""

import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from pathlier.inference.adjustment import null_p
from pathlier.inference.permutations import permute
from pathlier.outliers.callers import quartiles
from pathlier.outliers.walks import plan_walks

SINGLE_STATISTICS = ("Mean shift", "Wilcoxon z", "Standardised counts", "Ranked burden")
CAMERAS = ("camera", "camera, estimated correlation")

_CAMERA = """
suppressMessages(library(limma))
sets <- lapply(strsplit(readLines(file.path(commandArgs(TRUE)[1], "sets")), " "), as.integer)
input <- file("stdin", "rb")
while (length(head <- readBin(input, "integer", 4)) == 4) {
  design <- cbind(1, readBin(input, "integer", head[2]))
  wanted <- if (head[4] > 0) sets[head[4]] else sets
  best <- c(1, 1)
  for (layer in seq_len(head[3])) {
    values <- matrix(readBin(input, "double", head[1] * head[2]), head[1], byrow = TRUE)
    best <- pmin(best, sapply(c(0.01, NA), function(correlation) {
      table <- camera(values, wanted, design, inter.gene.cor = correlation)
      min(1, table$PValue[head[4] == 0 | table$Direction == "Up"])
    }))
  }
  cat(best * length(sets) * head[3], "\\n")
  flush(stdout())
}
"""


def single_statistic_p(data, membership, options, seed):
    """Statistics x directions x sets: family-wise p-values of each statistic alone. Needs complete layers."""
    labels = np.vstack(
        [data.design.is_case, data.design.is_case[permute(data.design, options.permutations, seed)]]
    )
    contrasts = (labels - labels.mean()).T
    layers = [(_activating(view), view.offset) for view in data.layers]
    shift = membership @ sum(_z(values) for values, _ in layers) @ contrasts
    counts = plan_walks(data, options, jobs=1).counts(labels)
    statistics = (
        _z(np.array([shift, -shift])),
        np.array([_wilcoxon_z(each.astype(int), membership) for each in counts]),
        _z(np.array([membership @ _z(each) for each in counts])),
        _z(np.array([_ranked_burden(layers, sign, membership) @ contrasts for sign in (1, -1)])),
    )
    return np.array([null_p(z[:, :, 0], z[:, :, 1:].max(axis=(0, 1))) for z in statistics])


def _activating(view):
    """The layer's values, with the sign that makes activation positive."""
    return view.tails()[0][1] * view.values()


def _z(values):
    centred = values - values.mean(axis=-1, keepdims=True)
    return centred / (centred.std(axis=-1, keepdims=True) + 1e-9)


def _wilcoxon_z(counts, membership):
    n, n_labellings = counts.shape
    cells = counts * n_labellings + np.arange(n_labellings)
    ties = np.bincount(cells.ravel(), minlength=(counts.max() + 1) * n_labellings).reshape(-1, n_labellings)
    ranks = (ties.cumsum(axis=0) - (ties - 1) / 2).astype(np.float32).ravel()[cells]
    inside = membership.sum(axis=1)[:, None]
    variance = inside * (n - inside) / 12 * (n + 1 - (ties**3 - ties).sum(axis=0) / (n * (n - 1)))
    return (membership @ ranks - inside * (n + 1) / 2) / np.sqrt(variance)


def _ranked_burden(layers, sign, membership):
    """All-or-none calls, weighted by gene, less the genome-wide burden, and ranked."""
    calls = 0
    for values, offset in layers:
        lower, upper = quartiles(sign * values)
        calls = calls + (sign * values > (upper + np.maximum(offset, 1.5 * (upper - lower)))[:, None])
    weighted = calls / np.sqrt(1 + calls.sum(axis=1, keepdims=True))
    burden, overall = membership @ weighted, _z(weighted.sum(axis=0))
    residuals = burden - np.outer(burden @ overall, overall) / len(overall)
    return residuals.argsort(axis=1).argsort(axis=1)


class Camera:
    """limma's camera on each layer, with Bonferroni over sets and layers, in one R process."""

    @staticmethod
    def is_installed():
        check = ["Rscript", "-e", "library(limma)"]
        return bool(shutil.which("Rscript")) and not subprocess.run(check, capture_output=True).returncode

    def __init__(self, membership):
        self._folder = tempfile.TemporaryDirectory()
        folder = Path(self._folder.name)
        sets = np.split(membership.indices + 1, membership.indptr[1:-1])
        (folder / "sets").write_text("".join(" ".join(map(str, genes)) + "\n" for genes in sets))
        (folder / "camera.R").write_text(_CAMERA)
        command = ["Rscript", folder / "camera.R", folder]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def p_adjusted(self, data, planted=None):
        """For each of `CAMERAS`: the activation of the set at this position, or the best of all sets."""
        head = [len(data.genes), len(data.design), len(data.layers), 0 if planted is None else planted + 1]
        self._process.stdin.write(np.array([*head, *data.design.is_case], np.int32).tobytes())
        for view in data.layers:
            self._process.stdin.write(_activating(view).tobytes())
        self._process.stdin.flush()
        return np.array(self._process.stdout.readline().split(), float)

    def close(self):
        self._process.communicate()
        self._folder.cleanup()
