"""What a result folder keeps, so that any sample can be looked at without the input files."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self, TypedDict

import numpy as np
import pandas as pd

from pathlier.data import Cohort, Design, GeneSets, Layer, Result
from pathlier.data.arrays import Array, Floats
from pathlier.data.columns import column
from pathlier.data.outcomes.two_groups import group_title
from pathlier.errors import InputError
from pathlier.patients.drugs import DrugTargets, drug_rows
from pathlier.patients.layers import StoredLayer, under
from pathlier.scores.calls import Caller
from pathlier.scores.pathways import overall_burden
from pathlier.scores.scale import Pointing
from pathlier.scores.scoring import PathwayScores, for_samples, scored_sets

FORMAT_VERSION = 1


class StoreFacts(TypedDict):
    """`reference` says which samples count as normal, as it follows "the 60" in a sentence."""

    format_version: int
    label: str
    title: str
    layers: list[str]
    reference: str


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class PatientStore(Result):
    """Every sample's values and scores, and the reference that they and new samples are compared with.

    Attributes:
        samples: `sample patient outcome is_reference`, for each sample of the cohort. `outcome` is its value
            of the outcome's column, or blank where the analyses left it out.
        findings: `pathway direction among`: the outlier findings that lead their groups, best first. `among`
            follows the direction in a sentence, as "in Basal" does.
        drugs: `gene drug interaction`, as the user listed them.
        arrays: Each layer's `StoredLayer`, under its number. Also `pathways`, `scores` (layers x pathways x
            samples), `burden` (directions x pathways x samples) and `n_calls` (layers x samples, NaN where
            the layer lacks the sample).
    """

    samples: pd.DataFrame
    findings: pd.DataFrame
    drugs: pd.DataFrame = field(metadata={"compressed": True})
    arrays: dict[str, Array]
    facts: StoreFacts

    def __post_init__(self) -> None:
        if (version := self.facts["format_version"]) > FORMAT_VERSION:
            raise InputError(
                f"The folder's patients have format_version {version}, and this release reads up to "
                f"{FORMAT_VERSION}. Upgrade pathlier."
            )

    @classmethod
    def fit(
        cls,
        cohort: Cohort,
        design: Design,
        gene_sets: GeneSets,
        *,
        ranking: pd.DataFrame | None = None,
        drug_targets: pd.DataFrame | None = None,
        offsets: Mapping[str, float] | None = None,
        directions: Mapping[str, Pointing] | None = None,
        caller: Caller = "rank",
        alpha: float = 0.05,
        **scaling: Any,
    ) -> Self:
        """Calls are made against the design's reference. Scores use every sample, and no outcome.

        `ranking` is the outlier analysis's table of pathways, and the other options are that analysis's too.
        """
        if cohort.genes.isin(design.traits).any():
            cohort = cohort.select(genes=cohort.genes.difference(list(design.traits)))
        samples, (pathways, memberships) = cohort.samples.index, scored_sets(gene_sets, cohort)
        arrays, scores, n_calls = dict[str, Array](), [], []
        for number, (name, layer) in enumerate(cohort.layers.items()):
            own = {"offset": (offsets or {}).get(name), "direction": (directions or {}).get(name)}
            stored, layer_scores, counts = StoredLayer.fit(
                layer, design, memberships[name], caller, alpha, **own, **scaling
            )
            arrays |= {f"{number}.{key}": array for key, array in stored.to_arrays().items()}
            scores.append(for_samples(layer_scores, layer, samples))
            n_calls.append(pd.Series(counts, layer.samples).reindex(samples))
        arrays |= {
            "pathways": pathways.to_numpy(str),
            "scores": np.array([each.score for each in scores]),
            "burden": overall_burden(scores),
            "n_calls": np.array(n_calls, float),
        }
        return cls(
            samples=_sample_table(cohort, design),
            findings=_findings(ranking, design),
            drugs=drug_rows(drug_targets),
            arrays=arrays,
            facts={
                "format_version": FORMAT_VERSION,
                "label": design.outcome.label,
                "title": design.facts()["title"],
                "layers": list(cohort.layers),
                "reference": _reference_name(design),
            },
        )

    @cached_property
    def stored(self) -> dict[str, StoredLayer]:
        names = self.facts["layers"]
        return {name: StoredLayer.from_arrays(under(self.arrays, at)) for at, name in enumerate(names)}

    @cached_property
    def layers(self) -> dict[str, Layer]:
        return {name: each.layer for name, each in self.stored.items()}

    @cached_property
    def ids(self) -> pd.Index:
        return _index(self.samples["sample"])

    @cached_property
    def genes(self) -> pd.Index:
        return _index(sorted(set().union(*(layer.features.tolist() for layer in self.layers.values()))))

    @cached_property
    def pathways(self) -> pd.Index:
        return _index(self.arrays["pathways"].tolist())

    @cached_property
    def gene_sets(self) -> dict[str, list[str]]:
        return {pathway: sorted(genes) for pathway, genes in self.members.items()}

    @cached_property
    def members(self) -> dict[str, set[str]]:
        """The measured genes of each pathway."""
        members: list[set[str]] = [set() for _ in self.pathways]
        for each in self.stored.values():
            weights, genes = each.scorer.weights, np.array(each.layer.features, object)
            for own, rows in zip(members, np.split(weights.indices, weights.indptr[1:-1]), strict=True):
                own.update(genes[rows].tolist())
        return dict(zip(self.pathways, members, strict=True))

    @cached_property
    def finding_texts(self) -> dict[int, str]:
        """By the pathway's position, best first: such as "activation in Basal"."""
        best = self.findings.drop_duplicates("pathway")
        rows = self.pathways.get_indexer(pd.Index(best["pathway"])).tolist()
        return {
            row: text
            for row, text in zip(rows, best["direction"] + " " + best["among"], strict=True)
            if row >= 0
        }

    @cached_property
    def targets(self) -> DrugTargets:
        return DrugTargets.match(self.drugs if len(self.drugs) else None, self.genes)

    @cached_property
    def scores(self) -> PathwayScores:
        scales = [each.scale for each in self.stored.values()]
        return PathwayScores.of(self.ids, self.pathways, scales, self.arrays["scores"], self.arrays["burden"])

    def z_scores(self, layer: str, genes: Iterable[str], samples: Iterable[str]) -> Floats:
        """Genes x samples, against the reference. NaN for a gene or sample that the layer lacks."""
        stored = self.stored[layer]
        rows = stored.layer.features.get_indexer(pd.Index(list(genes)))
        prepared = stored.scale.apply(stored.layer.aligned(samples=samples))[rows]
        z = (prepared - stored.normal.median[rows, None]) / stored.normal.spread[rows, None]
        return np.where(rows[:, None] < 0, np.nan, z)


