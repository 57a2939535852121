"""How far each output of a small problem must look: exactly, or between two bounds."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from spacetime.analysis.next_symbol.distances import Distances
from spacetime.analysis.next_symbol.witnesses import PairSearch, widest_of_all
from spacetime.analysis.one_shot.dependencies import WitnessedPairs
from spacetime.core.pictures import varied_rows
from spacetime.core.sampling import problem_count, symbol_ranges
from spacetime.core.system.budget import Budget, check_budgets
from spacetime.core.tasks import Task
from spacetime.core.types import Ints, Sizes
from spacetime.report.evidence.witnesses import witness_pair

_LISTED, _AT_ONCE, _BRED = 1 << 16, 1 << 10, 200
Listed = tuple[Ints, Ints] | None


@dataclass(frozen=True)
class Radius:
    least: int
    most: int
    witness: Ints
    """Two inputs (2, symbols) that differ in the output, and in nothing nearer than `least`."""


def every_answer(task: Task, sizes: Sizes, seconds: float) -> Listed:
    """Return all the inputs of these sizes with their answers, if they are few and quick."""
    with Budget(seconds).spending():
        if problem_count(task.signature, sizes) <= _LISTED:
            inputs = np.array(list(product(*symbol_ranges(task.signature, sizes))), np.int64)
            parts = []
            for part in np.array_split(inputs, -(-len(inputs) // _AT_ONCE)):
                check_budgets()
                parts.append(task.answers(sizes, part))
            return inputs, np.vstack(parts)
    return None


def output_radii(
    task: Task, found: WitnessedPairs, view: Distances, listed: Listed, seconds: float
) -> list[Radius]:
    """Return each output's radius, or nothing if there was no time."""
    sizes, outputs = found.sizes, range(len(found.found))
    if listed:
        widest = [widest_of_all(sizes, *listed, view, [output]) for output in outputs]
        return [Radius(pair.radius, pair.radius, pair.inputs) for pair in widest]
    # An output follows from the inputs that it may depend on, so it need look no farther.
    depends = found.found if found.is_complete else found.possible
    most = np.where(depends, view.to_inputs, 0).max(1, initial=0)
    pairs = [witness_pair(found, *pair) for pair in np.argwhere(found.found).tolist()]
    radii = _bounded(task, found, view, pairs, most) if pairs else []
    with Budget(seconds).spending():
        pairs += [pair.inputs for pair in PairSearch(task).widest(sizes, [view])]
        rng = np.random.default_rng(0)
        for output in outputs:
            for radius in range(radii[output].least + 1 if radii else 1, most[output] + 1):
                first, other = (varied_rows(task.signature, sizes, _BRED, rng) for _ in range(2))
                second = np.where(view.to_inputs[output] < radius, first, rng.permutation(other))
                pairs += list(np.stack([first, second], 1))
            radii = _bounded(task, found, view, pairs, most)
            pairs = [each.witness for each in radii]
    return radii


def _bounded(
    task: Task, found: WitnessedPairs, view: Distances, pairs: list[Ints], most: Ints
) -> list[Radius]:
    inputs = np.stack(pairs, 1)
    first, second = (task.answers(found.sizes, side) for side in inputs)
    needed = view.needed(inputs[0] != inputs[1], first != second).T
    return [
        Radius(int(own.max()), int(max(own.max(), top)), pairs[own.argmax()])
        for own, top in zip(needed, most, strict=True)
    ]
