"""Several classes, such as subtypes, each against the rest."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd

from pathlier.data.arrays import Array, Ints
from pathlier.data.columns import column
from pathlier.data.labels import label_key
from pathlier.data.outcomes.base import MIN_CLASS_SIZE, Outcome, Reading, Response, without_value
from pathlier.data.outcomes.two_groups import TwoGroups
from pathlier.errors import InputError, listing

MAX_CLASSES = 30


@dataclass(frozen=True, eq=False)
class ClassLabels(Response):
    """`classes` holds each sample's position in `names`."""

    measure: ClassVar[str] = "auc"

    classes: Ints
    names: tuple[str, ...]
    label: str = "class"

    @property
    def targets(self) -> tuple[TwoGroups, ...]:
        return tuple(
            TwoGroups(self.classes == code, name, "the rest", self.label)
            for code, name in enumerate(self.names)
        )

    def split_groups(self) -> Ints:
        return self.classes

    def shortage(self) -> str | None:
        sizes = np.bincount(self.classes, minlength=len(self.names))
        small = [
            f"{name!r} has {size}"
            for name, size in zip(self.names, sizes, strict=True)
            if size < MIN_CLASS_SIZE
        ]
        if not small:
            return None
        return (
            f"a class is too small: {', '.join(small)}, and each needs at least {MIN_CLASS_SIZE} samples. "
            f"Keep the others by repeating --only {self.label}=CLASS, or pool classes in the sample table."
        )

    def summary(self, patients: Ints) -> str:
        return f"{self.label}, {len(self.names)} classes in {len(np.unique(patients)):,} patients"

    def table(self) -> dict[str, Array]:
        return {"class": np.array(self.names, object)[self.classes]}


class Classes(Outcome):
    """Each value of the column `label` against the rest. `Outcome` describes the other arguments."""

    kind: ClassVar[str] = "classes"

    def read(self, table: pd.DataFrame, source: str) -> Reading:
        values = column(table, self.label, source)
        codes, keys = pd.factorize(values.map(label_key), sort=True)
        if not 2 <= len(keys) <= MAX_CLASSES:
            raise InputError(
                f"{source}: column {self.label!r} has {len(keys):,} different values "
                f"({listing(values.unique(), 4)}), and classes need 2 to {MAX_CLASSES}. Choose another "
                "column, or --continuous for a measurement."
            )
        names = tuple(str(values[codes == code].sort_values().mode().iloc[0]) for code in range(len(keys)))
        reasons = without_value(table, values.index, f"no {self.label}")
        return Reading(values.index, ClassLabels(codes, names, self.label), reasons)
