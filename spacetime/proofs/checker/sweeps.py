"""List all that can happen in a cell of a sweep, at any size.

In a sweep the registers fill one lattice, and a cell reads only earlier cells. A cell holds a few
elements of the inputs, its `digits`. Along each of its `channels` it sends a *message*: some
registers, and how many values each of its digits can have. An element of an output is read from
one cell, and `emissions` says which elements a cell may give.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from itertools import product
from typing import Generic, NamedTuple, TypeAlias, TypeVar

from spacetime.proofs.checker.fields import NotCheckedError, Untrusted, quoted, require
from spacetime.proofs.checker.formulas import Term, at, axis_names, names_in, read_formulas
from spacetime.proofs.checker.positions import Point, SizeValues, cases, constant
from spacetime.proofs.checker.rules import ArrayElement, DefinedArray, PlainArray, PlainRule

SWEEP_FIELDS = ("direction", "digits", "channels", "emissions")
MOST_SITUATIONS, LONGEST_OFFSET = 1 << 26, 64

Integers: TypeAlias = tuple[int, ...]
Marks = TypeVar("Marks", bound=Hashable)


@dataclass(frozen=True)
class Indexed:
    """An element of an array, as formulas of a cell's position."""

    array: str
    index: tuple[Term, ...]

    def element(self, sizes: SizeValues, cell: Point) -> ArrayElement:
        return ArrayElement(self.array, at(self.index, sizes, cell))


@dataclass(frozen=True)
class PlainChannel:
    offset: Integers
    """From the receiver to the sender."""
    shared: Integers
    """The numbers of digits that both cells hold. What a message means may depend on those."""
    registers: tuple[str, ...]


class HeldDigit(NamedTuple):
    number: int


class NearRegister(NamedTuple):
    name: str
    offset: Integers


Feed: TypeAlias = int | HeldDigit | NearRegister
"""Where a port's value comes from, as its cell sees that. An integer is the value itself."""


class CellWiring(NamedTuple):
    alphabets: tuple[Sequence[int], ...]
    """The values that each digit can have. One that lies outside its array is 0."""
    feeds: tuple[tuple[Feed, ...], ...]
    """By register, and then by port."""
    regions: tuple[bool, ...]


class PlainKind(NamedTuple):
    """All that a cell's position decides."""

    wiring: CellWiring
    senders: tuple[CellWiring | None, ...]
    has_receiver: tuple[bool, ...]
    emitted: tuple[tuple[int, tuple[Feed, ...]], ...]
    """The number of each emission that the cell gives, with the feeds of its ports."""


@dataclass(frozen=True)
class Situation(Generic[Marks]):
    """One thing that can happen in a cell."""

    digits: Integers
    topics: Sequence[Integers]
    """For each channel, its number and then the digits that it shares."""
    received: Sequence[Integers | None]
    sent: Sequence[Integers | None]
    """None where the lattice has no cell at the channel's other end."""
    outputs: dict[int, int]
    """By the number of the emission."""
    marks: Marks


