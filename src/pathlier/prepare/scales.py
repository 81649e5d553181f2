"""Recognising the scale of a layer's values, and converting it to the one that the analyses expect."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from pathlier.data.arrays import Floats
from pathlier.prepare.collapse import row_moments

_SAMPLED_VALUES = 200_000
_BEYOND_LOGS = 50  # no measurement is 2**50
_BEYOND_LOG_RATIOS = 7  # 256 copies
_GISTIC_CAPS = (-1.293, 3.657)  # log2 ratios of -1.5 and 1.5, as copies less 2
_BEYOND_COUNTS = 5_000  # a typical protein has tens of spectra, and an intensity of millions
_FAR_ABOVE_ZERO = 3  # as a logarithm; where 0 is a count, there are ones and twos too
_HANDFUL = 5
_ILLUMINA_OFFSET = 100


class Scale(NamedTuple):
    """A scale, the range that it allows, and its conversion, which may overwrite its argument."""

    kinds: tuple[str, ...]
    description: str
    convert: Callable[[Floats], Floats] | None = None
    low: float = -np.inf
    high: float = np.inf


def beta_values(methylated: Floats, unmethylated: Floats) -> Floats:
    """Illumina's M / (M + U + 100), in which a negative signal counts as 0."""
    methylated, total = np.maximum(methylated, 0), np.maximum(unmethylated, 0)
    total += methylated
    total += _ILLUMINA_OFFSET
    methylated /= total
    return methylated


def _log2_plus_one(values: Floats) -> Floats:
    values += 1
    return np.log2(values, out=values)


def _log2_cpm(counts: Floats) -> Floats:
    depth = np.nansum(counts, axis=0)
    counts /= np.where(depth > 0, depth, np.nan) / 1e6
    return _log2_plus_one(counts)


def _m_to_beta(values: Floats) -> Floats:
    np.exp2(np.clip(values, -60, 60, out=values), out=values)
    values /= values + 1
    return values


_ABUNDANCE = ("expression", "protein")
_COPIES = ("copy_number",)
_LINEAR = Scale(_ABUNDANCE, "linear values, now log2(x + 1)", _log2_plus_one, low=0)
SCALES = {
    "log2": Scale((*_ABUNDANCE, *_COPIES), "log2 values"),
    "log10": Scale(_ABUNDANCE, "log10 values, now log2", lambda values: values * np.log2(10)),
    "ln": Scale(_ABUNDANCE, "natural logarithms, now log2", lambda values: values / np.log(2)),
    "counts": Scale(_ABUNDANCE, "counts, now log2(counts per million + 1)", _log2_cpm, low=0),
    "linear": _LINEAR,
    "tpm": _LINEAR,
    "fpkm": _LINEAR,
    "intensity": Scale(
        _ABUNDANCE, "intensities, now log2(max(x, 1))", lambda values: np.log2(np.maximum(values, 1))
    ),
    "zscore": Scale(_ABUNDANCE, "z-scores, on which the offset counts standard deviations"),
    "beta": Scale(("methylation",), "beta values", low=-1, high=2),
    "percent": Scale(("methylation",), "percentages, now beta values", lambda values: values / 100, 0, 100),
    "m": Scale(("methylation",), "M-values, now beta values", _m_to_beta),
    "copies": Scale(_COPIES, "numbers of copies, on which the offset counts copies"),
    "copies_less_2": Scale(_COPIES, "copies gained or lost, as in GISTIC's all_data_by_genes"),
    "gistic": Scale(_COPIES, "GISTIC calls, in which each step counts as one copy", low=-2, high=2),
    "ratio": Scale(
        (*_COPIES, *_ABUNDANCE),
        "ratios, now log2(max(x, 1/32))",
        lambda values: np.log2(np.maximum(values, 1 / 32)),
        low=0,
    ),
    "binary": Scale(("mutation",), "1 where a gene is mutated", low=0, high=1),
    "mutations": Scale(("mutation",), "counts or fractions of mutations, now 1 if above 0", np.sign, low=0),
    "as_is": Scale((), "values used as they are"),
}


def value_range(values: Floats) -> tuple[float, float]:
    """The least and the greatest value, or NaN if all are missing."""
    return float(np.fmin.reduce(values, axis=None)), float(np.fmax.reduce(values, axis=None))


