"""Outlier analysis in the report."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from pathlier.plots.wording import capitalised, counted, joined, layer_label, percent
from pathlier.report.pathway_rows import Row, records
from pathlier.report.phrases import measure_name, sentences
from pathlier.report.references import Citations
from pathlier.report.sections.base import Answer, Caution
from pathlier.report.sections.pathway_test import PathwayTestSection

if TYPE_CHECKING:
    from pathlier.outliers.result import OutlierResult  # noqa: F401  (named in the base class)

_MOST_LOCI = 3
_COPIES = {"activation": "gain of", "silencing": "loss of"}
_MOVES = {"up": "high {}", "down": "low {}", "either": "any {} call"}


class OutlierSection(PathwayTestSection["OutlierResult"]):
    topic = "Deregulation"
    found = ("is deregulated", "are deregulated")

    def answers(self) -> Iterator[Answer]:
        answer, facts = self.verdict(), self.result.facts
        share = percent(facts["random_sets_passing"] or 0)
        broad = facts["genome_wide"] and (
            f"The outcome shows across the genome: {share} of random gene sets go with it too. "
            "Broad biology looks like this, and so does a batch effect."
        )
        yield answer._replace(text=sentences(answer.text, broad))
        if loci := records(self.result.loci[self.result.loci["significant"]]):
            yield self._loci(loci)

    def cautions(self) -> Iterator[Caution]:
        yield from super().cautions()
        if self.rule == "paper":
            rate = self.result.facts["bonferroni_error_rate"]
            text = sentences(
                "It treats genes as independent.",
                rate is not None
                and f"With this cohort's labels shuffled it passed a pathway in {percent(rate)} of runs, "
                "where 5% is intended.",
                "Treat its pathways as leads.",
            )
            yield Caution("The published outlier rule finds pathways in noise.", text)

    def terms(self) -> dict[str, str]:
        verdicts = {
            "paper": {"Passes outlier rule": "Its Bonferroni p is 0.05 or less."},
            "version_1": {"Deregulated": "Its adjusted p and its p against random genes are 0.05 or less."},
            "decoys": {"Deregulated": "Its adjusted p and its q against decoys are 0.05 or less."},
        }
        return {
            "Higher, lower": f"Higher, or activation, means {self._activation()} in the pathway's genes, and "
            "lower, or silencing, the reverse. Neither measures the pathway's activity, since its genes can "
            "include its own inhibitors.",
            "Outlier call": f"A value far beyond those of {self._reference()}.",
            **verdicts[self.rule],
        }

    def methods(self, cite: Citations) -> str:
        return sentences(self._calls(cite), self._set_tests(cite), self._checks(cite))

    def _loci(self, loci: list[Row]) -> Answer:
        """One gain or loss spans many bands, so only the best of each chromosome arm is named."""
        best: dict[tuple[str, str], str] = {}
        for locus in loci:
            band, target = locus["locus"].removeprefix("chr"), locus.get("class", "")
            name = sentences(_COPIES[locus["direction"]], band, target and self.outcome["targets"][target])
            best.setdefault((band.rstrip("0123456789."), target), name)
        names, (phrase, *others) = list(best.values())[:_MOST_LOCI], self.outcome["targets"].values()
        count = counted(len(loci), "cytoband goes", "cytobands go")
        lead = ", led by" if len(loci) > len(names) else ":"
        verdict = sentences(f"{count} with the outcome{lead} {joined(names)}", not others and phrase) + "."
        text = "Neighbouring bands may be one event. All are in outliers/loci.tsv."
        return Answer("Loci", verdict, text, is_positive=True)

    def _activation(self) -> str:
        layers = self.result.facts["layers"].items()
        return joined((_MOVES[layer["direction"]].format(layer_label(name)) for name, layer in layers), "or")

    def _reference(self) -> str:
        if named := self.content.run["contrast"]["reference"]:
            values = (f"{column} {joined(values, 'or')}" for column, values in named.items())
            return f"the reference samples ({joined(values)})"
        has_controls = self.outcome["kind"] == "two_groups" and self.result.options["caller"] == "rank"
        return "the controls" if has_controls else "the other samples"

    def _calls(self, cite: Citations) -> str:
        options, layers = self.result.options, self.result.facts["layers"]
        kinds = self.content.cohort.layers.set_index("layer")["kind"]
        measured = {name: layer for name, layer in layers.items() if kinds[name] != "mutation"}
        offsets = [f"{layer_label(name)} {layer['offset']:.3g}" for name, layer in measured.items()]
        opening = f"Outlier gene set analysis was based on Ochs et al. {cite('ochs')}."  # cited first
        if options["caller"] == "fence":
            rule = f"more than one interquartile range beyond the nearer quartile {cite('tibshirani')}"
        else:
            most = f"at least {100 - 100 * options['alpha']:g}% of" if options["alpha"] else "all"
            rule = f"more than an offset ({joined(offsets)}) beyond {most} {self._reference()}"
        return sentences(
            opening,
            bool(measured) and f"A value was called an outlier if it lay {rule}.",
            len(measured) < len(layers) and "Every mutation counted as a call, in both directions.",
            f"Activation was defined as {self._activation()}, and silencing as the reverse.",
            *(
                f"{capitalised(layer_label(name))} was called in both tails, for both directions."
                for name, layer in measured.items()
                if layer["direction"] == "either"
            ),
            options["once_per_patient"] and "A gene counted at most once in each patient.",
            options["complete_genes"]
            and f"Only the {self.result.facts['n_genes']:,} genes complete in every layer were used.",
            options["shared_samples"] and "Only samples measured on every layer were used.",
        )

    def _set_tests(self, cite: Citations) -> str:
        tested = f"Each of the {counted(self.result.facts['n_tested'], 'set')} with at least 5 measured genes"
        if self.rule == "paper":
            return sentences(
                f"{tested} was tested by a one-sided Mann-Whitney test of its genes' outlier counts against "
                "those of all other genes, and reported at a Bonferroni-adjusted p of at most 0.05 within "
                "each direction.",
                "This test treats genes as independent, and does not hold its nominal error rate.",
                self.permutations > 0
                and f"It was therefore checked by {counted(self.permutations, 'permutation')} of the labels, "
                f"with a maximum-statistic adjustment {cite('westfall')}.",
            )
        if not self.permutations:
            return (
                f"{tested} was ranked by a Mann-Whitney test of outlier counts. No significance was assessed."
            )
        adjusted = self.permutation_methods("sets, directions and statistics", cite)
        if self.rule == "version_1":
            return (
                f"{tested} was tested by each sample's burden of outliers, the standardised outlier counts, "
                f"and the mean shift. {adjusted}"
            )
        return sentences(
            f"Unlike in that paper, {tested[0].lower()}{tested[1:]} was tested for a burden of outliers in "
            "differing genes, called without the outcome; for a shift of its genes together; for a few genes "
            "that moved far; and for genes that moved both ways, by their moderated t statistics.",
            adjusted,
            "A pathway was reported when both its adjusted p-value and its false discovery rate against "
            f"{counted(self.result.facts['n_decoys'], 'decoy collection')} were at most 0.05. The decoys "
            "were the same gene sets with the gene names shuffled.",
            len(self.result.loci) > 0
            and "In copy number, neighbouring genes counted as one event, "
            "and cytobands were tested separately.",
            "Effects are hazard ratios per standard deviation of the pathway's score, from Cox regression."
            if "hazard_ratio" in self.result.pathways
            else f"Effects are the {measure_name(self.outcome)} of the pathway's score for the outcome.",
        )

    def _checks(self, cite: Citations) -> str:
        comparison, sweep = self.content.comparison, self.content.sweep
        return sentences(
            comparison is not None
            and "The rank caller with and without offsets was compared with that of Tibshirani and Hastie "
            f"{cite('tibshirani')}.",
            sweep is not None
            and f"The published analysis was repeated for "
            f"{counted(len(sweep.settings), 'setting')} of the offsets.",
        )
