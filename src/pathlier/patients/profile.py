"""One sample beside the reference: her calls, and where her pathways lie."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from pathlier.data import Note
from pathlier.data.arrays import Array, Floats
from pathlier.patients.baseline import Baseline
from pathlier.patients.drugs import DrugTargets
from pathlier.patients.new_sample import NewSample
from pathlier.patients.ranking import rank_calls
from pathlier.patients.store import PatientStore
from pathlier.scores.pathways import overall_burden
from pathlier.scores.scoring import DIRECTIONS

_SAMPLES_AT_ONCE = 100
_UNUSUAL_SHARE = 0.95


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Profile:
    """What is hit in one sample.

    Attributes:
        call_columns: The columns of `calls`. A report has no time to make a table for every sample.
        values: For each of her layers, the value of each of its genes, as read.
        scores: For each of her layers, the score of each pathway.
        burden: Directions x pathways.
    """

    sample: str
    is_new: bool
    call_columns: Mapping[str, Array]
    values: Mapping[str, Floats]
    scores: Mapping[str, Floats]
    burden: Floats
    store: PatientStore
    baseline: Baseline
    targets: DrugTargets
    notes: tuple[Note, ...] = ()

    @cached_property
    def calls(self) -> pd.DataFrame:
        """As `rank_calls` gives them: the genes that deserve most attention first."""
        texts = {name: str for name, column in self.call_columns.items() if column.dtype == object}
        return pd.DataFrame(self.call_columns).astype(texts)

    @cached_property
    def score(self) -> Floats:
        return self.baseline.overall(self.scores)

    @cached_property
    def pathway_order(self) -> list[int]:
        """The pathways that she has a score in, those furthest from the reference first."""
        order = np.argsort(-np.abs(self.baseline.excess(self.score)), kind="stable")
        return list(order[~np.isnan(self.score[order])].tolist())

    @cached_property
    def pathways(self) -> pd.DataFrame:
        """`pathway score percentile percentile_<layer> burden_<direction> n_hit genes_hit`, in that order."""
        columns: dict[str, Any] = {
            "pathway": self.store.pathways,
            "score": self.score.astype(float),
            "percentile": self.baseline.percentiles(self.sample, self.score),
        }
        for name in self.baseline.scores:
            columns[f"percentile_{name}"] = self.baseline.percentiles(self.sample, self.scores[name], name)
        columns |= {
            f"burden_{name}": own.astype(float) for name, own in zip(DIRECTIONS, self.burden, strict=True)
        }
        hit = [self.genes_hit(name) for name in self.store.pathways]
        columns |= {"n_hit": list(map(len, hit)), "genes_hit": list(map(", ".join, hit))}
        unscored = np.flatnonzero(np.isnan(self.score)).tolist()
        return pd.DataFrame(columns).take(self.pathway_order + unscored).reset_index(drop=True)

    @cached_property
    def layers(self) -> pd.DataFrame:
        """`layer measured n_genes n_missing n_calls typical_calls`, for each of the study's layers."""
        return pd.DataFrame(self.layer_rows())

    @cached_property
    def not_measured(self) -> pd.DataFrame:
        """`gene layer`: the genes of her layers that the cohort has and she lacks."""
        rows = [(gene, name) for name in self.values for gene in self.missing_genes(name)]
        return pd.DataFrame(rows, columns=["gene", "layer"], dtype=str)

    def layer_rows(self) -> list[dict[str, Any]]:
        called, rows = self.calls["layer"].tolist(), []
        for name, layer in self.store.layers.items():
            n_genes = int(np.count_nonzero(~np.isnan(self.values[name]))) if name in self.values else 0
            rows.append(
                {
                    "layer": name,
                    "measured": name in self.values,
                    "n_genes": n_genes,
                    "n_missing": len(layer.features) - n_genes,
                    "n_calls": called.count(name),
                    "typical_calls": self.baseline.typical_by_layer.get(name, np.nan),
                }
            )
        return rows

    def missing_genes(self, layer: str) -> list[str]:
        return sorted(self.store.stored[layer].layer.features[np.isnan(self.values[layer])].tolist())

    def unmeasured_targets(self) -> list[str]:
        """The listed drug targets that the cohort has, and none of her layers."""
        if not len(self.targets.table):
            return []
        genes = self.targets.genes
        is_measured = genes.isin(self.calls["gene"].tolist()) if self.is_new else np.zeros(len(genes), bool)
        for name, values in self.values.items():
            rows = self.store.stored[name].layer.features.get_indexer(genes)
            is_measured |= (rows >= 0) & ~np.isnan(values[rows])
        return list(genes[~is_measured].tolist())

    def genes_hit(self, pathway: str) -> list[str]:
        """The pathway's genes that have a call, in the order of their rank."""
        return sorted(self._ranks.keys() & self.store.members[pathway], key=self._ranks.__getitem__)

    @cached_property
    def _ranks(self) -> dict[str, int]:
        return dict(zip(self.call_columns["gene"].tolist(), self.call_columns["rank"].tolist(), strict=True))


