"""From a matrix to a layer: its samples matched and its values put on the expected scale."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from pathlier.data import Layer
from pathlier.data.arrays import Bools, Floats
from pathlier.data.layer import KINDS, kind_of, name_key
from pathlier.errors import listing
from pathlier.io.journal import Journal
from pathlier.io.matching.features import gene_layer
from pathlier.io.matching.sample_ids import WITHIN, KnownSamples
from pathlier.io.matching.traits import drop_traits
from pathlier.io.references import References
from pathlier.io.tables.columns import is_mass_spectrometry
from pathlier.io.tables.matrix import Matrix
from pathlier.io.tables.table import heading
from pathlier.prepare.collapse import collapse, row_moments
from pathlier.prepare.scales import SCALES, are_zeros_missing, detect_scale, value_range

_CONTROL = re.compile(
    r"(LIG_)?(POS|NEG)_[A-H](?![A-Za-z])|NegProbe|(Negative|SystemControl)\d+$"  # NanoString
    r"|AFFX[-_.]|GE_BrightCorner|DarkCorner|NegativeControl|\([-+]\)(E1A_|3xSLv1|eQC)"  # Affymetrix, Agilent
    r"|ERCC[-_.]\d{5}|SIRV\d"  # spike-ins
    r"|(REV|CON)__|(rev|contam|Cont|DECOY)_"  # the decoys and contaminants of a peptide search
)
_CONTROL_MARKS = {
    "controltype": "(?i)-?1|pos|neg",  # Agilent
    **dict.fromkeys(
        ("codeclass", "classname", "class"), "(?i)positive|negative|ligation|spikein|binding|purification"
    ),
    **dict.fromkeys(("reverse", "contaminant", "potentialcontaminant", "onlyidentifiedbysite"), r"\+"),
}


def build_layer(
    name: str, matrix: Matrix, samples: pd.DataFrame, journal: Journal, references: References
) -> Layer:
    """Make a layer of a matrix with samples in columns. The matrix is used up, which frees its memory."""
    declared = references.options.scales.get(name)
    journal.add("read", f"Layer {name!r}: {len(matrix.values):,} rows x {len(matrix.columns):,} samples.")
    matrix.kind = _kind(name, matrix, declared or matrix.scale)
    _match_samples(matrix, KnownSamples(samples.index), journal)
    drop_traits(matrix, samples, references.traits, journal)
    _drop_controls(matrix, journal)
    _drop_empty(matrix, journal)
    matrix.check_finite(journal)
    scale = _convert(name, matrix, declared, journal)
    if matrix.kind == "other":
        journal.add(
            "warning",
            f"Layer {name!r} is of no known kind, so high values count as activation, and values are used "
            f"as they are unless --scale converts them. Reverse it with --direction {name}=down, or call it "
            f"one of {', '.join(KINDS)}.",
        )
    _merge_replicates(matrix, journal)
    if references.options.min_variance and matrix.kind != "mutation":
        _drop_constant(matrix, references.options.min_variance, journal)
    layer = gene_layer(name, matrix, journal, references)
    journal.add(
        "matched", f"Layer {name!r}: {len(layer.features):,} features x {len(layer.samples):,} samples."
    )
    unit = "log2" if scale == "ratio" else scale
    return replace(layer, unit=unit) if layer.kind == "copy_number" else layer


def _kind(name: str, matrix: Matrix, scale: str | None) -> str:
    if is_mass_spectrometry(matrix.columns) and kind_of(name) in ("", "expression"):  # as proteomics says too
        return "protein"
    by_scale = SCALES[scale].kinds if scale else ()
    return kind_of(name) or matrix.kind or (by_scale[0] if len(by_scale) == 1 else "other")


def _match_samples(matrix: Matrix, known: KnownSamples, journal: Journal) -> None:
    """Rename the columns to the table's IDs, keeping for each ID the columns that are closest to it."""
    matches = [known.match(name) for name in matrix.columns]
    closest = {match.id: match for match in sorted(filter(None, matches))}
    if not closest:
        raise journal.error(
            f"none of its samples is in the sample table. It has the columns {listing(matrix.columns, 3)} "
            f"and the rows {listing(matrix.rows, 3)}, while the table has {listing(known, 3)}. Use the "
            "same sample IDs in every file. If they are elsewhere in this one, say where with --samples-in, "
            "--id-column or --sheet."
        )
    pairs = list(zip(matrix.columns, matches, strict=True))
    kept = [(name, match.id) for name, match in pairs if match and match == closest[match.id]]
    by_id: dict[str, str] = {}
    for name, sample in kept:
        if closest[sample].closeness <= WITHIN and by_id.setdefault(sample, name) != name:
            raise journal.error(
                f"both {by_id[sample]!r} and {name!r} may be sample {sample!r}. Write the whole name of the "
                "right column in the sample table."
            )
    spares = [name for name, match in pairs if match and match != closest[match.id]]
    unlisted = [name for name, match in pairs if not match]
    journal.count("dropped", "Not in the sample table", unlisted, "samples")
    journal.count("dropped", "Further columns of a sample that has a closer match", spares, "samples")
    journal.count("matched", "Samples under another spelling", [f"{a} as {b}" for a, b in kept if a != b])
    matrix.keep_columns(np.array([bool(match and match == closest[match.id]) for match in matches]))
    matrix.columns = [sample for _, sample in kept]