def detect_scale(values: Floats, kind: str) -> str | None:
    """The name of the scale that finite values (features x samples) are on, or None where it is unclear."""
    if kind not in _DETECTORS:
        return "as_is"
    rows: Floats = values[:: max(1, values.size // _SAMPLED_VALUES)].astype(np.float64)
    rows = rows[~np.isnan(rows).all(axis=1)]
    if not rows.size:
        rows = values[~np.isnan(values).all(axis=1)]
    scale = _DETECTORS[kind](rows, *value_range(values))
    if scale is None or kind == "mutation" or not SCALES[scale].convert:
        return scale
    # A row of ages or a code for a missing value must not convert the whole layer.
    lows = [np.fmin.reduce(values, axis=axis) for axis in (0, 1)]
    highs = [np.fmax.reduce(values, axis=axis) for axis in (0, 1)]
    low, high = max(map(_least_but_a_few, lows)), -max(_least_but_a_few(-each) for each in highs)
    return scale if scale == _DETECTORS[kind](rows, low, high) else None


def _least_but_a_few(values: Floats) -> float:
    known = np.sort(values[~np.isnan(values)])
    return float(known[min(_HANDFUL, len(known) // 20)])


def _abundance_scale(rows: Floats, low: float, high: float) -> str | None:
    sizes = np.abs(rows[(rows != 0) & ~np.isnan(rows)])
    if max(high, -low) <= _BEYOND_LOGS or not sizes.size:
        return "zscore" if _is_standardised(rows) else "log2"
    median, upper, top = np.quantile(sizes, [0.5, 0.9, 0.95])
    is_skewed = upper > 2.5 * median
    # RSEM's and Salmon's estimated counts are mostly whole too.
    if low >= 0 and np.mean(sizes % 1 == 0) > 0.5 and (is_skewed or median > _BEYOND_LOGS):
        return "counts"
    if low >= 0 and is_skewed:
        return "linear"
    if top <= _BEYOND_LOGS:
        return "log2"
    # Subtracting a background or a batch effect leaves a linear scale with a few small negative values.
    return "intensity" if is_skewed and -5 * rows[rows < 0].sum() < rows[rows > 0].sum() else None


def _protein_scale(rows: Floats, low: float, high: float) -> str | None:
    """Mass spectrometers' intensities are often whole, but are no counts of a fixed total."""
    if low >= 0 and high > _BEYOND_LOGS and (found := rows[rows > 0]).size:
        least, median = np.quantile(found, [0.01, 0.5])
        if median > _BEYOND_COUNTS or (
            np.mean(rows == 0) > 0.05 and least > 2**_FAR_ABOVE_ZERO and median > _BEYOND_LOGS
        ):
            return "linear"
    return _abundance_scale(rows, low, high)


def are_zeros_missing(proteins: Floats, scale: str) -> bool:
    """Whether 0 stands for "not quantified": among intensities, or among logarithms that lie far above it."""
    if scale in ("counts", "as_is") or value_range(proteins)[0] != 0 or not (proteins > 0).any():
        return False
    is_linear = scale in ("linear", "intensity", "ratio")
    return is_linear or bool(np.quantile(proteins[proteins > 0], 0.01) > _FAR_ABOVE_ZERO)


def _is_standardised(rows: Floats) -> bool:
    _, means, variances = row_moments(rows)
    return bool(np.median(np.abs(means)) < 0.001 and abs(np.median(variances) - 1) < 0.1)


def _methylation_scale(rows: Floats, low: float, high: float) -> str | None:
    known = rows[~np.isnan(rows)]
    if np.mean((known >= 0) & (known <= 1)) > 0.75:
        return "beta" if low > -1 and high < 2 else None
    if low >= 0 and _BEYOND_LOGS < high <= 100:
        return "percent"
    is_centred = np.median(np.abs(np.nanmean(rows, axis=1))) < 0.01
    return "m" if -_BEYOND_LOGS < low < -1 and high < _BEYOND_LOGS and not is_centred else None


def _copy_number_scale(rows: Floats, low: float, high: float) -> str | None:
    known = rows[~np.isnan(rows)]
    median, is_whole = np.median(known), bool((known % 1 == 0).all())
    if is_whole and low >= -2 and high <= 2 and (low < 0 or median < 1):
        return "gistic"
    if abs(median) > _BEYOND_LOGS / 2 or (low >= 0 and 0.8 < median < 1.2 and not is_whole):
        return None
    if median > 1.2:
        return "copies"
    is_capped = any(abs(end - cap) < 0.001 for end, cap in zip((low, high), _GISTIC_CAPS, strict=True))
    return "copies_less_2" if low >= -2 and (is_capped or high > _BEYOND_LOG_RATIOS) else "log2"


def _mutation_scale(rows: Floats, low: float, high: float) -> str | None:
    if low < 0:
        return None
    return "binary" if high <= 1 and not np.nansum(rows % 1) else "mutations"


_DETECTORS = {
    "expression": _abundance_scale,
    "protein": _protein_scale,
    "methylation": _methylation_scale,
    "copy_number": _copy_number_scale,
    "mutation": _mutation_scale,
}
