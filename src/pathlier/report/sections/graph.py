"""Graph learning in the report."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from pathlier.data.design import OutcomeFacts
from pathlier.plots.wording import auc_text, counted, joined, percent
from pathlier.report.pathway_rows import Row, records
from pathlier.report.phrases import ShownEstimate, measure_name, sentences, signed
from pathlier.report.references import Citations
from pathlier.report.sections.base import Answer, Caution
from pathlier.report.sections.pathway_test import PathwayTestSection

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


class GraphSection(PathwayTestSection["GraphResult"]):
    topic = "Prediction"
    found = ("predicts better than random genes", "predict better than random genes")

    def answers(self) -> Iterator[Answer]:
        answer, models = self.verdict(), records(self.result.combined)
        if any_genes := self._any_genes():
            answer = answer._replace(text=any_genes + ".")
            if not answer.is_positive and self.could_find():
                answer = answer._replace(verdict=f"{any_genes}; no pathway does better.", text="")
        yield answer._replace(text=sentences(answer.text, self._all_pathways(models)))
        if len(self.result.facts["layers"]) > 1 and (gains := _estimates(models, "gain")):
            yield self._difference("Combining layers", "the best single layer", gains)
        if added := _estimates(models, "added"):
            covariates = f"{joined(self.outcome['adjust'])} alone"
            answer = self._difference("Beyond the covariates", covariates, added)
            alone, both = (
                _listing(_estimates(models, f"{self.outcome['measure']}_{name}"))
                for name in ("covariates", "with_covariates")
            )
            yield answer._replace(
                text=f"The covariates alone give {alone}, and with the molecular data {both}."
            )

    def cautions(self) -> Iterator[Caution]:
        yield from super().cautions()
        if self.rule == "paper":
            text = "Its margin shrinks as the same patients are split again, so it controls no error rate."
            yield Caution("The published graph rule is not a statistical test.", text)

    def terms(self) -> dict[str, str]:
        if self.rule == "paper":
            return {"Passes graph rule": "Its lower limit over the splits exceeds each single layer's mean."}
        return {"Predicts": "Graph learning on its genes beats both chance and random genes."}

    def methods(self, cite: Citations) -> str:
        graph = self.result
        return sentences(
            _graphs(graph, self.outcome, cite),
            self._test(cite),
            len(graph.facts["layers"]) > 1
            and "Intervals for the gain of integration over the best layer allow for the overlap between "
            "splits and for the choice of that layer.",
            len(graph.combined) > 0
            and "One further model, learned within each training set, was a weighted vote of all pathways"
            + (
                "."
                if self.content.run["analysed_at_version"] == 1
                else " with a ridge regression on their genes."
            ),
            "added" in graph.combined
            and "The covariates alone were compared with the covariates and "
            "that model, in the same test patients.",
        )

    def _any_genes(self) -> str:
        """Such as "Any 200 genes predict ER status, AUC 0.94", where they do."""
        predicted = [each for each in self.result.facts["random_genes"] if each["predicts"]]
        if not predicted or self.rule == "paper":
            return ""
        name, opening = measure_name(self.outcome), f"Any {predicted[0]['n_genes']:,} genes predict"
        if len(self.outcome["targets"]) == 1:
            subject = "survival" if self.outcome["kind"] == "survival" else self.outcome["label"]
            return f"{opening} {subject}, {name} {auc_text(predicted[0]['value'])}"
        classes = (f"{each['target']} ({name} {auc_text(each['value'])})" for each in predicted)
        return f"{opening} {joined(classes)}"

    def _all_pathways(self, models: list[Row]) -> str:
        estimates, name = _estimates(models, self.outcome["measure"]), measure_name(self.outcome)
        return (
            f"One model of all pathways has a held-out {name} of {_listing(estimates)}." if estimates else ""
        )

    def _difference(self, topic: str, baseline: str, changes: dict[str, ShownEstimate]) -> Answer:
        """Whether something adds to a baseline, by the interval of the difference."""
        helped = [name for name, change in changes.items() if change.low > 0]
        figures = f"the {measure_name(self.outcome)} changes by {_listing(changes, signed)}"
        if not helped:
            return Answer(topic, f"No gain is shown over {baseline}: {figures}.")
        gain = sentences("A gain over", baseline, any(helped) and f"for {joined(helped)}")
        return Answer(topic, f"{gain}: {figures}.", is_positive=True)

    def _test(self, cite: Citations) -> str:
        if self.rule == "paper":
            return (
                "As published, a pathway was reported if its mean AUC or accuracy exceeded 0.55 and the "
                "lower limit (mean less 1.96 standard errors over splits) exceeded every single layer's "
                "mean. This rule is not a calibrated test."
            )
        if not self.could_find():
            return "No significance was assessed."
        if self.rule == "version_1":
            return self.permutation_methods("pathways", cite)
        return sentences(
            "Each pathway was tested by how well the outcomes of neighbouring patients agreed.",
            self.permutation_methods("pathways", cite),
            f"Each pathway's leave-one-patient-out {measure_name(self.outcome)} was compared with that of "
            "random gene sets of like size.",
            "A pathway was reported when its adjusted p-value and its false discovery rate against those "
            "sets were at most 0.05, and the 95% interval of its advantage over them excluded 0.",
            self.result.options["loci"]
            and "copy_number" in set(self.content.cohort.layers["kind"])
            and "In copy number, the genes of a cytoband counted once.",
        )


def _estimates(models: list[Row], column: str) -> dict[str, ShownEstimate]:
    """A column of the models over all pathways, by class, where it is known."""
    estimates = {model.get("class", ""): ShownEstimate.of(model, column) for model in models}
    return {name: estimate for name, estimate in estimates.items() if estimate.is_known}


def _listing(estimates: dict[str, ShownEstimate], write: Callable[[float], str] = auc_text) -> str:
    return joined(sentences(each.text(write), name and f"for {name}") for name, each in estimates.items())


def _graphs(graph: GraphResult, outcome: OutcomeFacts, cite: Citations) -> str:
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
    spread = "The training patients' residuals"
    if outcome["measure"] == "auc" and not outcome["adjust"]:
        spread = "Training labels" + (
            ", weighted to balance the classes," if options["labels"] == "balanced" else ""
        )
    measure = "area under the ROC curve (AUC)" if outcome["measure"] == "auc" else "concordance"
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
        f"{spread} were spread over the {laplacian} graph Laplacian{mixing}.",
        f"The {measure} in test patients was averaged over {design}.",
    )
