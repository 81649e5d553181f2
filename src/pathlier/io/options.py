"""What a user can tell the readers."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, field_validator

from pathlier.data import Options
from pathlier.errors import suggestion
from pathlier.prepare.scales import SCALES

# Keys that may stand beside the names of layers in `sheet`, `id_column` and `samples_in`.
EVERY_FILE, SAMPLE_TABLE = "*", "samples"

_FOR_EVERY_FILE = BeforeValidator(lambda given: {EVERY_FILE: given} if isinstance(given, str) else given)


class ReadOptions(Options):
    """The options of `read_cohort`. Most files need none.

    `sheet`, `id_column` and `samples_in` take one value for every file, or a mapping from layers' names, in
    which "samples" stands for the sample table.
    """

    sheet: Annotated[dict[str, str], _FOR_EVERY_FILE] = Field(
        {}, description="The sheet of a workbook, in place of its first visible one."
    )
    id_column: Annotated[dict[str, str], _FOR_EVERY_FILE] = Field(
        {}, description="The column that names a file's rows, whether they are samples or features."
    )
    samples_in: Annotated[dict[str, Literal["rows", "columns"]], _FOR_EVERY_FILE] = Field(
        {}, description="The side of a matrix that has the samples, where their IDs do not show it."
    )
    scales: dict[str, str] = Field(
        {}, description=f"The scale of a layer whose values do not show it: {', '.join(SCALES)}."
    )
    probe_maps: dict[str, Path] = Field(
        {}, description="For a layer of probes, a table of each probe's gene or position."
    )
    gene_coordinates: Path | None = Field(
        None, description="A GTF, refFlat or BED file of genes, for segments and for probes with positions."
    )
    hgnc: Path | None = Field(
        None, description="The HGNC table, to turn Ensembl IDs, Entrez IDs and outdated symbols into symbols."
    )
    probes_by: Literal["name", "position"] = Field(
        "name", description="Where a probe map has both, whether its genes or its positions place the probes."
    )
    collapse: Literal["variance", "mean", "average"] = Field(
        "variance",
        description="Of a gene's probes or repeated rows, keep the one with the highest variance or the "
        "highest mean, or average them.",
    )
    min_variance: float = Field(
        0.0, ge=0, description="Drop the probes and genes of any layer but mutation that vary less than this."
    )

    @field_validator("scales")
    @classmethod
    def _known_scales(cls, scales: dict[str, str]) -> dict[str, str]:
        for scale in scales.values():
            if scale.lower() not in SCALES:
                raise ValueError(f"there is no scale {scale!r}. {suggestion(scale, SCALES)}")
        return {layer: scale.lower() for layer, scale in scales.items()}
