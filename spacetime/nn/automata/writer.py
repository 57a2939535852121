"""Write a learned rule in the notation, as registers that every cell of a layout has."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, reduce
from itertools import product
from operator import mul

import numpy as np

from spacetime.automata.engines.choice import run_engine
from spacetime.automata.rules import ExactRule, Rule
from spacetime.automata.slots import cell_space
from spacetime.automata.substrates import Substrate
from spacetime.core.errors import UndefinedError
from spacetime.core.examples import Batch
from spacetime.core.notation.arrays import Array
from spacetime.core.notation.expressions import Const, Expr, as_expr
from spacetime.core.notation.functions import where
from spacetime.core.notation.indexing import tidy
from spacetime.core.notation.programs import Program
from spacetime.core.notation.recurrences import definition_to_recurrence
from spacetime.core.space.adjacency import Moore
from spacetime.core.space.layouts import Layout
from spacetime.core.tasks import Task
from spacetime.core.types import Bools, Cell
from spacetime.nn.automata.affine_cells import AffineCellMap, SlotFormulas
from spacetime.nn.automata.readouts import empty_answer, read_from


class AutomatonWriter:
    """Makes registers on a layout's lattice, to be defined at `cell`, and then the automaton.

    `symbols` holds each cell's symbol, as the cell map numbers it. An *answer* is one number for
    all of a cell's output slots: their codes are its digits. `lengths` and `cell_count` are the
    lattice's.

    >>> import spacetime
    >>> task = spacetime.load_task("rule110")
    >>> writer = AutomatonWriter(task, AffineCellMap(task.signature, task.encoding("line")))
    >>> writer.substrate(writer.beside(writer.symbols, (-1,))).offsets
    ((-1,), (0,))
    """

    def __init__(self, task: Task, cell_map: AffineCellMap) -> None:
        self._task, self._cell_map, self._box = task, cell_map, cell_map._affine.box
        self.cell: tuple[Expr, ...] = tuple(cell_space(cell_map._affine)[1])
        self.lengths: tuple[Expr, ...] = self._box.lengths
        self.cell_count: Expr = reduce(mul, self.lengths)
        self._registers: list[Array] = []
        self._offsets = {(0,) * len(self.cell)}

    def register(
        self, name: str, values: int | Sequence[str], value: Expr | int | None = None
    ) -> Array:
        """Return a new register. A cell computes them in the order in which they are made."""
        while any(array.name == name for array in self._task.signature.arrays):
            name += "_"
        self._registers.append(array := Array(name, values, *self.lengths))
        if value is not None:
            array[self.cell] = value
        return array

    def beside(self, array: Array, offset: Sequence[int], *, previous: bool = False) -> Expr:
        """Return a read of the cell at this offset, across any wrap. Past an edge it is 0."""
        self._offsets.add(tuple(offset))
        index = tuple(
            tidy(here + step) % length if wraps and step else tidy(here + step)
            for here, step, length, wraps in zip(
                self.cell, offset, self.lengths, self._box.wrap, strict=True
            )
        )
        return array.previous[index] if previous else array[index]

    @cached_property
    def symbols(self) -> Array:
        """An array on the lattice with each cell's symbol: the input itself, if that will do."""
        cell_map = self._cell_map
        first, *_ = held = cell_map._formulas[: len(cell_map.inputs)]
        is_plain = first.array.alphabet.values == range(cell_map.symbol_count)
        if len(held) == 1 and is_plain and self._is_in_place(first):
            return first.array
        value: Expr = Const(0)
        for slot, radix in zip(held, cell_map.radices, strict=True):
            values, read = slot.array.alphabet.values, slot.array[slot.element.index]
            code = read if values == range(len(values)) else (read - values.start) // values.step
            value = value * radix + where(slot.element.guard, code, len(values))
        made = self.register("symbol", cell_map.symbol_count, value)
        self._registers.insert(0, self._registers.pop())
        return made

    def _is_in_place(self, slot: SlotFormulas) -> bool:
        own, wanted = (*slot.element.index, *slot.array.shape), (*self.cell, *self.lengths)
        return not slot.may_be_empty and str(list(map(tidy, own))) == str(list(map(tidy, wanted)))

    def substrate(
        self, answer: Expr | int, steps: Expr | int | None = None, *, must_settle: bool = False
    ) -> Substrate:
        """Return the automaton. If it `must_settle`, it runs to a fixed point within `steps`."""
        outputs, holders = self._cell_map.outputs, []
        for number, output in enumerate(outputs):
            values, code = output.alphabet.values, as_expr(answer)
            if (below := math.prod(len(array.alphabet) for array in outputs[number + 1 :])) > 1:
                code //= below
            code = code % len(values) if number else code
            name = "answer" if len(outputs) == 1 else f"answer {number + 1}"
            holders.append(holder := self.register(name, 1))
            holder.alphabet = output.alphabet
            is_plain = values == range(len(values))
            holder[self.cell] = code if is_plain else values.start + values.step * code
        program = Program(
            self._task.signature,
            tuple(replace(definition_to_recurrence(a), line=None) for a in self._registers),
            read_from(self._cell_map, holders, empty_answer(self._task)),
            None if steps is None else as_expr(steps),
            must_settle,
        )
        return Substrate(program, (layout := self._layout()).name, layout, self._read_offsets())

    def _read_offsets(self) -> tuple[Cell, ...]:
        return tuple(sorted(self._offsets))

    def _layout(self) -> Layout:
        """Return the layout with the registers, and with an adjacency that holds their reads."""
        given, axes = self._cell_map._affine.layout, len(self.cell)
        allowed, adjacency = given.spacetime.adjacency.offsets(axes), None
        if allowed is not None and self._offsets - {*allowed, *product([0], repeat=axes)}:
            adjacency = Moore(int(np.abs(self._read_offsets()).max()))
        placed = (array[self.cell].at(*self.cell) for array in self._registers)
        return Layout(given.name, given.spacetime, *given.placements, *placed, adjacency=adjacency)


def substrate_rule(substrate: Substrate) -> Rule:
    """Return the rule that computes a substrate's own formulas, and keeps them as formulas."""
    return ExactRule(substrate.program)


def wrong_problems(substrate: Substrate, batch: Batch) -> Bools:
    """Return whether the automaton gets each problem wrong. All are, if one never settles."""
    inputs = np.ascontiguousarray(batch.inputs.T)
    try:
        outputs = run_engine(
            substrate, ExactRule(substrate.program), batch.sizes, inputs, "unrolled"
        )
    except UndefinedError:
        return np.ones(len(batch.inputs), bool)
    outputs = substrate.program.signature.blanks_last(batch.sizes, outputs.T)
    return np.asarray((outputs != batch.outputs).any(1))
