"""What a layout costs: cells, ticks and bits in a cell."""

import math

from pydantic import BaseModel

from spacetime.analysis.geometry import Geometry, Wiring
from spacetime.core.notation.arrays import Array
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
    """Those of arrays with finitely many values, and of markers."""
    integers_per_cell: int = 0
    """Integer arrays, and indices used as values. On a fair layout each takes O(log n) bits."""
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
                bits[cell] = bits.get(cell, 0) + _bits(array)
        width = max(bits.values(), default=0)
    else:
        width = len(markers) + sum(
            _bits(array) * _most_in_a_cell(geometry, array) for array in stored
        )
    integers = sum(_most_in_a_cell(geometry, a) for a in stored if not a.alphabet.is_finite)
    if program is not None and steps is not None:
        ports = (port for register in program.registers for port in register.ports)
        integers += len({str(port) for port in ports if port.is_position})
    return Price(
        sizes=sizes,
        cells=math.prod(geometry.shape),
        steps=steps,
        bits_per_cell=width,
        integers_per_cell=integers,
        markers=markers,
    )


def _bits(array: Array) -> int:
    return (len(array.alphabet) - 1).bit_length() if array.alphabet.is_finite else 0


def _most_in_a_cell(geometry: Geometry, array: Array) -> int:
    return int(geometry.copies(array).per_cell.max(initial=0))