def estimate_memory(cohort: Cohort) -> int:
    """Bytes: every value in single precision, and the work on the largest layer."""
    sizes = [layer.values.size for layer in cohort.layers.values()]
    return 4 * sum(sizes) + 32 * max(sizes)


def _index(names: Iterable[str]) -> pd.Index:
    index: pd.Index = pd.Index(list(names))
    return index


def _sample_table(cohort: Cohort, design: Design) -> pd.DataFrame:
    samples, named = cohort.samples.index, design.outcome.patient
    patients = cohort.patients if named is None else column(cohort.samples, named, cohort.source)
    patient_of = {} if patients is None else patients.dropna().astype(str).to_dict()
    outcome_of = column(cohort.samples, design.outcome.label, cohort.source).reindex(design.samples).dropna()
    return pd.DataFrame(
        {
            "sample": samples,
            "patient": [patient_of.get(sample) or sample for sample in samples],
            "outcome": outcome_of.astype(str).reindex(samples, fill_value="").tolist(),
            "is_reference": samples.isin(design.reference),
        }
    )


def _findings(ranking: pd.DataFrame | None, design: Design) -> pd.DataFrame:
    targets = design.response.targets
    phrases = {target.name: target.phrase for target in targets}
    rows = [
        (
            row["pathway"],
            row["direction"].replace("mixed", "moves both ways"),
            phrases.get(row.get("class", ""), targets[0].phrase),
        )
        for row in ([] if ranking is None else ranking[ranking["significant"]].to_dict("records"))
        if row["group"] in ("", row["pathway"])
    ]
    return pd.DataFrame(rows, columns=["pathway", "direction", "among"], dtype=str)


def _reference_name(design: Design) -> str:
    if named := design.outcome.reference:
        return "samples whose " + " and ".join(f"{name} is {' or '.join(named[name])}" for name in named)
    if design.has_controls:
        return f"controls ({group_title(design.outcome.label, design.control_name)})"
    return "samples of the cohort"
