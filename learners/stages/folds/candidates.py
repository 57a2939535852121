"""The hidden registers that the search tries, the simplest first, one for each behaviour."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import combinations, islice, permutations, product

import numpy as np

from spacetime import Floats, Ints
from spacetime.learners.stages.folds.evidence import InputFacts
from spacetime.learners.stages.folds.lines import StackedLines, input_name
from spacetime.learners.stages.folds.registers import (
    ANSWER,
    BEFORE,
    OWN,
    Accumulator,
    needed,
    run,
)
from spacetime.search.formulas.enumeration import TermBank, behaviours
from spacetime.search.formulas.operations import Formula, formula

_PARENT = "parent"
_EXTRA_WEIGHTS = {"*": 1.0, "%": 1.0, "gap": 0.5, "==": -1.0, "!=": 0.5, "<": -1.0, "where": -1.0}
_PROBE, _MOST_THRESHOLDS, _COMMON_TESTS, _MOST_STEPS = 400, 20, 14, 2500
_ON_THE_ANSWER, _PARENT_WEIGHT = 400, 3
Columns = Mapping[str, Floats]
Step = tuple[Formula, float]
"""A step, and the value from which it starts."""


def weight(step: Formula) -> float:
    """Return a size in which comparisons count less, and products and odd constants more."""
    if step.args:
        return 1 + _EXTRA_WEIGHTS.get(str(step.head), 0) + sum(map(weight, step.args))
    if isinstance(step.head, str):
        return 1.5 if step.head.endswith(BEFORE) else 1
    return 1 + min(math.log2(max(abs(step.head), 1)), 2) * 0.75 + (step.head < 0)


def _steps(terms: Sequence[Formula], tests: Sequence[Formula]) -> Iterator[Step]:
    """Yield each kind of step, on these terms. No test is the negation of another."""
    own, one, zero = formula(OWN), formula(1), formula(0)
    up, down = formula("+", own, 1), formula("-", own, 1)
    amounts = [term for term in terms if term.names and not term.args]
    amounts = [term for term in amounts if not str(term).endswith(BEFORE)]
    for term in terms:
        yield formula("max", own, term), -math.inf
        yield formula("min", own, term), math.inf
        yield formula("+", own, term), 0
    for term in (one, *amounts):
        yield formula("-", term, own), 0
    for term, modulus in product((one, *amounts, *tests[:_COMMON_TESTS]), (2, 3)):
        yield formula("%", formula("+", own, term), modulus), 0
    for a, b in combinations(tests[:_COMMON_TESTS], 2):
        for name in ("-", "*", "<"):
            yield formula("+", own, formula(name, a, b)), 0
        yield formula("+", own, formula("<", b, a)), 0
    moves = [up, down, *(formula(name, own, x) for x in amounts for name in ("+", "-"))]
    walks = [formula("where", test, *ways) for test in tests for ways in ((up, down), (down, up))]
    for move, floor, name in product([*moves, *walks], (zero, *amounts), ("max", "min")):
        yield formula(name, move, floor), 0
        if floor.names:
            yield formula(name, move, floor), -math.inf if name == "max" else math.inf
    arms = [own, zero, one, *moves, *amounts]
    arms += [formula(name, own, x) for x in amounts for name in ("max", "min")]
    on_own = [formula("<", 0, own), *(formula(c, own, x) for x in amounts for c in ("==", "<"))]
    for test, (a, b) in product([*tests, *on_own], permutations(arms, 2)):
        if OWN in a.names | b.names:
            yield (step := formula("where", test, a, b)), 0
            if {a.head, b.head} & {"min"} or {a, b} == {up, zero}:
                yield step, math.inf
            if {a.head, b.head} & {"max"}:
                yield step, -math.inf


@cache
def ranked_steps(inputs: tuple[InputFacts, ...], *, has_parent: bool) -> list[Step]:
    """Return the steps that read only inputs, or those that read one other register too."""
    rng, columns, letters = np.random.default_rng(0), dict[str, Floats](), set[str]()
    for slot, given in enumerate(inputs):
        name = input_name(slot)
        for column in [name] if has_parent else [name, name + BEFORE]:
            columns[column] = rng.choice(given.values, _PROBE) * 1.0
            letters |= {column} if given.has_letters else set()
    if has_parent:
        columns |= {name: rng.integers(-4, 5, _PROBE) * 1.0 for name in (_PARENT, _PARENT + BEFORE)}
    bank = TermBank(columns, leaves=2, letters=letters)
    terms = [term for term in bank if str(term) not in letters and (term.names or term.head == 1)]
    for slot, given in enumerate(inputs):
        codes = () if given.has_letters or has_parent else given.values[:_MOST_THRESHOLDS]
        terms += [formula(c, input_name(slot), k) for k in codes for c in ("==", "<")]
    terms.sort(key=weight)
    steps = _steps(terms, _tests(terms, columns))
    kept = (step for step in steps if not has_parent or _reads_parent(step[0]))
    return sorted(kept, key=lambda step: weight(step[0]))[:_MOST_STEPS]


def _reads_parent(step: Formula) -> bool:
    return bool({_PARENT, _PARENT + BEFORE} & step.names)


def _tests(terms: Sequence[Formula], columns: Columns) -> list[Formula]:
    """Return the terms that are 0 or 1, without repeats or negations."""
    found = dict[bytes, Formula]()
    for term in terms:
        if set(np.unique(values := term.compute(columns))) == {0, 1}:
            found.setdefault((values == values[0]).tobytes(), term)
    return list(found.values())


class Pool:
    """Candidate registers that sweep one way, with their values in some cells of some lines."""

    def __init__(
        self, lines: StackedLines, cells: Ints, inputs: Sequence[InputFacts], direction: int
    ) -> None:
        self._lines, self._cells, self._inputs = lines, cells, tuple(inputs)
        self.direction, self._prefix = direction, "f" if direction > 0 else "b"
        self.registers = list[Accumulator]()
        self.weights = list[float]()
        """Of each register, with those that it reads."""
        self.values = list[np.ndarray]()
        self.named = dict[str, Accumulator]()
        self._seen = set[int]()
        self._columns, self._meanings = dict(lines.inputs), dict[str, Formula]()
        for name in lines.inputs:
            # The first cell is its own neighbour, so that it shows no rise or change.
            copy = Accumulator(f"{self._prefix}{name}", formula(name), direction, formula(name))
            self._columns |= copy.views(lines, lines.inputs[name])
            self._meanings[name + BEFORE] = formula(copy.name + BEFORE)
            self._seen.clear()  # steps read each copy, so it is kept even if two inputs are equal
            self._keep(copy, lines.inputs[name], 1)
        self._depth = 0
        self._first_level = range(0)

    def grow(self, depth: int, most: int) -> None:
        """Add the registers that read only inputs, and some that read one of those.

        A simpler parent gets more steps, and the first `depth` parents get any. A register is left
        out if its size, with its parent's, is over `most`.
        """
        if not self._first_level:
            first = len(self.registers)
            for step, start in ranked_steps(self._inputs, has_parent=False):
                if step.size <= most:
                    self._try(step.substitute(self._meanings), start, self._columns, weight(step))
            self._first_level = range(first, len(self.registers))
        for rank, number in enumerate(self._first_level[:depth], 1):
            parent, steps = self.registers[number], ranked_steps(self._inputs, has_parent=True)
            done, due = (int((some / rank) ** (2 / 3)) for some in (self._depth, depth))
            if new := [step for step in steps[done:due] if step[0].size + parent.size < most]:
                columns = run(needed([parent.name], self.named), self._lines)
                meanings = {_PARENT + view: formula(parent.name + view) for view in ("", BEFORE)}
                for step, start in new:
                    total = self.weights[number] + weight(step)
                    self._try(step.substitute(meanings), start, columns, total)
        self._depth = depth

    def add_readers_of_the_answer(self) -> None:
        """Add registers that read the answer in the cell before, which must be known everywhere."""
        before = self._lines.brought(self._lines.answers, self.direction, 0)
        columns, meanings = (
            self._columns | {ANSWER + BEFORE: before},
            {_PARENT: formula(ANSWER + BEFORE)},
        )
        steps = ranked_steps(self._inputs, has_parent=True)
        kept = (step for step in steps if _PARENT + BEFORE not in step[0].names)
        for step, start in islice(kept, _ON_THE_ANSWER):
            self._try(step.substitute(meanings), start, columns, weight(step) + _PARENT_WEIGHT)

    def _try(self, step: Formula, start: float, columns: Columns, total: float) -> None:
        name = f"{self._prefix}{len(self.registers)}"
        register = Accumulator(name, step, self.direction, formula(start))
        values = register.sweep(self._lines, columns)
        if not np.isnan(values).any() and values.min() < values.max():
            self._keep(register, values, total)

    def _keep(self, register: Accumulator, values: Floats, total: float) -> None:
        """Keep the register, unless it or its negation behaves as one that is kept."""
        sign = -1.0 if values[(values != 0).argmax()] < 0 else 1.0
        if (key := int(behaviours(sign * values))) not in self._seen:
            self._seen.add(key)
            self.registers.append(register)
            self.weights.append(total)
            self.values.append((values[self._cells] + 0.0).astype(np.float32))
            self.named[register.name] = register
