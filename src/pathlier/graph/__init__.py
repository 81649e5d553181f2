"""Graph learning: which pathways predict the group, and what combining layers adds (Dellinger et al.)."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach(__name__, ["analysis", "options", "result"])
