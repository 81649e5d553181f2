"""A cohort: molecular layers and the table that describes their samples."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

import pandas as pd

from pathlier.data.layer import Layer
from pathlier.errors import InputError, listing, suggestion

type Action = Literal["read", "matched", "converted", "dropped", "warning"]
type Axis = Literal["samples", "features", ""]


class LogEntry(NamedTuple):
    """One thing that reading understood or did, in a sentence for the user.

    Attributes:
        names: Everything that the entry concerns, of which `text` shows only the first few.
        axis: Set only where `names` are samples or features that were dropped.
        layer: The layer that they were dropped from. Blank for rows of the sample table.
        reason: `text` without its count and names.
        step: For a conversion that a manuscript must state, a clause that follows "Expression values".
    """

    source: str
    action: Action
    text: str
    names: tuple[str, ...] = ()
    axis: Axis = ""
    layer: str = ""
    reason: str = ""
    step: str = ""


@dataclass(frozen=True, eq=False, repr=False)
class Cohort:
    """Layers whose samples and genes are already matched: equal names mean the same thing.

    Attributes:
        layers: The layers by name. Each may have its own genes and samples.
        samples: The sample table, indexed by sample ID. It lists every sample of every layer.
        patients: The patient of each sample, indexed like `samples`, where the IDs or the files tell it.
            A contrast's `patient` column takes precedence.
        normals: The samples that their IDs show to be normal tissue.
        log: What reading understood, matched and dropped.
        source: What messages call the sample table.
        duplicates: Groups of samples whose values show them to be one tumour. Each counts as one patient.
    """

    layers: Mapping[str, Layer]
    samples: pd.DataFrame
    patients: pd.Series | None = None
    normals: frozenset[str] = frozenset()
    log: tuple[LogEntry, ...] = ()
    source: str = "the sample table"
    duplicates: tuple[tuple[str, ...], ...] = ()

    def __post_init__(self) -> None:
        if not self.layers:
            raise InputError("The cohort has no layer. Give at least one, as in --layer expression=FILE.")
        samples = self.samples.copy()
        samples.index = samples.index.astype(str).rename("sample")
        if samples.index.has_duplicates:
            repeated = listing(samples.index[samples.index.duplicated()].unique())
            raise InputError(f"{self.source}: samples are listed twice: {repeated}. List each one once.")
        for name, layer in self.layers.items():
            if layer.name != name:
                raise InputError(f"Layer {layer.name!r} is filed under {name!r}. Use one name for both.")
            unlisted = layer.samples.difference(samples.index)
            if len(unlisted):
                raise InputError(
                    f"{self.source} lacks samples of layer {name!r}: {listing(unlisted)}. "
                    "Use read_cohort, which matches samples and drops the others."
                )
        object.__setattr__(self, "layers", dict(self.layers))
        object.__setattr__(self, "samples", samples)

    @cached_property
    def genes(self) -> pd.Index:
        """The genes that any layer measures, sorted."""
        names: set[str] = set().union(*(layer.features.tolist() for layer in self.layers.values()))
        return pd.Index(sorted(names))

    def layer(self, name: str) -> Layer:
        if name not in self.layers:
            raise InputError(f"The cohort has no layer {name!r}. {suggestion(name, self.layers)}")
        return self.layers[name]

    def select(
        self,
        *,
        layers: Iterable[str] | None = None,
        genes: Iterable[str] | None = None,
        samples: Iterable[str] | None = None,
    ) -> Cohort:
        """A cohort cut to these layers, genes and samples."""
        chosen = [self.layer(name) for name in (self.layers if layers is None else layers)]
        table = self.samples if samples is None else self.samples[self.samples.index.isin(list(samples))]
        if genes is not None or samples is not None:
            kept_genes = None if genes is None else list(genes)
            chosen = [layer.select(kept_genes, table.index) for layer in chosen]
        return replace(self, layers={layer.name: layer for layer in chosen}, samples=table)

    def __repr__(self) -> str:
        sizes = ", ".join(
            f"{name}: {len(layer.features):,} x {len(layer.samples):,}" for name, layer in self.layers.items()
        )
        return f"Cohort({len(self.samples):,} samples; {sizes})"
