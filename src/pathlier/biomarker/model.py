"""A trained gene-pair test. Calling samples loads no compiler and no statistics library."""

from dataclasses import dataclass
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from pathlier.biomarker.measurements import by_pair, feature_names, read_values
from pathlier.biomarker.model_file import ClassModel, ClassRecord, ModelFile, read_model, write_model
from pathlier.biomarker.recognition import in_training, new_patients, require_own_layer
from pathlier.biomarker.voting import all_tied, cast_votes, nearness, tally
from pathlier.data import Cohort, Layer
from pathlier.data.arrays import Floats
from pathlier.data.outcomes.base import Columns
from pathlier.staging import user_path

type NewSamples = pd.DataFrame | pd.Series | Layer | Cohort | str | PathLike[str]

_PREDICTED = [
    "sample",
    "votes",
    "call",
    "probability",
    "class",
    "abstained",
    "reason",
    "score",
    "in_training",
]
NO_CALL = "no call"


@dataclass(frozen=True, repr=False)
class Biomarker:
    """Pairs of features that vote on a sample by which of the two is higher in it.

    Attributes:
        record: Everything that `save` writes, such as `kind`, `label` and `layer`.
    """

    record: ModelFile

    @property
    def pairs(self) -> pd.DataFrame:
        """A row for each pair, best first. `first` below `second` votes for case, high, or its `class`."""
        rows = [
            pair.model_dump() | ({"class": rule.name} if isinstance(rule, ClassRecord) else {})
            for rule in self.record.rules
            for pair in rule.pairs
        ]
        return pd.DataFrame([{"rank": rank, **row} for rank, row in enumerate(rows, start=1)])

    @property
    def k(self) -> int:
        """The number of pairs; with several classes, for each class."""
        return max(len(rule.pairs) for rule in self.record.rules)

    @property
    def features(self) -> list[str]:
        """What to measure in a new sample: each pair's first and second feature."""
        return list(dict.fromkeys(feature_names(self.record)))

    @property
    def pair_names(self) -> list[str]:
        return [
            (f"{rule.name}: " if isinstance(rule, ClassRecord) else "") + f"{pair.first} < {pair.second}"
            for rule in self.record.rules
            for pair in rule.pairs
        ]

    @property
    def score_columns(self) -> list[str]:
        """The columns of `calls` that hold each target's score."""
        record = self.record
        return (
            [f"score_{each.name}" for each in record.classes] if isinstance(record, ClassModel) else ["score"]
        )

    def predict(
        self,
        new_samples: NewSamples,
        *,
        pair_votes: bool = False,
        patients: pd.Series | None = None,
        **reading: Any,
    ) -> pd.DataFrame:
        """Call each sample from its own values alone. Values of another kind of layer are refused.

        Args:
            new_samples: A file, a DataFrame in either orientation, a Series, a Layer or a Cohort.
            pair_votes: Add a column for each pair, "FIRST < SECOND", with its vote.
            patients: By sample ID, so that other samples of training patients are known as such.
            reading: Passed to `read_new_samples`, such as `hgnc` or `probe_map`.

        Returns:
            `sample votes call probability class abstained reason score in_training`, and `score_<class>` for
            several classes. `call` is case or control, high or low, or a class; or "no call" with its
            `reason`. `class` says the same in words. Only two groups have a `probability`: that of a case,
            where cases are as common as in training. `score` is above 0 for a case, or for high.
        """
        measured, _, calls = self._new_calls(new_samples, patients, reading)
        table = calls[list(dict.fromkeys(_PREDICTED + self.score_columns))]
        if pair_votes:
            votes = np.hstack(self._pair_votes(by_pair(self.record, measured)))
            table = table.join(pd.DataFrame(votes, columns=self.pair_names))
        return table

    def performance(
        self,
        new_samples: NewSamples,
        labels: pd.Series | pd.DataFrame,
        *,
        label: str | None = None,
        case: object = None,
        control: object = None,
        time: str | None = None,
        strata: Columns = None,
        patients: pd.Series | None = None,
        **reading: Any,
    ) -> pd.DataFrame:
        """`metric value low high held_out` for the samples that have a label, as in `BiomarkerResult`.

        Samples of training patients are left out. If no others remain, `held_out` is false. The table's
        `attrs["notes"]` say who else was left out, and what the figures allow for.

        Args:
            labels: By sample ID: a sample table with the training columns, a column with the values of the
                training label, or True for each case.
            case, control: The labels of the two groups, or of an event, where they differ from training.
            label, time: The table's columns of the outcome and of its times, where their names differ.
            strata: Columns to compare within. Left out, those of training that `labels` has.
            patients: By sample ID, where patients have several samples, so that intervals count patients.
        """
        from pathlier.biomarker.labels import labelled_design
        from pathlier.biomarker.performance import performance_of_new

        _, patients, calls = self._new_calls(new_samples, patients, reading)
        design = labelled_design(
            self.record, labels, patients, label=label, case=case, control=control, time=time, strata=strata
        )
        return performance_of_new(design, calls.set_index("sample").loc[design.samples])

    def save(self, path: str | PathLike[str]) -> None:
        """Write the test as JSON. The file holds no patient's ID or values in the clear."""
        write_model(self.record, user_path(path))

    def read(self, new_samples: NewSamples, **reading: Any) -> pd.DataFrame:
        """The values that the pairs compare, and those of the landmarks, as features x samples."""
        measured = read_values(self.record, new_samples, **reading)
        require_own_layer(self.record, measured)
        return measured

    def calls(self, measured: pd.DataFrame) -> pd.DataFrame:
        """The columns of `predict` but `in_training`, with `voting`, from what `read` returns."""
        record, values = self.record, by_pair(self.record, measured)
        reasons = np.full(len(values), "", object)
        if not record.call_all_tied:
            reasons[all_tied(values)] = "the two values are equal in every pair"
        pair_votes = self._pair_votes(values)
        votes = np.array([np.nansum(own, axis=1) for own in pair_votes])
        voting = np.array([np.isfinite(own).sum(axis=1) for own in pair_votes])
        for rule, counts in zip(record.rules, voting, strict=True):
            reasons[counts < rule.min_pairs] = [
                f"{count} of {len(rule.pairs)} pairs are measured, and a call needs {rule.min_pairs}"
                for count in counts[counts < rule.min_pairs]
            ]
        is_called, probabilities = reasons == "", np.full(len(values), np.nan)
        if isinstance(record, ClassModel):
            scores = nearness(
                votes / np.maximum(voting, 1), np.array([each.centroid for each in record.classes])
            )
            choices = scores.argmax(axis=0)
            calls = names = [each.name for each in record.classes]
        else:
            scores = tally(pair_votes[0], record.cutoff).scores[None]
            choices, names = (scores[0] > 0).astype(int), [record.control.name, record.case.name]
            calls = ["control", "case"] if record.kind == "two_groups" else ["low", "high"]
            if curve := record.calibration:
                log_odds = curve.intercept + curve.slope * scores[0, is_called]
                probabilities[is_called] = np.exp(-np.logaddexp(0, -log_odds))
        leading, scores = (scores.argmax(axis=0), np.arange(len(values))), np.where(is_called, scores, np.nan)
        choices = np.where(is_called, choices, -1)
        columns = {
            "sample": [str(sample) for sample in measured.columns],
            "votes": votes[leading],
            "call": np.array([*calls, NO_CALL])[choices],
            "probability": probabilities,
            "class": np.array([*names, ""])[choices],
            "abstained": values.shape[1] - voting.sum(axis=0),
            "reason": reasons.tolist(),
            "voting": voting[leading],
            "score": scores[leading],
        }
        return pd.DataFrame(columns | dict(zip(self.score_columns, scores, strict=True)))

    def _new_calls(
        self, new_samples: NewSamples, patients: pd.Series | None, reading: dict[str, Any]
    ) -> tuple[pd.DataFrame, pd.Series, pd.DataFrame]:
        """The samples' values, their patients, and their calls with `in_training`."""
        measured = self.read(new_samples, **reading)
        if patients is None and isinstance(new_samples, Cohort):
            patients = new_samples.patients
        patients = new_patients(measured.columns, patients)
        calls = self.calls(measured).assign(in_training=in_training(self.record, measured, patients))
        return measured, patients, calls

    def _pair_votes(self, values: Floats) -> list[Floats]:
        """For each rule, samples x its pairs."""
        rules = self.record.rules
        votes = cast_votes(values, np.array([pair.tie_vote for rule in rules for pair in rule.pairs]))
        return np.split(votes, np.cumsum([len(rule.pairs) for rule in rules[:-1]], dtype=int), axis=1)

    def __repr__(self) -> str:
        record = self.record
        if isinstance(record, ClassModel):
            return f"Biomarker({record.label!r} from {record.layer}: {self.k} pairs for each class)"
        return (
            f"Biomarker({record.case.name!r} against {record.control.name!r} from {record.layer}: the first "
            f"has more than {record.cutoff:.3g} votes of {self.k})"
        )


def load_biomarker(path: str | PathLike[str]) -> Biomarker:
    """Open a model.json written by this or any earlier release."""
    return Biomarker(read_model(user_path(path)))
