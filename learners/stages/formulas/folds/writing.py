"""Write a fold in the notation."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from spacetime import Alphabet, Array, Expr, Floats, Substrate, where
from spacetime.learners.stages.formulas.folds.lines import input_name
from spacetime.learners.stages.formulas.folds.names import role
from spacetime.learners.stages.formulas.folds.registers import (
    ANSWER,
    BEFORE,
    FINAL,
    FIRST,
    OWN,
    OWN_EARLIER,
    ZERO,
    Fold,
    Register,
)
from spacetime.learners.stages.formulas.operations import formula
from spacetime.search import AutomatonWriter, CellularSpace

_MOST_STATES, _MOST_WINDOWS = 32, 100_000
_Values = range | type[int] | Alphabet


class FoldWriter:
    """Makes an array of each register. One that is shown to take few values gets only those."""

    def __init__(self, space: CellularSpace, fold: Fold) -> None:
        self._space, self._fold, self._writer = space, fold, AutomatonWriter(space)
        self._meanings, self._names = dict[str, Expr](), set[str]()
        self._letters, self._values = dict[str, Sequence[str]](), dict[str, Floats]()
        self._arrays = dict[str, Array]()
        for number, slot in enumerate(space.input_slots):
            name, alphabet = input_name(number), slot.array.alphabet
            self._meanings[name] = self._writer.input(number)
            if alphabet.letters:
                self._letters[name] = alphabet.letters
            if alphabet.is_finite:
                self._values[name] = alphabet.readable * 1.0

    def substrate(self) -> Substrate:
        *hidden, answer = self._fold.registers
        read = {name for register in self._fold.registers for name in register.step.names}
        for register in hidden:
            array = self._input_in_place(register) or self._swept(register, *self._kind(register))
            self._arrays[register.name] = array
            self._meanings[register.name] = array[self._writer.cell]
            if register.name + BEFORE in read:
                self._meanings[register.name + BEFORE] = self._brought(array, register)
            if register.name + FINAL in read:
                final = self._handed_back(array, register.direction)
                self._meanings[register.name + FINAL] = final[self._writer.cell]
        return self._writer.read_from([self._holder(answer)])

    def _holder(self, answer: Register) -> Array:
        """Return the register from which the answer is read."""
        writer, alphabet = self._writer, self._space.output_slots[0].array.alphabet
        kind = alphabet if alphabet.is_finite else int
        if not self._space.has_one_answer:
            return self._swept(answer, ANSWER, kind)
        # The answer may have a cell of its own, past the last input.
        is_past = (self._space.at(self._space.signature.equal_sizes(2)).inputs < 0).any()
        offset = (-answer.direction if is_past else 0,)
        if not answer.step.names <= self._arrays.keys():
            self._arrays[ANSWER] = self._swept(answer, *self._kind(answer))
            answer = Register(ANSWER, formula(ANSWER), answer.direction)
        reads = {name: writer.beside(self._arrays[name], offset) for name in answer.step.names}
        value = answer.step.write(reads)
        if alphabet.is_finite and not (value.is_bit() and alphabet.holds(np.arange(2)).all()):
            # In the other cells, the formula may give something that is no answer.
            value = where(writer.is_outside((answer.direction,)), value, alphabet.values[0])
        holder = self._new(ANSWER, kind)
        holder[writer.cell] = value
        return holder

    def _kind(self, register: Register) -> tuple[str, range | type[int]]:
        """Return its name, and its values."""
        name = role(register, self._letters) + "_back" * (register.direction < 0)
        if (values := _reachable(register, self._values)) is None:
            return name, int
        self._values |= {register.name + view: values for view in ("", BEFORE, FINAL)}
        return name, range(int(values[0]), int(values[-1]) + 1)

    def _input_in_place(self, register: Register) -> Array | None:
        """Return the input, if the register only copies it and it lies along the cells as it is."""
        for number, slot in enumerate(self._space.input_slots):
            is_copy = str(register.step) == input_name(number) and len(slot.array.shape) == 1
            if is_copy and str(self._writer.input(number)) == str(slot.array[self._writer.cell]):
                self._kind(register)
                return slot.array
        return None

    def _new(self, name: str, values: _Values) -> Array:
        names = (name if k == 1 else f"{name}_{k}" for k in range(1, len(self._names) + 2))
        self._names.add(name := next(some for some in names if some not in self._names))
        return self._writer.register(name, values)

    def _swept(self, register: Register, name: str, values: _Values) -> Array:
        array, writer = self._new(name, values), self._writer
        meanings = self._meanings | {FIRST: writer.is_outside((-register.direction,))}
        if {OWN, OWN_EARLIER} & register.step.names:
            meanings[OWN] = self._brought(array, register)
        if OWN_EARLIER in register.step.names:
            earlier = self._new(f"{name}_before", int)
            earlier[writer.cell] = meanings[OWN]
            meanings[OWN_EARLIER] = self._brought(earlier, register)
        array[writer.cell] = register.step.write(meanings)
        return array

    def _brought(self, array: Array, register: Register) -> Expr:
        offset = (-register.direction,)
        read = self._writer.beside(array, offset)
        if register.start == ZERO:
            return read
        return where(self._writer.is_outside(offset), register.start.write(self._meanings), read)

    def _handed_back(self, array: Array, direction: int) -> Array:
        """Return a register in which every cell has the array's value at the end of its sweep."""
        writer, final = self._writer, self._new(f"final_{array.name}", array.alphabet)
        is_end, onward = writer.is_outside((direction,)), writer.beside(final, (direction,))
        final[writer.cell] = where(is_end, array[writer.cell], onward)
        return final


def _reachable(register: Register, known: Mapping[str, Floats]) -> Floats | None:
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
