"""The one way that hot loops are compiled."""

from collections.abc import Callable
from typing import cast

import numba


def kernel[Function: Callable[..., object]](
    function: Function, *, fastmath: bool | set[str] = False
) -> Function:
    """Compile on first use. The kernel releases the GIL, so `run_chunks` can spread it over threads."""
    options = {"nogil": True, "error_model": "numpy", "fastmath": fastmath}
    try:
        return cast(Function, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # Numba found no folder that it may write its cache to
        return cast(Function, numba.njit(**options)(function))


def summing_kernel[Function: Callable[..., object]](function: Function) -> Function:
    """A kernel that may reorder floating-point sums, which lets them vectorise. NaN stays meaningful."""
    return kernel(function, fastmath={"reassoc", "contract"})
