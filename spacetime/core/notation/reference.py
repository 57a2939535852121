"""Run a task's recurrences as written."""

from collections.abc import Sequence

import numpy as np

from spacetime.core.errors import UndefinedError
from spacetime.core.notation.dataflow import Dataflow
from spacetime.core.notation.integers import NO_VALUE, UNDEFINED, to_number
from spacetime.core.notation.programs import Program
from spacetime.core.notation.recurrences import Recurrence
from spacetime.core.notation.signatures import Answer, Problem, unflatten
from spacetime.core.types import Ints


def run_recurrences(program: Program, problems: Sequence[Problem]) -> list[Answer]:
    """The answers to problems of one size. A value out of range is an error."""
    signature, sizes = program.signature, problems[0].sizes
    dataflow = Dataflow(program, sizes)

    def decide(recurrence: Recurrence, window: Ints, nodes: Ints) -> Ints:
        values = np.broadcast_to(recurrence.compute(window), window.shape[1:])
        if not (inside := recurrence.array.alphabet.holds(values)).all():
            element, problem = np.argwhere(~inside)[0]
            value, alphabet = int(values[element, problem]), recurrence.array.alphabet
            fault = f"= {to_number(value)} is out of range ({alphabet})"
            raise UndefinedError(
                f"{dataflow.name(nodes[element])} {f'{NO_VALUE},' if value == UNDEFINED else fault}"
                " on the input " + signature.describe(signature.inputs, problems[problem].inputs),
                recurrence.line,
                int(problem),
            )
        return values

    outputs = dataflow.run(np.stack([problem.flat for problem in problems], 1), decide)
    return [unflatten(column, signature.outputs, sizes) for column in outputs.T]


def by_size(problems: Sequence[Problem]) -> list[list[int]]:
    """The problems' numbers, grouped by their sizes."""
    groups: dict[tuple[int, ...], list[int]] = {}
    for number, problem in enumerate(problems):
        groups.setdefault(tuple(problem.sizes.values()), []).append(number)
    return list(groups.values())
