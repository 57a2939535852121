"""Find short inputs on which a table has to guess, since no example decides their answers."""

import numpy as np

from spacetime import Batch, Bools, Ints, Problem, ProblemSet
from spacetime.learners.stages.tables.table import Table
from spacetime.search import mutate

_QUESTIONS, _DRAWN, _LONGEST = 5, 2000, 24


def open_questions(
    problem_set: ProblemSet, table: Table, used: Bools, rival: Table | None
) -> list[Problem]:
    """Return inputs that need entries which no example used, or that a rival answers otherwise.

    The rival fits the same examples. Each input is about entries that no earlier one needs.
    """
    signature, rng, found = problem_set.signature, problem_set.rng(11), list[Problem]()
    is_known, asked = used.reshape(table.rows.shape), np.zeros(len(table.rows), bool)
    for size in range(1, min(problem_set.size + 2, _LONGEST) + 1):
        sizes = signature.equal_sizes(size)
        inputs = problem_set.uniform(sizes, _DRAWN, rng)
        inputs = np.unique(
            np.vstack([inputs, mutate(signature, sizes, inputs, _DRAWN, rng)]), axis=0
        )
        batch = Batch(sizes, inputs, table.answers(sizes, inputs))
        entries, is_open = _guesses(table, batch, is_known)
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


def _guesses(table: Table, batch: Batch, is_known: Bools) -> tuple[Ints, Bools]:
    """Return each cell's entry, and whether it needs an unknown value: (problems, cells)."""
    cells = table.sweep.lay_out([batch])
    entries, count = table.trace(cells)[1].reshape(len(batch.inputs), -1), int(cells.start[1])
    is_sent = [np.isin(np.arange(count), senders) for senders in cells.neighbours[:count].T]
    is_needed = np.column_stack([*is_sent, cells.targets[:count] >= 0])
    # A message that can have one value only is no guess.
    is_needed[:, : len(table.counts)] &= table.counts > 1
    return entries, np.asarray((is_needed & ~is_known[entries]).any(-1))
