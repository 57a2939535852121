"""A function's own generator of inputs: `NAME(rng: random.Random, n: int)`."""

import inspect
import random
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np

from spacetime.core.conversion import to_problem
from spacetime.core.errors import SpacetimeError, blame, defining_line, shorten
from spacetime.core.examples import scale
from spacetime.core.notation.signatures import Problem, Signature
from spacetime.core.system.calls import call
from spacetime.problems.parameters import function_name

Generate = Callable[[random.Random, int], Any]
_TRIES = 4


def find_sampler(function: Callable[..., Any], given: object) -> Generate:
    """Return the generator that was given, or the one of that name in the function's file."""
    names = getattr(inspect.unwrap(getattr(function, "func", function)), "__globals__", {})
    found = names.get(given) if isinstance(given, str) else given
    if not callable(found):
        raise SpacetimeError(
            f"sample is {given!r}, and the file of {function_name(function)} defines no function "
            "of that name. Write one there, as NAME(rng: random.Random, n: int)",
            defining_line(function),
        )
    return found  # type: ignore[no-any-return]


class FunctionSampler:
    """A task's `sample`, which calls the user's generator."""

    def __init__(self, generate: Generate, signature: Signature) -> None:
        self.generate, self.signature, self.__wrapped__ = generate, signature, generate
        self.name = function_name(generate)

    def __call__(self, rng: np.random.Generator, /, *sizes: int, **named: int) -> Problem:
        return self.problem(rng, max([1, *sizes, *named.values()]))

    def problem(self, rng: np.random.Generator, size: int) -> Problem:
        """Return a problem of at most this size, unless the generator makes none so small.

        The generator's `n` may count pairs or brackets, so it is lowered until the problem fits.
        """
        own, n = random.Random(int(rng.integers(1 << 62))), max(size, 1)
        for _ in range(_TRIES):
            if (found := scale((problem := self._drawn(own, n)).sizes)) <= size or n == 1:
                break
            n = max(n * size // found, 1)
        return problem

    def _drawn(self, rng: random.Random, n: int) -> Problem:
        try:
            arguments = call(self.name, self.generate, [rng, n])
        except (Exception, SystemExit) as error:
            blamed = blame(error, f"{self.name}(rng, {n})")
            place = blamed.place or defining_line(self.generate)
            raise SpacetimeError(blamed.cause, place) from error
        is_single = len(self.signature.inputs) == 1
        is_bare = is_single and not (isinstance(arguments, tuple) and len(arguments) == 1)
        advice = "It must return a tuple with an argument for each input"
        try:
            if is_bare or isinstance(arguments, tuple | list):
                return to_problem(self.signature, [arguments] if is_bare else arguments)
        except SpacetimeError as error:
            advice = f"{error.cause}. The settings symbols, values and base say what inputs hold"
        shown = "a very large number"
        with suppress(ValueError):
            shown = shorten(repr(arguments))
        cause = f"{self.name}(rng, {n}) returned {shown}: {advice[0].lower()}{advice[1:]}"
        raise SpacetimeError(cause, defining_line(self.generate))
