"""One molecular layer: a matrix of features by samples."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from pathlier.data.arrays import Floats, read_only
from pathlier.errors import InputError, listing

_KIND_NAMES = {
    "expression": "(gene|m?rna)?expr(ession)?|m?rna(seq)?",
    "methylation": "(dna)?meth(yl|ylation)?|dnam",
    "copy_number": "copynumbers?|s?cn[av]?",
    "mutation": "mut(ation)?s?",
    "protein": "proteins?|proteom(e|ics)|rppa",
}
KINDS = tuple(_KIND_NAMES)


def kind_of(layer_name: str) -> str:
    """The kind that a layer's name stands for despite case and punctuation, or blank."""
    key = re.sub(r"[\W_]", "", layer_name.lower())
    return next((kind for kind, names in _KIND_NAMES.items() if re.fullmatch(names, key)), "")


def name_key(name: object) -> str:
    """What two gene names must share to match, despite case and R's `HLA.A` and `X7SK`.

    It is for looking names up. Two rows of one layer may share a key, and are not merged for that.
    """
    key = str(name).strip().upper().replace(".", "-")
    return key[1:] if key.startswith("X") and key[1:2].isdigit() else key


@dataclass(frozen=True, eq=False, repr=False)
class Layer:
    """Values on the scale that the analyses expect, with NaN where nothing was measured.

    Attributes:
        name: The user's name for the layer.
        values: Read-only float array, features x samples.
        features: Gene symbols, or probe IDs in a layer of probes.
        samples: Sample IDs.
        kind: One of `KINDS` or "other". It sets the default offset and direction, and follows the name
            unless given. Expression and protein are log2, methylation is beta values, copy number is a
            log2 ratio or a number of copies, and mutation is 0 or 1.
        probes: The probe-level layer that the genes were made from, if any.
        probe_genes: With `probes`, the gene of each probe, indexed by probe. A probe may repeat.
        unit: For copy number, the scale that reading found, such as "log2" or "copies". Otherwise blank.
    """

    name: str
    values: Floats
    features: pd.Index
    samples: pd.Index
    kind: str = ""
    probes: Layer | None = None
    probe_genes: pd.Series | None = None
    unit: str = ""

    def __post_init__(self) -> None:
        values = np.asarray(self.values)
        if values.dtype not in (np.float32, np.float64):
            values = values.astype(np.float64)
        object.__setattr__(self, "values", read_only(values))
        object.__setattr__(self, "kind", self.kind or kind_of(self.name) or "other")
        for axis in ("features", "samples"):
            names = pd.Index(getattr(self, axis)).astype(str).rename(None)
            if names.has_duplicates:
                repeated = listing(names[names.duplicated()].unique())
                raise InputError(f"Layer {self.name!r} repeats {axis}: {repeated}. Give each one once.")
            object.__setattr__(self, axis, names)
        if values.shape != (len(self.features), len(self.samples)):
            raise InputError(
                f"Layer {self.name!r} has values of shape {values.shape} for {len(self.features)} features "
                f"and {len(self.samples)} samples. Put features in rows and samples in columns."
            )
        if np.isinf(values).any():
            raise InputError(f"Layer {self.name!r} has infinite values. Make them finite or missing.")

    @classmethod
    def from_frame(cls, name: str, frame: pd.DataFrame, kind: str = "") -> Layer:
        """Take a copy of a frame with features in rows, as it is: nothing is matched or converted."""
        values = np.array(frame.to_numpy(dtype=np.float64, na_value=np.nan), order="C")
        return cls(name, values, frame.index, frame.columns, kind)

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame(self.values, index=self.features, columns=self.samples, copy=True)

    def aligned(self, features: Iterable[str] | None = None, samples: Iterable[str] | None = None) -> Floats:
        """A new C-ordered array for these features and samples, NaN where the layer lacks one."""
        rows, columns = _positions(self.features, features), _positions(self.samples, samples)
        values = self.values[np.ix_(rows, columns)]
        values[rows < 0] = np.nan
        values[:, columns < 0] = np.nan
        return np.ascontiguousarray(values)

    def select(self, features: Iterable[str] | None = None, samples: Iterable[str] | None = None) -> Layer:
        """The layer cut to those of the features and samples that it has, in its own order."""
        kept_features, kept_samples = _among(self.features, features), _among(self.samples, samples)
        probes, probe_genes = self.probes, self.probe_genes
        if probes is not None and probe_genes is not None:
            if features is not None:
                probe_genes = probe_genes[probe_genes.isin(kept_features)]
            probes = probes.select(None if features is None else probe_genes.index, kept_samples)
        values = self.aligned(kept_features, kept_samples)
        return replace(
            self,
            values=values,
            features=kept_features,
            samples=kept_samples,
            probes=probes,
            probe_genes=probe_genes,
        )

    def __repr__(self) -> str:
        return f"Layer({self.name!r}, {len(self.features):,} features x {len(self.samples):,} samples)"


def _positions(index: pd.Index, names: Iterable[str] | None) -> np.ndarray:
    return np.arange(len(index)) if names is None else index.get_indexer(_as_index(names))


def _among(index: pd.Index, names: Iterable[str] | None) -> pd.Index:
    return index if names is None else index[_as_index(names).unique().get_indexer(index) >= 0]


def _as_index(names: Iterable[str]) -> pd.Index:
    return names if isinstance(names, pd.Index) else pd.Index(list(names), dtype=object)
