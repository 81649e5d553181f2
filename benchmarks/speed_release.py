"""Whole commands, beside the first release on the same files. It is taken from the git history."""

import subprocess
import sys
import tarfile
import tempfile
from io import BytesIO
from pathlib import Path

from benchmarks.processes import run_pathlier, run_python
from benchmarks.speed_features import SIZES, command

RELEASE = "5febe12"
WORK = {"paper": "run", "large": "run", "patients": "graph"}


def main(sizes):
    print("| Work | Release, s | Now, s | Times faster | Release, MB | Now, MB |\n|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as name:
        root = Path(name)
        archive = subprocess.check_output(["git", "archive", RELEASE, "src"], cwd=Path(__file__).parents[1])
        with tarfile.open(fileobj=BytesIO(archive)) as files:
            files.extractall(root, filter="data")
        versions = {"release": {"PYTHONPATH": str(root / "src")}, "now": {}}
        for version, environment in versions.items():
            run_pathlier("demo", "--out", root / f"compiling-{version}", **environment)
        for size in sizes:
            run_python("-m", "benchmarks.speed_features", "write", size, folder := root / size)
            arguments = command(WORK[size], folder)[:-1]
            turns = [
                [run_pathlier(*arguments, folder / version, **own) for version, own in versions.items()]
                for _ in range(3 if size == "paper" else 1)
            ]
            old, new = map(min, zip(*turns, strict=True))
            work = f"`{WORK[size]}`, {SIZES[size][0]:,} genes x {SIZES[size][1]:,} patients"
            times = f"{old.seconds:.1f} | {new.seconds:.1f} | {old.seconds / new.seconds:.1f}"
            print(f"| {work} | {times} | {old.megabytes:,.0f} | {new.megabytes:,.0f} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or WORK)
