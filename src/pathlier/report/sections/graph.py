"""Graph learning in the report."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from pathlier.plots.selection import follows_paper
from pathlier.plots.wording import (
    auc_text,
    counted,
    pathway_label,
    percent,
    split_pathway,
)
from pathlier.report.evidence import graph_summary, interval, sentences
from pathlier.report.references import Citations
from pathlier.report.sections.base import Answer, Caution, Listed, Section
from pathlier.report.sections.verdicts import FINDING_RULE, MOST_LISTED, holds_up, verdict_of

if TYPE_CHECKING:
    from pathlier.graph.result import GraphResult

_SIMILARITIES = {
    "cosine": "cosine similarity",
    "pearson": "Pearson correlation",
    "spearman": "Spearman correlation",
    "gaussian": "a Gaussian kernel",
    "auto": "a similarity chosen within each training set",
}


_WEIGHTS = {
    "equal": "equal weights",
    "optimised": "weights optimised on the training labels",
    "auto": "weights chosen within each training set",
}


class GraphSection(Section["GraphResult"]):
    told = ("genome_wide", "published_rule", "no_permutations")

    def answer(self) -> Answer:
        return _graph_answer(self.result, self.content.cohort.facts["overlaps"])

    def cautions(self) -> Iterator[Caution]:
        yield from super().cautions()
        if follows_paper(self.result):
            text = (
                "Its margin shrinks as the same patients are split more often, so it controls no error rate."
            )
            yield Caution("The published graph rule is not a statistical test.", text)

    def methods(self, cite: Citations) -> str:
        return sentences(_graphs(self.result, cite), _graph_tests(self.result, cite))


def _graph_answer(graph: GraphResult, overlaps: dict[str, Any]) -> Answer:
    found = graph.pathways[graph.pathways["significant"]]
    listed = tuple(
        Listed(
            row["pathway"], None, sentences(graph_summary(graph, row), _shared(overlaps.get(row["pathway"])))
        )
        for row in found.head(MOST_LISTED).to_dict("records")
    )
    verdict, text = verdict_of(graph, "the group is predicted by")
    closing = [len(found) > len(listed) and f"The table has the other {len(found) - len(listed):,}."]
    for model in graph.combined.to_dict("records"):
        span = interval(model["auc_low"], model["auc_high"])
        closing.append(f"One model over all pathways has a held-out AUC of {auc_text(model['auc'])}{span}.")
        if model["auc_low"] > 0.5 and len(graph.contributions):
            most = graph.contributions.iloc[0]
            closing.append(
                f"Its largest weight, {percent(most['contribution'])}, "
                f"is on {pathway_label(most['pathway'])}."
            )
    return Answer(
        "Which pathways predict the group?", verdict, holds_up(graph), text, listed, sentences(*closing)
    )


def _shared(overlap: dict[str, Any] | None) -> str:
    if overlap is None:
        return ""
    better = split_pathway(overlap["pathway"])[0]
    return f"It shares {overlap['genes']:,} genes with {better}, so may not be a separate finding."


def _graphs(graph: GraphResult, cite: Citations) -> str:
    options, is_single = graph.options, len(graph.facts["layers"]) == 1
    edges = [f"by {_SIMILARITIES[options['similarity']]} over the pathway's genes"]
    if options["similarity"] == "gaussian":
        width = options["sigma2"]
        edges.append(
            f"with a squared width of {'the mean squared distance' if width == 'mean' else f'{width:g}'}"
        )
    elif options["cutoff"]:
        edges.append(f"keeping similarities of at least {options['cutoff']:g}")
    if options["neighbours"] < 1:
        edges.append(f"keeping each sample's nearest {percent(options['neighbours'])} of samples")
    total = "chosen within each training set" if options["c"] == "auto" else f"of {options['c']:g}"
    mixing = (
        ""
        if is_single
        else f", with the layers combined by {_WEIGHTS[options['weights']]} and a total weight {total}"
    )
    balanced = ", weighted to balance the classes," if options["labels"] == "balanced" else ""
    laplacian = "normalised" if options["laplacian"] == "normalised" else "unnormalised"
    splits = counted(graph.facts["splits"], "split")
    design = (
        f"{splits} given in advance"
        if graph.facts.get("given_splits")
        else f"{splits} that each held out a random {percent(options['test_share'])} of the patients"
    )
    return sentences(
        "Pathways were ranked for prediction by graph-based semi-supervised learning, "
        f"after Dellinger et al. {cite('dellinger', 'tsuda')}.",
        options["standardise"] and "Each gene was standardised and clipped at 3 standard deviations.",
        f"For each pathway and layer, all samples were joined {', '.join(edges)}.",
        f"Training labels{balanced} were spread over the {laplacian} graph Laplacian{mixing}.",
        f"The area under the ROC curve (AUC) in test patients was averaged over {design}.",
    )


def _graph_tests(graph: GraphResult, cite: Citations) -> str:
    options = graph.options
    has_random = bool(graph.pathways["p_specific"].notna().any())
    if follows_paper(graph):
        rule = (
            "As published, a pathway was reported if its mean AUC or accuracy exceeded 0.55 and the lower "
            "limit (mean less 1.96 standard errors over splits) exceeded every single layer's mean. This "
            "rule is not a calibrated test."
        )
    else:
        rule = (
            FINDING_RULE
            if options["permutations"] and has_random
            else "No pathway could be reported as significant."
        )
    return sentences(
        bool(options["permutations"])
        and f"P-values came from {counted(options['permutations'], 'label permutation')}, with a "
        f"maximum-statistic adjustment over pathways {cite('westfall')}.",
        has_random
        and f"Each pathway was compared with at least {options['random_sets']:,} "
        "random gene sets of like size and layer coverage.",
        rule,
        bool(graph.pathways["gain_low"].notna().any())
        and "Intervals for the gain of integration over the best layer allow for the overlap between "
        "splits and for the choice of that layer.",
        len(graph.combined) > 0
        and "One further model combined all pathways, with weights learned within each training set.",
    )
