"""The automaton without its rule: registers, neighbourhood, injected inputs and readout."""

from dataclasses import dataclass
from typing import NamedTuple

from spacetime.analysis.geometry import Geometry, Wiring
from spacetime.core.errors import SpacetimeError
from spacetime.core.notation.dataflow import Dataflow
from spacetime.core.notation.programs import Program
from spacetime.core.notation.recurrences import Recurrence
from spacetime.core.space.encodings import Encoding
from spacetime.core.types import Cell, Sizes, describe_sizes


class Neighbour(NamedTuple):
    """A register of the cell at an offset. `slot` tells apart elements that share a cell."""

    register: str
    slot: int
    offset: Cell


@dataclass(frozen=True, eq=False)
class Substrate:
    """An automaton without its rule: its registers, its encoding and the offsets that it reads."""

    program: Program
    encoding_name: str
    encoding: Encoding | None
    """None in a loaded model whose encoding exists only as Python."""
    offsets: tuple[Cell, ...]
    links: tuple[int, ...] = ()
    """Under a neighbourhood map, the numbers of the neighbours that a learned rule reads."""

    @property
    def registers(self) -> tuple[Recurrence, ...]:
        return self.program.registers


def wire(substrate: Substrate, sizes: Sizes) -> Wiring:
    """The substrate on its lattice, at these sizes."""
    program, encoding = substrate.program, substrate.encoding
    if encoding is None:
        raise SpacetimeError(
            f"the layout {substrate.encoding_name} exists only as Python, and this needs its "
            "cells. Name the task file with --task (task= in Python)"
        )
    program.require_memory(sizes, 160, "ticks on the lattice")
    geometry = Geometry(program.signature, encoding, sizes)
    own = [r.array for r in program.recurrences if r.host is None]
    if name := geometry.first_missing([*program.signature.inputs, *own]):
        raise SpacetimeError(f"{encoding.name} does not place {name} at {describe_sizes(sizes)}")
    return Wiring(Dataflow(program, sizes), geometry)
