"""List all that can happen in a cell of a sweep, at any size.

In a sweep the registers fill one lattice, and a cell reads only earlier cells. A cell holds a few
elements of the inputs, its `digits`. Along each of its `channels` it sends a *message*: some
registers, and how many values each of its digits can have. An element of an output is read from
one cell, and `emissions` says which elements a cell may give.

A *backward* channel runs against the sweep's direction. What it carries must be computed without
the forward channels, so a first sweep the other way gives all its messages. A forward message also
repeats the backward one that it crosses, which is its *echo*.
"""

from __future__ import annotations

import math
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from itertools import product
from typing import Generic, NamedTuple, TypeAlias, TypeVar

from spacetime.proofs.checker.fields import NotCheckedError, Untrusted, quoted, require
from spacetime.proofs.checker.formulas import Term, at, axis_names, names_in, read_formulas
from spacetime.proofs.checker.positions import Point, SizeValues, cases, constant
from spacetime.proofs.checker.rules import ArrayElement, DefinedArray, PlainArray, PlainRule

SWEEP_FIELDS = ("direction", "digits", "channels", "emissions", "regions")
MOST_SITUATIONS, LONGEST_OFFSET = 1 << 26, 64

Integers: TypeAlias = tuple[int, ...]
MessageSets: TypeAlias = dict[tuple[Integers, int], set[Integers]]
"""By topic and by the number of the sender's wiring, the messages that have been sent."""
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
    is_backward: bool = False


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
    twins: Integers
    """For each digit, the first that is the same element, as a[i] and a[j] are where i == j."""
    feeds: tuple[tuple[Feed, ...], ...]
    """By register, and then by port."""
    regions: tuple[bool, ...]

    def every_choice(self) -> Iterator[Integers]:
        """Yield all the values that the cell's digits can have together."""
        free = [own if self.twins[k] == k else (0,) for k, own in enumerate(self.alphabets)]
        for digits in product(*free):
            yield tuple(digits[twin] for twin in self.twins)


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
    regions: tuple[Term, ...]
    """Conditions on a cell's position, by which its messages are kept apart."""

    @cached_property
    def axes(self) -> int:
        return len(self.rule.registers[0].shape)

    @cached_property
    def echoes(self) -> dict[int, int]:
        """By forward channel, the backward channel between the same two cells, if there is one."""
        numbers = {channel.offset: k for k, channel in enumerate(self.channels)}
        return {
            numbers[opposite]: number
            for number, channel in enumerate(self.channels)
            if channel.is_backward and (opposite := tuple(-k for k in channel.offset)) in numbers
        }

    def message_length(self, number: int) -> int:
        echo = self.message_length(self.echoes[number]) if number in self.echoes else 0
        return len(self.channels[number].registers) + len(self.digits) + echo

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
        messages: MessageSets = defaultdict(set)
        if any(channel.is_backward for channel in self.channels):
            deque(self._closure(kinds, numbers, messages, is_whole=False), maxlen=0)
        yield from self._closure(kinds, numbers, messages, is_whole=True)

    def _closure(
        self,
        kinds: Sequence[tuple[PlainKind, Marks]],
        numbers: dict[Hashable, int],
        messages: MessageSets,
        *,
        is_whole: bool,
    ) -> Iterator[Situation[Marks]]:
        """Add to `messages` until none is new. Unless `is_whole`, use only backward channels."""
        deciders = cache(lambda *cell: cache(partial(self._decided, is_whole, *cell)))
        done, count, is_growing = set[Hashable](), 0, True
        while is_growing:
            is_growing = False
            for kind, marked in kinds:
                own, decide = numbers[kind.wiring], deciders(kind.wiring, kind.emitted)
                senders = [
                    numbers[wiring] if wiring and (is_whole or channel.is_backward) else None
                    for wiring, channel in zip(kind.senders, self.channels, strict=True)
                ]
                alike = numbers[kind._replace(senders=()), marked]
                for digits in kind.wiring.every_choice():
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
                        if (decided := decide(digits, received)) is None:
                            continue
                        said, outputs = decided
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
        regions = tuple(map(bool, at(self.regions, sizes, cell)))
        return CellWiring(alphabets, tuple(map(held.index, held)), feeds, regions)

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
        is_whole: bool,
        wiring: CellWiring,
        emitted: Sequence[tuple[int, tuple[Feed, ...]]],
        digits: Integers,
        received: Sequence[Integers | None],
    ) -> tuple[list[Integers | None], dict[int, int]] | None:
        """Return a cell's message on each channel and its outputs, or None if an echo is wrong."""
        here = (0,) * self.axes
        known: dict[Feed, int] = {0: 0, 1: 1}
        known.update((HeldDigit(number), digit) for number, digit in enumerate(digits))
        for channel, message in zip(self.channels, received, strict=True):
            for name, told in zip(channel.registers, message or (), strict=False):
                known[NearRegister(name, channel.offset)] = told

        def gathered(name: str, feeds: Sequence[Feed]) -> list[int]:
            try:
                return [known[feed] for feed in feeds]
            except KeyError:
                fault = "reads a register that no channel brings, or that is computed later"
                raise NotCheckedError(f"{quoted(name)} {fault}") from None

        for register, feeds in zip(self.rule.registers, wiring.feeds, strict=True):
            if is_whole or all(feed in known for feed in feeds):
                window = gathered(register.name, feeds)
                known[NearRegister(register.name, here)] = register.compute(window)
        counts, said = tuple(map(len, wiring.alphabets)), list[Integers | None]()
        for channel in self.channels:
            own = [known.get(NearRegister(name, here)) for name in channel.registers]
            carried = [content for content in own if content is not None]
            is_known = len(carried) == len(own)
            require(is_known or not channel.is_backward, "each sweep needs the other to go first")
            said.append((*carried, *counts) if is_whole or channel.is_backward else None)
        if not is_whole:
            return said, {}
        for forward, backward in self.echoes.items():
            plain, heard = said[forward] or (), received[forward]
            if heard is not None and heard[len(plain) :] != said[backward]:
                return None
            said[forward] = plain + (received[backward] or ())
        outputs = {}
        for number, feeds in emitted:
            output = self.rule.defined[self.emissions[number].array]
            outputs[number] = output.compute(gathered(output.name, feeds))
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
    regions = read_formulas(given["regions"], names) if "regions" in given else ()
    return PlainSweep(rule, digits, channels, emissions, regions)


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
    given["offset"].require(lead != 0, "must lead to an earlier cell, or to a later one")
    shared = tuple(item.integer(0, len(digits) - 1) for item in given["shared"].items())
    moving = {name for name, step in zip(axis_names(len(offset)), offset, strict=True) if step}
    used = {name for number in shared for part in digits[number].index for name in names_in(part)}
    given["shared"].require(moving.isdisjoint(used), "has a digit that the sender does not hold")
    known = [register.name for register in rule.registers]
    registers = tuple(item.choice(known, "a register") for item in given["registers"].items())
    given["registers"].require_distinct(registers, "a register")
    return PlainChannel(offset, shared, registers, is_backward=lead > 0)
