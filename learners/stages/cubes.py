"""Cover the windows that always had one answer with a few *cubes*.

A cube gives some of a window's fields a set of values, and ignores the rest. So it also decides
windows that were never seen.
"""

from dataclasses import dataclass

import numpy as np

from spacetime import Bools, Floats, Ints

_VALUES, _MISSES = 4096, 6
MIXED = -1
"""The label of a window that has had two answers, and the verdict of no cube."""


@dataclass(frozen=True, eq=False)
class Cube:
    tests: dict[int, Bools]
    """By field, whether each value is allowed."""
    answer: int
    support: int = 0

    def covers(self, windows: Ints) -> Bools:
        found = np.ones(windows.shape[1], bool)
        for field, allowed in self.tests.items():
            found &= allowed[windows[field]]
        return found


def verdicts(cubes: list[Cube], windows: Ints) -> Ints:
    """Return the least answer of the cubes that cover each window (fields, windows)."""
    found = np.full(windows.shape[1], MIXED)
    for cube in sorted(cubes, key=lambda cube: -cube.answer):
        found[cube.covers(windows)] = cube.answer
    return found


def cover(
    windows: Ints, labels: Ints, counts: Ints, wanted: Bools, least: Floats, most: int
) -> list[Cube]:
    """Return cubes for the `wanted` windows, none of which covers a window with another label.

    A cube is left out if it covers fewer cells than `least` has for its answer.
    """
    found, wanted = list[Cube](), wanted & (labels != MIXED)
    misses = 0
    while wanted.any() and len(found) < most and misses < _MISSES:
        seed = int(np.where(wanted, counts, -1).argmax())
        is_own = labels == labels[seed]
        tests = _tests(windows[:, seed], windows[:, ~is_own], windows[:, is_own], counts[is_own])
        is_covered = Cube(tests, 0).covers(windows)
        wanted &= ~is_covered
        if (support := int(counts[is_covered].sum())) >= least[labels[seed]]:
            found.append(Cube(tests, int(labels[seed]), support))
        else:
            misses += 1
    return _irredundant(found, windows)


def _irredundant(cubes: list[Cube], windows: Ints) -> list[Cube]:
    """Return the cubes without any whose windows the others cover, the narrowest going first."""
    covered = {cube: cube.covers(windows) for cube in cubes}
    times = np.sum(list(covered.values()), 0)
    for cube in sorted(cubes, key=lambda cube: covered[cube].sum()):
        if (times[covered[cube]] > 1).all():
            times -= covered.pop(cube)
    return list(covered)


def _tests(seed: Ints, others: Ints, own: Ints, counts: Ints) -> dict[int, Bools]:
    """Return a cube round the seed: few fields, each with the values that cover more of `own`."""
    agrees, helps = others == seed[:, None], own == seed[:, None]
    # The cell's own symbol is always tested, or a cube would count on others to have fired first.
    fields, left, kept = [0], agrees[0], counts * helps[0] * 1.0
    while left.any():  # take the field that shuts out the most for what it loses
        passed, gains = agrees[:, left].sum(1), helps @ kept
        shut = np.log((left.sum() + 0.5) / (passed + 0.5))
        fields.append(
            field := int((shut / (np.log((kept.sum() + 1) / (gains + 1)) + 0.1)).argmax())
        )
        left, kept = left & agrees[field], kept * helps[field]
    for field in fields[:0:-1]:
        if not agrees[[k for k in fields if k != field]].all(0).any():
            fields.remove(field)
    tests = {field: np.arange(_VALUES) == seed[field] for field in sorted(fields)}
    for field in [*tests] * 2:
        rest = Cube({k: allowed for k, allowed in tests.items() if k != field}, 0)
        tests[field][own[field, rest.covers(own)]] = True
        tests[field][others[field, rest.covers(others)]] = False
    return tests
