"""What every cell held at every tick of one run, for pictures."""

from dataclasses import dataclass
from itertools import count

import numpy as np

from spacetime.analysis.geometry import Wiring
from spacetime.automata.rules import Rule
from spacetime.automata.substrates import Substrate, wire
from spacetime.core import limits
from spacetime.core.notation.arrays import Array
from spacetime.core.notation.integers import to_number
from spacetime.core.notation.signatures import Problem
from spacetime.core.types import Ints

NOTHING = np.iinfo(np.int32).min


@dataclass(frozen=True)
class Layer:
    """One array's values (ticks, *lattice). Each slot of a cell is a layer."""

    array: Array
    values: Ints
    elements: Ints
    """Which element each cell holds, or -1."""


def record_history(substrate: Substrate, rule: Rule, problem: Problem) -> list[Layer]:
    """The inputs, the registers and the outputs, at each tick. Idle steps at the end are cut."""
    from spacetime.automata.engines.ticks import read_out, run_ticks  # imports torch

    wiring, states = wire(substrate, problem.sizes), list[Ints]()

    def watch(_: Wiring, state: Ints) -> None:
        states.append(state.astype(np.int32 if substrate.program.is_finite else np.int64))
        read_out(wiring, states[-1])
        limits.require(len(states) * len(state), limits.PICTURED, "values over time to picture")

    run_ticks(substrate, rule, problem.sizes, problem.flat[:, None], watch=watch)
    while len(states) > wiring.depth + 1 and np.array_equal(states[-1], states[-2]):
        states.pop()
    nodes, layers, shape = np.hstack(states).T, [], wiring.geometry.shape
    parts = {register.name for register in substrate.registers if register.host}
    for array in (array for array in substrate.program.arrays if array.name not in parts):
        copies, values = wiring.copies[array.name], nodes[:, wiring.spans[array.name]]
        shown, values = (array, values) if array.alphabet.is_finite else _ranked(array, values)
        for slot in range(copies.per_cell.max(initial=0)):
            picture, chosen = np.full((len(nodes), *shape), NOTHING, np.int32), copies.slots == slot
            picture[:, *copies.cells[chosen].T] = values[:, chosen]
            elements = np.full(shape, -1)
            elements[*copies.cells[chosen].T] = copies.elements[chosen]
            layers.append(Layer(shown, picture, elements))
    return layers


def record_steps(substrate: Substrate, rule: Rule, problem: Problem) -> Ints:
    """Return the value of each node of the dataflow after each step: (steps, nodes)."""
    from spacetime.automata.engines.ticks import run_ticks  # imports torch

    ticks, steps = count(), list[Ints]()

    def watch(wiring: Wiring, state: Ints) -> None:
        if (tick := next(ticks)) and tick % wiring.depth == 0:
            steps.append(np.zeros(wiring.dataflow.count, np.int64))
            steps[-1][wiring.elements] = state[:, 0]
            limits.require(len(steps) * len(state), limits.PICTURED, "values over time to picture")

    run_ticks(substrate, rule, problem.sizes, problem.flat[:, None], watch=watch)
    return np.array(steps)


def _ranked(array: Array, values: Ints) -> tuple[Array, Ints]:
    """Return a finite array whose symbols are the integers that occurred, and their ranks."""
    seen = np.union1d(values, [0])
    words = [str(to_number(value)) for value in seen.tolist()]
    return Array(array.name, words, *array.shape), np.searchsorted(seen, values)
