"""An automaton's rule: each register's table, and the neighbours that change its value."""

from typing import Any

import numpy as np
from pydantic import BaseModel, Field

from spacetime.analysis.geometry import Wiring
from spacetime.automata.substrates import wire
from spacetime.automata.windows import every_window, is_readable, table_shape
from spacetime.core.notation.dataflow import CONSTANTS
from spacetime.core.notation.recurrences import Recurrence
from spacetime.core.types import Cell, Ints
from spacetime.studies.explanation.algorithms import port_label
from spacetime.studies.explanation.guessing import model_to_algorithm
from spacetime.training.models import AutomatonModel

_PROBE, _LISTED = 6, 1 << 17


class PortInfluence(BaseModel):
    """How much one read matters to a register."""

    read: str
    offsets: list[Cell]
    """From the cell written to the cell read. A marker has none."""
    influence: float
    """The share of windows in which some other value here would change the register."""


class Register(BaseModel, arbitrary_types_allowed=True):
    """One register's table, and what it reads."""

    name: str
    label: str
    """Its name in what `explain` prints."""
    values: int
    reads: list[PortInfluence]
    windows: Ints = Field(exclude=True)
    results: Ints = Field(exclude=True)


def describe_rule(model: AutomatonModel) -> list[Register]:
    substrate, rule = model.substrate, model.rule or model.net
    sizes = model.signature.equal_sizes(_PROBE)
    wiring, described = wire(substrate, sizes) if substrate.encoding else None, []
    is_learned = model.rule is not None and model.training.supervision == "answers"
    names = model_to_algorithm(model)[0].names if is_learned else {}
    for register in (r for r in substrate.registers if r.window_count <= _LISTED):
        windows = every_window(register)
        results, real = rule.decide_alone(register, windows), is_readable(register, windows)
        table = np.ma.array(results, mask=~real).reshape(table_shape(register))
        reads = [
            PortInfluence(
                read=port_label(substrate.program, register, port, names) if names else str(port),
                offsets=_offsets(wiring, register, axis) if wiring else [],
                influence=float((table.ptp(axis, keepdims=True) + 0 * table > 0).mean()),
            )
            for axis, port in enumerate(register.ports)
        ]
        own: dict[str, Any] = {
            "name": register.name,
            "label": names.get(register.name, register.name),
            "values": len(register.array.alphabet),
            "reads": reads,
        }
        described.append(
            Register.model_construct(**own, windows=windows[:, real], results=results[real])
        )
    return described


def _offsets(wiring: Wiring, register: Recurrence, port: int) -> list[Cell]:
    cells = wiring.cells[wiring.members(register)[[0, port + 1]]]
    moves = wiring.geometry.offset(*cells)[wiring.sources[register.name][port] >= CONSTANTS]
    return sorted(set(map(tuple, moves.tolist())))
