"""Outlier analysis in the report."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from pathlier.plots.selection import follows_paper, leading_rows
from pathlier.plots.wording import (
    counted,
    joined,
    layer_label,
    percent,
)
from pathlier.report.content import ReportContent
from pathlier.report.evidence import outlier_summary, sentences
from pathlier.report.references import Citations
from pathlier.report.sections.base import Answer, Caution, Listed, Section
from pathlier.report.sections.verdicts import FINDING_RULE, MOST_LISTED, holds_up, verdict_of

if TYPE_CHECKING:
    from pathlier.outliers.result import OutlierResult


class OutlierSection(Section["OutlierResult"]):
    told = ("genome_wide", "published_rule", "no_permutations")

    def answer(self) -> Answer:
        return _outlier_answer(self.result)

    def cautions(self) -> Iterator[Caution]:
        yield from super().cautions()
        if follows_paper(self.result):
            yield Caution("The published outlier rule finds pathways in noise.", _outlier_error(self.result))

    def methods(self, cite: Citations) -> str:
        content, outliers = self.content, self.result
        return sentences(_calls(content, outliers, cite), _set_tests(outliers, cite), _checks(content, cite))


def _outlier_answer(outliers: OutlierResult) -> Answer:
    leading = leading_rows(outliers.pathways)
    leading = leading[leading["significant"]]
    listed = tuple(
        Listed(row["pathway"], row["direction"], outlier_summary(outliers, row))
        for row in leading.head(MOST_LISTED).to_dict("records")
    )
    verdict, text = verdict_of(outliers, "the groups differ in")
    found, groups = outliers.pathways["significant"].sum(), len(leading)
    closing = sentences(
        groups < found and f"Overlapping pathways are listed once, which leaves {groups:,}.",
        groups > len(listed) and f"The table has the other {groups - len(listed):,}.",
    )
    return Answer("Which pathways are deregulated?", verdict, holds_up(outliers), text, listed, closing)


def _outlier_error(outliers: OutlierResult) -> str:
    rate = outliers.facts["bonferroni_error_rate"]
    if rate is None:
        measured = (
            "With shuffled labels on its authors' own data it passed at least one pathway in over 90% of runs"
        )
    else:
        measured = (
            f"With this cohort's labels shuffled it passed at least one pathway in {percent(rate)} of runs"
        )
    return f"It treats genes as independent. {measured}, where 5% is intended. Treat its pathways as leads."


def _calls(content: ReportContent, outliers: OutlierResult, cite: Citations) -> str:
    options, layers = outliers.options, outliers.facts["layers"]
    kinds = content.cohort.layers.set_index("layer")["kind"]
    mutated = [name for name in layers if kinds[name] == "mutation"]
    offsets = [
        f"{layer_label(name)} {layer['offset']:.3g}" for name, layer in layers.items() if name not in mutated
    ]
    opening = f"Outlier gene set analysis followed Ochs et al. {cite('ochs')}."
    if options["caller"] == "fence":
        rule = (
            "lay more than one interquartile range beyond the nearer "
            f"quartile of all samples {cite('tibshirani')}"
        )
    else:
        most = f"all but at most {100 * options['alpha']:g}% of" if options["alpha"] else "all"
        rule = f"lay beyond {most} the controls by more than an offset ({joined(offsets)})"
    return sentences(
        opening,
        bool(offsets) and f"A case's value was called an outlier if it {rule}.",
        bool(mutated) and "Every mutation counted as a call, in both directions.",
        f"Activation was defined as {describe_activation(outliers)}, and silencing as the reverse.",
        options["once_per_patient"] and "A gene counted at most once in each patient.",
        options["complete_genes"]
        and f"Only the {outliers.facts['n_genes']:,} genes complete in every layer were used.",
        options["shared_samples"] and "Only samples measured on every layer were used.",
    )


def describe_activation(outliers: OutlierResult) -> str:
    moves = {"up": "high {}", "down": "low {}", "either": "any {} call"}
    layers = outliers.facts["layers"].items()
    return joined((moves[layer["direction"]].format(layer_label(name)) for name, layer in layers), "or")


def _set_tests(outliers: OutlierResult, cite: Citations) -> str:
    tested = f"Each of the {counted(outliers.facts['n_tested'], 'set')} with at least 5 measured genes"
    permutations = outliers.options["permutations"]
    if follows_paper(outliers):
        return (
            f"{tested} was tested by a one-sided Mann-Whitney test of its genes' outlier counts against "
            "those of all other genes, and reported at a Bonferroni-adjusted p of at most 0.05 within each "
            "direction. This test treats genes as independent, and does not hold its nominal error rate."
        )
    if not permutations:
        return f"{tested} was ranked by a Mann-Whitney test of outlier counts. No significance was assessed."
    return (
        f"Unlike in that paper, {tested[0].lower()}{tested[1:]} was tested with three statistics: each "
        "sample's burden of outliers called without the labels, the standardised outlier counts, and the "
        f"mean shift. P-values came from {counted(permutations, 'label permutation')}, with a "
        f"maximum-statistic adjustment over sets, directions and statistics {cite('westfall')}, and "
        f"q-values from the Benjamini-Hochberg procedure {cite('benjamini')}. Each set was also compared "
        f"with random sets matched on size and layer coverage. {FINDING_RULE}"
    )


def _checks(content: ReportContent, cite: Citations) -> str:
    return sentences(
        content.comparison is not None
        and "The rank caller with and without offsets was compared with that of Tibshirani and Hastie "
        f"{cite('tibshirani')}.",
        content.sweep is not None
        and "The published analysis was repeated for "
        f"{counted(len(content.sweep.settings), 'setting')} of the offsets.",
    )
