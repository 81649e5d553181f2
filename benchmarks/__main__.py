"""Every speed benchmark in one run. Give the names of some parts to run only those."""

import argparse
import os
import platform
import subprocess
import sys

PARTS = {
    "start": ["speed_start"],
    "release": ["speed_release"],
    "small": ["speed_features", "small"],
    "paper": ["speed_features", "paper"],
    "large": ["speed_features", "large"],
    "outcomes": ["speed_outcomes"],
    "outliers": ["outliers_speed"],
    "graph": ["graph_speed"],
    "biomarker": ["biomarker_speed"],
    "reading": ["reading_speed"],
    "new_patient": ["patients", "speed"],
}


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parts = parser.parse_args().parts or PARTS
    if unknown := set(parts) - set(PARTS):
        parser.error(f"unknown parts: {', '.join(unknown)}")
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
    for part in parts:
        module, *arguments = PARTS[part]
        print(f"\n## {part}\n", flush=True)
        subprocess.run([sys.executable, "-m", f"benchmarks.{module}", *arguments], check=True)


if __name__ == "__main__":
    main()
