"""What docs/architecture.md promises: a kind of outcome, or a method, is one module and its record."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

import pathlier
from pathlier.data import ComparablePairs, Options, Outcome, Result
from pathlier.data.outcomes.base import Reading, Target
from pathlier.data.outcomes.regression import linear_fit
from pathlier.study.methods import ANALYSES, METHODS, Method

PLANTED = "HALLMARK_NOTCH_SIGNALING"
SIMULATION = pathlier.simulate_cohort(
    24, 24, n_genes=600, planted={PLANTED: pathlier.Effect("shared", size=0.5)}
)


@dataclass(frozen=True, eq=False)
class Grades(Target):
    grade: np.ndarray
    name, phrase, effect_unit = "grade", "with a higher grade", "rise in score for each grade, in SD"

    def residuals(self, covariates, strata):
        return linear_fit(self.grade[:, None] * 1.0, covariates, strata)[1][:, 0]

    def coefficients(self, predictors, strata):
        return linear_fit(self.grade[:, None] * 1.0, predictors, strata)[0][:, 0]

    def pairs(self, strata):
        return ComparablePairs(self.grade, np.ones(len(strata), bool), strata)

    def split_groups(self):
        return self.grade

    def shortage(self):
        return None

    def summary(self, patients):
        return "grade"


class Ordered(Outcome):
    kind = "ordered"

    def read(self, table, source):
        grade = (table[self.label] == "case").to_numpy() + np.arange(len(table)) // 2 % 2
        return Reading(table.index, Grades(grade), pd.Series(dtype=object))


def test_a_new_kind_of_outcome_runs_through_the_pathway_analyses():
    inputs = SIMULATION.cohort, Ordered("group"), SIMULATION.gene_sets
    for analysis in (pathlier.outlier_analysis, pathlier.graph_analysis):
        assert analysis(*inputs, permutations=200).pathways["pathway"][0] == PLANTED


class SizeOptions(Options):
    least: int = 1


@dataclass(frozen=True, eq=False, kw_only=True)
class Sizes(Result):
    sets: pd.DataFrame


def test_a_new_method_is_run_saved_and_loaded(monkeypatch, tmp_path):
    def run(plan, earlier):
        sizes = pd.DataFrame({"size": [len(genes) for genes in plan.gene_sets.values()]})
        return Sizes(sets=sizes[sizes["size"] >= plan.options("sizes").least].reset_index(drop=True))

    monkeypatch.setitem(
        METHODS, "sizes", Method(name="sizes", options=lambda: SizeOptions, result=lambda: Sizes, run=run)
    )
    monkeypatch.setitem(ANALYSES, "sizes", METHODS["sizes"].options)
    sets = {"large": SIMULATION.cohort.genes[:30], "small": SIMULATION.cohort.genes[:10]}
    study = pathlier.run_study(
        SIMULATION.cohort, SIMULATION.contrast, sets, analyses=["sizes"], sizes={"least": 20}
    )
    study.save(tmp_path)
    assert pathlier.load_study(tmp_path).sizes.sets["size"].tolist() == [30]
