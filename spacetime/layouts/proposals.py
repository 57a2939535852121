"""The layouts that `train` tries on a black box, in rounds, the cheapest and likeliest first.

They come from the shapes of the inputs and outputs alone, and are fair by construction.
"""

import copy
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice, product, tee

import numpy as np

from spacetime.core.errors import SpacetimeError
from spacetime.core.notation.arrays import Array, Placement
from spacetime.core.notation.expressions import Const, Expr
from spacetime.core.notation.functions import maximum
from spacetime.core.notation.signatures import Signature
from spacetime.core.space.adjacency import VonNeumann
from spacetime.core.space.encodings import Encoding
from spacetime.core.space.lattices import Box
from spacetime.core.space.layouts import Layout
from spacetime.core.tasks import Task
from spacetime.encodings.sequence import sequence
from spacetime.layouts.arrangements import BENT, STRAIGHT, Arrangement, operand_arrangements
from spacetime.layouts.dependencies import Dependencies
from spacetime.layouts.discovering import measured_layouts
from spacetime.layouts.drafts import Draft, index, is_small

_FEW = 8
"""An array with a fixed shape and no more elements than this fits in one cell."""
_TRIED = [0, 1, 2, 3, 5, 1000]


def proposed_layouts(task: Task, dependencies: Sequence[Dependencies]) -> Iterator[Layout]:
    """Yield layouts for the search, the likeliest first."""
    return chain.from_iterable(candidate_rounds(task, task.examples is None))


def candidate_rounds(task: Task, may_ask: bool = False) -> Iterator[list[Layout]]:
    """Yield rounds of layouts. None puts every symbol where an earlier one, or the task's, does.

    If the task `may_ask` its `solve`, the last round has what `discover` finds.
    """
    signature, builder = task.signature, _Builder(task.signature)
    seen, taken = {_cells(signature, e) for e in task.encodings}, {e.name for e in task.encodings}
    rounds = (
        chain.from_iterable(_other_corners(signature, e) for e in task.encodings),
        builder.lines(STRAIGHT, [0]),
        chain(builder.lines(STRAIGHT + BENT, [0]), builder.tables(), builder.pictures()),
        builder.lines(STRAIGHT, [1, -1]),
        chain(builder.lines(STRAIGHT, [2, -2, 3, -3]), builder.lines(STRAIGHT + BENT, [1, -1])),
        chain(builder.stacks() if may_ask else (), builder.wrapped()),
        measured_layouts(task) if may_ask else (),
    )
    for layouts in rounds:
        fresh = []
        for layout in layouts:
            if (cells := _cells(signature, layout)) is not None and cells not in seen:
                seen.add(cells)
                while layout.name in taken:
                    layout.name += "-found"
                taken.add(layout.name)
                fresh.append(layout)
        if fresh:
            yield fresh


def with_layouts(task: Task, named: str | None) -> Task:
    """Return a black box with the layout of this name, or with a few if it has none."""
    if task.program or any(encoding.name == named for encoding in task.encodings):
        return task
    if named is None and task.encodings:
        return task
    made = copy.copy(task)
    if named is None:
        made.encodings = tuple(principal_layouts(task))
    else:
        line = sequence(task.signature.inputs, task.signature.outputs)
        usual = [] if any(encoding.name == line.name for encoding in task.encodings) else [line]
        every, own = tee(
            chain(usual, chain.from_iterable(candidate_rounds(task, not task.examples)))
        )
        found = next((layout for layout in own if layout.name == named), None)
        made.encodings = (*task.encodings, *([found] if found else every))  # an error lists them
    return made


def principal_layouts(task: Task) -> list[Layout]:
    """Return the first layout, and the first with more axes."""
    layouts = [layout for some in islice(candidate_rounds(task), 2) for layout in some]
    sizes = task.signature.equal_sizes(2)
    return list({len(layout.shape(sizes)): layout for layout in layouts[::-1]}.values())[::-1]


