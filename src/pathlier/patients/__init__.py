"""What is hit in one patient, of the cohort or new."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach(__name__, ["store"])
