"""A study's settings, from a `study.toml`, from flags, or from both."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, get_args

from pydantic import BeforeValidator, Field, ValidationError

from pathlier import data
from pathlier.data import Options, Preset
from pathlier.data.options import Shipped, first_problem
from pathlier.errors import InputError
from pathlier.io.options import ReadOptions
from pathlier.staging import user_path
from pathlier.study.methods import ANALYSES

_MAX_BYTES = 2**20


def _listed(given: object) -> object:
    return given if isinstance(given, list | tuple) else [given]


def _shipped_name(given: object) -> object:
    return given.lower() if isinstance(given, str) and given.lower() in get_args(Shipped.__value__) else given


type Values = Annotated[tuple[str | bool | int | float, ...], BeforeValidator(_listed)]
type Paths = Annotated[tuple[Path, ...], BeforeValidator(_listed)]
type Collection = Annotated[Shipped | Path, BeforeValidator(_shipped_name)]
type _Names = Annotated[tuple[str, ...], BeforeValidator(_listed)]

_KEYS_BY_KIND = {
    "label": ("label", "case", "control", "time", "within"),
    "classes": ("classes",),
    "continuous": ("continuous",),
}


def _key(description: str, default: Any = None, **limits: Any) -> Any:
    return Field(default, description=description, **limits)


class OutcomeKeys(Options):
    """The keys that name an outcome."""

    label: str | None = _key("The column that holds the two groups, or with --time the event.")
    case: Values = _key("Its value for the cases, or for an event. Repeats.", ())
    control: Values = _key("Its value for the controls. Repeats. Optional for a column of two values.", ())
    time: str | None = _key("Survival: the column of follow-up times, or two joined by a comma.")
    within: float | None = _key("With --time, two groups: the event within this time, or followed past it.")
    classes: str | None = _key("The column of several classes, such as subtypes, each against the rest.")
    continuous: str | None = _key("The column of a measurement.")
    adjust: _Names = _key("A covariate, such as age or stage. Repeats.", ())
    strata: _Names = _key("Compare only within this column's values, such as the batch. Repeats.", ())
    patient: str | None = _key("The column that names each sample's patient.")
    reference: dict[str, Values] = _key("The samples that count as normal in outlier calls. Repeats.", {})

    @property
    def names_outcome(self) -> bool:
        return bool(self.case or self.time or self.classes or self.continuous)

    def outcome(self, study: OutcomeKeys | None = None) -> data.Outcome:
        """A further or external set that names no column of its own takes the `study`'s."""
        keys = self.model_dump(include=set(OutcomeKeys.model_fields), exclude_defaults=True)
        if study is not None and not keys.keys() & _KEYS_BY_KIND:
            inherited = {*_KEYS_BY_KIND, "time", "within", *(() if self.case else ("case", "control"))}
            keys = study.model_dump(include=inherited, exclude_defaults=True) | keys
        kinds = [kind for kind, own in _KEYS_BY_KIND.items() if keys.keys() & own]
        if len(kinds) > 1:
            first, second = (next(key for key in _KEYS_BY_KIND[kind] if key in keys) for kind in kinds[:2])
            raise InputError(
                f"--{first} and --{second} name two outcomes. Give one, and run again for the other."
            )
        if "classes" in keys:
            return data.Classes(keys.pop("classes"), **keys)
        if "continuous" in keys:
            return data.Continuous(keys.pop("continuous"), **keys)
        if "label" in keys and "time" in keys and "within" not in keys:
            return data.Survival(event=keys.pop("label"), **keys)
        if "label" in keys and "case" in keys:
            return data.Contrast(**keys)
        raise InputError(
            "The outcome is not named. Give --label COLUMN --case VALUE for two groups, add --time COLUMN "
            "for survival, or give --classes COLUMN or --continuous COLUMN."
        )


class CohortFiles(OutcomeKeys):
    """Where a cohort is, how to read it, and its outcome."""

    layers: dict[str, Path] = _key(
        "A molecular layer. Repeats. expression, methylation, copy_number, mutation and protein have known "
        "defaults.",
        {},
    )
    cohort: Path | None = _key("A cBioPortal study folder or a MuData file, in place of --layer.")
    samples: Paths = _key("The sample table. Repeat to join several.", ())
    only: dict[str, Values] = _key("Keep only the samples with this value. Repeats.", {})
    reading: ReadOptions = Field(default_factory=ReadOptions.resolve)


