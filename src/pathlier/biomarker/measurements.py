"""The values of a test's features in new samples.

Where one probe stood for a gene in training, that same probe is used if the sample has it. Choosing among
the gene's probes again would measure something else, and could depend on the other samples.
"""

from typing import Any

import numpy as np
import pandas as pd

from pathlier.biomarker.model_file import ModelFile
from pathlier.data import Cohort, Layer
from pathlier.data.arrays import Floats
from pathlier.data.layer import kind_of, name_key
from pathlier.errors import InputError, listing


def feature_names(record: ModelFile) -> list[str]:
    """Each pair's first and second feature. The votes of two classes may share one."""
    return [name for rule in record.rules for pair in rule.pairs for name in (pair.first, pair.second)]


def read_values(record: ModelFile, source: object, **reading: Any) -> pd.DataFrame:
    """Features and landmarks x samples, from a cohort, a layer, or what `read_new_samples` takes."""
    features, probes = _names(record)
    if isinstance(source, Cohort | Layer):
        layer = source.layer(record.layer) if isinstance(source, Cohort) else source
        if not reading:
            frame = layer_values(record, layer, layer.samples)
            if frame.isna().all(axis=None):
                raise InputError(
                    f"Layer {layer.name!r} has no value for any of {listing(features, 3)}. It has "
                    f"{listing(layer.features[:3])}. Use the same names, or give probe_map or hgnc."
                )
            return frame
        source = layer.to_frame()

    from pathlier.io.new_samples import read_new_samples

    kind = record.layer_kind or kind_of(record.layer)
    frame = read_new_samples(source, list(dict.fromkeys(features + probes)), kind=kind, **reading)
    values = _first_known(*(frame.loc[names].to_numpy(np.float64) for names in (probes, features)))
    return pd.DataFrame(values, features, frame.columns)


def layer_values(record: ModelFile, layer: Layer, samples: pd.Index) -> pd.DataFrame:
    """The same, NaN where the layer lacks the feature or the sample."""
    features, probes = _names(record)
    values = _rows(layer, features, samples)
    if layer.probes is not None or probes != features:
        values = _first_known(_rows(layer.probes or layer, probes, samples), values)
    return pd.DataFrame(values, features, samples)


def by_pair(record: ModelFile, measured: pd.DataFrame) -> Floats:
    """From features x samples to samples x pairs x 2."""
    values = measured.to_numpy()[measured.index.get_indexer(pd.Index(feature_names(record)))]
    return values.T.reshape(values.shape[1], len(values) // 2, 2)


def _names(record: ModelFile) -> tuple[list[str], list[str]]:
    """Each feature to read, once, and the name to try first for it."""
    probes: dict[str, str] = {}
    for pair in (pair for rule in record.rules for pair in rule.pairs):
        probes |= {pair.first: pair.first_probe or pair.first, pair.second: pair.second_probe or pair.second}
    probes |= {name: name for name in record.landmarks if name not in probes}
    return list(probes), list(probes.values())


def _first_known(preferred: Floats, other: Floats) -> Floats:
    return np.where(np.isnan(preferred), other, preferred)


def _rows(layer: Layer, names: list[str], samples: pd.Index) -> Floats:
    if not all(name in layer.features for name in names):
        spelling = {name_key(feature): feature for feature in layer.features.tolist()}
        names = [name if name in layer.features else spelling.get(name_key(name), name) for name in names]
    return layer.aligned(names, samples)