@dataclass(frozen=True)
class PlainSweep:
    rule: PlainRule
    digits: tuple[Indexed, ...]
    channels: tuple[PlainChannel, ...]
    emissions: tuple[Indexed, ...]
    regions: tuple[Term, ...] = ()
    """Conditions on a cell's position, by which its messages are kept apart."""

    @cached_property
    def axes(self) -> int:
        return len(self.rule.registers[0].shape)

    def inside(self, sizes: SizeValues, cell: Point) -> bool:
        return self.rule.has(self.rule.registers[0].name, sizes, cell)

    def emitter(self, element: ArrayElement, sizes: SizeValues) -> int | tuple[Point, int]:
        """Return an output element's value if it is constant, or else its cell and emission."""
        output = self.rule.defined[element.array]
        sources = [self.rule.source(port, sizes, element.point) for port in output.ports]
        read = next((source for source in sources if not isinstance(source, int)), None)
        if read is None:
            return output.compute([source for source in sources if isinstance(source, int)])
        is_register = any(register.name == read.array for register in self.rule.registers)
        require(is_register, f"the output {quoted(output.name)} reads what is not a register")
        for number, emission in enumerate(self.emissions):
            if emission.array == element.array and emission.element(sizes, read.point) == element:
                return read.point, number
        raise NotCheckedError(f"no emission gives some element of {quoted(output.name)}")

    def situations(self, marks: Callable[[SizeValues, Point], Marks]) -> Iterator[Situation[Marks]]:
        """Yield all that can happen in a cell, with what `marks` says of the cell's position.

        Every kind of cell is run on every choice of digits, and on every message that cells wired
        like its senders have sent, until nothing new is sent. By induction along the sweep, each
        cell of each run is then in one of these situations.
        """
        for output in self.rule.outputs:
            cases(partial(self._require_emitter, output), self.rule.least, len(output.shape))
        kinds = cases(
            lambda sizes, cell: (
                (self._kind(sizes, cell), marks(sizes, cell)) if self.inside(sizes, cell) else None
            ),
            self.rule.least,
            self.axes,
        )
        choices = sum(math.prod(map(len, kind.wiring.alphabets)) for kind, _ in kinds)
        _require_few(choices)
        # Wirings are slow to hash, so each is known by a number.
        numbers: dict[Hashable, int] = defaultdict(lambda: len(numbers))
        messages = defaultdict[tuple[Integers, int], set[Integers]](set)
        deciders = cache(lambda wiring, emitted: cache(partial(self._decided, wiring, emitted)))
        done, count, is_growing = set[Hashable](), 0, True
        while is_growing:
            is_growing = False
            for kind, marked in kinds:
                own, decide = numbers[kind.wiring], deciders(kind.wiring, kind.emitted)
                senders = [None if wiring is None else numbers[wiring] for wiring in kind.senders]
                alike = numbers[kind._replace(senders=()), marked]
                for digits in product(*kind.wiring.alphabets):
                    topics = self._topics(digits)
                    heard = [
                        frozenset([None] if sender is None else messages[topic, sender])
                        for topic, sender in zip(topics, senders, strict=True)
                    ]
                    if (case := (alike, digits, *heard)) in done:
                        continue
                    done.add(case)
                    is_growing = True
                    _require_few(count := count + math.prod(map(len, heard)))
                    for received in product(*heard):
                        said, outputs = decide(digits, received)
                        pairs = zip(said, kind.has_receiver, strict=True)
                        sent = [message if is_heard else None for message, is_heard in pairs]
                        for topic, message in zip(topics, sent, strict=True):
                            if message is not None:
                                messages[topic, own].add(message)
                        yield Situation(digits, topics, received, sent, outputs, marked)

    def _topics(self, digits: Integers) -> list[Integers]:
        return [(k, *(digits[d] for d in c.shared)) for k, c in enumerate(self.channels)]

    def _require_emitter(self, output: DefinedArray, sizes: SizeValues, index: Point) -> None:
        if self.rule.has(output.name, sizes, index):
            self.emitter(ArrayElement(output.name, index), sizes)

    def _kind(self, sizes: SizeValues, cell: Point) -> PlainKind:
        senders, has_receiver, emitted = [], [], []
        for channel in self.channels:
            pairs = list(zip(cell, channel.offset, strict=True))
            sender = tuple(place + step for place, step in pairs)
            senders.append(self._wiring(sizes, sender) if self.inside(sizes, sender) else None)
            has_receiver.append(self.inside(sizes, tuple(place - step for place, step in pairs)))
        for number, emission in enumerate(self.emissions):
            element = emission.element(sizes, cell)
            is_element = self.rule.has(element.array, sizes, element.point)
            if is_element and self.emitter(element, sizes) == (cell, number):
                output = self.rule.defined[element.array]
                emitted.append((number, self._feeds(output, sizes, element.point, cell, [])))
        wiring = self._wiring(sizes, cell)
        return PlainKind(wiring, tuple(senders), tuple(has_receiver), tuple(emitted))

    def _wiring(self, sizes: SizeValues, cell: Point) -> CellWiring:
        held = [digit.element(sizes, cell) for digit in self.digits]
        alphabets = tuple(
            self.rule.arrays[name].values if self.rule.has(name, sizes, index) else (0,)
            for name, index in held
        )
        feeds = tuple(self._feeds(own, sizes, cell, cell, held) for own in self.rule.registers)
        return CellWiring(alphabets, feeds, tuple(map(bool, at(self.regions, sizes, cell))))

    def _feeds(
        self,
        array: DefinedArray,
        sizes: SizeValues,
        index: Point,
        cell: Point,
        held: Sequence[ArrayElement],
    ) -> tuple[Feed, ...]:
        """Return the feeds of one element's ports, as seen from the cell that holds `held`."""
        feeds: list[Feed] = []
        for port in array.ports:
            source = self.rule.source(port, sizes, index)
            if isinstance(source, int):
                feeds.append(source)
            elif source.array in self.rule.defined:
                pairs = zip(source.point, cell, strict=True)
                offset = tuple(constant(there - here, "a read's offset") for there, here in pairs)
                feeds.append(NearRegister(source.array, offset))
            elif source in held:
                feeds.append(HeldDigit(held.index(source)))
            else:
                raise NotCheckedError(f"{quoted(array.name)} reads a digit that its cell lacks")
        return tuple(feeds)

    def _decided(
        self,
        wiring: CellWiring,
        emitted: Sequence[tuple[int, tuple[Feed, ...]]],
        digits: Integers,
        received: Sequence[Integers | None],
    ) -> tuple[list[Integers], dict[int, int]]:
        """Return a cell's message on each channel, and its outputs."""
        here = (0,) * self.axes
        known: dict[Feed, int] = {0: 0, 1: 1}
        known.update((HeldDigit(number), digit) for number, digit in enumerate(digits))
        for channel, message in zip(self.channels, received, strict=True):
            for name, told in zip(channel.registers, message or (), strict=False):
                known[NearRegister(name, channel.offset)] = told

        def computed(array: DefinedArray, feeds: Sequence[Feed]) -> int:
            try:
                window = [known[feed] for feed in feeds]
            except KeyError:
                fault = "reads a register that no channel brings, or that is computed later"
                raise NotCheckedError(f"{quoted(array.name)} {fault}") from None
            return array.compute(window)

        for register, feeds in zip(self.rule.registers, wiring.feeds, strict=True):
            known[NearRegister(register.name, here)] = computed(register, feeds)
        counts = tuple(map(len, wiring.alphabets))
        said = [
            (*(known[NearRegister(name, here)] for name in channel.registers), *counts)
            for channel in self.channels
        ]
        outputs = {
            number: computed(self.rule.defined[self.emissions[number].array], feeds)
            for number, feeds in emitted
        }
        return said, outputs


