"""Which cytoband each human gene lies in."""

import gzip
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from pathlier.data.arrays import Ints
from pathlier.data.layer import name_key


def cytobands(genes: pd.Index) -> pd.Index:
    """Each gene's band, such as "chr17q12". Blank for a name that is no known symbol."""
    bands = _bands_by_gene()
    return pd.Index(
        [bands.get(gene) or bands.get(name_key(gene), "") for gene in genes.tolist()], dtype=object
    )


def is_symbol(name: str) -> bool:
    """Whether a name is a human gene's, in any letter case."""
    return name_key(name) in _bands_by_gene()


def cytoband_codes(genes: pd.Index) -> Ints:
    """A code shared by the genes of a band. A gene whose band is unknown has one of its own."""
    bands = cytobands(genes)
    codes, names = pd.factorize(bands)
    return np.where(bands == "", len(names) + np.arange(len(genes)), codes)


@cache
def _bands_by_gene() -> dict[str, str]:
    text = gzip.decompress((Path(__file__).parent / "collections" / "cytobands.gmt.gz").read_bytes()).decode()
    lines = (line.split("\t") for line in text.splitlines())
    return {name_key(gene): band for band, _, *genes in lines for gene in genes}
