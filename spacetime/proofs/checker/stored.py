"""Read the rules in a model's file, which is a safetensors file with JSON for metadata."""

import math
import struct
from collections.abc import Mapping
from dataclasses import dataclass

from spacetime.proofs.checker.fields import Untrusted
from spacetime.proofs.checker.formulas import Applied, TableEntry, Term, axis_names, names_in, takes
from spacetime.proofs.checker.rules import (
    DefinedArray,
    PlainArray,
    PlainPort,
    PlainRule,
    read_values,
    slot_names,
)

INTEGER_TYPES = {"I8": "b", "I16": "h", "I32": "i", "I64": "q"}
INTEGER_TYPES |= {"U8": "B", "U16": "H", "U32": "I", "U64": "Q"}


@dataclass(frozen=True)
class StoredModel:
    header: Untrusted
    tensors: bytes
    record: Untrusted
    least: Mapping[str, int]
    """The sizes that its formulas may use."""

    def letters(self) -> tuple[str, ...]:
        """Return how the first input's values are written."""
        values = self.record["inputs"].items()[0]["values"]
        return _stored_letters(values) or tuple(map(str, read_values(values)))

    def rule(self, key: str) -> PlainRule:
        """Return the `automaton`, which `run` uses, or the task's `recurrences`."""
        program = self.record[key]
        program.require(program.content is not None, "is missing: the file holds no such rule")
        inputs, outputs, others = (
            [self._array(item) for item in given.items()]
            for given in (self.record["inputs"], self.record["outputs"], program["arrays"])
        )
        arrays = {array.name: array for array in (*inputs, *outputs, *others)}
        items = [*program["registers"].items(), *program["readouts"].items()]
        defined = [self._definition(item, arrays) for item in items]
        names = sorted(array.name for array in (*inputs, *defined))
        declared = sorted(array.name for array in (*inputs, *outputs, *others))
        program.require(names == declared == sorted(arrays), "must define each array once")
        ticks: Term = 1
        if any(port.previous for array in defined for port in array.ports):
            settles = "must_settle" in program and program["must_settle"].flag()
            program.require(not settles, "runs until it settles, which no certificate covers")
            ticks = self._formula(program["steps"], {})
        by_name = {array.name: array for array in defined}
        answers = tuple(by_name.pop(output.name) for output in outputs)
        return PlainRule(self.least, tuple(inputs), tuple(by_name.values()), answers, ticks)

    def _array(self, given: Untrusted) -> PlainArray:
        letters = _stored_letters(given["values"])
        values = range(len(letters)) if letters else read_values(given["values"])
        shape = tuple(self._formula(length, {}) for length in given["shape"].items())
        return PlainArray(given["name"].text(), values, shape)

    def _definition(self, given: Untrusted, arrays: Mapping[str, PlainArray]) -> DefinedArray:
        own = arrays[given["array"].choice(arrays, "an array")]
        indices = [item.text() for item in given["indices"].items(len(own.shape), "axis")]
        renamed = dict(zip(indices, axis_names(len(indices)), strict=True))
        ports = tuple(self._port(item, renamed, arrays) for item in given["ports"].items())
        slots = slot_names(len(ports))
        body = self._formula(given["body"], {name: name for name in slots})
        given["body"].require(names_in(body) <= set(slots), "depends on more than its ports")
        return DefinedArray(own.name, own.values, own.shape, ports, body)

    def _port(
        self, given: Untrusted, renamed: Mapping[str, str], arrays: Mapping[str, PlainArray]
    ) -> PlainPort:
        source, guard = given.items(2)
        source.require(source.items() and source.items()[-1].items(), "is empty")
        *terms, last = source.items()
        if last.items()[0].content != "read":
            return PlainPort(None, guard=self._formula(source, renamed))
        _, name, previous = last.items(3)
        array, index = arrays[name.choice(arrays, "an array")], self._stack(terms, renamed)
        source.require(len(index) == len(array.shape), "needs an index for each axis")
        return PlainPort(array.name, tuple(index), self._formula(guard, renamed), previous.flag())

    def _formula(self, given: Untrusted, renamed: Mapping[str, str]) -> Term:
        stack = self._stack(given.items(), renamed)
        given.require(len(stack) == 1, "must be one formula")
        return stack[0]

    def _stack(self, terms: list[Untrusted], renamed: Mapping[str, str]) -> list[Term]:
        """Return the formulas in a list of terms, each of which comes after its operands."""
        names, stack = {**{name: name for name in self.least}, **renamed}, list[Term]()

        def taken(term: Untrusted, count: int) -> tuple[Term, ...]:
            term.require(count <= len(stack), "lacks an operand")
            return tuple(reversed([stack.pop() for _ in range(count)]))

        for term in terms:
            match term.content:
                case ["const", _]:
                    stack.append(term.items()[1].integer())
                case ["symbol", _]:
                    stack.append(names[term.items()[1].choice(names, "a known size or index")])
                case ["apply", str(operation), int(count)] if takes(operation, count):
                    stack.append(Applied(operation, taken(term, count)))
                case ["lookup", str(name), _]:
                    shape, entries = self._table(name)
                    origin = term.items()[2].integers(len(shape), "axis")
                    pairs = zip(taken(term, len(shape)), origin, strict=True)
                    index = tuple(Applied("-", (own, low)) if low else own for own, low in pairs)
                    stack.append(TableEntry(shape, entries, index))
                case _:
                    raise term.fault("is not a term of a formula")
        return stack

    def _table(self, name: str) -> tuple[tuple[int, ...], tuple[int, ...]]:
        given = self.header[name]
        code = INTEGER_TYPES[given["dtype"].choice(INTEGER_TYPES, "a type of integer")]
        shape = tuple(length.integer(1) for length in given["shape"].items())
        start, end = (own.integer(0, len(self.tensors)) for own in given["data_offsets"].items(2))
        count = math.prod(shape)
        given.require(end - start == count * struct.calcsize(f"<{code}"), "has the wrong length")
        return shape, struct.unpack_from(f"<{count}{code}", self.tensors, start)


def _stored_letters(given: Untrusted) -> tuple[str, ...]:
    """Return an alphabet's letters or words, or nothing if it is a range."""
    spelled = given.content if isinstance(given.content, str | list) else ()
    return tuple(spelled) if all(isinstance(letter, str) for letter in spelled) else ()


def read_stored_model(contents: bytes, least: Mapping[str, int]) -> StoredModel:
    end = 8 + int.from_bytes(contents[:8], "little")
    header = Untrusted.of_json(contents[8:end], "the file's header")
    metadata = header["__metadata__"]["spacetime"].text(len(contents))
    record = Untrusted.of_json(metadata, "the file's model")
    record["format"].integer(1, 3)
    return StoredModel(header, contents[end:], record, least)
