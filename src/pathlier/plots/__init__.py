"""Figures of the results. Each function takes and returns a matplotlib axes or figure."""

import lazy_loader

# Names load on first use, so that the colours and the wording can be had without matplotlib.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
