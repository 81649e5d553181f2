"""The base of every analysis's options. A preset is a bundle of ordinary options."""

from collections.abc import Mapping
from typing import Any, ClassVar, Literal, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from pathlier.errors import InputError, suggestion

type Preset = Literal["default", "paper"]
type Shipped = Literal["hallmark", "reactome"]


class Options(BaseModel):
    """The fields' defaults are the default preset, and `PAPER` holds what the paper preset changes."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    PAPER: ClassVar[Mapping[str, Any]] = {}

    @classmethod
    def resolve(cls, preset: str = "default", **chosen: Any) -> Self:
        """The preset, overridden by each chosen option that is not None."""
        presets = {"default": {}, "paper": cls.PAPER}
        if preset not in presets:
            raise InputError(f"There is no preset {preset!r}. {suggestion(preset, presets)}")
        given = {name: value for name, value in chosen.items() if value is not None}
        for name in given.keys() - cls.model_fields.keys():
            raise InputError(f"There is no option {name!r}. {suggestion(name, cls.model_fields)}")
        try:
            return cls(**{**presets[preset], **given})
        except ValidationError as error:
            raise InputError(f"Bad option {first_problem(error)}") from None


def first_problem(error: ValidationError) -> str:
    """The place, the value and the cause of the first thing that pydantic refused."""
    problem = error.errors()[0]
    place = ".".join(str(part) for part in problem["loc"])
    shown = "" if isinstance(problem["input"], Mapping | bytes) else f" = {repr(problem['input'])[:60]}"
    return f"{place}{shown}: {problem['msg'].removeprefix('Value error, ').rstrip('.')}.".lstrip(": ")
