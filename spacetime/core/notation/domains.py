"""A task's domain as recurrences, which a model file can hold and a page can run."""

import copy
import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Self, final

import numpy as np

from spacetime.core.errors import SpacetimeError
from spacetime.core.notation.arrays import Array, is_one_symbol, positions
from spacetime.core.notation.expressions import Expr
from spacetime.core.notation.programs import Program, definitions_to_program
from spacetime.core.notation.reference import run_recurrences
from spacetime.core.notation.signatures import Problem, Signature


@final
class Domain:
    """The inputs that a task takes: those on which recurrences set the one bit `verdict` to 1.

    `description` says which those are, to a user who gives another. `steps` counts ticks, where
    `previous` is read. `test` is the same domain in plain Python, which is then used for speed
    wherever the task is at hand, and whose docstring may be the description. `train` checks that
    the two agree.

    >>> n, i = symbols("n i")
    >>> x, seen, valid = Array("x", 2, n), Array("seen", 2, n), Array("valid", 2, 1)
    >>> seen[i] = seen[i - 1] | x[i]
    >>> valid[0] = seen[n - 1]
    >>> task = Task([x], [Array("y", 2, n)], list, domain=Domain(valid, "A word with a 1."))
    >>> task.signature.domain([0, 1]), task.signature.domain([0, 0])
    (True, False)
    """

    program: Program
    """The recurrences, once a task has the domain."""

    def __init__(
        self,
        verdict: Array,
        description: str = "",
        *,
        steps: Expr | int | None = None,
        test: Callable[..., object] | None = None,
    ) -> None:
        is_bit = isinstance(verdict, Array) and verdict.alphabet.bounds == (0, 1)
        if not (is_bit and is_one_symbol(verdict)):
            raise SpacetimeError('a Domain starts with one bit, such as Array("valid", 2, 1)')
        if not isinstance(description, str) or not (test is None or callable(test)):
            raise SpacetimeError("a Domain's description is text, and its test is a function")
        self.verdict, self.test = verdict, test
        self.description = description or (test and inspect.getdoc(test)) or ""
        self._steps = None if steps is None else positions([steps], "steps")[0]

    def signature(self, inputs: Sequence[Array], styles: Mapping[str, str]) -> Signature:
        """Return the signature of the recurrences: the task's inputs, and the verdict."""
        own = {array.name: styles[array.name] for array in inputs}
        return Signature(inputs, [self.verdict], own | {self.verdict.name: "verdict"})

    def of(self, whole: Signature) -> Self:
        """Return the domain as one of a task with this signature."""
        signature = self.signature(whole.inputs, whole.styles)
        if self._steps is not None:
            signature.check_sizes(self._steps.symbols, "the domain's steps")
        if (program := definitions_to_program(signature, self._steps)) is None:
            name = self.verdict.name
            raise SpacetimeError(f"{name} is never defined. Write {name}[0] = ...")
        return self.run_by(program)

    def run_by(self, program: Program) -> Self:
        """Return the domain with these recurrences."""
        made = copy.copy(self)
        made.program = program
        return made

    def verdicts(self, problems: Sequence[Problem]) -> list[bool]:
        """Return what the recurrences say of problems of one size."""
        return [bool(found.item()) for (found,) in run_recurrences(self.program, problems)]

    def __call__(self, *inputs: Any) -> bool:
        if self.test:
            return bool(self.test(*inputs))
        signature = self.program.signature
        arrays = [np.array(given, np.int64) for given in inputs]
        # An empty list has lost its other axes.
        arrays = [
            values.reshape(values.shape + (0,) * (len(array.shape) - values.ndim))
            for array, values in zip(signature.inputs, arrays, strict=True)
        ]
        return self.verdicts([signature.problem(arrays)])[0]
