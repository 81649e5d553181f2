"""Deregulated pathways, predictive pathways and gene-pair tests from a multi-omics cancer cohort."""

import lazy_loader

__version__ = "0.2.0"

# Names load on first use, so that `pathlier --help` and `pathlier predict` start quickly.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
