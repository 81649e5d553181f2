"""The options of outlier analysis."""

from collections.abc import Mapping
from typing import Any, ClassVar, Literal

from pydantic import Field, NonNegativeFloat

from pathlier.data import Options

type Rule = Literal["calibrated", "bonferroni"]


class OutlierOptions(Options):
    PAPER: ClassVar[Mapping[str, Any]] = {
        "complete_genes": True,
        "correct_depth": False,
        "common_copy_unit": False,
        "rule": "bonferroni",
    }

    caller: Literal["rank", "fence"] = Field(
        default="rank",
        description="'rank' compares each sample with the controls or the reference (equations 4-6). "
        "'fence' uses the quartiles of all samples (Tibshirani and Hastie, equations 1-3).",
    )
    alpha: float = Field(
        default=0.05,
        ge=0,
        lt=1,
        description="The share of controls that may come within the offset of an outlier, or pass it.",
    )
    offsets: dict[str, NonNegativeFloat] = Field(
        default_factory=dict,
        description="The least change that matters, by layer. Defaults: expression 1, methylation 0.1, "
        "copy number and protein 0.5, and the median gene's standard deviation for any other layer.",
    )
    directions: dict[str, Literal["up", "down", "either"]] = Field(
        default_factory=dict,
        description="Which way each layer moves under activation: 'up' (the default), 'down' (methylation), "
        "or 'either' (mutation), where every outlier, high or low, counts towards both directions.",
    )
    once_per_patient: bool = Field(
        default=False, description="Count at most one hit for each gene and patient, instead of every hit."
    )
    complete_genes: bool = Field(
        default=False, description="Keep only the genes that every layer measures with no missing value."
    )
    shared_samples: bool = Field(
        default=False,
        description="Keep only the samples that every layer has (equation 7), "
        "instead of each layer's own (equation 8).",
    )
    correct_depth: bool = Field(
        default=True,
        description="Take each sample's overall level, such as its depth, out of expression and protein.",
    )
    common_copy_unit: bool = Field(
        default=True,
        description="Call copy number in copies, whatever its unit. A given offset is in the file's unit.",
    )
    rule: Rule = Field(
        default="calibrated",
        description="What makes a pathway significant. 'calibrated': p_adjusted and q_specific at most 0.05. "
        "'bonferroni': p_bonferroni at most 0.05, the published rule, which finds pathways in noise.",
    )
    permutations: int = Field(
        default=10_000,
        ge=0,
        le=1_000_000,
        description="Permutations of the outcome. 0 leaves their p-values empty.",
    )
