"""An automaton as the plain data that the page's scripts read."""

from typing import Any

import numpy as np

from spacetime.analysis.geometry import Geometry
from spacetime.automata.substrates import Substrate
from spacetime.core import limits
from spacetime.core.notation.arrays import Array
from spacetime.core.notation.programs import Program
from spacetime.core.notation.recurrences import Recurrence
from spacetime.core.notation.styles import characters, has_words
from spacetime.core.space.lattices import Box
from spacetime.core.space.layouts import Layout
from spacetime.core.space.neighbour_maps import as_formulas
from spacetime.core.types import Sizes
from spacetime.proofs.certificates.exporting import (
    array_to_data,
    expr_to_data,
    numbered,
    port_to_data,
)


def _array_to_data(array: Array) -> dict[str, Any]:
    if array.alphabet.is_finite:
        return array_to_data(array)
    stand_in = array_to_data(Array(array.name, 1, *array.shape))
    return stand_in | {"values": None, "least": array.alphabet.least}


def _recurrence_to_data(recurrence: Recurrence) -> dict[str, Any]:
    ports = [port_to_data(p) | {"is_position": p.is_position} for p in numbered(recurrence).ports]
    return _array_to_data(recurrence.array) | {
        "ports": ports,
        "body": expr_to_data(recurrence.body),
        "host": recurrence.host and recurrence.host.name,
        "is_checked": not recurrence.is_finite,
    }


def program_to_data(program: Program) -> dict[str, Any]:
    signature = program.signature
    for recurrence in filter(lambda r: r.is_finite, program.recurrences):
        spans = {
            s: p.alphabet.span for s, p in zip(recurrence.slots, recurrence.ports, strict=True)
        }
        most = max(abs(end) for node in recurrence.body.walk() for end in node.bounds(spans))
        limits.require(
            most, limits.PLAYED_MAGNITUDE, f"values within {recurrence.name} for a browser"
        )

    def written(array: Array) -> dict[str, Any]:
        known = characters(array, style := signature.styles[array.name])
        return _array_to_data(array) | {
            "style": style,
            "symbols": known and list(known),
            "has_letters": array.alphabet.letters is not None,
            "has_words": has_words(array),
            "alphabet": str(array.alphabet),
        }

    is_iterated = program.uses_previous and program.steps is not None
    return {
        "sizes": signature.sizes,
        "inputs": list(map(written, signature.inputs)),
        "outputs": list(map(written, signature.outputs)),
        "registers": list(map(_recurrence_to_data, program.registers)),
        "readouts": list(map(_recurrence_to_data, program.readouts)),
        "steps": expr_to_data(program.steps) if is_iterated and program.steps is not None else None,
        "must_settle": program.must_settle,
    }


def layout_to_data(substrate: Substrate, sizes: Sizes) -> dict[str, Any] | None:
    """Return placements that hold at every size, or else the cells at these sizes, if known."""
    if (layout := substrate.encoding) is None:
        return None
    if isinstance(layout, Layout) and isinstance(layout.lattice, Box):
        placements = [
            {"array": p.read.array.name, "parts": list(map(expr_to_data, (*p.read.args, *p.cell)))}
            for p in layout.placements
        ]
        found = as_formulas(layout.spacetime, list(sizes))
        # On two axes, the rows and the columns say more than links would.
        cells = [found.cell, *found.formulas] if found and len(found.cell) == 1 else []
        return {
            "shape": list(map(expr_to_data, layout.lattice.lengths)),
            "placements": placements,
            "neighbours": [expr_to_data(place) for (place,) in cells] or None,
        }
    geometry = Geometry(substrate.program.signature, layout, sizes)
    placed = ((array.name, geometry.copies(array)) for array in substrate.program.arrays)
    copies = [(name, np.c_[c.elements, c.number(c.cells)].tolist()) for name, c in placed]
    return {"shape": geometry.shape, "sizes": list(sizes.items()), "copies": copies}
