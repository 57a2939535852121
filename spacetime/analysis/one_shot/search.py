"""Search for dependencies at one size after another, each helped by the sizes before it."""

import time
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from spacetime.analysis.geometry import Geometry
from spacetime.analysis.measures import Value, show_cell
from spacetime.analysis.one_shot.dependencies import Witness, WitnessedPairs
from spacetime.analysis.one_shot.spread import Diameters
from spacetime.analysis.one_shot.witnesses import WitnessSearch
from spacetime.analysis.probes import Ray
from spacetime.core.notation.signatures import Problem, symbol_name
from spacetime.core.sampling import problem_count, uniform_problem
from spacetime.core.space.encodings import Encoding
from spacetime.core.system.budget import Budget
from spacetime.core.tasks import Task
from spacetime.core.types import Sizes

_ENUMERATED, _ENUMERATED_IF_BLANK = 1 << 14, 1 << 16
_COUNTED_SYMBOLS = 300
_PATIENCE, _SCANS = 4, 4
_ENUMERATION_SECONDS = 4.0
"""The time for trying every input of a size. It is fixed, so that a budget only ends a search."""


@dataclass(frozen=True)
class SizeResult:
    """What was found at one size. Lists are by encoding."""

    values: list[Value]
    is_rare: list[bool]
    """Whether only a witness carried from a smaller size showed the diameter."""
    only_copies: list[bool]
    fan_in: int | None
    """The most inputs found to move one output; None where they were not counted."""
    is_at_upper_bound: bool
    saw_dependence: bool


class DependencySearch:
    """The results along one ray, by scale."""

    def __init__(self, task: Task, encodings: list[Encoding], ray: Ray) -> None:
        self.task, self.encodings, self.ray = task, encodings, ray
        self.results: dict[int, SizeResult] = {}
        self.carried_to = 0
        self.latest: WitnessSearch | None = None
        self.unexplained: list[Problem] = []
        self._kept: list[list[Witness]] = []

    def visit(self, scale: int, *, count_fan_in: bool) -> None:
        if scale in self.results:
            return
        search, start = self._search(scale), time.process_time()
        found, self.latest = search.found, search
        search.at_the_ends()
        search.from_smaller(self._earlier_witnesses(), briefly=True)
        search.everywhere()
        if self._is_below_trend(scale, found):
            search.from_smaller(self._earlier_witnesses())
        if self._is_below_trend(scale, found) and scale - 1 not in self.results:
            self._carry_through(max(s for s in self.results if s < scale), scale)
            search.from_smaller(self._earlier_witnesses())
        if not found.is_finished:
            search.complete(2)
            search.hill_climb()
        is_counted = not found.is_finished
        if count_fan_in and found.is_finished and len(found.ranges) <= _COUNTED_SYMBOLS:
            search.count()
            is_counted = True
        inputs = problem_count(self.task.signature, found.sizes)
        is_cheap = (time.process_time() - start) * inputs < _ENUMERATION_SECONDS * found.calls
        limit = _ENUMERATED if self._kept or found.fan_in else _ENUMERATED_IF_BLANK
        if found.found.size and (
            inputs <= 256 or (not found.is_finished and inputs <= limit and is_cheap)
        ):
            found.enumerate()
        self._keep(found)
        self.unexplained += found.unexplained()
        self.results[scale] = _size_result(found, is_counted=is_counted or found.is_complete)

    @property
    def widest_witnesses(self) -> list[Witness]:
        """The witnesses that set the diameters at the last two sizes which had any."""
        return [witness for pool in self._kept[-2:] for witness in pool]

    def _search(self, scale: int) -> WitnessSearch:
        sizes = self.ray.at(scale)
        encoded = [Diameters(Geometry(self.task.signature, e, sizes)) for e in self.encodings]
        return WitnessSearch(WitnessedPairs(self.task, sizes, encoded))

    def _earlier_witnesses(self) -> list[Witness]:
        newest, *older = self._kept[::-1][:3] or [[]]
        return newest + [pool[0] for pool in older]

    def _keep(self, found: WitnessedPairs) -> None:
        if leading := found.leading():
            self._kept.append([witness for _, witness in leading])

    def _is_below_trend(self, scale: int, found: WitnessedPairs) -> bool:
        """Whether a diameter is smaller than the last few sizes would suggest."""
        before = [self.results[s] for s in sorted(self.results) if s < scale]
        if found.is_finished or len(before) < 3:
            return False
        if any(result.is_at_upper_bound for result in before[-2:]):
            return True
        for k, widest in enumerate(found.widest):
            diameters = [result.values[k].diameter for result in before]
            is_gaining = max(diameters[-2:]) > max(diameters[:-2])
            if is_gaining and widest.diameter <= max(diameters):
                return True
        return False

    def _carry_through(self, start: int, end: int) -> None:
        """Carry witnesses through every size between, for those that grow a symbol at a time."""
        best, failures = 0, 0
        for scale in range(start + 1, end):
            search = self._search(scale)
            search.from_smaller(self._earlier_witnesses())
            total = sum(widest.diameter for widest in search.found.widest)
            failures = 0 if total > best else failures + 1
            if failures == _PATIENCE:
                return
            if total > best:
                best = total
                self._keep(search.found)
        self.carried_to = end


