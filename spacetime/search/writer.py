"""Write a learned rule in the notation, as registers that every cell of a layout has."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial, reduce
from itertools import product
from operator import and_, mul, or_

import numpy as np

from spacetime.automata.substrates import Substrate
from spacetime.automata.windows import table_origin, table_shape
from spacetime.core.notation.alphabets import Alphabet
from spacetime.core.notation.arrays import Array
from spacetime.core.notation.expressions import Apply, Const, Expr, Lookup, Symbol, as_expr
from spacetime.core.notation.functions import lookup, where
from spacetime.core.notation.indexing import tidy
from spacetime.core.notation.programs import Program
from spacetime.core.notation.recurrences import Port, Recurrence, definition_to_recurrence, slot
from spacetime.core.space.adjacency import Moore
from spacetime.core.space.encodings import Encoding
from spacetime.core.space.lattices import Box
from spacetime.core.space.layouts import Layout
from spacetime.core.types import Cell, Ints
from spacetime.search.links import link_number
from spacetime.search.readouts import empty_answer, read_from
from spacetime.search.slots import Slot, coordinate_names
from spacetime.search.spaces import CellularSpace

UNKNOWN = -1
"""In a table, a result that no problem has shown. It is out of range, so it is never a label."""


class AutomatonWriter:
    """Makes registers on a space's cells, to be defined at `cell`, and then the automaton.

    `symbols` holds each cell's symbol, as the space numbers it. `lengths` and `cell_count` are the
    lattice's.

    >>> import spacetime
    >>> task = spacetime.load_task("rule110")
    >>> space = CellularSpace(spacetime.ProblemSet(task, size=8), task.encoding("line"))
    >>> writer = AutomatonWriter(space)
    >>> writer.substrate(writer.beside(writer.symbols, (-1,))).offsets
    ((-1,), (0,))
    """

    def __init__(self, space: CellularSpace) -> None:
        self._space = space
        self.cell: tuple[Expr, ...] = tuple(map(Symbol, coordinate_names(space.axes)))
        self.lengths: tuple[Expr, ...] = space.lengths
        self.cell_count: Expr = reduce(mul, self.lengths)
        self._registers: list[Array] = []
        self._tabulated: dict[Array, Recurrence] = {}
        self._offsets = {(0,) * space.axes}

    def register(
        self,
        name: str,
        values: int | range | Sequence[str] | type[int] | Alphabet,
        value: Expr | int | None = None,
    ) -> Array:
        """Return a new register. A cell computes them in the order in which they are made."""
        while any(array.name == name for array in self._space.signature.arrays):
            name += "_"
        self._registers.append(array := Array(name, values, *self.lengths))
        if value is not None:
            array[self.cell] = value
        return array

    def tabulate(self, array: Array, ports: Sequence[Port], windows: Ints, codes: Ints) -> None:
        """Define a register by the code that it takes on each of some windows (ports, windows).

        The other windows have no label, so a net that is fitted to the register is free on them.
        A cell computes the register after all that have been made so far.
        """
        blank = Recurrence(array, tuple(map(str, self.cell)), tuple(ports), Const(0))
        table, origin = np.full(table_shape(blank), UNKNOWN), table_origin(blank)
        table[*(windows - np.array(origin)[:, None])] = codes
        body = Lookup(array.alphabet.decoded(table), origin, *map(slot, range(len(ports))))
        self._tabulated[array] = replace(blank, body=body)
        self._registers.append(self._registers.pop(self._registers.index(array)))

    def beside(self, array: Array, offset: Sequence[int], *, previous: bool = False) -> Expr:
        """Return a read of the cell at this offset, across any wrap. Past an edge it is 0."""
        self._offsets.add(tuple(offset))
        index = self._mapped(tuple(offset)) or tuple(
            tidy(here + step) % length if wraps and step else tidy(here + step)
            for here, step, length, wraps in zip(
                self.cell, offset, self.lengths, self._space.wrap, strict=True
            )
        )
        return array.previous[index] if previous else array[index]

    def _mapped(self, offset: Cell) -> tuple[Expr, ...] | None:
        """Return the cell there, unless adding the offset finds it, as it does in a box."""
        space, number = self._space, link_number(offset)
        if number is not None and space.map:
            return space.map.at(number, self.cell)
        is_plain = number is None and (isinstance(space.encoding.lattice, Box) or not any(offset))
        if is_plain or space.wires is None:
            return None
        wires = space.wires
        ask = partial(wires.beside, offset) if number is None else partial(wires.neighbour, number)
        return tuple(ask(axis, *self.cell) for axis in range(space.axes))

    def input(self, number: int) -> Expr:
        """Return the value in this input slot, or 0 if it is empty."""
        held = self._space.input_slots[number]
        # Outside its shape an array reads as 0, so only the rest of the guard is worth writing.
        is_joint = isinstance(held.guard, Apply) and held.guard.name == "&"
        tests = list(held.guard.args) if is_joint else [held.guard]
        for test in list(tests):
            rest = reduce(and_, (other for other in tests if other is not test), as_expr(1))
            if self._holds_the_same(held, replace(held, element=replace(held.element, guard=rest))):
                tests = [other for other in tests if other is not test]
        return where(reduce(and_, tests), held.read, 0) if tests else held.read

    def input_array(self, number: int) -> Array:
        """Return an array on the lattice with this slot's values, or the input if it is one."""
        held = self._space.input_slots[number]
        if self._is_in_place(held):
            return held.array
        return self.register(f"input {number + 1}", int, self.input(number))

    def _holds_the_same(self, one: Slot, other: Slot) -> bool:
        signature = self._space.signature
        for scales in product((1, 2, 5), repeat=len(signature.sizes)):
            sizes = dict(zip(signature.sizes, scales, strict=True))
            cells = np.indices(self._space.at(sizes).shape).reshape(self._space.axes, -1)
            if (one.elements(sizes, cells) != other.elements(sizes, cells)).any():
                return False
        return True

    def is_outside(self, offset: Sequence[int]) -> Expr:
        """Return a marker: whether the cell at this offset lies past an edge."""
        if there := self._mapped(tuple(offset)):
            pairs = zip(there, self.lengths, strict=True)
            ends = [test for at, length in pairs for test in (at < 0, at >= length)]
            return reduce(or_, list(filter(self._ever_holds, ends)) or [Const(0)])
        axes = zip(self.cell, offset, self.lengths, self._space.wrap, strict=True)
        tests = [
            here < -step if step < 0 else here >= tidy(length - step)
            for here, step, length, wraps in axes
            if step and not wraps
        ]
        return reduce(or_, tests) if tests else Const(0)

    def _ever_holds(self, test: Expr) -> bool:
        for sizes in self._space.problem_set.sizes():
            cells = np.indices(self._space.at(sizes).shape)
            if np.any(
                test.evaluate({**sizes, **dict(zip(map(str, self.cell), cells, strict=True))})
            ):
                return True
        return False

    def copied(self, symbol: Expr) -> Expr:
        """Return the answer that repeats this symbol, in a space that has `copies`."""
        copies = self._space.copies
        assert copies is not None
        is_same = (copies == np.arange(len(copies))).all()
        return symbol if is_same else lookup(copies.clip(0), symbol)

    @cached_property
    def symbols(self) -> Array:
        """An array on the lattice with each cell's symbol: the input itself, if that will do."""
        space = self._space
        first, *others = space.input_slots
        is_plain = first.array.alphabet.values == range(space.symbol_count)
        if not others and is_plain and self._is_in_place(first):
            return first.array
        value: Expr = Const(0)
        for held, radix in zip(space.input_slots, space.radices, strict=True):
            values, read = held.array.alphabet.values, held.read
            code = read if values == range(len(values)) else (read - values.start) // values.step
            value = value * radix + where(held.guard, code, len(values))
        made = self.register("symbol", space.symbol_count, value)
        self._registers.insert(0, self._registers.pop())
        return made

    def _is_in_place(self, held: Slot) -> bool:
        own, wanted = (*held.element.index, *held.array.shape), (*self.cell, *self.lengths)
        return not held.may_be_empty and str(list(map(tidy, own))) == str(list(map(tidy, wanted)))

    def substrate(
        self, answer: Expr | int, steps: Expr | int | None = None, *, must_settle: bool = False
    ) -> Substrate:
        """Return the automaton in which each cell gives this answer.

        A rule that reads the previous tick runs for `steps` ticks or, if it `must_settle`, to a
        fixed point within that many.
        """
        radices, holders = self._space.answer_radices, []
        for number, held in enumerate(self._space.output_slots):
            values, code = held.array.alphabet.values, as_expr(answer)
            if (below := math.prod(radices[number + 1 :])) > 1:
                code //= below
            code = code % len(values) if number else code
            name = "answer" if len(radices) == 1 else f"answer {number + 1}"
            holders.append(holder := self.register(name, held.array.alphabet.letters or values))
            is_plain = values == range(len(values))
            holder[self.cell] = code if is_plain else values.start + values.step * code
        return self.read_from(holders, steps, must_settle=must_settle)

    def read_from(
        self,
        holders: Sequence[Array],
        steps: Expr | int | None = None,
        *,
        must_settle: bool = False,
    ) -> Substrate:
        """Return the automaton in which these registers hold the output slots' values."""
        registers = (
            self._tabulated.get(array) or replace(definition_to_recurrence(array), line=None)
            for array in self._registers
        )
        program = Program(
            self._space.signature,
            tuple(registers),
            read_from(self._space, holders, empty_answer(self._space.problem_set.task)),
            None if steps is None else as_expr(steps),
            must_settle,
        )
        numbers = {offset: link_number(offset) for offset in sorted(self._offsets)}
        offsets = tuple(offset for offset, number in numbers.items() if number is None)
        links = tuple(number for number in numbers.values() if number is not None)
        layout = self._layout([offset for offset in offsets if any(offset)])
        return Substrate(program, layout.name, layout, offsets, links)

    def _layout(self, reads: Sequence[Cell]) -> Encoding:
        """Return the layout with the registers, and with an adjacency that holds their reads."""
        space, given = self._space, self._space.encoding
        if space.wires:
            return space.wires.placing(*self._registers)
        assert isinstance(given, Layout)
        is_wider = not (space.links or all(map(space.is_adjacent, reads)))
        adjacency = Moore(int(np.abs(reads).max())) if is_wider else space.map
        placed = (array[self.cell].at(*self.cell) for array in self._registers)
        return Layout(given.name, given.spacetime, *given.placements, *placed, adjacency=adjacency)
