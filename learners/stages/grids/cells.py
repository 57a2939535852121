"""Cells as rows of named columns, and what the stages on two axes share in reading them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from spacetime import Array, Batch, Bools, Expr, Floats, where
from spacetime.search import AutomatonWriter, CellularSpace
from spacetime.search.formulas.operations import to_floats

_FEW_ANSWERS, _FEW_SYMBOLS, _ON_FINITE_CELLS = 2, 4, 5.0


@dataclass(frozen=True)
class AnswerTable:
    """One register's values in some problems of one size: (problems, cells)."""

    batch: Batch
    values: Floats

    def with_infinity(self, stand_in: float) -> Self:
        """Return the table with infinity in place of the value that stands for it."""
        return replace(self, values=np.where(self.values == stand_in, np.inf, self.values))


@dataclass(frozen=True)
class CellRows:
    """What some cells can read, and the value that each should take. `letters` are no amounts."""

    columns: Mapping[str, Floats]
    wanted: Floats
    letters: frozenset[str] = frozenset()

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """Return the cells of all the parts in one list, without those that lack a value.

        A part's columns may have any shapes that broadcast to that of its wanted values.
        """
        columns = {
            name: np.concatenate(
                [np.broadcast_to(p.columns[name], p.wanted.shape).ravel() for p in parts]
            ).astype(float)
            for name in parts[0].columns
        }
        every = cls(columns, np.concatenate([p.wanted.ravel() for p in parts]), parts[0].letters)
        return every.only(np.isnan([every.wanted, *columns.values()]).sum(0) == 0)

    def only(self, rows: Bools) -> Self:
        columns = {name: column[rows] for name, column in self.columns.items()}
        return replace(self, columns=columns, wanted=self.wanted[rows])


def formula_cost(space: CellularSpace, usual: float) -> float | str:
    """Return the cost of a search for formulas on this space, or the reason why there is none."""
    (slot, *others), styles = space.output_slots, space.signature.styles.values()
    if others or slot.array.alphabet.letters or {"number", "blanks"} & set(styles):
        return "a formula needs answers that are integers, and at most one in a cell"
    if not space.is_finite:
        return usual
    if space.answer_count <= _FEW_ANSWERS and space.symbol_count <= _FEW_SYMBOLS:
        return "a table suits cells with so few values better than a formula does"
    return _ON_FINITE_CELLS


def input_names(space: CellularSpace) -> list[str]:
    return [f"input {number}" for number in range(len(space.input_slots))]


def input_columns(space: CellularSpace, batch: Batch) -> dict[str, Floats]:
    """Return the values in each input slot (problems, cells), with 0 where it is empty."""
    values = np.pad(to_floats(batch.inputs), ((0, 0), (0, 1)))
    slots = space.at(batch.sizes).inputs.T
    return {name: values[:, slot] for name, slot in zip(input_names(space), slots, strict=True)}


def cell_answers(space: CellularSpace, batch: Batch) -> Floats:
    """Return the output that is read from each cell (problems, cells), or NaN."""
    return padded(to_floats(batch.outputs), np.nan)[:, space.at(batch.sizes).outputs[:, 0]]


def input_meanings(space: CellularSpace, writer: AutomatonWriter) -> dict[str, Expr]:
    return {name: writer.input(number) for number, name in enumerate(input_names(space))}


def letter_names(space: CellularSpace) -> frozenset[str]:
    slots = zip(input_names(space), space.input_slots, strict=True)
    return frozenset(name for name, slot in slots if slot.array.alphabet.letters)


def padded(values: Floats, outside: float = 0.0) -> Floats:
    """Return the values (problems, cells) with one more cell, which a neighbour of -1 reads."""
    return np.pad(values, ((0, 0), (0, 1)), constant_values=outside)


def stand_ins(tables: Sequence[AnswerTable]) -> Iterator[float]:
    """Yield the answers that may stand for infinity. People often write -1 for "no way"."""
    every = np.concatenate([table.values.ravel() for table in tables])
    if np.nanmin(every, initial=0) == -1 and not np.isinf(every).any():
        yield -1.0
    yield np.inf


def shown(writer: AutomatonWriter, register: Array, stand_in: float) -> Array:
    """Return a register with the same values, but for the stand-in in place of infinity."""
    if np.isinf(stand_in):
        return register
    value = register[writer.cell]
    return writer.register("answer", int, where(value == np.inf, int(stand_in), value))
