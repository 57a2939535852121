"""How many of numba's threads a kernel may safely use.

numba picks its threading layer from what is installed. GNU OpenMP aborts or hangs in a forked
process, and the workqueue aborts if two threads enter it at once. On one thread, a kernel enters
neither.
"""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_IMPORTED_IN = os.getpid()
_POOL = threading.Lock()


@contextmanager
def reserve_threads() -> Iterator[int]:
    """Yield numba's thread count, or 1 in a forked process or while another caller has them."""
    if _is_forked() or not _POOL.acquire(blocking=False):
        yield 1
        return
    try:
        from numba import get_num_threads

        yield int(get_num_threads())
    finally:
        _POOL.release()


def _is_forked() -> bool:
    from multiprocessing import get_start_method, parent_process

    # A pool's worker may be the first to import this module.
    is_worker = parent_process() is not None and get_start_method(allow_none=True) == "fork"
    return is_worker or os.getpid() != _IMPORTED_IN
