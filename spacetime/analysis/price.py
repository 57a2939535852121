"""What a layout costs: cells, ticks and bits in a cell."""

import math

from pydantic import BaseModel

from spacetime.analysis.geometry import Geometry, Wiring
from spacetime.core.notation.dataflow import Dataflow
from spacetime.core.space.encodings import Encoding
from spacetime.core.tasks import Task

_SIZE, _ELEMENTS = 16, 100_000


class Price(BaseModel):
    sizes: dict[str, int]
    cells: int
    steps: int | None
    """Ticks, where the encoding places an algorithm."""
    bits_per_cell: int
    markers: list[str]
    """Comparisons of position, each a fixed bit in the cell."""


def price_of(task: Task, encoding: Encoding) -> Price:
    program, sizes = task.program, task.signature.equal_sizes(_SIZE)
    if sum(array.count(sizes) for array in task.arrays) > _ELEMENTS:
        sizes = task.signature.equal_sizes(_SIZE // 4)
    geometry, steps, markers = Geometry(task.signature, encoding, sizes), None, []
    stored = list(task.signature.inputs)
    if program is not None and not geometry.first_missing(program.arrays):
        steps, markers = Wiring(Dataflow(program, sizes), geometry).ticks, program.markers
        stored += [register.array for register in program.registers]
    if steps is None:
        # With nothing but inputs, a cell need only be as wide as the fullest one.
        bits: dict[int, int] = {}
        for array in stored:
            copies = geometry.copies(array)
            for cell in copies.number(copies.cells).tolist():
                bits[cell] = bits.get(cell, 0) + (len(array.alphabet) - 1).bit_length()
        width = max(bits.values(), default=0)
    else:
        width = len(markers) + sum(
            (len(a.alphabet) - 1).bit_length() * int(geometry.copies(a).per_cell.max(initial=0))
            for a in stored
        )
    return Price(
        sizes=sizes,
        cells=math.prod(geometry.shape),
        steps=steps,
        bits_per_cell=width,
        markers=markers,
    )
