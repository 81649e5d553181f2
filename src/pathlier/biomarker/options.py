"""The options of a gene-pair test and of its validation."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, ValidationError, ValidatorFunctionWrapHandler, field_validator, model_validator

from pathlier.data import Options

MAX_PAIRS = 500
AUTO_SIZES = (1, 3, 5, 9, 15, 25, 51, 101)

type Ties = Literal["half", "published"]
type Cutoff = Literal["auto", "majority", "trained"]


class RuleOptions(Options):
    """How pairs are found in a matrix, and how they vote."""

    k: Annotated[int, Field(ge=1, le=MAX_PAIRS)] | Literal["auto"] = Field(
        default="auto",
        description=f"The number of pairs. 'auto' takes the most, up to {AUTO_SIZES[-1]}, that do not do "
        "clearly worse than fewer in held-out patients.",
    )
    ties: Ties = Field(
        default="half",
        description="What equal values count as, in training and in voting: 'half' a vote, or, as "
        "'published', not less.",
    )
    cutoff: Cutoff = Field(
        default="auto",
        description="The votes that call a case: a 'majority'; the 'trained' cut-off with the best balanced "
        "accuracy on the training samples; or 'auto', a majority unless the votes are lopsided, and "
        "the median for survival or a measurement.",
    )

    PAPER: ClassVar[Mapping[str, Any]] = {"k": 5, "ties": "published", "cutoff": "trained"}

    @field_validator("k", mode="wrap")
    @classmethod
    def _one_message_for_both_forms(cls, given: object, validate: ValidatorFunctionWrapHandler) -> object:
        try:
            return validate(given)
        except ValidationError:
            raise ValueError(f"give 'auto' or a whole number from 1 to {MAX_PAIRS}") from None

    @property
    def min_features(self) -> int:
        return 2 if self.k == "auto" else 2 * self.k


class TrainingOptions(RuleOptions):
    """Which of a cohort's matrices the pairs come from."""

    layer: str | None = Field(default=None, description="The layer of the pairs. Left out, one is chosen.")
    layer_rule: Literal["steady", "best"] = Field(
        default="steady",
        description="'steady' takes expression, or the next layer in a fixed order, unless another validates "
        "better by a standard error, in folds that ignore the seed. 'best' takes the best validated.",
    )
    preselect: Annotated[int, Field(ge=2)] | Literal["all"] = Field(
        default=1500,
        description="Pair only so many features: those most tied to the outcome, chosen again in each fold.",
    )
    low_counts: bool = Field(
        default=False, description="Also pair genes with under thirty reads, whose order follows the depth."
    )
    probes: bool = Field(default=False, description="Pair probes, not genes, where a layer has probes.")

    PAPER: ClassVar[Mapping[str, Any]] = {
        **RuleOptions.PAPER,
        "layer_rule": "best",
        "preselect": "all",
        "low_counts": True,
        "probes": True,
    }


class BiomarkerOptions(TrainingOptions):
    """Which genes are searched, and how the test is validated."""

    pathways: tuple[str, ...] = Field(default=(), description="Gene sets whose genes are searched together.")
    whole_genome: bool = Field(default=False, description="Search the whole genome, and try no pathway.")
    top_pathway: bool = Field(
        default=False,
        description="Search only the top outlier pathway. Otherwise the whole genome is searched, unless the "
        "findings' genes validate clearly better.",
    )
    validation: Literal["folds", "half"] = Field(
        default="folds",
        description="'folds' trains on every patient and cross-validates every choice. 'half' trains on half "
        "of the patients and tests on the other half.",
    )
    folds: int = Field(default=5, ge=2, le=100, description="The number of cross-validation folds.")
    balance: str | None = Field(
        default=None, description="A column, such as the karyotype, that halves and folds keep in proportion."
    )
    keep_training_patients: bool = Field(
        default=False,
        description="Let further and external sets keep patients that the test was trained on, which makes "
        "their figures optimistic.",
    )

    PAPER: ClassVar[Mapping[str, Any]] = {
        **TrainingOptions.PAPER,
        "top_pathway": True,
        "validation": "half",
        "keep_training_patients": True,
    }

    @property
    def source(self) -> Literal["named", "ranked", "whole genome"]:
        """Where the search starts. Named pathways and the whole genome override the preset's top pathway."""
        if self.pathways:
            return "named"
        return "ranked" if self.top_pathway and not self.whole_genome else "whole genome"

    @field_validator("pathways", mode="before")
    @classmethod
    def _one_name_is_a_list(cls, given: object) -> object:
        return (given,) if isinstance(given, str) else given

    @model_validator(mode="after")
    def _one_search_space(self) -> Self:
        if self.pathways and self.whole_genome:
            raise ValueError("pathways and whole_genome exclude each other. Give one of them")
        return self