def cohort_profiles(store: PatientStore, samples: Sequence[str]) -> Iterator[Profile]:
    """The profile of each of these samples of the cohort. A reference sample is judged against the others."""
    baselines: dict[tuple[str, ...], Baseline] = {}
    for start in range(0, len(samples), _SAMPLES_AT_ONCE):
        block = pd.Index(samples[start : start + _SAMPLES_AT_ONCE])
        values = {name: layer.aligned(samples=block) for name, layer in store.layers.items()}
        calls = _ranked_calls(store, store.targets, block, values)
        columns, rows_of = columns_of(calls), calls.groupby("sample").indices
        for column, (sample, place) in enumerate(zip(block, store.ids.get_indexer(block), strict=True)):
            has_layer = ~np.isnan(store.arrays["n_calls"][:, place])
            numbers = {name: number for number, name in enumerate(values) if has_layer[number]}
            if (own := tuple(numbers)) not in baselines:
                baselines[own] = Baseline.of(store, dict.fromkeys(own))
            rows = rows_of.get(sample, slice(0))
            yield Profile(
                sample=sample,
                is_new=False,
                call_columns={name: each[rows] for name, each in columns.items()},
                values={name: values[name][:, column] for name in own},
                scores={name: store.arrays["scores"][number, :, place] for name, number in numbers.items()},
                burden=store.arrays["burden"][..., place],
                store=store,
                baseline=baselines[own],
                targets=store.targets,
            )


def new_profile(store: PatientStore, new: NewSample) -> Profile:
    values = {name: own[:, None] for name, own in new.values.items()}
    scores = {name: store.stored[name].scores(own) for name, own in values.items()}
    novel = pd.DataFrame(new.novel_mutations, columns=["gene", "layer"]).assign(
        sample=new.sample,
        direction="either",
        change="mutated",
        value=1.0,
        reference_median=0.0,
        z=np.nan,
        cohort_share=0.0,
    )
    genes = store.genes.union(pd.Index(novel["gene"].tolist())) if len(novel) else store.genes
    targets = DrugTargets.match(store.drugs, genes) if len(store.drugs) else store.targets
    calls = _ranked_calls(store, targets, pd.Index([new.sample]), values, *([novel] if len(novel) else []))
    return Profile(
        sample=new.sample,
        is_new=True,
        call_columns=columns_of(calls),
        values=new.values,
        scores={name: own.score[:, 0] for name, own in scores.items()},
        burden=overall_burden(list(scores.values()))[..., 0],
        store=store,
        baseline=Baseline.of(store, {name: ~np.isnan(own) for name, own in new.values.items()}),
        targets=targets,
        notes=(*new.notes, *_excess_notes(store, calls)),
    )


def columns_of(calls: pd.DataFrame) -> dict[str, Array]:
    return {str(name): column.to_numpy() for name, column in calls.items()}


def _excess_notes(store: PatientStore, calls: pd.DataFrame) -> Iterator[Note]:
    """A batch effect that is too small for a refusal shows in the number of calls."""
    for (name, layer), counts in zip(store.layers.items(), store.arrays["n_calls"], strict=True):
        is_fewer = counts[~np.isnan(counts)] < (calls["layer"] == name).sum()
        if layer.kind != "mutation" and is_fewer.mean() > _UNUSUAL_SHARE:
            text = (
                f"This sample has more calls in {name} than {is_fewer.sum():,} of the cohort's "
                f"{len(is_fewer):,} samples. Check that it was processed as they were: a batch effect gives "
                "false calls."
            )
            yield Note("many_calls", "warning", text, layer=name)


def _ranked_calls(
    store: PatientStore,
    targets: DrugTargets,
    samples: pd.Index,
    values: Mapping[str, Floats],
    *more: pd.DataFrame,
) -> pd.DataFrame:
    is_reference = samples.isin(store.ids[store.samples["is_reference"].to_numpy()])
    calls = [store.stored[name].calls(own, samples, is_reference) for name, own in values.items()]
    kinds = {name: layer.kind for name, layer in store.layers.items()}
    return rank_calls(pd.concat([*calls, *more], ignore_index=True), targets, kinds)