def _cells(signature: Signature, encoding: Encoding) -> tuple[bytes, ...] | None:
    """Return where it puts every symbol at a few sizes, or None if it leaves one out.

    A line and its mirror image give the same, since both directions of flow are tried.
    """
    found: list[list[bytes]] = [[], []]
    with suppress(SpacetimeError):
        for scales in ((1, 1), (2, 5), (7, 3), (6, 6)):
            sizes = {name: scales[k % 2] + k // 2 for k, name in enumerate(signature.sizes)}
            for array in signature.arrays:
                copies, shape = encoding.copies(array, sizes), encoding.shape(sizes)
                if len(set(copies.elements.tolist())) < array.count(sizes):
                    return None
                mirrored = shape[0] - 1 - copies.cells if len(shape) == 1 else copies.cells
                for side, cells in zip(found, (copies.cells, mirrored), strict=True):
                    side.append(copies.elements.tobytes() + cells.tobytes())
        return (*min(found), bytes(getattr(encoding.lattice, "wrap", ())).strip(b"\0"))
    return None


def _other_corners(signature: Signature, encoding: Encoding) -> Iterator[Layout]:
    """Yield the layout with its small outputs in each corner, for each direction of flow."""
    small = [array for array in signature.outputs if _fits_a_cell(array)]
    if small and isinstance(encoding, Layout) and isinstance(box := encoding.lattice, Box):
        kept = [p for p in encoding.placements if p.read.array.name not in {a.name for a in small}]
        for ends in product(("first", "last"), repeat=len(box.lengths)):
            cell = [
                n - 1 if e == "last" else Const(0) for n, e in zip(box.lengths, ends, strict=True)
            ]
            name = f"{encoding.name}-answer-{'-'.join(ends)}"
            yield Layout(name, encoding.spacetime, *kept, *_in_cell(small, cell))


def _fits_a_cell(array: Array) -> bool:
    return is_small(array) and array.count({}) <= _FEW


def _in_cell(arrays: Iterable[Array], cell: Sequence[Expr | int]) -> list[Placement]:
    """Place whole small arrays in one cell or, if the cell is written in indices, in all."""
    return [a[k].at(*cell) for a in arrays for k in product(*map(range, a.extent({})))]


def _longest(lengths: Iterable[Expr]) -> Expr:
    """Return the maximum of those lengths that no other always reaches."""
    given, kept = list(lengths), list[Expr]()
    names = sorted({name for length in given for name in length.symbols})
    grid = dict(zip(names, np.meshgrid(*[_TRIED] * len(names), sparse=True), strict=True))
    for length in given:
        own = length.evaluate(grid)
        if not any(np.all(other.evaluate(grid) >= own) for other in kept):
            kept = [other for other in kept if not np.all(own >= other.evaluate(grid))] + [length]
    return maximum(*kept)


class _Builder:
    def __init__(self, signature: Signature) -> None:
        self.signature = signature
        self.constants = list(filter(_fits_a_cell, signature.inputs))
        self.verdicts = list(filter(_fits_a_cell, signature.outputs))
        self.inputs = [array for array in signature.inputs if array not in self.constants]
        self.outputs = [array for array in signature.outputs if array not in self.verdicts]
        self.are_words = all(len(array.shape) == 1 for array in self.inputs + self.outputs)

    def _layout(self, name: str, lengths: Sequence[Expr], placed: Iterable[Placement]) -> Layout:
        everywhere = _in_cell(self.constants, index(len(lengths)))
        return Draft(name, tuple(lengths), (*placed, *everywhere)).layout()

    def _slope(self, lengths: Iterable[Expr]) -> float:
        longest, at = _longest([Const(0), *lengths]), self.signature.equal_sizes
        return float(longest.evaluate(at(1200)) - longest.evaluate(at(600))) / 600

    def lines(self, ways: Sequence[Arrangement], shifts: Sequence[int]) -> Iterator[Layout]:
        """Yield layouts on a line. A shift moves the outputs, so that a cell may look ahead."""
        if not self.are_words:
            return
        choices = product(shifts, operand_arrangements(self.inputs, ways), ways)
        for shift, (name, chosen), way in choices:
            inputs = [*zip(self.inputs, chosen, strict=True)]
            outputs = [(array, way) for array in self.outputs]
            wide, wanted = (
                self._slope(w.width(a.shape[0]) for a, w in s) for s in (inputs, outputs)
            )
            is_plain = {way, *chosen} == {way} <= set(STRAIGHT)
            if outputs and wide != wanted and not is_plain:
                continue
            if (shift and not outputs) or (shift and len({way, *chosen}) > 1 and way in STRAIGHT):
                continue
            name += f"-to-{way.name}" if outputs and way.name != name else ""
            name += f"-shifted{shift:+}" if shift else ""
            for end in ("last", "first") if self.verdicts else ("",):
                yield self._line(
                    f"{name}-answer-{end}" if end else name, inputs, outputs, shift, end
                )

    def _line(
        self,
        name: str,
        inputs: list[tuple[Array, Arrangement]],
        outputs: list[tuple[Array, Arrangement]],
        shift: int,
        end: str,
    ) -> Layout:
        """Small outputs get a cell of their own, so that the empty input has one too."""
        (i,), first, placed = index(1), int(end == "first"), []
        lengths: list[Expr] = [] if inputs else [Const(1)]
        for side, start in ((inputs, max(-shift, 0) + first), (outputs, max(shift, 0) + first)):
            for array, way in side:
                placed.append(array[i].at(way.cell(i, array.shape[0]) + start))
                lengths.append(way.width(array.shape[0]) + start)
        placed += _in_cell(self.verdicts, [0 if first else _longest(lengths)])
        return self._layout(name, [_longest(lengths) + (end == "last")], placed)

    def tables(self) -> Iterator[Layout]:
        """Yield layouts with a cell for each pair of symbols: of two inputs, or of one twice."""
        if not self.are_words or not 1 <= len(self.inputs) <= 2:
            return
        (i, j), first, last = index(2), self.inputs[0], self.inputs[-1]
        if self.verdicts and not self.outputs:
            (n,), (m,) = first.shape, last.shape
            if first is last:  # cell (i, j) stands for the part of the word from i up to j
                placed = [first[i].at(i, i), *_in_cell(self.verdicts, (0, n))]
                chart = self._layout("chart", (n + 1, n + 1), placed)
                yield Layout("chart", chart.lattice, *chart.placements, adjacency=VonNeumann())
            else:
                placed = [first[i].at(i + 1, j), last[j].at(i, j + 1)]
                yield self._layout("grid", (n + 1, m + 1), placed + _in_cell(self.verdicts, (n, m)))
        if len(self.outputs) != 1 or self.verdicts:
            return
        (product_,) = self.outputs
        for way, (rows, columns) in product(STRAIGHT, [(first, last), (last, first)]):
            (n,), (m,), (length,) = rows.shape, columns.shape, product_.shape
            placed = [rows[way.cell(i, n)].at(i, j), columns[way.cell(j, m)].at(i, j)]
            name = "grid" + ("" if way is STRAIGHT[0] else f"-{way.name}")
            name += "" if rows is first else "-transposed"
            if self._slope([length]) > self._slope([n, m]):
                # Along two edges, as long multiplication writes it.
                edges = [(j, (Const(0), j)), (i + m - 1, (i, m - 1))]
                placed += [product_[way.cell(k, length)].at(*cell) for k, cell in edges]
                yield self._layout(name, (n + 1, m), placed)
            elif str(length) == str(n) and first is not last:
                placed.append(product_[way.cell(i, n)].at(i, m))
                yield self._layout(name, (n, m + 1), placed)

    def stacks(self) -> Iterator[Layout]:
        """Yield a layout with a row for each symbol of a word, to hold the stack after it."""
        if self.are_words and len(self.signature.arrays) == 2 and self.inputs and self.verdicts:
            (i, depth), ((n,), word) = index(2), (self.inputs[0].shape, self.inputs[0])
            placed = [word[i].at(i, depth), *_in_cell(self.verdicts, (n - 1, 0))]
            yield self._layout("stack", (n, n), placed)

    def wrapped(self) -> Iterator[Layout]:
        """Yield the plainest layout with its ends joined, if every array has one shape."""
        if len({str(array.shape) for array in self.signature.arrays}) == 1 and self.inputs:
            cell = index(len(lengths := self.inputs[0].shape))
            placed = (array[cell].at(*cell) for array in self.signature.arrays)
            yield Layout("torus" if cell[1:] else "ring", Box(*lengths, wrap=True), *placed)

    def pictures(self) -> Iterator[Layout]:
        """Yield layouts that keep inputs of several axes in place, and turn or flip the outputs."""
        shapes = {len(array.shape) for array in self.inputs}
        if len(shapes) != 1 or (axes := shapes.pop()) < 2:
            return
        cell = index(axes)
        lengths = [_longest(array.shape[k] for array in self.inputs) for k in range(axes)]
        inputs = [array[cell].at(*cell) for array in self.inputs]
        for is_turned, *flips in product((False, True), repeat=axes + 1):
            corner = [n - 1 if flip else Const(0) for n, flip in zip(lengths, flips, strict=True)]
            moved = [n - 1 - k if f else k for n, k, f in zip(lengths, cell, flips, strict=True)]
            placed = _in_cell(self.verdicts, corner)
            for array in self.outputs:
                own = (cell[::-1] if is_turned else cell)[: len(array.shape)]
                is_own = [any(k is mine for mine in own) for k in cell]
                where = [m if o else c for m, c, o in zip(moved, corner, is_own, strict=True)]
                placed.append(array[own].at(*where))
            name = "picture" + ("-transposed" if is_turned else "")
            name += "".join(f"-flipped{axis}" for axis, flip in enumerate(flips) if flip)
            yield self._layout(name, lengths, inputs + placed)