class ExtraSteps(Options):
    """The outlier paper's two checks of robustness."""

    compare_callers: bool = False
    sweep: bool | dict[str, list[float]] = False

    PAPER: ClassVar[Mapping[str, Any]] = {"compare_callers": True, "sweep": True}


class StudySettings(CohortFiles):
    """Every key of `study.toml`. `analyses` gathers the analyses' tables, which check their own keys."""

    format_version: Literal[1] = 1
    gene_sets: Annotated[tuple[Collection, ...], BeforeValidator(_listed)] = _key("Repeats.", ("hallmark",))
    simulated: bool = False
    preset: Preset = _key("'paper' gives the published methods exactly.", "default")
    permutations: int | None = _key("Permutations of the outcome, or 0 for none. Default: the preset's.")
    seed: int = _key("The same seed gives the same tables.", 0, ge=0)
    jobs: int | None = _key("Threads. Default: every core.")
    scheduler: str | None = _key("Run on the Dask cluster with this scheduler.")
    out: Path | None = _key("The result folder. Default: a new one.")
    drug_targets: Path | None = _key("A table of gene and drug, such as a DGIdb export.")
    platform: Path | None = _key("Pair only the features that this list or matrix has.")
    compare_callers: bool | None = _key("Also compare the three callers. On in the paper preset.")
    sweep: bool | dict[str, list[float]] | None = _key("Also sweep the offsets. On in the paper preset.")
    analyses: dict[str, dict[str, Any]] = Field(default_factory=dict)
    further_sets: dict[str, OutcomeKeys] = Field(default_factory=dict)
    external: dict[str, CohortFiles] = Field(default_factory=dict)


def load_settings(file: Path | None, flags: Mapping[str, Any]) -> StudySettings:
    """The file's settings, with its paths taken from its own folder, overridden by `flags` (nested alike)."""
    written: dict[str, Any] = {}
    if file is not None:
        file = user_path(file)
        written = _checked(_read_toml(file), f"{file}: key", file.parent)
    written = {key: value for key, value in written.items() if key not in _replaced_keys(written, flags)}
    return StudySettings.model_validate(_merged(written, _checked(flags, "Bad option", Path())))


def _replaced_keys(written: Mapping[str, Any], flags: Mapping[str, Any]) -> set[str]:
    """The file's keys that belong to another outcome than the one that the flags name."""
    if not (kinds := flags.keys() & _KEYS_BY_KIND):
        return set()
    replaced = {key for kind, own in _KEYS_BY_KIND.items() if kind not in kinds for key in own}
    # With the file's times, --label ER --case positive would be the time to ER positivity.
    is_other_label = "case" in flags and written.get("label") not in (None, flags.get("label"))
    return replaced | ({"time", "within"} if is_other_label and "time" not in flags else set())


def _read_toml(file: Path) -> dict[str, Any]:
    if not file.is_file():
        raise InputError(f"{file} is not a file. Give the path of a study.toml, or flags alone.")
    if file.stat().st_size > _MAX_BYTES:
        raise InputError(f"{file} is over 1 MB, so it is not a study.toml. Give data files with --layer.")
    try:
        return tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{file} is not valid TOML: {error}. Save it as UTF-8, quote text, and write paths with /."
        ) from None


def _checked(settings: Mapping[str, Any], place: str, folder: Path) -> dict[str, Any]:
    """The settings that were given, with their paths starting from `folder`."""
    keys = {key: value for key, value in settings.items() if key not in ANALYSES}
    if "analyses" in keys:
        raise InputError(f"{place} analyses is unknown. The commands {', '.join(ANALYSES)} each run one.")
    keys["analyses"] = {key: value for key, value in settings.items() if key in ANALYSES}
    try:
        return dict(_rebased(StudySettings.model_validate(keys).model_dump(exclude_unset=True), folder))
    except ValidationError as error:
        raise InputError(f"{place} {first_problem(error)} docs/commands.md lists the keys.") from None


def _rebased(value: Any, folder: Path) -> Any:
    if isinstance(value, dict):
        return {key: _rebased(each, folder) for key, each in value.items()}
    if isinstance(value, tuple):
        return tuple(_rebased(each, folder) for each in value)
    return folder / user_path(value) if isinstance(value, Path) else value


def _merged(base: Mapping[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in overrides.items():
        both_tables = isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = _merged(base[key], value) if both_tables else value
    return merged
