"""What the outlier analyses return. Every method works from the tables alone, so also after reloading."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypedDict

import numpy as np
import pandas as pd

from pathlier.data import Result
from pathlier.data.design import OutcomeFacts
from pathlier.data.layer import kind_of
from pathlier.errors import InputError, suggestion

DIRECTIONS = ("activation", "silencing")
ROW_DIRECTIONS = (*DIRECTIONS, "mixed")
COMPARED_CALLERS = ("fence", "rank_no_offset", "rank")
LOCI_COLUMNS = {
    "locus": str,
    "direction": str,
    "p_adjusted": float,
    "significant": bool,
    "genes": str,
    "z": float,
}


class LayerFacts(TypedDict):
    """`direction` is the layer's under activation, and `bit` its value in `outlier_map`."""

    offset: float
    direction: str
    bit: int
    depth_corrected: bool
    in_copies: bool


class CallFacts(TypedDict):
    """`cases` are the samples whose calls are listed: all of them where there is no control group."""

    outcome: OutcomeFacts
    layers: dict[str, LayerFacts]
    cases: list[str]
    n_controls: int
    case_name: str | None
    control_name: str | None
    n_reference: int
    n_genes: int


class OutlierFacts(CallFacts):
    """The last three are None without permutations.

    Attributes:
        n_tested, n_findings, n_groups, n_decoys: Of sets, rows, groups of findings, and decoy collections.
        genome_wide: Whether most random gene sets go with the outcome. `random_sets_passing` is their share.
        bonferroni_error_rate: Under the published rule, the share of permutations with a finding.
    """

    n_tested: int
    n_findings: int
    n_groups: int
    n_decoys: int
    genome_wide: bool | None
    random_sets_passing: float | None
    bonferroni_error_rate: float | None


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class OutlierResult(Result):
    """Deregulated pathways, their genes, and what is hit in each patient. docs/outliers.md has the columns.

    With several classes, `pathways`, `genes`, `loci` and `nulls` have a column `class`.

    Attributes:
        pathways: A row for each gene set and direction. Findings come first, and untested sets last.
        genes: A row for each gene and direction, best first.
        calls: A row for each outlier call.
        loci: A row for each cytoband, where there is copy number.
        members: The measured genes of each set.
        drug_targets: The drugs of measured genes: `gene drug interaction suits`.
        nulls: For the 30 best rows, a histogram of the `evidence` statistic under permutations.
        samples: The samples that the test used, with their outcome.
        row_scores: Under "scores", the tested rows of `pathways` x `samples`. Read it with `sample_scores`.
    """

    pathways: pd.DataFrame
    genes: pd.DataFrame
    calls: pd.DataFrame
    loci: pd.DataFrame
    members: pd.DataFrame
    drug_targets: pd.DataFrame
    nulls: pd.DataFrame
    samples: pd.DataFrame
    row_scores: dict[str, np.ndarray]
    facts: OutlierFacts

    def sample_scores(
        self, pathway: str, direction: str = "activation", target: str | None = None
    ) -> pd.DataFrame:
        """`samples` with the `score` behind a row's effect, in standard deviations. `target` is its class."""
        table, scores = self.pathways, self.row_scores.get("scores", np.empty((0, 0)))
        is_row = (table["pathway"] == pathway) & (table["direction"] == direction)
        if "class" in table:
            if target not in (classes := table["class"].unique().tolist()):
                raise InputError(f"Name the row's class with target. {suggestion(str(target), classes)}")
            is_row &= table["class"] == target
        rows = np.flatnonzero(is_row)
        if not len(rows):
            names = table["pathway"].unique()
            raise InputError(f"There is no row for {direction} of {pathway!r}. {suggestion(pathway, names)}")
        if rows[0] >= len(scores):
            raise InputError(
                f"This result has no scores for {pathway!r}: it was not tested, or needs a rerun."
            )
        return self.samples.assign(score=scores[rows[0]].astype(float))

    def patient_calls(self, sample: str) -> pd.DataFrame:
        """One case's calls by pathway, best pathway first.

        Columns: `pathway direction significant gene layers code drugs`, where `code` sums the layers' bits.
        """
        from pathlier.patients.drugs import DrugTargets
        from pathlier.patients.lookup import find_sample

        known = [*self.samples["sample"], *self.facts["cases"]]
        found = find_sample(str(sample), dict(zip(known, known, strict=True)))
        if found not in self.facts["cases"]:
            raise InputError(
                f"There is no case {sample!r}. `Study.patient` also serves controls and new samples."
            )
        calls = self.calls[self.calls["sample"] == found]
        kinds = {name: kind_of(name) for name in self.facts["layers"]}
        calls = calls.assign(drugs=DrugTargets.restored(self.drug_targets).for_calls(calls, kinds))
        hits = (
            calls.assign(code=_bits(calls, self))
            .groupby(["gene", "direction"], as_index=False)
            .agg(layers=("layer", ", ".join), code=("code", "sum"), drugs=("drugs", "max"))
        )
        rows = self.pathways[["pathway", "direction", "significant"]].drop_duplicates(
            ["pathway", "direction"]
        )
        rows = rows.merge(self.members, on="pathway")
        return rows.merge(hits, on=["gene", "direction"])

    def outlier_map(self, pathway: str, direction: str = "activation") -> pd.DataFrame:
        """Genes x cases: the sum of the bits of the layers that are hit (equation 9)."""
        return _outlier_map(self, self.calls, pathway, direction)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class OffsetSweep(Result):
    """The published analysis under each combination of offsets (equation 11).

    Attributes:
        settings: `setting offset_<layer> n_calls n_significant`. `setting` is a label such as "1, 0.1, 0.5".
        correlations: Pearson's r between two settings, in each direction:
            `direction setting other counts p_values`. Empty where a setting has no calls.
        pathways: `pathway direction share_significant p_median p_max`: the share of settings in which the
            published rule passes the pathway, and the median and largest `p_wilcoxon`.
        facts: `layers`, the layers' names in the order of the labels.
    """

    settings: pd.DataFrame
    correlations: pd.DataFrame
    pathways: pd.DataFrame

    def correlation_matrix(
        self, of: Literal["counts", "p_values"] = "counts", direction: str = "activation"
    ) -> pd.DataFrame:
        """Settings x settings, for the genes' counts or for the pathways' p-values."""
        rows, labels = _in_direction(self.correlations, direction), self.settings["setting"]
        return rows.pivot(index="setting", columns="other", values=of).reindex(index=labels, columns=labels)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class CallerComparison(Result):
    """The published analysis under each of `COMPARED_CALLERS`.

    A caller's top genes are those with more than half its largest count.

    Attributes:
        summary: `caller direction n_calls max_count top_gene n_top_genes n_significant`.
        overlaps: The seven regions of a Venn diagram: `of direction fence rank_no_offset rank size`. `of` is
            "genes" (top genes) or "pathways" (significant ones), and the callers' columns are true or false.
        genes: `gene direction count_<caller> top_<caller>`.
        pathways: `pathway direction n_genes p_wilcoxon_<caller> significant_<caller>`.
        calls: `gene sample layer direction caller`, for all three callers.
        members: The measured genes of each set: `pathway gene`.
        facts: `layers` and `cases`, as in `OutlierResult`.
    """

    summary: pd.DataFrame
    overlaps: pd.DataFrame
    genes: pd.DataFrame
    pathways: pd.DataFrame
    calls: pd.DataFrame
    members: pd.DataFrame

    def outlier_map(self, pathway: str, direction: str = "activation", caller: str = "rank") -> pd.DataFrame:
        """Genes x cases for one caller: the sum of the bits of the layers that are hit (equation 9)."""
        if caller not in COMPARED_CALLERS:
            raise InputError(f"There is no caller {caller!r}. {suggestion(caller, COMPARED_CALLERS)}")
        return _outlier_map(self, self.calls[self.calls["caller"] == caller], pathway, direction)


