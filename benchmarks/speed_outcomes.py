"""The whole command on SCAN-B, for each kind of outcome."""

import tempfile
from pathlib import Path

from benchmarks.cohorts import DATA
from benchmarks.processes import run_pathlier

OUTCOMES = {
    "Two groups": "--label er_status --case negative",
    "Survival, given age": "--label os_event --time os_days --adjust age",
    "A measurement": "--continuous age",
    "Five classes": "--classes pam50",
}


def main():
    cohort = DATA / "cohorts" / "breast_scanb"
    files = [f"--layer=expression={cohort}/expression.tsv.gz", f"--samples={cohort}/samples.tsv"]
    seconds = {name: [] for name in OUTCOMES}
    with tempfile.TemporaryDirectory() as folder:
        for _ in range(3):  # in turns, so that they share any noise
            for number, (name, flags) in enumerate(OUTCOMES.items()):
                out = Path(folder) / str(number)
                seconds[name].append(run_pathlier("run", *files, *flags.split(), "--out", out).seconds)
    print("| Outcome | Seconds | Times that of two groups |\n|---|---|---|")
    for name, times in seconds.items():
        print(f"| {name} | {min(times):.1f} | {min(times) / min(seconds['Two groups']):.1f} |")


if __name__ == "__main__":
    main()
