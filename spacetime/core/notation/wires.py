"""A position that no formula gives, and that a layout's own Python has to work out."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

import numpy as np

from spacetime.core import limits
from spacetime.core.notation.expressions import Expr
from spacetime.core.notation.operations import Interval
from spacetime.core.types import Cell, Ints, Sizes

Question = tuple[str | int | Cell, ...]
"""The name of a method of `Wires`, and its arguments up to the indices."""


class Positions(Protocol):
    """What answers the questions."""

    size_names: tuple[str, ...]

    def table(self, question: Question, sizes: Sizes) -> Ints: ...


class Wire(Expr):
    """An entry of a table that depends on the sizes, or -1 outside it.

    Its arguments are the sizes, and then the entry's indices.
    """

    def __init__(self, positions: Positions, question: Question, *args: Expr) -> None:
        super().__init__(*args)
        self.positions, self.question = positions, question

    @property
    def index(self) -> tuple[Expr, ...]:
        return self.args[len(self.positions.size_names) :]

    def evaluate(self, values: Mapping[str, Any]) -> Any:
        pairs = zip(self.positions.size_names, self.args, strict=False)
        sizes = {name: int(size.evaluate(values)) for name, size in pairs}
        table, entry, inside = self.positions.table(self.question, sizes), 0, True
        for part, length in zip(self.index, table.shape, strict=True):
            at = part.evaluate(values)
            entry, inside = entry * length + at, inside & (at >= 0) & (at < length)
        return np.where(inside, table.ravel()[entry * inside] if table.size else -1, -1)[()]

    def bounds(self, symbols: Mapping[str, Interval]) -> Interval:
        return -1, limits.ELEMENTS

    def rebuild(self, args: Sequence[Expr]) -> Expr:
        return Wire(self.positions, self.question, *args)

    def __repr__(self) -> str:
        name, *rest = self.question
        return f"wires.{name}({', '.join(map(repr, (*rest, *self.index)))})"