def empty_table(columns: Mapping[str, Any]) -> pd.DataFrame:
    return pd.DataFrame(columns=list(columns)).astype(columns)


def blank_columns(table: pd.DataFrame, columns: Mapping[Any, Any]) -> pd.DataFrame:
    """The table with those of the columns (name: type) that it lacks, holding NaN, False or no text."""
    kinds = {
        name: pd.api.types.pandas_dtype(kind).kind for name, kind in columns.items() if name not in table
    }
    blanks = {name: {"f": np.nan, "b": False}.get(kind, "") for name, kind in kinds.items()}
    return table.join(pd.DataFrame(blanks, table.index))


def from_version_1(parts: dict[str, Any]) -> dict[str, Any]:
    """The parts of a first release's `OutlierResult`, with what came later left empty."""
    if "nulls" not in parts:  # a sweep, or a comparison of callers
        return parts
    layers = parts["facts"]["layers"]

    def numbers(*names: str) -> dict[str, Any]:
        return dict.fromkeys((name.format(layer) for name in names for layer in layers), float)

    of_rows = numbers("q_specific", "effect_low", "effect_high", "shift", "share_{}", "z_{}")
    flags = {"layers_disagree": bool, "both_ways": bool, "not_tested": str}
    unscaled = {name: {"depth_corrected": False, "in_copies": False} | each for name, each in layers.items()}
    return parts | {
        "pathways": blank_columns(parts["pathways"], of_rows | flags),
        "genes": blank_columns(parts["genes"], numbers("effect_{}", "z_{}") | {"not_tested": str}),
        "calls": blank_columns(parts["calls"], numbers("value", "reference_median", "z")),
        "loci": empty_table(LOCI_COLUMNS),
        "samples": empty_table({"sample": str, "is_case": bool}),
        "row_scores": {},
        "facts": parts["facts"]
        | {"layers": unscaled, "n_reference": parts["facts"]["n_controls"], "n_decoys": 0},
    }


