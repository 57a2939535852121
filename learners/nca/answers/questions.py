"""Find short inputs on which a table has to guess, since no example settles their answers."""

import numpy as np

from spacetime import Batch, Bools, Ints, Problem, ProblemSet
from spacetime.learners.nca.answers.tables import Table
from spacetime.nn import mutate

_QUESTIONS, _DRAWN, _LONGEST = 5, 2000, 24


def open_questions(
    problem_set: ProblemSet, table: Table, used: Bools, rival: Table | None
) -> list[Problem]:
    """Return inputs that need entries which no example used, or that a rival answers otherwise.

    The rival fits the same examples. Each input is about entries that no earlier one needs.
    """
    signature, rng, found = problem_set.signature, problem_set.rng(11), list[Problem]()
    is_settled, asked = used.reshape(table.rows.shape), np.zeros(len(table.rows), bool)
    for size in range(1, min(problem_set.size + 2, _LONGEST) + 1):
        sizes = signature.equal_sizes(size)
        inputs = problem_set.uniform(sizes, _DRAWN, rng)
        inputs = np.unique(
            np.vstack([inputs, mutate(signature, sizes, inputs, _DRAWN, rng)]), axis=0
        )
        batch = Batch(sizes, inputs, table.answers(sizes, inputs))
        entries, is_open = _guesses(table, batch, is_settled)
        if rival:
            differs = (
                signature.blanks_last(sizes, rival.answers(sizes, inputs))
                != (signature.blanks_last(sizes, batch.outputs))
            ).any(1)
            is_open |= differs[:, None]
        while (gains := (is_open & ~asked[entries]).sum(1)).any():
            row = int(gains.argmax())
            asked[entries[row][is_open[row]]] = True
            found.append(Problem.of_row(signature, sizes, inputs[row]))
            if len(found) == _QUESTIONS:
                return found
    return found


def _guesses(table: Table, batch: Batch, is_settled: Bools) -> tuple[Ints, Bools]:
    """Return each cell's entry, and whether it gives an unsettled value: (problems, cells)."""
    order, swept = table.sweep.order(batch.sizes), table.sweep.swept([batch])
    entries = table.trace(swept)[1].reshape(len(batch.inputs), len(order.cells))
    is_sent = [np.isin(np.arange(len(order.cells)), senders) for senders in order.sources.T]
    is_needed = np.column_stack([*is_sent, swept.target[: len(order.cells)] >= 0])
    # A message that can have one value only is no guess.
    is_needed[:, : len(table.counts)] &= table.counts > 1
    return entries, np.asarray((is_needed & ~is_settled[entries]).any(-1))
