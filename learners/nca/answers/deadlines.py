"""Stop a stage when the budget ends. Every stage reports progress, and so passes through here."""

from spacetime import ProblemSet, Progress


class LateError(Exception):
    """The budget has run out."""


def stopping(problem_set: ProblemSet, spare: float) -> Progress:
    """Return the problem set's progress, which raises once fewer seconds than these are left."""

    def progress(what: str, done: int, total: int) -> None:
        if problem_set.seconds_left < spare:
            raise LateError
        problem_set.progress(what, done, total)

    return progress
