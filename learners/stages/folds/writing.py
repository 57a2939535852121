"""Write a fold in the notation."""

import math
from collections.abc import Collection, Mapping, Sequence

import numpy as np

from spacetime import Alphabet, Array, Expr, Floats, Substrate, where
from spacetime.learners.stages.folds.lines import input_name
from spacetime.learners.stages.folds.names import role
from spacetime.learners.stages.folds.registers import (
    ANSWER,
    BEFORE,
    FINAL,
    FIRST,
    OWN,
    OWN_EARLIER,
    ZERO,
    Accumulator,
    Fold,
)
from spacetime.search import AutomatonWriter, CellularSpace
from spacetime.search.formulas.operations import Formula, formula

_MOST_STATES, _MOST_WINDOWS = 32, 100_000
_Values = range | type[int] | Alphabet


class FoldWriter:
    """Makes an array of each register. One that is shown to take few values gets only those."""

    def __init__(self, space: CellularSpace, fold: Fold) -> None:
        self._space, self._fold, self._writer = space, fold, AutomatonWriter(space)
        self._arrays, self._meanings = dict[str, Array](), dict[str, Expr]()
        self._letters, self._values = dict[str, Sequence[str]](), dict[str, Floats]()
        self._names = set[str]()
        for number, slot in enumerate(space.input_slots):
            name, alphabet = input_name(number), slot.array.alphabet
            self._meanings[name] = self._writer.input(number)
            if alphabet.letters:
                self._letters[name] = alphabet.letters
            if alphabet.is_finite:
                self._values[name] = alphabet.readable * 1.0
        has_spare = (space.at(space.signature.equal_sizes(2)).inputs < 0).any()
        self._spare = fold.registers[-1].direction if has_spare else 0
        """The side on which the one answer has a cell of its own, past the inputs; or 0."""

    def substrate(self) -> Substrate:
        *hidden, answer = self._fold.registers
        read = {name for register in self._fold.registers for name in register.step.names}
        is_readout = answer.step.names <= {r.name for r in hidden} and ANSWER + BEFORE not in read
        swept = hidden if is_readout and self._space.has_one_answer else [*hidden, answer]
        # A step may read the answer, which is made last, so all are made before any is defined.
        made = [register for register in swept if self._declare(register, read)]
        for register in made:
            self._define(register)
        if not self._space.has_one_answer:
            return self._writer.read_from([self._arrays[ANSWER]])
        readout = answer.step if is_readout else formula(ANSWER)
        return self._writer.read_from([self._holder(readout, answer.direction)])

    def _declare(self, register: Accumulator, read: Collection[str]) -> bool:
        """Make its array and the views of it that are `read`. Return whether the array is new."""
        name = role(register, self._letters) + "_back" * (register.direction < 0)
        kind: _Values = int
        if (values := _reachable(register, self._values)) is not None:
            self._values |= {register.name + view: values for view in ("", BEFORE, FINAL)}
            kind = range(int(values[0]), int(values[-1]) + 1)
        if register.name == ANSWER and not self._space.has_one_answer:
            name, kind = ANSWER, self._answer_values
        given = None if register.name == ANSWER else self._input_in_place(register.step)
        array = self._arrays[register.name] = given or self._new(name, kind)
        self._meanings[register.name] = array[self._writer.cell]
        if register.name + BEFORE in read:
            self._meanings[register.name + BEFORE] = self._brought(array, register)
        if register.name + FINAL in read:
            self._meanings[register.name + FINAL] = self._handed_back(array, register.direction)
        return given is None

    def _define(self, register: Accumulator) -> None:
        array, cell = self._arrays[register.name], self._writer.cell
        meanings = self._meanings | {FIRST: self._is_end(-register.direction)}
        if {OWN, OWN_EARLIER} & register.step.names:
            meanings[OWN] = self._brought(array, register)
        if OWN_EARLIER in register.step.names:
            earlier = self._new(f"{array.name}_before", int)
            earlier[cell] = meanings[OWN]
            meanings[OWN_EARLIER] = self._brought(earlier, register)
        array[cell] = register.step.write(meanings)

    def _holder(self, readout: Formula, direction: int) -> Array:
        """Return the register from which the one answer is read."""
        writer, alphabet = self._writer, self._space.output_slots[0].array.alphabet
        reads = {name: writer.beside(self._arrays[name], (-self._spare,)) for name in readout.names}
        value = readout.write(reads)
        if alphabet.is_finite and not (value.is_bit() and alphabet.holds(np.arange(2)).all()):
            # In the other cells, the formula may give something that is no answer.
            value = where(writer.is_outside((direction,)), value, alphabet.values[0])
        holder = self._new(ANSWER, self._answer_values)
        holder[writer.cell] = value
        return holder

    @property
    def _answer_values(self) -> _Values:
        alphabet = self._space.output_slots[0].array.alphabet
        return alphabet if alphabet.is_finite else int

    def _input_in_place(self, step: Formula) -> Array | None:
        """Return the input, if the step only copies it and it lies along the cells as it is."""
        for number, slot in enumerate(self._space.input_slots):
            is_copy = step == formula(input_name(number)) and len(slot.array.shape) == 1
            if is_copy and str(self._writer.input(number)) == str(slot.array[self._writer.cell]):
                return slot.array
        return None

    def _new(self, name: str, values: _Values) -> Array:
        names = (name if k == 1 else f"{name}_{k}" for k in range(1, len(self._names) + 2))
        self._names.add(name := next(some for some in names if some not in self._names))
        return self._writer.register(name, values)

    def _is_end(self, side: int) -> Expr:
        """Return a marker: whether no cell further to this side holds an input."""
        return self._writer.is_outside((side * (2 if side == self._spare else 1),))

    def _brought(self, array: Array, register: Accumulator) -> Expr:
        side = -register.direction
        read = self._writer.beside(array, (side,))
        if register.start == ZERO and side != self._spare:
            return read
        return where(self._is_end(side), register.start.write(self._meanings), read)

    def _handed_back(self, array: Array, direction: int) -> Expr:
        """Return a read of a register that brings each cell the value at the end of a sweep."""
        cell, final = self._writer.cell, self._new(f"final_{array.name}", array.alphabet)
        onward = self._writer.beside(final, (direction,))
        final[cell] = where(self._is_end(direction), array[cell], onward)
        return final[cell]


def _reachable(register: Accumulator, known: Mapping[str, Floats]) -> Floats | None:
    """Return all the values that a register can take, or None unless they are few."""
    names = sorted(register.step.names - {OWN})
    if not known.keys() >= {*names, *register.start.names}:
        return None
    values = np.unique(np.append(register.start.compute(known), 0.0))
    while np.isfinite(values).all() and np.ptp(values) < _MOST_STATES:
        axes = [values, *(known[name] for name in names)]
        if math.prod(map(len, axes)) > _MOST_WINDOWS:
            break
        windows = dict(zip([OWN, *names], np.meshgrid(*axes), strict=True))
        if len(more := np.union1d(values, register.step.compute(windows))) == len(values):
            return values
        values = more
    return None
