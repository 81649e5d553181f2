"""Genome builds. With positions of one build and genes of another, genes get their neighbours' values."""

import re
from itertools import takewhile
from pathlib import Path

import pandas as pd

from pathlier.io.journal import Journal
from pathlier.io.tables.text import PathLike, numbered_lines

_BUILDS = {
    **dict.fromkeys(("hg18", "ncbi36"), "hg18"),
    **dict.fromkeys(("hg19", "grch37", "hs37d5"), "hg19"),
    **dict.fromkeys(("hg38", "grch38"), "hg38"),
    "chm13": "CHM13",
}
_BUILD = re.compile("|".join(_BUILDS))
# Segments that run past the ends of several of these chromosomes are on another build.
_LENGTHS = pd.DataFrame(
    {
        "hg18": [242_951_149, 140_273_252, 135_374_737, 78_774_742, 76_117_153, 62_435_964, 46_944_323],
        "hg19": [243_199_373, 141_213_431, 135_534_747, 81_195_210, 78_077_248, 63_025_520, 48_129_895],
        "hg38": [242_193_529, 138_394_717, 133_797_422, 83_257_441, 80_373_285, 64_444_167, 46_709_983],
        "CHM13": [242_696_752, 150_617_247, 134_758_134, 84_276_897, 80_542_538, 66_210_255, 45_090_682],
    },
    index=["2", "9", "10", "17", "18", "20", "21"],
)


def check_builds(
    journal: Journal, genes_path: PathLike, build: str | None = None, segments: pd.DataFrame | None = None
) -> None:
    """Refuse positions whose `build`, file name or `segments` disagree with the file of genes."""
    if not (other := _build_in_header(genes_path) or _build_in_name(genes_path)):
        return
    own = _BUILDS.get((build or "").lower()) or _build_in_name(journal.source)
    if not own and segments is not None:
        ends = segments.groupby("chromosome")["end"].max().reindex(_LENGTHS.index)
        overrun = _LENGTHS.lt(ends, axis=0).sum()
        own = str(overrun.idxmin()) if overrun[other] > 1 and overrun.min() == 0 else None
    if own and own != other:
        raise journal.error(
            f"these positions are on {own}, but the genes of {genes_path} are on {other}, so genes would get "
            f"their neighbours' values. Give --gene-coordinates for {own}."
        )


def _build_in_name(path: PathLike) -> str | None:
    named = {_BUILDS[name] for name in _BUILD.findall(Path(path).name.lower())}
    return named.pop() if len(named) == 1 else None


def _build_in_header(path: PathLike) -> str | None:
    """The last build in the first comment that has any, as in GENCODE's "(GRCh38), mapped to GRCh37"."""
    lines = (line.lower() for _, line in numbered_lines(path, Journal(path)))
    named = (_BUILD.findall(line) for line in takewhile(lambda line: line.startswith("#"), lines))
    return next((_BUILDS[names[-1]] for names in named if names), None)
