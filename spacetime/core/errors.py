"""The one error that bad input raises, and the line of the user's file that it points to."""

import inspect
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from types import FrameType

from spacetime.core.system.folders import PACKAGE, PLUGINS


class SpacetimeError(Exception):
    """Bad input. `cause` says what is wrong, and `place` is `file:line` where one is known.

    >>> try:
    ...     symbols("1 2")
    ... except SpacetimeError as error:
    ...     print(error.cause)
    symbols takes names such as 'n i', not '1 2'
    """

    def __init__(self, cause: str, place: str | None = None) -> None:
        super().__init__(cause, place)
        self.cause, self.place = cause, place

    def __reduce__(self) -> tuple[object, ...]:
        """Pickle as a plain `SpacetimeError`, since a subclass may take other arguments."""
        return SpacetimeError, (self.cause, self.place)

    def __str__(self) -> str:
        return f"{self.place}: {self.cause}" if self.place else self.cause


class TooLargeError(SpacetimeError):
    """A job past a stated limit. The analysis catches it, to stop at the sizes that fit."""


class MisfitError(SpacetimeError):
    """A function's result does not fit the task's outputs, so no model can give it."""


class OutsideDomainError(SpacetimeError):
    """A function has no answer to an input: it raised such an error, or the answer overflows.

    Most callers pass over such an input. The message is for those that cannot.
    """

    def __init__(self, call: str, place: str | None, advice: str = "") -> None:
        advice = advice or "This needs an answer to every input, so return some value there"
        super().__init__(f"{call}. {advice}", place)
        self.call = call
        """The call, and what it raised."""


class UndefinedError(SpacetimeError):
    """Recurrences have no value on an input: one leaves its range, or they have a cycle."""

    def __init__(self, cause: str, place: str | None = None, problem: int = 0) -> None:
        super().__init__(cause, place)
        self.problem = problem
        """The number, in its batch, of the problem that has no value."""


@cache
def _is_users(filename: str) -> bool:
    parents = Path(filename).parents
    if PLUGINS / "tasks" in parents or PLUGINS / "learners" in parents:
        return True
    return PACKAGE not in parents and PLUGINS / "encodings" not in parents


def _calling_frame() -> FrameType | None:
    frames = (frame for frame, _ in traceback.walk_stack(inspect.currentframe()))
    return next((frame for frame in frames if _is_users(frame.f_code.co_filename)), None)


def calling_line() -> str | None:
    """The innermost line on the stack that a user wrote."""
    frame = _calling_frame()
    return f"{frame.f_code.co_filename}:{frame.f_lineno}" if frame else None


def calling_scope() -> dict[str, object]:
    """Return the variables in scope at the innermost line on the stack that a user wrote."""
    frame = _calling_frame()
    return {**frame.f_globals, **frame.f_locals} if frame else {}


def defining_line(function: Callable[..., object]) -> str | None:
    code = getattr(inspect.unwrap(function), "__code__", None)
    return f"{code.co_filename}:{code.co_firstlineno}" if code else None


def blame(error: BaseException, what: str, filename: str | None = None) -> SpacetimeError:
    """Restate an exception from a user's code, at the last line that it ran in their file."""
    every = ((frame.f_code.co_filename, n) for frame, n in traceback.walk_tb(error.__traceback__))
    frames = [(file, line) for file, line in every if _is_users(file)]
    filename = filename or (frames[0][0] if frames else None)
    lines = [f"{file}:{line}" for file, line in frames if file == filename]
    place = lines[-1] if lines else filename
    if isinstance(error, SpacetimeError):
        error.place = error.place or place
        return error
    return SpacetimeError(f"{what} raised {type(error).__name__}: {error}", place)


@contextmanager
def blaming(what: str, function: Callable[..., object]) -> Iterator[None]:
    """Restate any exception in the block as a fault in this function of a user's."""
    try:
        yield
    except Exception as error:
        blamed = blame(error, what)
        raise SpacetimeError(blamed.cause, blamed.place or defining_line(function)) from error


def shorten(text: str, limit: int = 60, gap: str = "...") -> str:
    return text if len(text) <= limit else f"{text[: limit - 15]}{gap}{text[-12:]}"
