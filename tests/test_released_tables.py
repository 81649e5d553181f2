"""The tables of the first release for seeded studies. `python tests/test_released_tables.py` saved them."""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import pathlier

STORED = Path(__file__).parent / "stored" / "seeded"
PERMUTATIONS = 2000
KEYS = {
    "outliers.pathways": ["pathway", "direction"],
    "outliers.genes": ["gene", "direction"],
    "graph.pathways": ["pathway"],
    "biomarker.pairs": ["rank"],
    "biomarker.performance": ["set", "metric"],
}
STUDIES = [(preset, design) for preset in ("paper", "default") for design in ("plain", "paired")]
BY_PERMUTATION = {"p_value", "p_adjusted", "auc_null"}
# These follow from which permutations were drawn, and have no simple bound.
UNBOUNDED = {"q_value", "p_specific", "excess", "evidence", "effect_size", "top_sample", "one_sample"}
UNBOUNDED |= {"driver_genes", "driver_layers"}


@cache
def tables(preset, design):
    sets = {name: genes[:25] for name, genes in list(pathlier.read_gene_sets("hallmark").items())[:10]}
    first, second = list(sets)[:2]
    planted = {
        first: pathlier.Effect("private", "activation", hits=2),
        second: pathlier.Effect("shared", "silencing", size=0.4),
    }
    simulated = pathlier.simulate_cohort(
        24, 24, n_genes=300, gene_sets=sets, planted=planted, paired=design == "paired", seed=5
    )
    options = {"outliers": {"permutations": PERMUTATIONS}, "graph": {"splits": 10}, "seed": 3, "jobs": 1}
    study = pathlier.run_study(
        simulated.cohort,
        simulated.contrast,
        sets,
        preset=preset,
        sweep=False,
        compare_callers=False,
        **options,
    )
    return {name: getattr(getattr(study, name.split(".")[0]), name.split(".")[1]) for name in KEYS}


@pytest.mark.parametrize(
    ("preset", "design", "name"),
    [file.name.removesuffix(".tsv.gz").split(".", 2) for file in sorted(STORED.iterdir())],
)
def test_the_tables_are_those_of_the_first_release(preset, design, name):
    released = pd.read_csv(STORED / f"{preset}.{design}.{name}.tsv.gz", sep="\t").set_index(KEYS[name])
    today = tables(preset, design)[name].set_index(KEYS[name]).loc[released.index]
    # Beside the published test, outlier pathways show the default one, which is not held to the release.
    unpublished = {"p_value", "p_adjusted"} if name == "outliers.pathways" else set()
    for column in released.columns.difference(UNBOUNDED | unpublished):
        was, now = released[column], today[column]
        if column in BY_PERMUTATION:
            # Five standard errors of a difference, and a little for the scales that pilot permutations set.
            error = 5 * np.sqrt(2 * was.clip(0.002, 0.5) * (1 - was.clip(0.002, 0.5)) / 1000) + 0.1 * was
            assert not ((now - was).abs() > error).any(), column
        elif was.dtype.kind in "if" and was.notna().any():
            assert now.tolist() == pytest.approx(was.tolist(), rel=1e-4, abs=1e-9, nan_ok=True), column
        elif was.notna().any():
            assert now.tolist() == was.fillna("").tolist(), column


if __name__ == "__main__":
    for each in STUDIES:
        for table_name, table in tables(*each).items():
            table.to_csv(
                STORED / f"{'.'.join(each)}.{table_name}.tsv.gz", sep="\t", index=False, float_format="%.7g"
            )
