"""What a reader of the graph tables must know, as facts and as notes."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from pathlier.data import Note
from pathlier.data.arrays import Array, Floats
from pathlier.data.gene_sets import MIN_SET_SIZE
from pathlier.data.outcomes.regression import with_bends
from pathlier.graph.inputs import GraphInputs
from pathlier.graph.labels import residuals
from pathlier.graph.result import GraphFacts, RandomGenes
from pathlier.graph.specificity import LEAST_RANDOM_SETS
from pathlier.graph.splitting import SMALL_CLASS
from pathlier.inference.adjustment import LEVEL
from pathlier.inference.permutations import resolution_note

_CONFOUNDED_SHARE = 0.2


def graph_facts(
    inputs: GraphInputs, listed: pd.DataFrame, tested: Mapping[str, Array], random_leads: Floats
) -> GraphFacts:
    """`random_leads` is tested pathways x targets: how far their random sets lie beyond permutations."""
    design, options = inputs.design, inputs.options
    predicts, sizes = tested["p_value"] <= LEVEL, listed.loc[listed["tested"], "n_genes"].to_numpy()
    # A few chosen pathways may all predict without the rest of the genome doing so: ask their random sets.
    is_wide = (predicts.mean(axis=0) > 0.5) & ((random_leads <= 0).mean(axis=0) < 0.5)
    typical = np.argsort(sizes, kind="stable")[len(sizes) // 2]
    random_genes = [
        RandomGenes(
            target=target.name,
            n_genes=int(sizes[typical]),
            value=float(tested[f"{design.response.measure}_random"][typical, index]),
            predicts=bool(is_wide[index] and random_leads[typical, index] > 0),
            n_better=int(tested["significant"].reshape(predicts.shape)[:, index].sum()),
        )
        for index, target in enumerate(design.response.targets)
        if options.random_sets
    ]
    facts: GraphFacts = {
        "outcome": design.facts(),
        "layers": list(design.layers),
        "splits": len(inputs.splits.scored),
        "given_splits": inputs.splits.is_given,
        "n_tested": len(sizes),
        "n_significant": int(tested["significant"].sum()),
        "share_predictive": float(predicts.mean()) if options.permutations else None,
        "genome_wide": bool(is_wide.any()),
        "random_genes": random_genes,
    }
    if design.has_controls:
        facts["case"], facts["control"] = design.case_name, design.control_name
        facts["n_cases"], facts["n_controls"] = int(design.is_case.sum()), int((~design.is_case).sum())
    return facts


def graph_notes(inputs: GraphInputs, listed: pd.DataFrame, facts: GraphFacts) -> Iterator[Note]:
    yield from (*inputs.design.notes, *_layer_notes(inputs), *_test_notes(inputs))
    if untested := int((~listed["tested"]).sum()):
        text = f"Gene sets not tested, with under {MIN_SET_SIZE} usable genes: {untested:,}."
        yield Note("sets_not_tested", "info", text, count=untested)
    if facts["genome_wide"]:
        text = (
            f"The outcome shows genome-wide: {facts['share_predictive']:.0%} of the pathways predict it. "
            "Predicting well then says little about a pathway. q_specific says whether it beats random genes."
        )
        yield Note("genome_wide", "info", text)


def _layer_notes(inputs: GraphInputs) -> Iterator[Note]:
    design, layers = inputs.design, dict(zip(inputs.design.layers, inputs.layers, strict=True))
    if corrected := [name for name, layer in layers.items() if layer.is_depth_corrected]:
        text = f"Before the graphs were built, each sample's depth was taken out of: {', '.join(corrected)}."
        yield Note("depth_corrected", "info", text, layers=corrected)
    if partial := int(np.count_nonzero(~design.measured.all(axis=0))):
        text = (
            f"Samples that lack a layer, and are scored on those they have: {partial:,}. A layer's own "
            "figures, and the gain over it, are for the samples that have it."
        )
        yield Note("samples_lack_layer", "info", text, count=partial)
    targets, everyone = design.response.targets, np.arange(len(design))
    whole = np.array([each.residuals(with_bends(design.covariates), 0 * design.strata) for each in targets])
    explained = float(1 - residuals(design, targets, inputs.gaps, everyone).var() / whole.var())
    if explained > _CONFOUNDED_SHARE:
        effect = (
            "The graphs learn only from the rest, so they may understate a real difference."
            if inputs.options.is_adjusted
            else "The AUC includes that, and may be high for no biological reason."
        )
        text = f"The strata and which layers or genes were measured explain {explained:.0%} of the outcome."
        yield Note("design_explains_outcome", "warning", f"{text} {effect}", share=explained)


def _test_notes(inputs: GraphInputs) -> Iterator[Note]:
    options, count = inputs.options, len(inputs.splits.permuted)
    if options.significance == "paper":
        text = (
            "The paper's rule of significance is not a test: its standard error shrinks with the number of "
            "splits of the same patients, and it passes pathways far too often on shuffled labels."
        )
        yield Note("published_rule", "warning", text)
    elif not options.permutations or int(options.random_sets) < LEAST_RANDOM_SETS:
        text = (
            f"A finding needs both permutations and at least {LEAST_RANDOM_SETS} random sets, so none can be "
            "significant."
        )
        yield Note("too_few_random_sets", "blocking", text)
    if not options.permutations:
        return
    if resolution := resolution_note(inputs.design, options.permutations):
        yield resolution
    if inputs.splits.is_blind:
        text = (
            f"A group has under {SMALL_CLASS} patients, so p_value tests the mean over {count} splits that "
            "ignore the outcome, which keeps it exact. That mean is the column statistic."
        )
        yield Note("blind_splits", "info", text, splits=count)
    elif 0 < count < options.splits:
        text = f"p_value tests the mean over the first {count} splits, which is the column statistic."
        yield Note("fewer_permuted_splits", "info", text, splits=count)