def _outlier_map(
    result: OutlierResult | CallerComparison, calls: pd.DataFrame, pathway: str, direction: str
) -> pd.DataFrame:
    names = result.pathways["pathway"].unique()
    if pathway not in names:
        raise InputError(f"There is no pathway {pathway!r}. {suggestion(pathway, names)}")
    genes = pd.Index(result.members.loc[result.members["pathway"] == pathway, "gene"])
    cases = pd.Index(result.facts["cases"], name="sample")
    calls = calls[calls["gene"].isin(genes)]
    is_mixed = direction == "mixed"
    calls = (
        calls.drop_duplicates(["gene", "sample", "layer"]) if is_mixed else _in_direction(calls, direction)
    )
    bits = _bits(calls, result)
    codes = np.zeros((len(genes), len(cases)), bits.dtype)
    np.add.at(
        codes,
        (genes.get_indexer(pd.Index(calls["gene"])), cases.get_indexer(pd.Index(calls["sample"]))),
        bits,
    )
    return pd.DataFrame(codes, index=genes, columns=cases)


def _bits(calls: pd.DataFrame, result: OutlierResult | CallerComparison) -> np.ndarray:
    layers = result.facts["layers"]
    bits = [layer["bit"] for layer in layers.values()]
    exact = np.int64 if sum(bits) < 2**63 else object
    codes: np.ndarray = np.array(bits, exact)[pd.Index(list(layers)).get_indexer(pd.Index(calls["layer"]))]
    return codes


def _in_direction(table: pd.DataFrame, direction: str) -> pd.DataFrame:
    if direction not in DIRECTIONS:
        raise InputError(f"There is no direction {direction!r}. {suggestion(direction, DIRECTIONS)}")
    return table[table["direction"] == direction]