def _drop_controls(matrix: Matrix, journal: Journal) -> None:
    is_control = np.array([_CONTROL.match(name) is not None for name in matrix.rows])
    for place, name in enumerate(matrix.labels.columns):
        if mark := _CONTROL_MARKS.get(heading(name)):
            is_control |= [re.match(mark, cell) is not None for cell in matrix.label(place)]
    matrix.drop_rows(is_control, "Control probes, spike-ins, decoys and contaminants", journal)


def _drop_empty(matrix: Matrix, journal: Journal, what: str = "value") -> None:
    empty_rows, empty_columns = _are_empty(matrix.values), _are_empty(matrix.values.T)
    if empty_columns.all():
        raise journal.error("every value of the matched samples is missing. Export the values again.")
    matrix.drop_rows(empty_rows, f"Rows with no {what}", journal)
    matrix.drop_columns(empty_columns, f"Samples with no {what}", journal)


def _are_empty(rows: Floats) -> Bools:
    is_empty = np.asarray(np.isnan(rows[:, :1]).all(axis=1))  # only these need reading to their end
    is_empty[is_empty] = np.isnan(rows[is_empty]).all(axis=1)
    return is_empty


def _convert(name: str, matrix: Matrix, declared: str | None, journal: Journal) -> str:
    kind = matrix.kind
    choices = [known for known, scale in SCALES.items() if kind in scale.kinds or not scale.kinds]
    chosen = declared or matrix.scale or detect_scale(matrix.values, kind)
    fix = f"Declare it with --scale {name}=SCALE, one of {', '.join(choices if kind in KINDS else SCALES)}."
    if chosen is None:
        low, high = value_range(matrix.values)
        raise journal.error(
            f"values from {low:.3g} to {high:.3g} do not show the scale of {kind}. {fix} Remove any that are "
            "not measurements, such as ages or a code for missing."
        )
    if kind in KINDS and chosen not in choices:
        raise journal.error(f"{chosen} is not a scale of {kind}. Check the layer's name. {fix}")
    scale = SCALES[chosen]
    if scale.low > -np.inf:
        low, high = value_range(matrix.values)
        if low < scale.low or high > scale.high:
            raise journal.error(f"values from {low:.3g} to {high:.3g} are not on the scale {chosen}. {fix}")
    if kind == "protein" and are_zeros_missing(matrix.values, chosen):
        text = f"Zeros, which mean not quantified, to missing: {(matrix.values == 0).sum():,}."
        journal.add("converted", text, "were treated as missing where zero")
        matrix.values[matrix.values == 0] = np.nan
        _drop_empty(matrix, journal, "intensity above 0")
    if scale.convert:
        matrix.values = scale.convert(matrix.values)
    if chosen == "counts":
        _drop_empty(matrix, journal, "count above 0")
    basis = "as declared" if declared else f"which --scale {name}=SCALE overrides"
    step = f"were converted from {scale.description.replace(', now ', ' to ')}" if scale.convert else ""
    journal.add("converted" if step else "read", f"Taken as {scale.description} ({chosen}, {basis}).", step)
    return chosen


def _merge_replicates(matrix: Matrix, journal: Journal) -> None:
    groups, samples = pd.factorize(pd.Index(matrix.columns))
    if len(samples) == len(groups):
        return
    journal.count("warning", "Samples with several columns, averaged", samples[np.bincount(groups) > 1])
    merged = collapse(matrix.values.T, np.arange(len(groups)), groups, "average", matrix.values.dtype).T
    matrix.values, matrix.columns = np.ceil(merged) if matrix.kind == "mutation" else merged, list(samples)


def _drop_constant(matrix: Matrix, min_variance: float, journal: Journal) -> None:
    variances = row_moments(matrix.values)[2]
    if variances.max() < min_variance:
        raise journal.error(f"no row's variance is above {variances.max():.3g}. Lower --min-variance.")
    matrix.drop_rows(variances < min_variance, f"Rows with a variance below {min_variance:g}", journal)


def spelled_alike(layers: dict[str, Layer]) -> dict[str, Layer]:
    """The layers with each gene spelled as in the first that has it."""
    spelling: dict[str, str] = {}
    return (
        layers if len(layers) == 1 else {name: _respelled(layer, spelling) for name, layer in layers.items()}
    )


def _respelled(layer: Layer, spelling: dict[str, str]) -> Layer:
    """The layer with its genes spelled as `spelling` has them by name key, which learns the new ones."""
    own = layer.features.tolist()
    keys = pd.Index([name_key(gene) for gene in own])
    genes = {
        gene: gene if is_shared else spelling.setdefault(key, gene)
        for gene, key, is_shared in zip(own, keys.tolist(), keys.duplicated(keep=False), strict=True)
    }
    if list(genes.values()) == own:
        return layer
    probe_genes = None if layer.probe_genes is None else layer.probe_genes.map(genes)
    return replace(layer, features=pd.Index(list(genes.values())), probe_genes=probe_genes)
