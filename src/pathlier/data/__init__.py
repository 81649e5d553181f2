"""The data model: immutable values that are checked on construction."""

import lazy_loader

# Loaded on first use, so that the options, and the flags made from them, need no pandas.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