def _require_few(count: int) -> None:
    require(count <= MOST_SITUATIONS, f"the cells have more than {MOST_SITUATIONS:,} situations")


def read_sweep(given: Untrusted, rule: PlainRule) -> PlainSweep:
    _require_one_lattice(given, rule)
    axes = len(rule.registers[0].shape)
    names = [*rule.least, *axis_names(axes)]
    direction = given["direction"].integers(axes, "axis of the lattice")
    digits = _read_elements(given["digits"], names, rule.inputs, "an input")
    channels = tuple(
        _read_channel(item, rule, digits, direction) for item in given["channels"].items()
    )
    given["channels"].require_distinct([channel.offset for channel in channels], "an offset")
    emissions = _read_elements(given["emissions"], names, rule.outputs, "an output")
    return PlainSweep(rule, digits, channels, emissions)


def _require_one_lattice(given: Untrusted, rule: PlainRule) -> None:
    shapes = {register.shape for register in rule.registers}
    given["registers"].require(len(shapes) == 1, "must all have one shape")
    given["registers"].require(rule.registers[0].shape, "must have an axis")
    given["ticks"].require(rule.ticks == 1, "must be 1 in a sweep")
    outputs = {output.name for output in rule.outputs}
    for array in rule.defined.values():
        for port in array.ports:
            require(not port.previous, f"{quoted(array.name)} reads a previous tick in a sweep")
            require(port.array not in outputs, f"{quoted(array.name)} reads an output")


def _read_elements(
    given: Untrusted, names: Sequence[str], allowed: Sequence[PlainArray], what: str
) -> tuple[Indexed, ...]:
    axes, found = {array.name: len(array.shape) for array in allowed}, []
    for item in given.items():
        array, index = item.items(2)
        name = array.choice(axes, what)
        found.append(Indexed(name, read_formulas(index, names, axes[name], "axis of its array")))
    return tuple(found)


def _read_channel(
    given: Untrusted, rule: PlainRule, digits: Sequence[Indexed], direction: Integers
) -> PlainChannel:
    given.allow_only("offset", "shared", "registers")
    steps = given["offset"].items(len(direction), "axis of the lattice")
    offset = tuple(step.integer(-LONGEST_OFFSET, LONGEST_OFFSET) for step in steps)
    lead = sum(step * along for step, along in zip(offset, direction, strict=True))
    given["offset"].require(lead < 0, "must lead to an earlier cell")
    shared = tuple(item.integer(0, len(digits) - 1) for item in given["shared"].items())
    moving = {name for name, step in zip(axis_names(len(offset)), offset, strict=True) if step}
    used = {name for number in shared for part in digits[number].index for name in names_in(part)}
    given["shared"].require(moving.isdisjoint(used), "has a digit that the sender does not hold")
    known = [register.name for register in rule.registers]
    registers = tuple(item.choice(known, "a register") for item in given["registers"].items())
    given["registers"].require_distinct(registers, "a register")
    return PlainChannel(offset, shared, registers)
