"""Compare two programs where a size is 0, and so the lattice may have no cell to reason about."""

import numpy as np

from spacetime.automata.rules import Rule
from spacetime.automata.windows import every_window, values_on
from spacetime.core import limits
from spacetime.core.empty_inputs import Zeros
from spacetime.core.errors import UndefinedError
from spacetime.core.notation.arrays import Array
from spacetime.core.notation.programs import Program
from spacetime.core.notation.reference import run_recurrences
from spacetime.core.notation.signatures import flatten
from spacetime.core.sampling import every_problem

_MOST_PROBLEMS = 4096


def agree_trivially(
    recurrences: Program, automaton: Program, zeros: Zeros, net: Rule | None
) -> bool:
    """Whether they agree on each of finitely many inputs, or both give the same constants."""
    signature = recurrences.signature
    theirs, ours = (
        _possible_values(recurrences, zeros, None),
        _possible_values(automaton, zeros, net),
    )
    if ours is None:
        return False
    if len(zeros) < len(signature.sizes):
        return theirs is not None and all(
            len(values) <= 1 and values <= set(array.alphabet.values)
            for array in signature.outputs
            for values in [ours[array.name] | theirs[array.name]]
        )
    if not (problems := every_problem(signature, signature.equal_sizes(0), _MOST_PROBLEMS)):
        return False
    try:
        answers = [run_recurrences(program, problems) for program in (recurrences, automaton)]
    except UndefinedError:
        return False
    return all(np.array_equal(flatten(a), flatten(b)) for a, b in zip(*answers, strict=True))


def _possible_values(
    program: Program, zeros: Zeros, net: Rule | None
) -> dict[str, set[int]] | None:
    """By array, a superset of its values. None if one might be out of range, or not the net's."""
    given = dict.fromkeys(zeros, 0)

    def is_empty(array: Array) -> bool:
        return any(set(n.symbols) <= set(zeros) and n.evaluate(given) <= 0 for n in array.shape)

    values = {array.name: set[int]() for array in program.arrays}
    values |= {a.name: set(a.alphabet.values) for a in program.signature.inputs if not is_empty(a)}
    filled = [r for r in program.recurrences if not is_empty(r.array)]
    if any(r.window_count > limits.WINDOWS for r in filled):
        return None
    count = -1
    while count < (count := sum(map(len, values.values()))):
        for recurrence in filled:
            windows = every_window(recurrence)
            for number, port in enumerate(recurrence.ports):
                if port.read is not None:
                    known = [0, *values[port.read.array.name]]
                    windows = windows[:, np.isin(windows[number], known)]
            found = values_on(recurrence, windows)
            if recurrence in program.registers:
                is_right = recurrence.array.alphabet.holds(found)
                if net is not None:
                    is_right &= net.decide_alone(recurrence, windows) == found
                    is_right &= net.is_certain(recurrence, windows)
                if not is_right.all():
                    return None
            values[recurrence.name] |= set(found.tolist())
    return values
