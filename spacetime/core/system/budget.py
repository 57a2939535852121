"""Time limits on work that may never end, such as a user's `solve`."""

import contextlib
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType

_TICK = 0.05
_checks: list[Callable[[], None]] = []
"""What the alarm calls, outermost first."""


class OutOfTime(BaseException):
    """Not an Exception, so that a `solve` which catches those cannot swallow it."""

    def __init__(self, owner: object) -> None:
        super().__init__()
        self.owner = owner


class Budget:
    """Seconds to share out among blocks of work. Budgets may be nested."""

    def __init__(self, seconds: float) -> None:
        self.seconds = self._left = seconds
        self._deadline = float("inf")
        self.ran_out = False

    def check(self) -> None:
        if time.monotonic() > self._deadline:
            raise OutOfTime(self)

    @contextmanager
    def spending(self, share: float = 1.0) -> Iterator[None]:
        """Run the block for at most this share of what is left, then carry on after it.

        On the main thread an alarm ends even a call that never returns. Elsewhere the block has
        to call `check`.
        """
        start = time.monotonic()
        self._deadline = start + max(self._left * share, 1e-3)
        try:
            with checking(self.check):
                yield
        except OutOfTime as stop:
            if stop.owner is not self:
                raise
            self.ran_out = True
        finally:
            self._left -= time.monotonic() - start


@contextmanager
def checking(check: Callable[[], None]) -> Iterator[None]:
    """Call `check` many times a second while the block runs, if this thread can have the alarm."""
    is_main = threading.current_thread() is threading.main_thread()
    is_outermost = not _checks
    if not is_main or (is_outermost and signal.getitimer(signal.ITIMER_REAL)[0]):
        yield
        return
    before = signal.signal(signal.SIGALRM, _ring) if is_outermost else None
    depth = len(_checks)
    try:
        _checks.append(check)
        if is_outermost:
            signal.setitimer(signal.ITIMER_REAL, _TICK, _TICK)
        yield
    finally:
        del _checks[depth:]
        if is_outermost:
            signal.setitimer(signal.ITIMER_REAL, 0)
            signal.signal(signal.SIGALRM, before)


def _ring(_: int, frame: FrameType | None) -> None:
    # On the way into or out of a block, nothing would catch it or turn the alarm off.
    if frame is None or frame.f_code.co_filename not in (__file__, contextlib.__file__):
        for check in _checks:
            check()
