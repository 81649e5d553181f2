"""Pathway scores for every sample of a cohort."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from pathlier.data import Cohort, GeneSets, GeneSetsLike, Layer
from pathlier.data.arrays import Floats
from pathlier.data.columns import as_texts
from pathlier.data.gene_sets import MIN_SET_SIZE
from pathlier.data.outcomes.base import MIN_CLASS_SIZE
from pathlier.data.selection import reference_samples
from pathlier.errors import InputError, listing, suggestion
from pathlier.io.formats.annotated import is_anndata, is_mudata
from pathlier.prepare.copy_number import copy_number_unit
from pathlier.scores.pathways import LayerScorer, LayerScores, overall_burden, overall_score
from pathlier.scores.scale import LayerScale, Pointing

if TYPE_CHECKING:
    from scipy.sparse import csr_array

DIRECTIONS = ("activation", "silencing")


@dataclass(frozen=True, eq=False, repr=False)
class PathwayScores:
    """Tables of samples x pathways. A value is missing where the sample has none of the pathway's genes.

    Attributes:
        table: The score over all layers. 0 is usual, and activation is positive.
        layers: Each layer's own score, which is positive where its values are high.
        burden: For "activation" and "silencing", the sample's outliers in the pathway, from 0 to 1.
    """

    table: pd.DataFrame
    layers: Mapping[str, pd.DataFrame]
    burden: Mapping[str, pd.DataFrame]

    @classmethod
    def of(
        cls,
        samples: pd.Index,
        pathways: pd.Index,
        scales: Sequence[LayerScale],
        scores: Floats,
        burden: Floats,
    ) -> Self:
        """`scores` is layers x pathways x samples, and `burden` directions x pathways x samples."""

        def table(values: Floats) -> pd.DataFrame:
            return pd.DataFrame(values.T, samples.rename("sample"), pathways, copy=True)

        return cls(
            table(overall_score(list(scores), scales)),
            {scale.name: table(own) for scale, own in zip(scales, scores, strict=True)},
            dict(zip(DIRECTIONS, map(table, burden), strict=True)),
        )

    def tables(self) -> dict[str, pd.DataFrame]:
        """Every table but the main one, as `score_<layer>` and `burden_<direction>`."""
        named = {f"score_{name}": table for name, table in self.layers.items()}
        return named | {f"burden_{name}": table for name, table in self.burden.items()}

    def to_anndata(self) -> Any:
        """An AnnData of samples x pathways, with `table` as X and the other tables as its layers."""
        try:
            from anndata import AnnData
        except ImportError:
            raise InputError("to_anndata needs pathlier's 'anndata' extra. Install it.") from None
        return AnnData(self.table, layers={name: table.to_numpy() for name, table in self.tables().items()})

    def add_to(self, data: Any, key: str = "pathlier") -> None:
        """Put the tables in the `obsm` of an AnnData or MuData, in the order of its samples.

        `table` becomes `score_<key>`, and the others `score_<layer>_<key>` and `burden_<direction>_<key>`.
        """
        if not data.obs_names.isin(self.table.index).any():
            raise InputError(
                f"None of the samples {listing(data.obs_names, 3)} has scores. Those have IDs such as "
                f"{listing(self.table.index[:3])}."
            )
        for name, table in ({"score": self.table} | self.tables()).items():
            data.obsm[f"{name}_{key}"] = table.reindex(data.obs_names)

    def __repr__(self) -> str:
        return f"PathwayScores: .table, .layers ({', '.join(self.layers)}), .burden\n{self.table!r}"

    def _repr_html_(self) -> str:
        return self.table.to_html(max_rows=10, max_cols=8, float_format="{:.3g}".format, show_dimensions=True)


def score_pathways(
    cohort: Any,
    gene_sets: GeneSetsLike,
    *,
    reference: Mapping[str, object] | Iterable[str] | None = None,
    directions: Mapping[str, Pointing] | None = None,
) -> PathwayScores:
    """Score each sample in each gene set that has five measured genes. No outcome is needed.

    Args:
        cohort: A `Cohort`, or an AnnData of expression or a MuData, whose `obsm` also gets the scores.
        reference: The samples to compare with, as `{column: value}` or as IDs. By default all. No other
            sample then has any effect on another's scores.
        directions: Which way a layer moves under activation, where it is not the kind's usual way.
    """
    if not isinstance(cohort, Cohort):
        return _score_annotated(cohort, gene_sets, reference=reference, directions=directions)
    for name, direction in (directions or {}).items():
        if cohort.layer(name) and direction not in (known := ("up", "down", "either")):
            raise InputError(f"There is no direction {direction!r}. {suggestion(direction, known)}")
    samples, chosen = cohort.samples.index, _reference(cohort, reference)
    pathways, memberships = scored_sets(GeneSets.of(gene_sets), cohort)
    scales, scores = [], []
    for name, source in cohort.layers.items():
        layer = in_single_precision(source)
        fitted = layer if chosen is None else layer.select(samples=chosen)
        if len(fitted.samples) < MIN_CLASS_SIZE:
            raise InputError(
                f"Layer {name!r} has {len(fitted.samples)} samples to compare with, and scores need at least "
                f"{MIN_CLASS_SIZE}. `pathlier patient` compares one new sample with a saved study."
            )
        scales.append(scale := LayerScale.fit(fitted, direction=(directions or {}).get(name)))
        scorer, own = LayerScorer.fit(scale, scale.apply(fitted.values), memberships[name])
        own = own if chosen is None else scorer.score(scale.apply(layer.values))
        scores.append(for_samples(own, layer, samples))
    layer_scores = np.array([each.score for each in scores])
    return PathwayScores.of(samples, pathways, scales, layer_scores, overall_burden(scores))


def in_single_precision(layer: Layer) -> Layer:
    """The layer as it is scored and stored: without its probes, and with copy number's unit settled."""
    unit = copy_number_unit(layer) if layer.kind == "copy_number" else ""
    values = layer.values.astype(np.float32, copy=False)
    return replace(layer, values=values, probes=None, probe_genes=None, unit=unit)


