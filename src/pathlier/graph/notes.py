"""What a reader of the graph tables must know, as facts and as sentences."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from pathlier.data import Note
from pathlier.data.gene_sets import MIN_SET_SIZE
from pathlier.graph.inputs import GraphInputs
from pathlier.graph.labels import label_offsets, nuisance
from pathlier.graph.permuted import PermutationNull
from pathlier.graph.specificity import RandomSetTest
from pathlier.graph.splitting import SMALL_CLASS
from pathlier.inference.adjustment import LEVEL
from pathlier.inference.permutations import resolution_note

_CONFOUNDED_SHARE = 0.2


def summarise(
    inputs: GraphInputs, pathways: pd.DataFrame, permuted: PermutationNull, random: RandomSetTest
) -> tuple[dict[str, Any], tuple[Note, ...]]:
    design, options = inputs.design, inputs.options
    share = float(np.mean(permuted.p_value <= LEVEL))
    # A few chosen pathways may all predict without the rest of the genome doing so: ask their random sets.
    random_sets_predict = not options.random_sets or np.mean(random.mean > permuted.upper) > 0.5
    facts = {
        "outcome": design.facts(),
        "layers": list(design.layers),
        "case": design.case_name,
        "control": design.control_name,
        "n_cases": int(design.is_case.sum()),
        "n_controls": int((~design.is_case).sum()),
        "splits": len(inputs.splits.scored),
        "n_tested": int(pathways["tested"].sum()),
        "n_significant": int(pathways["significant"].sum()),
        "share_predictive": share if options.permutations else None,
        "genome_wide": bool(share > 0.5 and random_sets_predict),
    }
    notes = [*design.notes, *_design_notes(inputs), *_test_notes(inputs)]
    if untested := len(pathways) - pathways["tested"].sum():
        notes.append(
            Note(
                "sets_not_tested",
                "info",
                f"Gene sets not tested, with under {MIN_SET_SIZE} usable genes: {untested:,}.",
                count=int(untested),
            )
        )
    if facts["genome_wide"]:
        notes.append(
            Note(
                "genome_wide",
                "warning",
                f"The groups differ genome-wide: {share:.0%} of the pathways predict them. A high AUC "
                "then says little about a pathway, and p_specific says whether it beats random genes.",
            )
        )
    return facts, tuple(notes)


def _design_notes(inputs: GraphInputs) -> Iterator[Note]:
    design, options = inputs.design, inputs.options
    if partial := np.count_nonzero(~design.measured.all(axis=0)):
        yield Note(
            "samples_lack_layer",
            "info",
            f"Samples that lack a layer, and are scored on those they have: {partial:,}. A layer's own "
            "figures, and the gain over it, are for the samples that have it.",
        )
    indicators, balanced = nuisance(design, None), options.model_copy(update={"labels": "balanced"})
    offsets = label_offsets(indicators, np.arange(len(design)), design.is_case[None], balanced)
    explained = float((indicators @ offsets[0]).var() / design.is_case.var())
    if explained > _CONFOUNDED_SHARE:
        effect = (
            "The integration learns only from the rest, so its AUC may understate a real difference."
            if options.labels == "balanced"
            else "The AUC includes that, and may be high for no biological reason."
        )
        yield Note(
            "design_explains_outcome",
            "warning",
            f"The strata and which layers were measured explain {explained:.0%} of the label. {effect}",
        )


def _test_notes(inputs: GraphInputs) -> Iterator[Note]:
    options = inputs.options
    if options.significance == "paper":
        yield Note(
            "published_rule",
            "warning",
            "The paper's rule of significance is not a test: its standard error shrinks with the number of "
            "splits of the same patients, and it passes pathways far too often on shuffled labels.",
        )
    elif not options.permutations or (options.random_sets + 1) * LEVEL < 1:
        yield Note(
            "too_few_random_sets",
            "blocking",
            "A finding needs both permutations and at least 19 random sets, so none can be significant.",
        )
    if options.permutations:
        if resolution := resolution_note(inputs.design, options.permutations):
            yield resolution
        count = len(inputs.splits.permuted)
        if inputs.splits.is_blind:
            yield Note(
                "blind_splits",
                "info",
                f"A class has under {SMALL_CLASS} patients, so p_value tests the AUC over {count} splits "
                "that ignore the labels, which keeps it exact. That AUC is the column statistic.",
            )
        elif count < options.splits:
            yield Note(
                "fewer_permuted_splits",
                "info",
                f"p_value tests the AUC over the first {count} splits, which is the column statistic.",
            )
