"""Gene-pair tests: finding top scoring pairs, validating them, and calling new samples."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach(__name__, ["analysis", "options", "result"])
