"""Run isl in a child process, since its calls ignore signals and some of them never end."""

import os
import signal
import warnings
from collections.abc import Callable
from multiprocessing.connection import Connection, Pipe
from typing import NoReturn, TypeVar

from spacetime.analysis.affine.relations import NotAffineError
from spacetime.core import limits
from spacetime.core.system.budget import Budget

T = TypeVar("T")
_SHARE = 1 / 3
"""Of a budget, for one question."""


class ProofTimeoutError(NotAffineError):
    """isl gave no answer in time, so the question has to be observed instead."""


def isolated(question: Callable[[], T], budget: Budget | None = None) -> T:
    """Return or raise what `question` does. Its result must be one that can be pickled."""
    budget = budget or Budget(limits.PROOF_SECONDS / _SHARE)
    receiver, sender = Pipe(duplex=False)
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        child = os.fork()  # Python warns if there are threads, but the child needs none of them
    if not child:
        _answer(question, sender, budget.seconds)
    outcome: tuple[T] | Exception = ProofTimeoutError()
    try:
        sender.close()
        with budget.spending(_SHARE):
            while not receiver.poll(0.05):
                budget.check()
            outcome = receiver.recv()
    except EOFError:  # it ran out of memory, or crashed
        pass
    finally:
        receiver.close()
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
    if isinstance(outcome, Exception):
        raise outcome
    return outcome[0]


def _answer(question: Callable[[], object], sender: Connection, seconds: float) -> NoReturn:
    try:
        # If the parent is killed outright, this ends the child.
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.alarm(int(min(seconds, 10**6)) + 1)
        try:
            sender.send((question(),))
        except Exception as error:
            sender.send(error)
    finally:
        os._exit(0)