def scored_sets(gene_sets: GeneSets, cohort: Cohort) -> tuple[pd.Index, dict[str, csr_array]]:
    """The sets with enough measured genes, and for each layer those sets x its genes."""
    membership = gene_sets.membership(cohort.genes)
    kept = np.flatnonzero(np.diff(membership.indptr) >= MIN_SET_SIZE)
    columns = {name: cohort.genes.get_indexer(layer.features) for name, layer in cohort.layers.items()}
    return pd.Index(list(gene_sets))[kept], {name: membership[kept][:, at] for name, at in columns.items()}


def for_samples(scores: LayerScores, layer: Layer, samples: pd.Index) -> LayerScores:
    """A layer's scores for these samples, with no score and no load where it lacks one."""
    if layer.samples.equals(samples):
        return scores
    columns = layer.samples.get_indexer(samples)
    score, load = (each.take(columns, axis=-1) for each in scores)
    score[:, columns < 0], load[..., columns < 0] = np.nan, 0
    return LayerScores(score, load)


def _reference(cohort: Cohort, reference: Mapping[str, object] | Iterable[str] | None) -> pd.Index | None:
    if isinstance(reference, Mapping):
        return reference_samples(cohort, {name: as_texts(values) for name, values in reference.items()})
    if reference is None:
        return None
    named = pd.Index(as_texts(reference))
    if len(unknown := named.difference(cohort.samples.index)):
        raise InputError(f"The reference names samples that the cohort lacks: {listing(unknown)}.")
    return named


def _score_annotated(data: Any, gene_sets: GeneSetsLike, **options: Any) -> PathwayScores:
    from pathlier.io.cohort import read_cohort

    if not is_anndata(data) and not is_mudata(data):
        raise InputError(
            f"score_pathways takes a Cohort, an AnnData or a MuData, not a {type(data).__name__}. Use "
            'read_cohort({"expression": ...}) first, or PathwayScorer.'
        )
    scores = score_pathways(
        read_cohort(data if is_mudata(data) else {"expression": data}), gene_sets, **options
    )
    scores.add_to(data)
    return scores
