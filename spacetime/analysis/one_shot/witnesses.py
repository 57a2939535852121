"""The search for witnesses: pairs of inputs that differ in one symbol, and in an output."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, product
from typing import TypeVar

import numpy as np

from spacetime.analysis.one_shot.dependencies import Witness, WitnessedPairs
from spacetime.analysis.one_shot.stretching import stretched
from spacetime.core.notation.signatures import Problem, unflatten
from spacetime.core.sampling import (
    random_problem,
    structured_problems,
    uniform_problem,
)

T = TypeVar("T")
_FRESH_BASES = 16
_SCANNED_BASES, _COUNTED_BASES = 7, 3
_BISECTIONS, _VALUES = 24, 16
_CALLS = 900
"""The calls of `solve` allowed to each search that has no natural end."""


class WitnessSearch:
    """Ways to look for witnesses at one size. Most stop once the diameters cannot rise."""

    def __init__(self, dependencies: WitnessedPairs) -> None:
        self.found, self.task, self.sizes = dependencies, dependencies.task, dependencies.sizes
        self.rng = np.random.default_rng(list(self.sizes.values()))
        self.positions = range(len(dependencies.ranges))
        self._numbers = unflatten(np.array(self.positions), self.task.signature.inputs, self.sizes)
        self._spans: list[list[int]] = [n.ravel().tolist() for n in self._numbers if n.size]

    def at_the_ends(self) -> None:
        """Flip the outermost symbols of fresh inputs, since those set most diameters."""
        corners = self._corners(2)
        for base in self._until_finished(islice(self._fresh(), _FRESH_BASES), _CALLS):
            self._flip(base, corners, 2, fresh=True)

    def from_smaller(self, witnesses: Sequence[Witness], *, briefly: bool = False) -> None:
        """Try the witnesses of smaller sizes, stretched to this one."""
        seen, corners = set(), self._corners(1)
        candidates = stretched(self.task.signature, witnesses, self.sizes, self.rng)
        for base, position in self._until_finished(
            candidates, _CALLS // 6 if briefly else 4 * _CALLS
        ):
            if (key := (base.flat.tobytes(), position)) not in seen:
                seen.add(key)
                self._flip(base, {position, *corners}, 9)

    def everywhere(self) -> None:
        """Flip every symbol of fresh inputs."""
        calls = max(_CALLS, _SCANNED_BASES * len(self.positions))
        for base in self._until_finished(islice(self._fresh(), 200), calls):
            self._flip(base, self.positions, 1, fresh=True)

    def around(self, base: Problem, most: int) -> None:
        """Flip the outermost symbols of one input, and up to `most` others."""
        chosen = self.rng.permutation(len(self.positions))[:most].tolist()
        self._flip(base, {*chosen, *self._corners(2)}, 1)

    def complete(self, most: int) -> None:
        """Flip every symbol of the best witnesses, whose rare inputs may show much more."""
        for _, witness in self.found.leading()[:most]:
            for base in self.found.both_inputs(witness):
                self._flip(base, self.positions, 1)

    def count(self) -> None:
        """Flip every symbol of a few more inputs, to count the fan-in."""
        self.complete(1)
        for base in islice(self._fresh(), _COUNTED_BASES):
            if 2 * self.found.fan_in < len(self.positions):
                self._flip(base, self.positions, 1)

    def hill_climb(self) -> None:
        """Mutate the best witnesses near their flipped input or their output, to widen them."""
        last_gain, best = self.found.calls, self.found.widest
        leading = self.found.leading()
        while leading and not self.found.is_finished and self.found.calls - last_gain < _CALLS // 3:
            output, witness = leading[self.rng.integers(len(leading))]
            flat, position = witness.problem.flat, witness.position
            if self.rng.random() < 0.5:
                changed, position = self._column(position, 0), int(self._column(position, 2)[0])
            else:
                changed = self._column(output, 2)
            for k in changed:
                values = self.found.ranges[k]
                flat[k] = values[self.rng.integers(len(values))]
            self._flip(self.found.problem(flat), [position], 3)
            if [w.diameter for w in self.found.widest] != [w.diameter for w in best]:
                last_gain, best = self.found.calls, self.found.widest
                leading = self.found.leading()

    def bisect(self, output: int, position: int) -> None:
        """Look for one dependency that chance would miss, such as the end of a long carry.

        Two inputs that differ in the output are made equal a symbol at a time, while it differs.
        """
        found, rng = self.found, self.rng
        places = [(k - span[0], k) for span in self._spans for k in span if k != position]
        order = [k for _, k in sorted(places)]
        ends = np.array([[values[end] for values in found.ranges] for end in (0, -1)])
        for turn in range(_BISECTIONS):
            pair = ends.copy()
            if turn % 3 == 2:
                pair = np.array([[rng.choice(values) for values in found.ranges] for _ in ends])
            for k in order[:: 1 if turn % 4 == 3 else -1]:
                for value in rng.permutation(found.ranges[k])[:_VALUES]:
                    pair[:, k] = value
                    if np.ptp(found.solve(pair)[:, output]):
                        break
                else:
                    break
            else:
                self._flip(found.problem(pair[0]), self.positions, _VALUES)
                found.flip(
                    found.problem(pair[0]), [(position, int(pair[1, position]))], fresh=False
                )
                return

    def _column(self, position: int, jitter: int) -> list[int]:
        """The symbols of all inputs at about this symbol's place in its own, in random order."""
        first = max(span[0] for span in self._spans if span[0] <= position)
        place = position - first + int(self.rng.integers(-jitter, jitter + 1))
        column = [span[min(max(place, 0), len(span) - 1)] for span in self._spans]
        self.rng.shuffle(column)
        return column

    def _fresh(self) -> Iterator[Problem]:
        signature = self.task.signature
        structured = structured_problems(signature, self.sizes, self.rng)

        def endless() -> Iterator[Problem]:
            while True:
                drawn = random_problem(self.task, self.sizes, self.rng)
                is_right = drawn.sizes == self.sizes
                yield drawn if is_right else uniform_problem(signature, self.sizes, self.rng)
                yield next(structured)

        hard = (p for p in self.task.hard_problems(self.sizes) if p.sizes == self.sizes)
        return chain(hard, endless())

    def _until_finished(self, items: Iterable[T], calls: int) -> Iterator[T]:
        last = self.found.calls + calls
        for item in items:
            if self.found.is_finished or self.found.calls > last:
                return
            yield item

    def _corners(self, depth: int) -> set[int]:
        """The positions within `depth` of a corner of each input."""
        return {
            int(numbers[index])
            for numbers in self._numbers
            for index in product(*({*range(n)[:depth], *range(n)[-depth:]} for n in numbers.shape))
        }

    def _flip(
        self, base: Problem, positions: Iterable[int], tries: int, *, fresh: bool = False
    ) -> None:
        """Try up to `tries` other values at each position."""
        flat, ranges, changes = base.flat.tolist(), self.found.ranges, []
        ordered = sorted(positions)
        others = [len(ranges[position]) - 1 for position in ordered]
        bounds = [count for count in others if count > tries for _ in range(tries)]
        drawn = iter(self.rng.integers(bounds).reshape(-1, tries).tolist() if bounds else ())
        for position, count in zip(ordered, others, strict=True):
            values = ranges[position]
            after = values.index(flat[position]) + 1
            for shift in range(count) if count <= tries else set(next(drawn)):
                changes.append((position, values[(after + shift) % len(values)]))
        self.found.flip(base, changes, fresh=fresh)