def find_dependencies(task: Task, sizes: Sizes, seconds: float = 10.0) -> WitnessedPairs:
    """Return every dependency that can be witnessed, and not only those that set a diameter."""
    top, budget = max(max(sizes.values(), default=1), 1), Budget(seconds)
    ray = Ray({name: Fraction(size, top) for name, size in sizes.items()})
    by_size = DependencySearch(task, [], ray)
    with budget.spending(0.5):
        for scale in (scale for scale in range(1, top + 1) if scale <= 8 or scale == top):
            by_size.visit(scale, count_fan_in=False)
    if (search := by_size.latest) is None or search.sizes != sizes:
        search = WitnessSearch(WitnessedPairs(task, sizes, ()))
    with budget.spending():
        for _ in range(_SCANS):
            search.everywhere()
    return search.found


def complete_dependencies(found: WitnessedPairs, seconds: float) -> None:
    """Look for each dependency that is possible but unseen: in every input, if they are few."""
    with Budget(seconds).spending():
        if found.found.size and problem_count(found.task.signature, found.sizes) <= _ENUMERATED:
            found.enumerate()
            return
        search = WitnessSearch(found)
        for output, position in np.argwhere(found.possible & ~found.found)[::-1].tolist():
            if not found.found[output, position]:
                search.bisect(output, position)


def measured_value(found: WitnessedPairs, encoding: int) -> Value:
    """Return the diameter and radius of the dependencies found, with their witness."""
    diameter = found.widest[encoding].diameter
    return Value(
        sizes=dict(found.sizes),
        diameter=diameter,
        radius=int(found.encoded[encoding].distances(found.found, slice(None)).max(initial=0)),
        exact=found.is_complete or diameter >= found.upper_bounds[encoding],
        witness=_describe(found, encoding),
    )


def _size_result(found: WitnessedPairs, *, is_counted: bool) -> SizeResult:
    values = [measured_value(found, k) for k in range(len(found.encoded))]
    is_rare = [
        not found.is_complete and diameters.widest(found.common).diameter < value.diameter
        for diameters, value in zip(found.encoded, values, strict=True)
    ]
    copies = is_counted and not all(v.diameter for v in values) and _only_copies(found)
    return SizeResult(
        values,
        is_rare,
        [copies and not value.diameter for value in values],
        found.fan_in if is_counted else None,
        [widest.diameter for widest in found.widest] == found.upper_bounds,
        bool(found.found.any()),
    )


def _only_copies(found: WitnessedPairs) -> bool:
    """Whether each output equals one input symbol, on a few random problems."""
    if not found.found.size or (found.found.sum(1) != 1).any():
        return False
    rng, source = np.random.default_rng(0), found.found.argmax(1)
    problems = (uniform_problem(found.task.signature, found.sizes, rng) for _ in range(16))
    return all(np.array_equal(found.solve(p.flat[None])[0], p.flat[source]) for p in problems)


def _describe(found: WitnessedPairs, encoding: int) -> str | None:
    if (pair := found.farthest(encoding)) is None:
        return None
    (output, position), signature, diameters = pair, found.task.signature, found.encoded[encoding]
    before, after = (
        signature.describe(signature.inputs, problem.inputs, is_witness=True)
        for problem in found.both_inputs(found.witness(output, position))
    )
    return (
        f"{symbol_name(signature.inputs, position, found.sizes)} at "
        f"{show_cell(diameters.cells[output, position].tolist())} changes "
        f"{symbol_name(signature.outputs, output, found.sizes)} at "
        f"{show_cell(diameters.readouts[output].tolist())}: compare {before} with {after}"
    )
