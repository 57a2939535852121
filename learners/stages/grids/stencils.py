"""Stencils: rules of one step, as formulas, for windows with too many values to tabulate.

A stencil is a weighted sum of the inputs round a cell, or a small formula of the cell's own input
and of summaries of the window, such as its greatest value.
"""

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import product

import numpy as np

from spacetime import Batch, Cell, Expr
from spacetime.learners.stages.grids.cases import linear_formula, smallest_formula
from spacetime.learners.stages.grids.cells import (
    CellRows,
    cell_answers,
    formula_cost,
    input_columns,
    input_names,
    letter_names,
    padded,
)
from spacetime.learners.stages.windows import offset_sets
from spacetime.search import AutomatonWriter, CellularSpace, Hypothesis, Stage, thinned
from spacetime.search.formulas.operations import Formula, formula

_PROBLEMS, _WIDEST = 500, 25


class Stencil(Stage):
    name = "a stencil"
    takes_integers = True

    def cost(self, space: CellularSpace) -> float | str:
        if not space.is_answered_everywhere:
            return "a stencil needs an answer in each cell"
        if isinstance(cost := formula_cost(space, 0.15), str):
            return cost
        return cost if _windows(space) else "an output depends on inputs that are far from it"

    def fit(
        self, space: CellularSpace, problems: Sequence[Batch], rng: np.random.Generator
    ) -> Hypothesis | str:
        batches, best = thinned(problems, _PROBLEMS, rng), None
        for window in _windows(space):
            cells = CellRows.joined([_cells(space, batch, window) for batch in batches])
            for rule in _formulas(space, cells, window):
                found = _written(space, rule, window)
                if not found.wrong_share(problems):
                    return found
                best = best or found
        return best or "no small formula of a window gives a cell's answer"


def _windows(space: CellularSpace) -> list[list[Cell]]:
    """Return the windows to try. Each begins with the cell itself."""
    found = [window for window in offset_sets(space) if len(window) <= _WIDEST]
    if space.problem_set.examples and space.axes > 1:
        found.insert(0, [(0,) * space.axes, *space.neighbourhoods[0]])
    return [window for number, window in enumerate(found) if window not in found[:number]]


def _read(name: str, offset: Cell) -> str:
    return f"{name} at {offset}"


def _cells(space: CellularSpace, batch: Batch, window: Sequence[Cell]) -> CellRows:
    columns, near = {}, space.neighbours(batch.sizes, window).T
    for offset, there in zip(window, near, strict=True):
        columns[_read("outside", offset)] = 1.0 * (there < 0)
        for name, values in input_columns(space, batch).items():
            columns[_read(name, offset)] = padded(values)[:, there]
    letters = frozenset(_read(*pair) for pair in product(letter_names(space), window))
    return CellRows(columns, cell_answers(space, batch), letters)


def _formulas(space: CellularSpace, cells: CellRows, window: Sequence[Cell]) -> Iterator[Formula]:
    reads = [_read(*pair) for pair in product(input_names(space), window)]
    amounts = {name: cells.columns[name] for name in reads if name not in cells.letters}
    yield from filter(None, [linear_formula(amounts, cells.wanted)])
    own = {name: formula(name) for name in (_read(n, window[0]) for n in input_names(space))}
    for summaries in _summaries(space, window):
        space.problem_set.progress("stencils", 0, 1)
        terms = own | {f"summary {k}": summary for k, summary in enumerate(summaries)}
        with np.errstate(all="ignore"):
            columns = {name: term.compute(cells.columns) for name, term in terms.items()}
        if found := smallest_formula(CellRows(columns, cells.wanted, cells.letters), list(columns)):
            yield found.substitute(terms)


def _summaries(space: CellularSpace, window: Sequence[Cell]) -> Iterator[list[Formula]]:
    """Yield sets of summaries of the window, which are tried one set at a time."""

    def over(operation: str, terms: Sequence[Formula]) -> Formula:
        return reduce(lambda a, b: formula(operation, a, b), terms)

    def reads(name: str, offsets: Sequence[Cell], outside: float = 0) -> list[Formula]:
        return [
            formula("where", _read("outside", offset), outside, _read(name, offset))
            if outside and any(offset)
            else formula(_read(name, offset))
            for offset in offsets
        ]

    names, ring = input_names(space), window[1:]
    amounts = [name for name in names if name not in letter_names(space)]
    # A cell past an edge is either left out, or read as 0.
    for offsets, ignored in product(filter(None, (window, ring)), (np.inf, 0)):
        ways = ("max", -ignored), ("min", ignored), ("+", 0)
        yield [over(way, reads(name, offsets, edge)) for name in amounts for way, edge in ways]
    for name in names if ring else ():
        own = _read(name, window[0])
        pairs = [(read, own) for read in reads(name, ring, np.inf)]
        counted = [[formula("==", *pair) for pair in pairs]]
        if name in amounts:
            counted.append([formula("<", *pair) for pair in pairs])
            counted.append([formula("<", own, read) for read in reads(name, ring, -np.inf)])
        yield [over("+", tests) for tests in counted]


def _written(space: CellularSpace, rule: Formula, window: Sequence[Cell]) -> Hypothesis:
    writer, meanings = AutomatonWriter(space), dict[str, Expr]()
    for number, name in enumerate(input_names(space)):
        held = writer.input_array(number)
        used = [offset for offset in window if _read(name, offset) in rule.names]
        meanings |= {_read(name, offset): writer.beside(held, offset) for offset in used}
    meanings |= {_read("outside", offset): writer.is_outside(offset) for offset in window}
    return Hypothesis(writer.read_from([writer.register("value", int, rule.write(meanings))]))
