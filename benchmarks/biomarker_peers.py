"""Other ways to train on one cohort and score another. Their answers are cached, as they are slow."""

import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from joblib import Memory

cached = Memory(Path(tempfile.gettempdir()) / "pathlier-benchmarks", verbose=0).cache

_READ = """
read <- function(name, rows) matrix(readBin(name, "double", file.size(name) / 8), rows, byrow = TRUE)
y <- as.matrix(read.table("y")); x <- read("x", nrow(y)); new <- read("new", file.size("new") / 8 / ncol(x))
colnames(x) <- colnames(new) <- paste0("g", seq_len(ncol(x))); set.seed(1)
"""
_SWITCHBOX = """
model <- switchBox::SWAP.Train.KTSP(t(x), factor(y[, 1]))
cat(switchBox::SWAP.KTSP.Statistics(t(new), model)$statistics)
"""
_GLMNET = """
timed <- ncol(y) == 2
weights <- if (timed) rep(1, nrow(y)) else 0.5 / ifelse(y[, 1] == 1, mean(y), 1 - mean(y))
response <- if (timed) survival::Surv(pmax(y[, 1], 0.5), y[, 2]) else y[, 1]
for (alpha in c(1, 0.5)) {
    fit <- glmnet::cv.glmnet(x, response, family = if (timed) "cox" else "binomial", weights = weights,
                             alpha = alpha, nfolds = 5, nlambda = 20, lambda.min.ratio = 0.05)
    cat(predict(fit, new, s = "lambda.min"), "\\n")
}
"""


def has_r_package(name):
    command = ["Rscript", "-e", f"library({name})"]
    return bool(shutil.which("Rscript")) and subprocess.run(command, capture_output=True).returncode == 0


def switchbox(train, outcome, new):
    """Its defaults. Samples are in rows, and a score above 0 calls a case."""
    return {"switchBox": _in_r(_SWITCHBOX, train, outcome, new)[-1]}


def glmnet(train, outcome, new):
    """Logistic or Cox regression with a tuned penalty. Unlike pairs, it has each cohort standardised."""
    lasso, elastic_net = _in_r(_GLMNET, standardised(train), outcome, standardised(new))
    return {"Lasso": lasso, "Elastic net": elastic_net}


def standardised(values):
    return (values - values.mean(axis=0)) / np.maximum(values.std(axis=0), 1e-9)


@cached
def _in_r(script, train, outcome, new):
    """The lines in which the script prints a score for every new sample."""
    with tempfile.TemporaryDirectory() as folder:
        train.astype(float).tofile(Path(folder, "x"))
        new.astype(float).tofile(Path(folder, "new"))
        np.savetxt(Path(folder, "y"), outcome)
        command = ["Rscript", "-e", _READ + script]
        printed = subprocess.check_output(command, cwd=folder, text=True, stderr=subprocess.DEVNULL)
    lines = [line.split() for line in printed.splitlines()]
    return np.array([line for line in lines if len(line) == len(new)], float)
