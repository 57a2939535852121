"""One answer that sums, or takes the extreme of, a term in each cell that looks both ways.

No sub-problem has such an answer's partial results, so the terms are enumerated and tried whole.
"""

import copy
import math
from collections.abc import Iterator
from itertools import combinations

import numpy as np

from spacetime import Ints
from spacetime.learners.stages.folds.candidates import Pool
from spacetime.learners.stages.folds.evidence import Evidence
from spacetime.learners.stages.folds.lines import StackedLines
from spacetime.learners.stages.folds.registers import (
    ANSWER,
    BEFORE,
    FINAL,
    OWN,
    Accumulator,
    Fold,
    needed,
    run,
)
from spacetime.search.formulas.enumeration import TermBank
from spacetime.search.formulas.operations import formula

_SIMPLEST, _LARGEST_STEP, _LINES, _SHORT, _MOST_MATCHES = 5, 5, 14, 7, 2
_AGGREGATES = (("+", np.add, 0), ("max", np.maximum, -math.inf), ("min", np.minimum, math.inf))


def aggregates(evidence: Evidence) -> Iterator[Fold]:
    """Yield the folds that are right, with a term over the inputs and two simple registers."""
    sample, direction = evidence.sample, evidence.direction
    known, names = _simple_registers(evidence)
    columns = run(needed(known, known), sample)
    ends = _varied_ends(sample, direction)
    lines = [np.flatnonzero(sample.end[direction] == end) for end in ends]
    cells, starts = np.concatenate(lines), np.cumsum([0, *map(len, lines[:-1])])
    whole = copy.copy(evidence.every)
    whole.answers = np.where(whole.before[-direction] < 0, whole.answers, np.nan)
    letters = evidence.letters(known.values())
    for pair in combinations(names, 2):
        given = {name: columns[name][cells] for name in (*sample.inputs, *pair)}
        bank = TermBank(given, leaves=3, constants=(0,), letters=letters)
        for name, operation, start in _AGGREGATES:
            is_right = (operation.reduceat(bank.values, starts, 1) == sample.answers[ends]).all(1)
            for number in np.flatnonzero(is_right)[:_MOST_MATCHES]:
                step = formula(name, OWN, bank[number])
                known[ANSWER] = Accumulator(ANSWER, step, direction, formula(start))
                if (fold := Fold(tuple(needed([ANSWER], known)))).is_right(whole):
                    yield fold.with_plain_starts(whole)


def _simple_registers(evidence: Evidence) -> tuple[dict[str, Accumulator], list[str]]:
    """Return the simplest registers in each direction, and the columns that a term may read."""
    known, names, copies = dict[str, Accumulator](), list[str](), len(evidence.inputs)
    for direction in (evidence.direction, -evidence.direction):
        pool = Pool(evidence.sample, np.arange(0), evidence.inputs, direction)
        pool.grow(0, _LARGEST_STEP)
        known |= {register.name: register for register in pool.registers[: copies + _SIMPLEST]}
        names += [register.name + BEFORE for register in pool.registers[:copies]]
        swept = [register.name for register in pool.registers[copies : copies + _SIMPLEST]]
        names += swept + [name + FINAL for name in swept if direction == evidence.direction]
    return known, names


def _varied_ends(lines: StackedLines, direction: int) -> Ints:
    """Return the last cells of a few short lines, with as many different answers as can be had."""
    ends, lengths = np.unique(lines.end[direction], return_counts=True)
    is_short = lengths <= max(_SHORT, np.sort(lengths)[: 2 * _LINES][-1])
    ends, lengths = ends[is_short], lengths[is_short]
    _, answer, counts = np.unique(lines.answers[ends], return_inverse=True, return_counts=True)
    order = np.argsort(np.random.default_rng(0).random(len(ends)) * counts[answer] / lengths**2)
    return np.asarray(ends[order[:_LINES]])
