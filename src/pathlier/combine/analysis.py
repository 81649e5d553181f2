"""Pathways whose effects agree across cohorts, from each cohort's summary statistics."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

import pathlier
from pathlier.combine.pooling import pool, without_strongest
from pathlier.combine.result import STATISTICS, CombinedResult, Evidence
from pathlier.combine.specificity import excess_over_decoys
from pathlier.data import GeneSets, Note
from pathlier.data.arrays import Floats
from pathlier.data.labels import label_key
from pathlier.data.layer import name_key
from pathlier.errors import InputError
from pathlier.inference.adjustment import LEVEL, false_discovery_rate, holm, is_finding
from pathlier.inference.decoys import decoy_fdr, decoys_beyond, n_decoys

FORMAT_VERSION = 1

_Z = float(ndtri(1 - LEVEL / 2))


def combine_evidence(
    cohorts: Mapping[str, Evidence], seed: int, notes: tuple[Note, ...] = (), *, simulated: bool = False
) -> CombinedResult:
    """The cohorts must correspond, as `require_correspondence` has it."""
    first = next(iter(cohorts.values()))
    classes = sorted(first.facts["outcome"]["targets"], key=label_key)
    effects, errors = (_by_cohort(cohorts, column) for column in ("effect", "standard_error"))
    is_tested = effects.notna().sum(axis=1) >= 2
    if not is_tested.any():
        raise InputError("No gene set was tested in two of the cohorts. Use one kind of gene name in all.")
    rows = _pooled_rows(effects[is_tested], errors[is_tested])
    rows["excess"], expected = _against_decoys(cohorts, rows, seed)
    rows["q_specific"] = decoy_fdr(
        rows["excess"].to_numpy(), rows["p_adjusted"].to_numpy() <= LEVEL, expected
    )
    rows["significant"] = is_finding(rows["p_adjusted"], rows["q_specific"])
    table = _best_rows(rows)
    if len(classes) > 1:
        table.insert(1, "class", np.array(classes)[table["target"]])
    if untested := first.members["pathway"].nunique() - table["pathway"].nunique():
        text = f"Gene sets left out because under two cohorts could test them: {untested:,}."
        notes = (*notes, Note("sets_not_tested", "info", text, count=untested))
    return CombinedResult(
        pathways=table.drop(columns="target"),
        options={"seed": int(seed)},
        facts={
            "format_version": FORMAT_VERSION,
            "cohorts": {name: evidence.facts for name, evidence in cohorts.items()},
            "n_tested": int(table["pathway"].nunique()),
            "n_findings": int(table["significant"].sum()),
            "n_decoys": n_decoys(rows["pathway"].nunique()),
            "simulated": simulated,
            "versions": {"pathlier": pathlier.__version__},
        },
        notes=notes,
    )


def _by_cohort(cohorts: Mapping[str, Evidence], column: str) -> pd.DataFrame:
    """Classes are in the order of their label keys in every cohort, so their positions agree."""
    keys = ["pathway", "target", "statistic"]
    return pd.DataFrame(
        {name: each.effects.set_index(keys)[column] for name, each in cohorts.items()}
    ).sort_index()


def _pooled_rows(effects: pd.DataFrame, errors: pd.DataFrame) -> pd.DataFrame:
    """A row for each pathway, target and statistic. Effects are signed so that activation is positive."""
    rows = effects.index.to_frame(index=False)
    is_shift, flip = (
        (rows["statistic"] == "shift").to_numpy(),
        np.where(rows["statistic"] == "silencing", -1, 1),
    )
    own, own_errors = effects.to_numpy() * flip[:, None], errors.to_numpy()
    effect, error, heterogeneity = pool(own, own_errors)
    # A shift may go either way. A burden is evidence only where it is higher with the outcome.
    sign = np.where(is_shift, np.where(effect < 0, -1, 1), flip)
    # A random-effects test loses a pathway once one cohort shows it very strongly. So test for any effect,
    # and then ask that the other cohorts agree and that the pooled interval excludes 0.
    precision = np.nan_to_num(own_errors**-2)
    z = sign * np.nansum(own * precision, axis=1) / np.sqrt(precision.sum(axis=1))
    one_sided = ndtr(-z)
    p_adjusted = holm(np.concatenate([one_sided, ndtr(z[is_shift])]))[: len(rows)]
    p_adjusted = np.maximum(p_adjusted, np.minimum(2 * ndtr(-sign * effect / error), 1))
    p_agreement = ndtr(-without_strongest(sign[:, None] * own / own_errors))
    passes = p_adjusted <= LEVEL
    p_adjusted[passes] = np.maximum(p_adjusted[passes], false_discovery_rate(p_agreement[passes]))
    return rows.assign(
        direction=np.where(sign > 0, "activation", "silencing"),
        evidence=np.where(is_shift, "shift", "burden"),
        effect=effect,
        effect_low=effect - _Z * error,
        effect_high=effect + _Z * error,
        heterogeneity=heterogeneity,
        cohorts=effects.notna().sum(axis=1).to_numpy(),
        p_value=np.minimum(one_sided * (1 + is_shift), 1),
        p_agreement=p_agreement,
        p_adjusted=p_adjusted,
        **{f"effect_{name}": column for name, column in zip(effects.columns, own.T, strict=True)},
        **{
            f"standard_error_{name}": column
            for name, column in zip(effects.columns, own_errors.T, strict=True)
        },
    )


def _against_decoys(cohorts: Mapping[str, Evidence], rows: pd.DataFrame, seed: int) -> tuple[Floats, Floats]:
    """Each row's excess, and how many rows of a decoy collection stand out as far.

    Summary statistics cannot tell which decoys would pass the pooled test, so all are taken to.
    """
    tables = [each.genes.assign(gene=each.genes["gene"].map(name_key)) for each in cohorts.values()]
    tables = [table.drop_duplicates(["target", "gene", "copy_number"]) for table in tables]
    genes, names = (
        pd.Index(sorted({gene for table in tables for gene in table["gene"]})),
        pd.Index(rows["pathway"].unique()),
    )
    members = pd.concat([each.members for each in cohorts.values()]).groupby("pathway")["gene"]
    membership = GeneSets({name: members.get_group(name) for name in names}).membership(genes)
    found = [
        excess_over_decoys([table[table["target"] == target] for table in tables], genes, membership, seed)
        for target in range(rows["target"].max() + 1)
    ]
    real, decoys = (np.array(each) for each in zip(*found, strict=True))
    statistics = pd.Index(STATISTICS).get_indexer(pd.Index(rows["statistic"]))
    excess = real[rows["target"].to_numpy(), statistics, pd.factorize(rows["pathway"])[0]]
    excess = np.where((rows["evidence"] == "shift") & (rows["direction"] == "silencing"), -excess, excess)
    decoys[:, :, 0] = np.abs(decoys[:, :, 0])
    return excess, decoys_beyond(excess, decoys, n_decoys(len(names)))


def _best_rows(rows: pd.DataFrame) -> pd.DataFrame:
    """One row for each pathway and target: its shift, unless only a burden is a finding. Best first."""
    shown = rows[rows["significant"] | (rows["evidence"] == "shift")]
    preferred = shown.sort_values(["significant", "evidence", "excess"], ascending=False, kind="stable")
    table = preferred.drop_duplicates(["pathway", "target"]).drop(columns="statistic")
    order = np.lexsort([table["p_value"], -table["excess"] * table["significant"], ~table["significant"]])
    last = [name for name in table.columns if name.startswith(("effect_", "standard_error_"))][2:]
    return table.take(order)[[*table.columns.drop(last), *last]].reset_index(drop=True)
