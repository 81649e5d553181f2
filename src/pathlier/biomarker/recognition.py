"""Knowing a test's layer and its training samples again, from a few landmark features.

Ranks alone cannot tell that a file holds another layer, or samples that the test has seen.
"""

import hashlib

import numpy as np
import pandas as pd

from pathlier.biomarker.model_file import Fingerprints, ModelFile
from pathlier.data import LayerView
from pathlier.data.arrays import Bools, Floats
from pathlier.data.layer import kind_of, name_key
from pathlier.errors import InputError, listing
from pathlier.io.barcodes import parse_barcode

_LANDMARKS = 240
_BLOCK = 20
_MIN_FEATURES = 20  # to judge a layer
_SAME_PROFILE = 0.5
_MOST_JUDGED = 50
_LOOKS = {
    "mutation": "are all 0 or 1, like mutation calls",
    "methylation": "all lie between 0 and 1, like methylation",
    "copy_number": "sit on a few levels in each sample, like copy number",
    "expression": "vary widely from gene to gene, like expression",
    "ratios": "lie outside 0 to 1, and close together, like log ratios",
}
_POSSIBLE_LOOKS = {
    "expression": ("expression", "ratios"),
    "protein": ("expression", "ratios"),
    "methylation": ("methylation",),
    "copy_number": ("copy_number", "ratios"),
    "mutation": ("mutation",),
}


