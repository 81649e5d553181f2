"""The options of graph learning."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field, PositiveFloat, PositiveInt

from pathlier.data import Options

type Similarity = Literal["cosine", "pearson", "spearman", "gaussian"]
type Weight = Annotated[float, Field(ge=0.001, le=1000)]


class GraphOptions(Options):
    """How patients are joined into graphs, how labels spread over them, and how pathways are tested."""

    similarity: Literal[Similarity, "auto"] = Field(
        default="cosine",
        description="How alike two patients are over a pathway's genes. 'auto' chooses in each training set.",
    )
    standardise: bool = Field(default=True, description="Scale each gene to mean 0 and SD 1, and clip at 3.")
    correct_depth: bool = Field(
        default=True, description="Take sequencing depth or array brightness out of expression and protein."
    )
    common_copy_unit: bool = Field(
        default=True, description="Compare copy number in copies, whatever its unit."
    )
    loci: bool = Field(default=True, description="In copy number, count the genes of a cytoband as one.")
    cutoff: float = Field(
        default=0.0, ge=0, le=1, description="The least correlation or cosine that makes an edge."
    )
    sigma2: PositiveFloat | Literal["mean"] = Field(
        default="mean", description="The Gaussian kernel's width. 'mean' is the mean squared distance."
    )
    neighbours: float = Field(
        default=0.3, gt=0, le=1, description="The share of patients that each keeps as neighbours."
    )
    laplacian: Literal["normalised", "plain"] = Field(
        default="normalised", description="'plain' is D - W. 'normalised' divides edges by their degrees."
    )
    labels: Literal["balanced", "signs"] = Field(
        default="balanced",
        description="'signs' spreads +1 and -1, for two groups. 'balanced' spreads the outcome less what "
        "covariates, strata and missing layers explain.",
    )
    weights: Literal["equal", "optimised", "auto"] = Field(
        default="equal",
        description="The layers' weights. 'optimised' minimises the paper's objective. 'auto' chooses in "
        "each training set.",
    )
    c: Weight | Literal["auto"] = Field(
        default=1.0,
        description="The layers' total weight: how far labels spread. 'auto' chooses in each training set.",
    )
    single_layer_c: Weight | Literal["same"] = Field(
        default="same", description="The weight of a layer that is used alone. 'same' follows c."
    )
    call_rule: Literal["midpoint", "median"] = Field(
        default="midpoint",
        description="'median' calls the class whose median training score is nearer. 'midpoint' first "
        "takes each patient's own label out of its training score.",
    )
    min_layer_genes: int = Field(
        default=2, ge=1, description="A layer with fewer of a pathway's genes is left out of that pathway."
    )
    splits: int = Field(default=50, ge=1, le=10_000, description="How many training and test splits.")
    test_share: float = Field(default=0.3, gt=0, lt=1, description="The share of patients in a test set.")
    permutations: int = Field(
        default=1000, ge=0, le=100_000, description="Label permutations. 0 gives no p_value."
    )
    permuted_splits: PositiveInt | Literal["auto"] = Field(
        default="auto",
        description="On how many of the splits to refit each permutation. 'auto' is 5 where settings are "
        "learned from the labels. Otherwise it leaves out one patient at a time, which is far quicker.",
    )
    random_sets: Annotated[int, Field(ge=0, le=10_000)] | Literal["auto"] = Field(
        default="auto",
        description="Random gene sets to compare each pathway with. 'auto' is from 100 in the largest "
        "cohorts to 2,000 in small ones. 0 gives no q_specific.",
    )
    significance: Literal["calibrated", "paper"] = Field(
        default="calibrated",
        description="'calibrated' needs p_adjusted and q_specific of 0.05 or less. 'paper' is the published "
        "rule, which is not a test.",
    )
    combined: bool = Field(default=True, description="Also fit and score one model over all pathways.")
    details: tuple[str, ...] = Field(
        default=(), description="Pathways to give scores, networks and ROC curves for, beside the top ten."
    )

    PAPER: ClassVar[Mapping[str, Any]] = {
        "similarity": "pearson",
        "standardise": False,
        "correct_depth": False,
        "common_copy_unit": False,
        "loci": False,
        "cutoff": 0.5,
        "sigma2": 1.0,
        "neighbours": 1.0,
        "laplacian": "plain",
        "labels": "signs",
        "weights": "optimised",
        "c": 25.0,
        "single_layer_c": 1.0,
        "call_rule": "median",
        "min_layer_genes": 1,
        "permutations": 0,
        "random_sets": 200,
        "significance": "paper",
        "combined": False,
    }

    @property
    def is_tuned(self) -> bool:
        return "auto" in (self.similarity, self.c, self.weights)

    @property
    def is_refitted(self) -> bool:
        """Whether each permutation repeats the whole procedure, as it must if the graphs use the labels."""
        return self.is_tuned or self.weights == "optimised" or self.permuted_splits != "auto"

    @property
    def refitted_splits(self) -> int:
        """On how many splits it does so."""
        return 5 if self.permuted_splits == "auto" else self.permuted_splits

    @property
    def is_adjusted(self) -> bool:
        """Whether genes, labels and pairs allow for covariates, strata and gaps."""
        return self.labels == "balanced"

    @property
    def precision(self) -> Literal["float32", "float64"]:
        """Single precision suits a normalised Laplacian, whose system has a condition of at most 1 + 2c."""
        is_stiff = any(isinstance(c, float) and c > 25 for c in (self.c, self.single_layer_c))
        needs_double = is_stiff or self.laplacian == "plain" or self.weights == "optimised"
        return "float64" if needs_double else "float32"
