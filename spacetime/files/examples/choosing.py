"""Choose the inputs and outputs among a file's fields: by name, by their values, then by order."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise

from spacetime.core.errors import SpacetimeError, shorten
from spacetime.core.examples import ChosenFields
from spacetime.core.notation.signatures import Signature
from spacetime.files.examples import names as roles
from spacetime.files.examples.names import is_named, plain_name, stem
from spacetime.files.examples.sources import FileSettings, RecordSource
from spacetime.files.tables import whole_number
from spacetime.problems.columns import TRUTHS

Sample = Mapping[str, Sequence[str]]

_CONSTANT, _COUNTER, _BOOKKEEPING = "the same in every row", "it numbers the rows", "bookkeeping"
_ROWS_FOR_CONSTANT, _ROWS_FOR_COUNTER = 5, 10
"""In fewer rows, a field may be constant, or count upwards, by chance."""
_OPERANDS = (
    {"a", "b"},
    {"m", "n"},
    {"x", "y"},
    {"left", "right"},
    {"lhs", "rhs"},
    {"first", "second"},
)
_ADVICE = "Name the fields to read with --set output=NAME or --set inputs=A,B (settings in Python)"


def choose_fields(
    source: RecordSource, settings: FileSettings, signature: Signature | None
) -> ChosenFields:
    """Return the fields to read. With a model's `signature`, they are to suit that model."""
    names = source.names
    if signature and all(array.name in names for array in signature.arrays):
        inputs, outputs = ([a.name for a in side] for side in (signature.inputs, signature.outputs))
        return _chosen(source, inputs, outputs, {})
    outputs, inputs = (_listed(text, names) for text in (settings.output, settings.inputs))
    for name in (name for name in outputs + inputs if name not in names):
        if signature is None:  # a model's settings name the fields of its own file
            known = ", ".join(filter(None, names))
            raise SpacetimeError(f"no field is named {name!r}. The fields are {known}")
        outputs, inputs = [], []
    if set(inputs) & set(outputs):
        raise SpacetimeError("an example needs an input and, in another field, an output")
    if inputs and outputs:
        return _chosen(source, inputs, outputs, {})
    return _Chooser(source, signature).choose(inputs, outputs)


def _listed(text: str, names: Sequence[str]) -> list[str]:
    return [text] if text and text in names else re.findall(r"[^,\s](?:[^,]*[^,\s])?", text)


def _chosen(
    source: RecordSource, inputs: list[str], outputs: list[str], reasons: Mapping[str, str]
) -> ChosenFields:
    left_out = {
        name or f"column {place}": reasons.get(name, "not named as an input")
        for place, name in enumerate(source.names, 1)
        if name not in inputs + outputs
    }
    return ChosenFields(
        inputs, outputs, left_out | dict.fromkeys(source.unread, "in some rows only")
    )


