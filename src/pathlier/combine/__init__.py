"""Whether pathways hold across cohorts: pooling their effects, and testing findings again."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach(__name__, ["evidence", "result"])
