"""The exact pair search beside ktspair and tsp-classifier (tspfs), and at the size of a methylation array."""

import os
import subprocess
import sys

from benchmarks.biomarker_peers import has_r_package
from benchmarks.processes import run_python

FEATURES, SAMPLES, PEER_FEATURES = 20_000, 192, 3_000

# Each fit runs in a process of its own, for its peak memory. A first small fit does the compiling.
FIT = """
import time, numpy as np
{imports}
rng = np.random.default_rng(0)
X, y = rng.standard_normal(({samples}, {features})), np.arange({samples}) % 2
if {structured}:
    X += 2 * rng.standard_normal({features})
    X[1::2] += rng.standard_normal({features}) * (rng.random({features}) < 0.1)
{model}.fit(X[:, :600].copy(), y)
times = []
for _ in range({repeats}):
    start = time.perf_counter()
    {model}.fit(X, y)
    times.append(time.perf_counter() - start)
print(min(times))
"""
OURS = {
    "imports": "from pathlier.biomarker.classifier import KTSPClassifier",
    "model": "KTSPClassifier(5, jobs=2)",
}
TSPFS = {"imports": "from tspfs import TSPClassifier", "model": "TSPClassifier(5, exact_pairs=True)"}
KTSPAIR = f"""
suppressMessages(library(ktspair))
x <- matrix(rnorm({PEER_FEATURES} * {SAMPLES}), {PEER_FEATURES})
cat(min(replicate(2, system.time(ktspcalc(x, rep(0:1, {SAMPLES} / 2), 5))[["elapsed"]])))
"""


def succeeds(*command):
    return subprocess.run(command, capture_output=True).returncode == 0


def script(tool, features, samples=SAMPLES, structured=False, repeats=3):
    return FIT.format(**tool, features=features, samples=samples, structured=structured, repeats=repeats)


def fit(*size, **how):
    """Our seconds and peak megabytes."""
    usage = run_python("-c", script(OURS, *size, **how))
    return float(usage.output), usage.megabytes


def peer_seconds():
    commands = {}
    if has_r_package("ktspair"):
        commands["ktspair"] = ["Rscript", "-e", KTSPAIR]
    for python in (sys.executable, os.environ.get("PATHLIER_PEER_PYTHON")):
        if python and succeeds(python, "-c", TSPFS["imports"]):
            commands["tspfs, exact"] = [python, "-c", script(TSPFS, PEER_FEATURES, repeats=2)]
    for name in sorted({"ktspair", "tspfs, exact"} - commands.keys()):
        print(f"{name} is not installed, and was skipped.\n")
    two_threads = os.environ | {"NUMBA_NUM_THREADS": "2"}
    return {name: float(subprocess.check_output(each, env=two_threads)) for name, each in commands.items()}


def main():
    peers = peer_seconds()
    fit(600)  # fill the compiler's cache, so that its memory is not counted
    ours, megabytes = fit(FEATURES)
    size = f"{FEATURES:,} x {SAMPLES}"
    print("| Exact search, k = 5, two cores | Features x samples | Seconds | Peak MB | Times slower |")
    print("|---|---|---|---|---|")
    print(f"| pathlier, pure noise | {size} | {ours:.2f} | {megabytes:.0f} | 1 |")
    for name, seconds in peers.items():
        scaled = seconds * FEATURES * (FEATURES - 1) / (PEER_FEATURES * (PEER_FEATURES - 1))
        how = f"{seconds:.1f} s at {PEER_FEATURES:,} features, scaled by the number of pairs"
        print(f"| {name}: {how} | {size} | {scaled:.0f} | | {scaled / ours:.0f} |")
    for name, features, samples, structured in (
        ("a tenth of the features differ", FEATURES, SAMPLES, True),
        ("pure noise", 100_000, 500, False),
    ):
        seconds, megabytes = fit(features, samples, structured, repeats=1)
        print(f"| pathlier, {name} | {features:,} x {samples} | {seconds:.2f} | {megabytes:.0f} | |")


if __name__ == "__main__":
    main()
