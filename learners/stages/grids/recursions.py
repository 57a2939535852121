"""Recursions on a neighbourhood map: a cell's answer follows from those of some neighbours.

On a tree these are the children, or the parent. There is no corner to build up from, as a dynamic
program has, so any neighbours will do that no cell is reached again through.
"""

from collections.abc import Iterator, Sequence
from functools import reduce

import numpy as np

from spacetime import Batch, Cell
from spacetime.learners.stages.grids.cases import smallest_formula
from spacetime.learners.stages.grids.cells import (
    CellRows,
    cell_answers,
    input_columns,
    input_meanings,
    input_names,
    letter_names,
    padded,
)
from spacetime.search import AutomatonWriter, CellularSpace, Hypothesis, Stage, thinned
from spacetime.search.formulas.operations import Formula, formula

_PROBLEMS = 400


class Recursion(Stage):
    name = "a recursion"
    takes_integers = True

    def cost(self, space: CellularSpace) -> float | str:
        (slot, *others), styles = space.output_slots, space.signature.styles.values()
        if not (space.links and space.is_answered_everywhere):
            return "a recursion needs a neighbourhood map, and an answer in each cell"
        if others or slot.array.alphabet.letters or {"number", "blanks"} & set(styles):
            return "a formula needs answers that are integers, and at most one in a cell"
        return 0.2 if any(_orders(space)) else "no sweep takes each input to the outputs it moves"

    def fit(
        self, space: CellularSpace, problems: Sequence[Batch], rng: np.random.Generator
    ) -> Hypothesis | str:
        batches, best = thinned(problems, _PROBLEMS, rng), None
        for links in _orders(space):
            cells = CellRows.joined([_cells(space, batch, links) for batch in batches])
            given = [*input_names(space), *(f"answer {k}" for k in range(len(links)))]
            for names in (given, list(cells.columns)):
                if rule := smallest_formula(cells, names, list(_summaries(len(links)))):
                    found = _written(space, rule, links)
                    if not found.wrong_share(problems):
                        return found
                    best = best or found
        return best or "no small formula gives a cell's answer from its neighbours'"


def _orders(space: CellularSpace) -> list[Sequence[Cell]]:
    return [sweep.offsets for sweep in (*space.chains, *space.wide_sweeps) if sweep.offsets]


def _cells(space: CellularSpace, batch: Batch, links: Sequence[Cell]) -> CellRows:
    answers, columns = cell_answers(space, batch), input_columns(space, batch)
    for number, near in enumerate(space.neighbours(batch.sizes, links).T):
        columns[f"answer {number}"] = padded(answers)[:, near]
        columns[f"missing {number}"] = 1.0 * (near < 0)
    return CellRows(columns, answers, letter_names(space))


def _summaries(count: int) -> Iterator[Formula]:
    """Yield the neighbours' sum and extremes. A missing one is read as 0, or else left out."""
    for name, ignored in (("+", 0), ("max", 0), ("min", 0), ("max", -np.inf), ("min", np.inf)):
        reads = [formula(f"answer {k}") for k in range(count)]
        if ignored:
            reads = [formula("where", f"missing {k}", ignored, r) for k, r in enumerate(reads)]
        yield reduce(lambda a, b, name=name: formula(name, a, b), reads)  # type: ignore[misc]


def _written(space: CellularSpace, rule: Formula, links: Sequence[Cell]) -> Hypothesis:
    writer, alphabet = AutomatonWriter(space), space.output_slots[0].array.alphabet
    has_infinity = "inf" in str(rule)
    value = writer.register("value", alphabet if space.is_finite and not has_infinity else int)
    meanings = input_meanings(space, writer)
    for number, link in enumerate(links):
        meanings[f"answer {number}"] = writer.beside(value, link)
        meanings[f"missing {number}"] = writer.is_outside(link)
    value[writer.cell] = rule.write(meanings)
    return Hypothesis(writer.read_from([value]))