def choose_landmarks(view: LayerView, samples: pd.Index) -> pd.DataFrame:
    """The values of some features that most samples have, in order of their mean."""
    spaced = view.features[:: max(len(view.rows) // (2 * _LANDMARKS), 1)]
    values = pd.DataFrame(view.layer.aligned(spaced, samples), spaced, samples).dropna(how="all")
    values = values.iloc[values.isna().sum(axis=1).argsort(kind="stable")[:_LANDMARKS]]
    return values.iloc[values.mean(axis=1).argsort(kind="stable")]


def fingerprints(landmarks: pd.DataFrame, patients: pd.Series) -> Fingerprints:
    """Salted hashes of the IDs, and of the samples' orders of landmarks if those tell samples apart."""
    salt = hashlib.sha256(np.ascontiguousarray(landmarks.fillna(0)).tobytes()).hexdigest()[:32]
    orders = [each for own in _order_hashes(landmarks, salt) for each in own]
    return Fingerprints(
        salt=salt,
        ids=tuple(sorted({_hash(name_key(name), salt) for name in [*patients, *patients.index]})),
        orders=tuple(sorted(set(orders))) if len(set(orders)) > 0.8 * len(orders) else (),
    )


def new_patients(samples: pd.Index, given: pd.Series | None) -> pd.Series:
    """The patient of each new sample: as given, or else from its barcode, or else its own ID."""
    known = {} if given is None else by_sample(given.dropna(), "patients").astype(str).to_dict()
    names = [str(sample) for sample in samples]
    from_ids = [barcode.patient if (barcode := parse_barcode(name)) else name for name in names]
    return pd.Series(
        [known.get(name_key(name), own) for name, own in zip(names, from_ids, strict=True)], names
    )


def by_sample[Table: (pd.Series, pd.DataFrame)](values: Table, what: str) -> Table:
    """Indexed by the `name_key` of each sample's ID."""
    keyed = values.set_axis([name_key(sample) for sample in values.index])
    if keyed.index.has_duplicates:
        repeated = listing(values.index[keyed.index.duplicated()].unique())
        raise InputError(f"The {what} list samples twice: {repeated}. List each one once.")
    return keyed


def in_training(record: ModelFile, measured: pd.DataFrame, patients: pd.Series) -> Bools:
    """Whether each sample, or another of its patient, trained the test. `patients` is indexed by sample.

    Many cohorts number their samples alike. So an ID is overruled where a training sample had that very ID
    and other values, unless it is a barcode.
    """
    found = np.zeros(len(patients), bool)
    if (known := record.fingerprints) is None:
        return found
    ids, orders = set(known.ids), set(known.orders)
    of_samples = _order_hashes(measured.loc[list(record.landmarks)], known.salt)
    for place, (sample, patient, own) in enumerate(zip(patients.index, patients, of_samples, strict=True)):
        has_sample, has_patient = (_hash(name_key(name), known.salt) in ids for name in (sample, patient))
        is_namesake = has_sample and bool(own and orders) and not parse_barcode(sample)
        has_values = 2 * len(orders.intersection(own)) > len(own)
        found[place] = has_values or ((has_sample or has_patient) and not is_namesake)
    return found


def require_own_layer(record: ModelFile, measured: pd.DataFrame) -> None:
    """Refuse values that look like another kind of layer, unless they order the landmarks as in training."""
    possible = _POSSIBLE_LOOKS.get(record.layer_kind or kind_of(record.layer))
    look = _look(measured.to_numpy()[:, :_MOST_JUDGED])
    if possible is None or look is None or look in possible:
        return
    means = measured.loc[list(record.landmarks)].rank(pct=True).mean(axis=1).dropna().to_numpy()
    if len(means) < _MIN_FEATURES:
        if look in ("expression", "ratios"):  # M-values and percentages look so too
            return
    elif means.std() > 0 and np.corrcoef(means, np.arange(len(means)))[0, 1] > _SAME_PROFILE:
        return
    raise InputError(
        f"The test was trained on the layer {record.layer!r}, but the new samples' values {_LOOKS[look]}. "
        f"Give their {record.layer}, or train a test on the layer that they have."
    )


def _look(values: Floats) -> str | None:
    """A key of `_LOOKS` for features x samples, or None where they are too few or all alike."""
    samples = [known for column in values.T if len(known := column[~np.isnan(column)]) >= _MIN_FEATURES]
    levels = np.unique(np.concatenate([np.empty(0), *samples]))
    if len(levels) < 2:
        return None
    if levels[0] >= 0 and levels[-1] <= 1:
        return "mutation" if len(levels) == 2 else "methylation"
    step = np.diff(levels).min()
    if step >= 1 and len(levels) <= 10:
        return "copy_number"
    middle, spread, fill = np.median([_middle_half(each, step) for each in samples], axis=0)
    is_diploid = abs(middle - 2) < 0.25 and spread < 0.6
    if spread < 0.1 or is_diploid or fill < 0.4:
        return "copy_number"
    return "expression" if spread > 1.5 else "ratios"


def _middle_half(sample: Floats, step: float) -> tuple[float, float, float]:
    """Its centre, its width, and its distinct values as a share of those that its rounding has room for.

    The genes of a segment share one copy number, which leaves most of that room empty. The commonest value is
    left out first, since it may be a floor or a filled-in gap.
    """
    levels, counts = np.unique(sample, return_counts=True)
    rest = np.sort(sample[sample != levels[counts.argmax()]]) if len(levels) > 1 else sample
    middle = rest[len(rest) // 4 : len(rest) - len(rest) // 4]
    width = float(np.ptp(middle))
    return float(np.median(middle)), width, len(np.unique(middle)) / min(len(middle), width / step + 1)


def _order_hashes(landmarks: pd.DataFrame, salt: str) -> list[list[str]]:
    """For each sample, a hash of its order in each block of landmarks that it has whole, and with few ties.

    No increasing transform changes an order, and a missing value spoils only its own block.
    """
    hashes: list[list[str]] = [[] for _ in landmarks.columns]
    for start in range(0, len(landmarks) - _BLOCK + 1, _BLOCK):
        block = landmarks.to_numpy(np.float32)[start : start + _BLOCK].T
        is_telling = ~np.isnan(block).any(axis=1) & ((np.diff(np.sort(block)) > 0).sum(axis=1) >= _BLOCK / 2)
        orders = block.argsort(kind="stable").tolist()
        for sample in np.flatnonzero(is_telling):
            hashes[sample].append(_hash(f"{start}{orders[sample]}", salt))
    return hashes


def _hash(text: str, salt: str) -> str:
    return hashlib.sha256(f"{salt}{text}".encode(errors="replace")).hexdigest()[:12]