class _Chooser:
    """Chooses the fields that the settings leave open."""

    def __init__(self, source: RecordSource, signature: Signature | None) -> None:
        self.source, self.signature, self.sample = source, signature, source.sample()
        self.reasons = {name: why for name in self.sample if (why := _why_idle(name, self.sample))}
        """For each field that seems to be no part of the problem, why."""

    def choose(self, inputs: list[str], outputs: list[str]) -> ChosenFields:
        is_stated = bool(outputs)
        free = [name for name in self.sample if name not in inputs + outputs]
        outputs = outputs or self._named_outputs(free)
        is_by_name = bool(outputs)
        outputs = outputs or self._last_fields(free, needs_input=not inputs)
        rest = [name for name in free if name not in outputs]
        if not inputs and outputs:
            inputs = self._inputs(rest, outputs, is_by_name=is_by_name)
        if not inputs or not outputs:
            raise self._error("an example needs an input and, in another field, an output")
        if not is_stated and self.signature is None:
            self._refuse_counters(inputs, outputs)
        return _chosen(self.source, inputs, outputs, self.reasons)

    def _error(self, cause: str) -> SpacetimeError:
        fields = [
            f"{name} ({self.reasons[name]})" if name in self.reasons else name
            for name in filter(None, self.sample)
        ]
        if not fields:
            return SpacetimeError(cause)
        return SpacetimeError(
            f"{cause}. The fields are {shorten(', '.join(fields), 300)}. {_ADVICE}"
        )

    def _data(self, names: Sequence[str]) -> list[str]:
        return [name for name in names if name not in self.reasons]

    def _named_outputs(self, free: Sequence[str]) -> list[str]:
        """Return the fields whose names say that they are the output, if any do."""
        named = [n for n in free if is_named(n, roles.OUTPUT) and not is_named(n, roles.IDENTIFIER)]
        others = self._data([name for name in free if name not in named])
        if len(others) > 1 and all(stem(n) == "x" or plain_name(n) == "y" for n in others):
            named = named or [name for name in others if plain_name(name) == "y"]
        named = [name for name in named if not is_named(name, roles.GOAL)] or named
        if self.signature is None:
            named = [name for name in named if self.reasons.get(name) != _CONSTANT] or named
        if len(set(map(stem, named))) > 1:
            named = self._data(named) or named
        if len(set(map(stem, named))) > 1:
            raise self._error(f"{' or '.join(named)} may be the output")
        if named and is_named(named[0], roles.GOAL):
            is_ordered = self.source.order == "written"
            later = free[free.index(named[0]) + 1 :] if is_ordered else others
            rivals = [
                n for n in self._data(later) if not is_named(n, roles.INPUT, roles.CIRCUMSTANCE)
            ]
            if rivals and len(others) > 1 and (is_ordered or named[0] != free[-1]):
                raise self._error(f"{named[0]} or {rivals[-1]} may be the output")
        return named if self.source.order == "written" else sorted(named, key=lambda n: (len(n), n))

    def _last_fields(self, free: Sequence[str], *, needs_input: bool) -> list[str]:
        """Return the outputs of a file whose names do not give them."""
        count = len(self.signature.outputs) if self.signature else 1
        wanted = count + needs_input
        data = self._data(free)
        last = [name for name in free if self.reasons.get(name, _CONSTANT) == _CONSTANT][-1:]
        # A last column of `true` says that all the rows are members. It is not a remark on them.
        is_constant = last and last[0] not in data
        if is_constant and (len(data) < wanted or self.sample[last[0]][0].lower() in TRUTHS):
            return last
        for reason in (_BOOKKEEPING, _COUNTER):
            if len(data) < wanted:
                spare = [n for n in free if self.reasons.get(n) == reason and _may_be_data(n)]
                data = [name for name in free if name in data + spare]
        if len(data) < wanted:
            return []
        unnamed = [name for name in data if not is_named(name, roles.INPUT)]
        if len(unnamed) == count:
            return unnamed
        if len(data) > count and self._is_order_doubtful(data):
            raise self._error("neither the names nor their order say which field is the output")
        return data[-count:]

    def _is_order_doubtful(self, data: Sequence[str]) -> bool:
        """Return whether the last field may be last by accident."""
        if self.source.order == "none":
            return True
        if is_named(data[-1], roles.INPUT):
            return not all(is_named(name, roles.INPUT) for name in data)
        if _end_in_operands(data):
            return True
        # Sorting puts operands such as x and y after the name of their result.
        is_operand = len(data[-1]) == 1 and any(len(name) > 1 for name in data)
        return self.source.order == "sorted" and is_operand and self._rows >= _ROWS_FOR_CONSTANT

    @property
    def _rows(self) -> int:
        return len(next(iter(self.sample.values())))

    def _inputs(self, rest: Sequence[str], outputs: list[str], *, is_by_name: bool) -> list[str]:
        data = self._data(rest)
        data = [n for n in rest if n in data or self._is_wanted_length(n, data, outputs)]
        inputs = self._without_extras(data, outputs) if is_by_name else data
        counters = [n for n in rest if self.reasons.get(n) == _COUNTER and _may_be_data(n)]
        inputs += [n for n in counters if any({n, other} in _OPERANDS for other in inputs)]
        spare = [name for name in rest if name not in inputs and _may_be_data(name)]
        spare.sort(key=lambda name: self.reasons.get(name) in (_COUNTER, _CONSTANT))
        for name in spare:
            if not inputs or self._is_needed(name, inputs, outputs):
                inputs.append(name)
        if self.signature:  # a few rows for a model may leave one of its inputs constant
            unused = [name for name in spare if name not in inputs]
            inputs += unused[: max(len(self.signature.inputs) - len(inputs), 0)]
        return [name for name in rest if name in inputs]

    def _is_wanted_length(self, name: str, data: Sequence[str], outputs: Sequence[str]) -> bool:
        """Return whether the field asks for an answer of some length, as in `word,length,start`."""
        names = list(self.sample)
        if plain_name(name) not in ("len", "length") or names.index(name) > names.index(outputs[0]):
            return False
        return bool(data) and not _follows_lengths(name, {n: self.sample[n] for n in (*data, name)})

    def _without_extras(self, data: list[str], outputs: list[str]) -> list[str]:
        """Return the inputs, without the fields that only describe a named input and output."""
        kept = [name for name in data if not is_named(name, roles.CIRCUMSTANCE)]
        self.reasons |= {name: _BOOKKEEPING for name in data if name not in kept}
        if any(is_named(name, roles.WHOLE_PROBLEM) for name in kept):
            return [n for n in kept if _is_surely_input(n)]
        names = list(self.sample)
        before = [name for name in kept if names.index(name) < names.index(outputs[0])]
        if self.source.order == "written" and before:
            return [name for name in kept if name in before or _is_surely_input(name)]
        return kept

    def _is_needed(self, name: str, inputs: Sequence[str], outputs: Sequence[str]) -> bool:
        """Return whether many rows contradict others without this field, and few do with it."""
        without = self._contradictions(inputs, outputs)
        is_many = without > max(self._rows // 10, 1)
        return is_many and 2 * self._contradictions([*inputs, name], outputs) < without

    def _contradictions(self, inputs: Sequence[str], outputs: Sequence[str]) -> int:
        problems, answered = (
            set(zip(*(self.sample[name] for name in names), strict=True))
            for names in (inputs, [*inputs, *outputs])
        )
        return len(answered) - len(problems)

    def _refuse_counters(self, inputs: Sequence[str], outputs: Sequence[str]) -> None:
        """Refuse an output that numbers the rows, unless an input rises with it, as in a table."""
        for output in (name for name in outputs if self.reasons.get(name) == _COUNTER):
            answers = _integers(self.sample[output])
            for numbers in filter(None, (_integers(self.sample[name]) for name in inputs)):
                pairs = sorted(zip(answers, numbers, strict=True))
                if all(low < high for (_, low), (_, high) in pairwise(pairs)):
                    return
            raise self._error(f"{output} would be the output, but it only numbers the rows")


def _is_surely_input(name: str) -> bool:
    """Beside another input, `source` is more likely to say where the row came from."""
    return is_named(name, roles.INPUT) and plain_name(name) != "source"


def _end_in_operands(names: Sequence[str]) -> bool:
    """Return whether the last two fields are a pair, as in `sum,a,b` or `sum,x1,x2`.

    `x` and `y` are not, since they are also an input and its output.
    """
    last = set(map(plain_name, names[-2:]))
    is_pair = (last in _OPERANDS and last != {"x", "y"}) or len(set(map(stem, last))) == 1
    return is_pair and len(set(map(stem, names))) > len(set(map(stem, last)))


def _may_be_data(name: str) -> bool:
    return not is_named(name, roles.IDENTIFIER)


def _why_idle(name: str, sample: Sample) -> str | None:
    """Return why the field seems to be neither an input nor an output, if it does."""
    values = sample[name]
    if is_named(name, roles.IDENTIFIER, roles.REMARK):
        return _BOOKKEEPING
    if len(values) >= _ROWS_FOR_CONSTANT and len(set(values)) == 1:
        return _CONSTANT
    if _counts_rows(values, is_expected=is_named(name, roles.POSITION)):
        return _COUNTER
    return _BOOKKEEPING if is_named(name, roles.LENGTH) and _follows_lengths(name, sample) else None


def _integers(values: Sequence[str]) -> list[int]:
    """Return the values as integers, or nothing unless all are short ones."""
    numerals = list(map(whole_number, values))
    is_all = all(text.isdecimal() and len(text) < 19 for text in numerals)
    return list(map(int, numerals)) if is_all else []


def _counts_rows(values: Sequence[str], *, is_expected: bool) -> bool:
    """Return whether the values number the rows, in any order.

    Where the name leads one to expect that, rows may have been dropped, or two files joined.
    """
    numbers, is_distinct = _integers(values), len(set(values)) == len(values)
    if is_expected:
        steps = sum(later == earlier + 1 for earlier, later in pairwise(numbers))
        return is_distinct or steps > 0.8 * len(values)
    if len(numbers) < _ROWS_FOR_COUNTER:
        return False
    return min(numbers) < 2 and sorted(numbers) == [
        *range(min(numbers), min(numbers) + len(numbers))
    ]


def _follows_lengths(name: str, sample: Sample) -> bool:
    """Return whether the lengths of the other fields, in characters and words, give this one."""
    others = [values for other, values in sample.items() if other != name and _may_be_data(other)]
    lengths = [
        tuple((len(cell), cell.count(" "), cell.count(",")) for cell in row)
        for row in zip(*others, strict=True)
    ]
    return len(set(zip(lengths, sample[name], strict=False))) == len(set(lengths))
