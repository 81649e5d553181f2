"""Covariates: columns of the sample table as the numbers that a regression takes."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from pathlier.data.arrays import Floats, Ints
from pathlier.data.columns import column, headings, numbers
from pathlier.data.labels import label_key
from pathlier.data.outcomes.base import Response
from pathlier.data.outcomes.regression import linear_fit
from pathlier.errors import InputError, listing

MAX_NUMBERED_CATEGORIES = 10

_SAMPLES_PER_CODE = 3
_LEAST_UNEXPLAINED = 0.02


def read_covariate(table: pd.DataFrame, name: str, source: str) -> pd.Series:
    """Floats, or label keys for categories: text, or a few whole numbers such as grades or batches."""
    text = column(table, name, source)
    keys, parsed = text.map(label_key).astype(object), pd.to_numeric(text, errors="coerce").dropna()
    is_declared = any(isinstance(table[known].dtype, pd.CategoricalDtype) for known in headings(table, name))
    # Codes repeat. The ages of a dozen patients are few too, but are no categories.
    most = min(MAX_NUMBERED_CATEGORIES, max(len(parsed) // _SAMPLES_PER_CODE, 2))
    are_codes = (parsed % 1 == 0).all() and parsed.nunique() <= most
    is_text = are_codes or 2 * len(parsed) < len(text)
    return keys if is_declared or (is_text and not _has_unit(keys)) else numbers(table, name, source)


def _has_unit(keys: pd.Series) -> bool:
    """Whether many values are a number and one word, as in "45 years", which `numbers` then refuses."""
    units = keys.str.extract(r"^[\d.]+(\D+)$", expand=False).value_counts()
    return keys.nunique() > MAX_NUMBERED_CATEGORIES and 2 * max(units, default=0) > len(keys)


def as_columns(values: pd.Series) -> Floats:
    """Samples x columns: a number in units of its SD, or an indicator of each category but the first."""
    if values.dtype == object:
        codes = pd.factorize(values, sort=True)[0]
        return np.eye(codes.max() + 1)[codes, 1:]
    measured = values.to_numpy(float)
    standard: Floats = (measured - measured.mean()) / (measured.std() or 1.0)
    return standard[:, None]


def require_open_outcome(response: Response, covariates: Mapping[str, Floats], strata: Ints) -> None:
    """Refuse a covariate, or all of them together, that leaves nothing of the outcome to explain."""
    candidates = [([name], columns) for name, columns in covariates.items()]
    if len(covariates) > 1:
        candidates.append((list(covariates), np.hstack(list(covariates.values()))))
    for names, columns in candidates:
        if _fixes(response, columns, strata):
            subject = (
                f"covariate {names[0]!r} fixes" if len(names) == 1 else f"covariates {listing(names)} fix"
            )
            raise InputError(
                f"The {subject} the outcome, so nothing is left to explain. Leave it out of --adjust."
            )


def _fixes(response: Response, columns: Floats, strata: Ints) -> bool:
    for target in response.targets:
        values = np.column_stack(list(target.arrays().values())).astype(float)
        before, after = (
            np.column_stack([target.residuals(given, strata), linear_fit(values, given, strata)[1]])
            for given in (columns[:, :0], columns)
        )
        if ((after**2).sum(axis=0) < _LEAST_UNEXPLAINED * (before**2).sum(axis=0) - 1e-12).any():
            return True
    return False
