"""From a matrix to a layer: its samples matched and its values put on the expected scale."""

from dataclasses import replace

import numpy as np
import pandas as pd

from pathlier.data import Layer
from pathlier.data.layer import KINDS, kind_of, name_key
from pathlier.errors import listing
from pathlier.io.journal import Journal
from pathlier.io.matching.features import gene_layer
from pathlier.io.matching.sample_ids import KnownSamples
from pathlier.io.references import References
from pathlier.io.tables.matrix import Matrix
from pathlier.prepare.collapse import collapse, row_moments
from pathlier.prepare.scales import SCALES, detect_scale, value_range


def build_layer(
    name: str, matrix: Matrix, known: KnownSamples, journal: Journal, references: References
) -> Layer:
    """Make a layer of a matrix with samples in columns. The matrix is used up, which frees its memory."""
    declared = references.options.scales.get(name)
    journal.add("read", f"Layer {name!r}: {len(matrix.values):,} rows x {len(matrix.columns):,} samples.")
    matrix.kind = _kind(name, matrix.kind, declared or matrix.scale)
    _match_samples(matrix, known, journal)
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
    return (
        replace(layer, unit="log2" if scale == "ratio" else scale) if layer.kind == "copy_number" else layer
    )


def _kind(name: str, by_format: str, scale: str | None) -> str:
    by_scale = SCALES[scale].kinds if scale else ()
    return kind_of(name) or by_format or (by_scale[0] if len(by_scale) == 1 else "other")


def _match_samples(matrix: Matrix, known: KnownSamples, journal: Journal) -> None:
    """Rename the columns to the table's IDs, keeping for each ID the columns that are closest to it."""
    matches = [known.match(name) for name in matrix.columns]
    closest = {match.id: match for match in sorted(filter(None, matches))}
    if not closest:
        raise journal.error(
            f"none of its samples is in the sample table. It has the columns {listing(matrix.columns, 3)} "
            f"and the rows {listing(matrix.rows, 3)}, while the table has {listing(known, 3)}. Use the "
            "same sample IDs in every file."
        )
    pairs = list(zip(matrix.columns, matches, strict=True))
    kept = [(name, match.id) for name, match in pairs if match and match == closest[match.id]]
    spares = [name for name, match in pairs if match and match != closest[match.id]]
    journal.count(
        "dropped", "Samples that the sample table lacks", [name for name, m in pairs if not m], "samples"
    )
    journal.count("dropped", "Replicates of a sample that has a closer match", spares, "samples")
    journal.count("matched", "Samples under another spelling", [f"{a} as {b}" for a, b in kept if a != b])
    matrix.keep_columns(np.array([bool(match and match == closest[match.id]) for match in matches]))
    matrix.columns = [sample for _, sample in kept]


def _drop_empty(matrix: Matrix, journal: Journal, what: str = "value") -> None:
    is_missing = np.isnan(matrix.values)
    empty_rows, empty_columns = (np.asarray(is_missing.all(axis)) for axis in (1, 0))
    if empty_columns.all():
        raise journal.error("every value of the matched samples is missing. Export the values again.")
    journal.count("dropped", "Rows with no value", matrix.labels.iloc[:, 0][empty_rows], "features")
    journal.count("dropped", f"Samples with no {what}", pd.Index(matrix.columns)[empty_columns], "samples")
    matrix.keep_rows(~empty_rows)
    matrix.keep_columns(~empty_columns)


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
    if scale.convert:
        matrix.values = scale.convert(matrix.values)
    if chosen == "counts":
        _drop_empty(matrix, journal, "count above 0")
    basis = "as declared" if declared else f"which --scale {name}=SCALE overrides"
    journal.add(
        "converted" if scale.convert else "read", f"Taken as {scale.description} ({chosen}, {basis})."
    )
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
    is_low = variances < min_variance
    journal.count(
        "dropped",
        f"Rows with a variance below {min_variance:g}",
        matrix.labels.iloc[:, 0][is_low],
        "features",
    )
    matrix.keep_rows(~is_low)


def with_spelling(layer: Layer, spelling: dict[str, str]) -> Layer:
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
