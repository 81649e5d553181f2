"""New patients on real cohorts: `python -m benchmarks.patients held_out platforms speed`."""

import os
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import pathlier
from benchmarks.cohorts import ER, load_cohort
from benchmarks.processes import run_pathlier
from pathlier.data import Continuous, build_design
from pathlier.patients.new_sample import read_new_sample
from pathlier.patients.profile import new_profile
from pathlier.patients.store import PatientStore
from pathlier.report.patient_sheet import sheet_of

HELD_OUT = (
    "breast_scanb",
    "breast_duke",
    "breast_norway",
    "cptac_colon",
    "nci60_p53",
    "tcga_brca",
    "simulated",
)
OTHER_PLATFORM = [
    ("breast_scanb", "breast_duke"),
    ("breast_duke", "breast_scanb"),
    ("breast_duke", "breast_vdx"),
    ("breast_norway", "breast_duke"),
    ("tcga_brca", "breast_scanb"),
    ("cptac_colon", "crc_tcga_cms"),
    ("breast_norway", "breast_nki"),
    ("tcga_coad", "tcga_read"),
]
SAME_PLATFORM = [("dlbcl_chop", "dlbcl_rchop")]
_MOST_NEW = 40


def held_out():
    """Mean calls in reference samples and in held-out ones, and how often a planted amplification is first.

    The amplification adds 3 to a random gene's log2 expression and 2 to its log2 copy ratio.
    """
    rows = {}
    for name in HELD_OUT:
        rng = np.random.default_rng(0)
        cohort = pathlier.simulate_cohort(100, 100).cohort if name == "simulated" else load_cohort(name)
        samples = rng.permutation(cohort.samples.index)
        new = samples[: min(_MOST_NEW, len(samples) // 2)]
        store = _store(cohort.select(samples=samples[len(new) :]))
        complete = [each for each in new if len(_values(cohort, each)) == len(cohort.layers)]
        profiles = [_profile(store, _values(cohort, each)) for each in complete]
        counts, own = [len(each.calls) for each in profiles if each], store.arrays["n_calls"].sum(axis=0)
        own = own[~np.isnan(own)]
        rows[name] = {
            "held out": len(profiles),
            "refused": profiles.count(None),
            "reference calls": own.mean(),
            "held-out calls": np.mean(counts),
            "standard error": own.std() * np.sqrt(1 / len(own) + 1 / len(counts)),
        }
        if "copy_number" in cohort.layers:
            ranks = np.array([_planted_rank(store, _values(cohort, each), rng) for each in complete])
            rows[name] |= {"first": np.mean(ranks == 1), "on the first sheet": np.isfinite(ranks).mean()}
    return rows


def platforms():
    """The share of another cohort's samples that are refused, and the median calls of the others."""
    rows = {}
    for reference, other in OTHER_PLATFORM + SAME_PLATFORM:
        store, cohort = _store(load_cohort(reference).select(layers=["expression"])), load_cohort(other)
        layer = cohort.layers["expression"].to_frame()
        profiles = [_profile(store, {"expression": layer[each].rename("new")}) for each in layer.columns[:20]]
        accepted = [(len(each.calls), each.baseline.typical_calls[1]) for each in profiles if each]
        calls, typical = np.median(accepted, axis=0) if accepted else (np.nan, np.nan)
        warned = np.mean(
            [bool(each) and any(note.code == "many_calls" for note in each.notes) for each in profiles]
        )
        figures = {
            "refused": 1 - len(accepted) / len(profiles),
            "warned": warned,
            "calls": calls,
            "typical": typical,
        }
        rows[f"{other} against {reference}"] = figures
    return rows


def speed():
    """Seconds for `pathlier patient` to write a new patient's page: the mean of three, after a first run."""
    rows = {}
    for name in ("breast_scanb", "tcga_brca"):
        cohort = load_cohort(name)
        with tempfile.TemporaryDirectory() as temporary:
            folder, flags = Path(temporary), []
            known = cohort.select(samples=cohort.samples.index[1:])
            sets, test = pathlier.read_gene_sets("reactome"), {"layer": "expression", "k": 25}
            options = {"analyses": ["outliers", "biomarker"], "permutations": 0, "biomarker": test}
            pathlier.run_study(known, ER, sets, **options).save(folder / "results")
            for layer, values in _values(cohort, cohort.samples.index[0]).items():
                values.to_csv(folder / f"{layer}.tsv", sep="\t")
                flags += ["--layer", f"{layer}={folder / layer}.tsv"]
            command = ["patient", folder / "results", "new", *flags, "--out", folder / "new.html"]
            run_pathlier(*command)
            before = sum(os.times()[2:4])
            rows[name] = {
                "seconds": np.mean([run_pathlier(*command).seconds for _ in range(3)]),
                "CPU seconds": (sum(os.times()[2:4]) - before) / 3,
                "stored MB": (folder / "results/patients/arrays.npz").stat().st_size / 1e6,
            }
    return rows


def _store(cohort):
    """With an outcome that names no controls, every sample is in the reference."""
    cohort = replace(cohort, samples=cohort.samples.assign(number=np.arange(len(cohort.samples))))
    return PatientStore.fit(cohort, build_design(cohort, Continuous("number")), pathlier.read_gene_sets())


def _values(cohort, sample):
    layers = {name: layer for name, layer in cohort.layers.items() if sample in layer.samples}
    return {
        name: pd.Series(own.aligned(samples=[sample])[:, 0], own.features, name="new")
        for name, own in layers.items()
    }


def _profile(store, values):
    try:
        return new_profile(store, read_new_sample(store, "new", values))
    except pathlier.InputError as error:
        if "another scale or platform" not in str(error):
            raise
        return None


def _planted_rank(store, values, rng):
    gene = rng.choice(values["expression"].index.intersection(values["copy_number"].dropna().index))
    values["expression"][gene] += 3
    values["copy_number"][gene] += 2
    profile = _profile(store, values)
    shown = [hit.gene for hit in sheet_of(profile).hits.main()] if profile else []
    return shown.index(gene) + 1 if gene in shown else np.inf


if __name__ == "__main__":
    parts = {part.__name__: part for part in (held_out, platforms, speed)}
    for chosen in sys.argv[1:] or parts:
        table = pd.DataFrame(parts[chosen]()).T
        print(f"\n{parts[chosen].__doc__}\n\n{table.round(2).to_string()}", flush=True)
