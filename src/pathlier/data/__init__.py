"""The data model: immutable values that are checked on construction."""

from pathlier.data.cohort import Cohort, LogEntry
from pathlier.data.design import Design, OutcomeFacts
from pathlier.data.gene_sets import GeneSets, GeneSetsLike
from pathlier.data.layer import Layer
from pathlier.data.notes import Note
from pathlier.data.options import Options, Preset
from pathlier.data.outcomes.base import ComparablePairs, Outcome
from pathlier.data.outcomes.classes import Classes
from pathlier.data.outcomes.continuous import Continuous
from pathlier.data.outcomes.survival import Survival
from pathlier.data.outcomes.two_groups import Contrast
from pathlier.data.result import Result
from pathlier.data.selection import build_design
from pathlier.data.view import LayerView

__all__ = [
    "Classes",
    "Cohort",
    "ComparablePairs",
    "Continuous",
    "Contrast",
    "Design",
    "GeneSets",
    "GeneSetsLike",
    "Layer",
    "LayerView",
    "LogEntry",
    "Note",
    "Options",
    "Outcome",
    "OutcomeFacts",
    "Preset",
    "Result",
    "Survival",
    "build_design",
]
