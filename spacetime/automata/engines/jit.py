"""Compile with numba, and cache the code on disk wherever numba can."""

from collections.abc import Callable
from typing import Any

from numba import njit


def kernel(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """Return a decorator like `njit(cache=True, **options)`, which works without a cache too."""

    def decorate(function: Callable[..., Any]) -> Any:
        try:
            return njit(cache=True, **options)(function)
        except RuntimeError:  # numba can write neither beside the source nor in the user's cache
            return njit(**options)(function)

    return decorate
