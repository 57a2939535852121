"""A register that sweeps a line, and a program of such registers.

A register's step reads columns: an input; its own value in the cell before; or another register's
value here, in the cell before, or at the end of that register's sweep. A hidden register may also
read the answer in the cell before.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from spacetime import Floats
from spacetime.learners.stages.folds.lines import StackedLines
from spacetime.search.formulas.operations import Formula, formula

OWN, OWN_EARLIER, FIRST = "own", "own_earlier", "first"
"""A register's own value one cell and two cells before, and whether its sweep starts here."""
_SWEPT = frozenset({OWN, OWN_EARLIER, FIRST})
BEFORE, FINAL = ".before", ".final"
ANSWER = "answer"
ZERO = formula(0)


@dataclass(frozen=True)
class Accumulator:
    name: str
    step: Formula
    direction: int = 1
    start: Formula = ZERO
    """What the first cell of the sweep takes for the value before it."""

    @property
    def size(self) -> int:
        return self.step.size + (self.start != ZERO)

    @property
    def reads(self) -> set[str]:
        """The inputs and the hidden registers that it reads."""
        return {name.partition(".")[0] for name in self.step.names} - _SWEPT - {ANSWER}

    def sweep(self, lines: StackedLines, columns: Mapping[str, Floats]) -> Floats:
        """Return its value in every cell. NaN marks one that is undefined."""
        order, values = lines.order[self.direction], np.empty(len(lines))
        read = dict[str, Floats]()

        def hoisted(part: Formula) -> Formula:
            """Return the formula, with each part that needs no sweep computed for all cells."""
            if part.names & _SWEPT:
                return Formula(part.head, tuple(map(hoisted, part.args)))
            if not part.names:
                return part
            read[name := str(len(read))] = part.compute(columns)[order]
            return formula(name)

        step, start = hoisted(self.step), hoisted(self.start)
        own = earlier = np.broadcast_to(start.compute(read), len(lines))
        for wave in lines.waves:
            count = wave.stop - wave.start
            here: dict[str, Floats | bool] = {name: some[wave] for name, some in read.items()}
            here |= {OWN: own[:count], OWN_EARLIER: earlier[:count], FIRST: not wave.start}
            values[wave] = step.compute(here)
            own, earlier = values[wave], own
        return np.asarray(values[order])

    def views(self, lines: StackedLines, values: Floats) -> dict[str, Floats]:
        """Return the columns that others may read, given its value in every cell."""
        start = self.start.compute(lines.inputs)
        return {
            self.name: values,
            self.name + BEFORE: lines.brought(values, self.direction, start),
            self.name + FINAL: values[lines.end[self.direction]],
        }


def run(
    registers: Iterable[Accumulator], lines: StackedLines, answers_before: Floats | None = None
) -> dict[str, Floats]:
    """Return all the columns. Each register must come after those that it reads.

    One that reads the answer gets `answers_before`, or by default the known answers.
    """
    columns = dict(lines.inputs)
    for register in registers:
        if ANSWER + BEFORE in register.step.names:
            known = lines.brought(lines.answers, register.direction, 0)
            columns[ANSWER + BEFORE] = known if answers_before is None else answers_before
        columns |= register.views(lines, register.sweep(lines, columns))
    return columns


def needed(names: Iterable[str], known: Mapping[str, Accumulator]) -> list[Accumulator]:
    """Return the registers with these names, each after all those that it reads."""
    found = dict[str, Accumulator]()
    for name in sorted(known.keys() & names):
        found |= {r.name: r for r in (*needed(known[name].reads, known), known[name])}
    return list(found.values())


@dataclass(frozen=True)
class Fold:
    """A program: some hidden registers, and then the one that holds the answer."""

    registers: tuple[Accumulator, ...]

    @property
    def size(self) -> int:
        """The sizes of the steps, with one more for each register and each value handed back."""
        finals = {name for r in self.registers for name in r.step.names if name.endswith(FINAL)}
        return sum(1 + register.size for register in self.registers) + len(finals)

    def is_right(self, lines: StackedLines) -> bool:
        """Return whether it gives every known answer, and no register is ever undefined."""
        columns, given = run(self.registers, lines), None
        # Where hidden registers read the answer, each run gets at least one more cell right.
        is_mutual = any(ANSWER + BEFORE in register.step.names for register in self.registers)
        for _ in lines.waves if is_mutual else ():
            if given is not None and np.array_equal(
                given, columns[ANSWER + BEFORE], equal_nan=True
            ):
                break
            columns = run(self.registers, lines, given := columns[ANSWER + BEFORE])
        if any(np.isnan(columns[register.name]).any() for register in self.registers):
            return False
        return bool(((columns[ANSWER] == lines.answers) | np.isnan(lines.answers)).all())

    def with_plain_starts(self, lines: StackedLines) -> "Fold":
        """Start each register from 0, which needs no test for the edge, if the answers stay."""
        fold = self
        for number, register in enumerate(self.registers):
            registers = list(fold.registers)
            registers[number] = replace(register, start=ZERO)
            if register.start != ZERO and (plain := Fold(tuple(registers))).is_right(lines):
                fold = plain
        return fold
