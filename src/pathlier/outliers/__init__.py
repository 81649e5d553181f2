"""Outlier gene set analysis: pathways that are hit in the cases, in whichever gene."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach(
    __name__, ["analysis", "comparison", "options", "result", "sweep"]
)
