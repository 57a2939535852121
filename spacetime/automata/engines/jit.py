"""Compile with numba, and keep the code on disk wherever that is possible."""

from collections.abc import Callable
from contextlib import suppress
from pickle import UnpicklingError
from typing import Any

from numba import njit
from numba.core.caching import FunctionCache

_UNUSABLE = OSError, EOFError, UnpicklingError


class _OptionalCache(FunctionCache):  # type: ignore[misc]
    """numba's cache, except that a full disk or an unreadable file only costs a compilation."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        with suppress(*_UNUSABLE):
            return super().load_overload(sig, target_context)
        return None

    def save_overload(self, sig: Any, data: Any) -> None:
        # numba may have no object code to save, if another process is filling the same cache.
        with suppress(RuntimeError, *_UNUSABLE):
            super().save_overload(sig, data)


def kernel(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """Return a decorator like `njit(cache=True, **options)`, which works without a cache too."""

    def decorate(function: Callable[..., Any]) -> Any:
        dispatcher = njit(**options)(function)
        with suppress(RuntimeError):  # numba found no folder that it can write
            dispatcher._cache = _OptionalCache(function)
        return dispatcher

    return decorate
