"""model.json: its schema, and reading and writing it. Every later release must still read each version."""

import json
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError, model_validator

from pathlier.biomarker.options import MAX_PAIRS
from pathlier.data.layer import name_key
from pathlier.data.options import first_problem
from pathlier.errors import InputError
from pathlier.staging import write_whole

FORMAT = "pathlier-biomarker"
FORMAT_VERSION = 2
MAX_BYTES = 20_000_000

_Name = Annotated[str, StringConstraints(min_length=1)]
_Share = Annotated[float, Field(ge=0, le=1)]


class _Record(BaseModel):
    # Unknown keys are ignored: a later release may add description without changing the version.
    model_config = ConfigDict(frozen=True, strict=True, allow_inf_nan=False, defer_build=True)


class PairRecord(_Record):
    first: _Name
    second: _Name
    first_gene: str
    second_gene: str
    first_probe: str
    second_probe: str
    tie_vote: Annotated[float, Field(ge=0, le=1, multiple_of=0.5)]
    score: _Share
    case_share: _Share
    control_share: _Share


class GroupRecord(_Record):
    name: str
    values: tuple[str, ...]
    training_samples: int = Field(ge=0)


class RuleRecord(_Record):
    """Pairs that vote together."""

    min_pairs: int = Field(ge=1)
    pairs: tuple[PairRecord, ...] = Field(min_length=1, max_length=MAX_PAIRS)

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        k = len(self.pairs)
        if self.min_pairs > k:
            raise ValueError(f"min_pairs must be at most the number of pairs ({k})")
        if len({name_key(name) for pair in self.pairs for name in (pair.first, pair.second)}) < 2 * k:
            raise ValueError("a feature is used twice among the pairs")
        return self


class ClassRecord(RuleRecord):
    name: _Name
    training_samples: int = Field(ge=1)
    centroid: tuple[_Share, ...]


class HorizonRecord(_Record):
    time: _Name
    within: float = Field(gt=0)


class CurveRecord(_Record):
    intercept: float = Field(ge=-1e6, le=1e6)
    slope: float = Field(ge=0, le=1e6)


class Fingerprints(_Record):
    """One-way hashes of the training samples, by which `recognition` knows them again."""

    salt: str
    ids: tuple[str, ...]
    orders: tuple[str, ...]


class _Description(_Record):
    """What every model says. docs/model-format.md says what each key means."""

    format: Literal["pathlier-biomarker"]
    format_version: Literal[1, 2]
    written_by: str
    label: str
    strata: tuple[str, ...] = ()
    adjust: tuple[str, ...] = ()
    layer: str
    layer_kind: str = ""
    level: Literal["gene", "probe"]
    pathways: tuple[str, ...]
    call_all_tied: bool
    landmarks: tuple[_Name, ...] = ()
    fingerprints: Fingerprints | None = None


class ScoreModel(RuleRecord, _Description):
    """One vote, which calls a case or a control, or a high or a low risk or value."""

    kind: Literal["two_groups", "survival", "continuous"] = "two_groups"
    horizon: HorizonRecord | None
    time: str | None = None
    case: GroupRecord
    control: GroupRecord
    cutoff: float = Field(ge=0)
    calibration: CurveRecord | None

    @model_validator(mode="after")
    def _can_call_both(self) -> Self:
        if self.cutoff >= len(self.pairs):
            raise ValueError(f"cutoff must be under the number of pairs ({len(self.pairs)})")
        return self

    @property
    def rules(self) -> tuple[RuleRecord, ...]:
        return (self,)


class ClassModel(_Description):
    """A vote for each class against the rest. A sample takes the class whose mean votes are nearest."""

    kind: Literal["classes"]
    classes: tuple[ClassRecord, ...] = Field(min_length=2)

    @model_validator(mode="after")
    def _has_distinct_classes(self) -> Self:
        if {len(each.centroid) for each in self.classes} != {len({each.name for each in self.classes})}:
            raise ValueError(
                "each class needs a name of its own, and a centroid with a share for every class"
            )
        return self

    @property
    def rules(self) -> tuple[RuleRecord, ...]:
        return self.classes


type ModelFile = ScoreModel | ClassModel


def model_type(kind: object) -> type[ModelFile]:
    return ClassModel if kind == "classes" else ScoreModel


def read_model(path: Path) -> ModelFile:
    fix = "Give the model.json that pathlier wrote, unedited."
    try:
        if not path.is_file():
            raise InputError(f"{path}: there is no such file. {fix}")
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. {fix}") from None
    if len(content) > MAX_BYTES:
        raise InputError(f"{path} is over {MAX_BYTES / 1e6:g} MB, which no model is. {fix}")
    try:
        parsed = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON: {str(error)[:200]}. {fix}") from None
    if not isinstance(parsed, dict) or parsed.get("format") != FORMAT:
        raise InputError(f'{path} is not a biomarker model: it lacks "format": "{FORMAT}". {fix}')
    version: Any = parsed.get("format_version")
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise InputError(
            f"{path} has format_version {str(version)[:20]}, and this pathlier reads up to {FORMAT_VERSION}. "
            "Upgrade pathlier."
        )
    try:
        return model_type(parsed.get("kind")).model_validate_json(json.dumps(parsed))
    except ValidationError as error:
        raise InputError(f"{path} is damaged: {first_problem(error)} {fix}") from None


def write_model(model: ModelFile, path: Path) -> None:
    """Write the whole file or nothing. Only an earlier model, or an empty file, may be replaced."""
    try:
        if path.exists() and not _is_replaceable(path):
            raise InputError(f"{path} exists and is not a biomarker model. Save under another name.")
        write_whole(path, (model.model_dump_json(indent=2) + "\n").encode())
    except OSError as error:
        raise InputError(
            f"{path} cannot be written: {error.strerror}. Choose a folder that exists and has room."
        ) from None


def _is_replaceable(path: Path) -> bool:
    if path.is_file() and path.stat().st_size == 0:
        return True
    try:
        read_model(path)
    except InputError:
        return False
    return True
