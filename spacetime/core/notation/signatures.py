"""What a task takes and gives, and one problem of it."""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from spacetime.core import limits
from spacetime.core.errors import SpacetimeError, blame, shorten
from spacetime.core.notation.arrays import Array
from spacetime.core.notation.indexing import linear_form, tidy
from spacetime.core.notation.styles import STYLES, check_style, values_to_text
from spacetime.core.notation.templates import Template
from spacetime.core.types import Ints, Sizes, describe_sizes

Answer = tuple[Ints, ...]


@dataclass(frozen=True, eq=False)
class Problem:
    """The inputs of one problem, each an array of values, and the sizes that they have.

    `flat` has them in one row.
    """

    sizes: Sizes
    inputs: tuple[Ints, ...]

    @classmethod
    def of_row(cls, signature: Signature, sizes: Sizes, row: Ints) -> Problem:
        """Return the problem whose `flat` is this row."""
        return cls(sizes, unflatten(row, signature.inputs, sizes))

    @classmethod
    def of_rows(cls, signature: Signature, sizes: Sizes, rows: Ints) -> list[Problem]:
        """Return a problem for each row."""
        parts = unflatten(rows, signature.inputs, sizes)
        return [cls(sizes, inputs) for inputs in zip(*parts, strict=True)]

    @property
    def flat(self) -> Ints:
        """The input symbols, end to end."""
        return flatten(self.inputs)


def flatten(arrays: Sequence[Ints]) -> Ints:
    return np.concatenate([array.ravel() for array in arrays])


def flatten_each(groups: Sequence[Sequence[Ints]]) -> Ints:
    """Return a row for each group of arrays, as `flatten` gives it. All have the same shapes."""
    parts = map(np.array, zip(*groups, strict=True))
    return np.hstack([part.reshape(len(groups), part[0].size) for part in parts])


def stack_inputs(problems: Sequence[Problem]) -> Ints:
    """Return the `flat` of problems of one size, as rows (problems, symbols)."""
    return flatten_each([problem.inputs for problem in problems])


def unflatten(flat: Ints, arrays: Sequence[Array], sizes: Sizes) -> tuple[Ints, ...]:
    """Split the last axis of `flat` into one part for each array, in that array's shape."""
    parts, start = [], 0
    for array in arrays:
        extent = array.extent(sizes)
        part = flat[..., start : (start := start + math.prod(extent))]
        parts.append(part.reshape(flat.shape[:-1] + extent))
    return tuple(parts)


def symbol_name(arrays: Sequence[Array], number: int, sizes: Sizes) -> str:
    """The name of a symbol, numbered through the arrays one after another."""
    for array in arrays:
        if number < array.count(sizes):
            return array.element(number, sizes)
        number -= array.count(sizes)
    raise IndexError(number)


class Signature:
    """A task's `inputs` and `outputs`, how they are shown, and which inputs may be asked about.

    `sizes`, `equal_sizes` and `symbol_count` measure a problem. `output_codes` and `output_values`
    convert between output symbols and a classifier's labels.

    >>> load_task("multiply").signature.equal_sizes(3)
    {'n': 3, 'm': 3}
    """

    def __init__(
        self,
        inputs: Sequence[Array],
        outputs: Sequence[Array],
        show: str | Mapping[str, str],
    ) -> None:
        self.domain: Callable[..., object] | None = None
        self.template: Template | None = None
        """How the inputs are written in one text, if they came from a file that has them so."""
        self._sizes_by_extents: dict[object, dict[str, int] | None] = {}
        for arrays in (inputs, outputs):
            is_list = isinstance(arrays, list | tuple) and arrays
            if not is_list or not all(isinstance(array, Array) for array in arrays):
                raise SpacetimeError("inputs and outputs are lists of arrays: Task([x], [y], ...)")
        self.inputs: tuple[Array, ...] = tuple(inputs)
        self.outputs: tuple[Array, ...] = tuple(outputs)
        names = [array.name for array in self.arrays]
        for array in self.arrays:
            if names.count(array.name) > 1:
                raise SpacetimeError(f"two inputs or outputs are named {array.name}", array.line)
            for length in array.shape:
                self.check_sizes(length.symbols, f"the shape of {array.name}", array.line)
        if isinstance(show, str):
            show = {a.name: show for a in (self.outputs if show in STYLES[2:] else self.arrays)}
        if strangers := set(show) - set(names):
            raise SpacetimeError(f"show names {min(strangers)}, which is no input or output")
        self.styles = {name: show.get(name, STYLES[0]) for name in names}
        for array in self.arrays:
            check_style(array, self.styles[array.name])
        if any(self.styles[array.name] == "blanks" for array in self.inputs):
            raise SpacetimeError("only an output can have blanks")
        if any(self.styles[array.name] == "signed" for array in self.inputs):
            raise SpacetimeError("only an output can be signed. Give an input's sign as an array")

    @property
    def arrays(self) -> tuple[Array, ...]:
        return self.inputs + self.outputs

    @property
    def is_finite(self) -> bool:
        """Whether no input or output holds integers."""
        return all(array.alphabet.is_finite for array in self.arrays)

    def bare(self) -> Signature:
        """A copy with no domain, whose arrays have no definitions."""
        inputs, outputs = (
            [Array(a.name, a.alphabet, *a.shape) for a in side]
            for side in (self.inputs, self.outputs)
        )
        return Signature(inputs, outputs, self.styles)

    def difference(self, other: Signature) -> tuple[str, str] | None:
        """Return what this has and what the other has instead, or None if they mean the same.

        Names, shapes, alphabets and styles are compared as values. Domains are not compared.
        """
        if self._layout() != other._layout():
            return self._outline(), other._outline()
        for ours, theirs in zip(self.arrays, other.arrays, strict=True):
            name, words, others = ours.name, ours.alphabet.letters, theirs.alphabet.letters
            if words and others:
                for number, (word, instead) in enumerate(zip(words, others, strict=True), 1):
                    if word != instead:
                        place = f"as symbol {number} of {name}"
                        return f"{word!r} {place}", f"{instead!r} {place}"
            elif words or others:
                return f"{name} over {ours.alphabet}", f"{name} over {theirs.alphabet}"
            if self.styles[name] != other.styles[name]:
                shown = f"{name} shown as "
                return shown + self.styles[name], shown + other.styles[name]
        return None

    def _layout(self) -> list[list[tuple[str, list[str], object]]]:
        def values(array: Array) -> object:
            return array.alphabet.values if array.alphabet.is_finite else array.alphabet.bounds

        return [
            [(a.name, [str(tidy(length)) for length in a.shape], values(a)) for a in side]
            for side in (self.inputs, self.outputs)
        ]

    def _outline(self) -> str:
        def listed(side: Sequence[Array]) -> str:
            return ", ".join(f"{a.name}{list(a.shape)} over {a.alphabet}" for a in side)

        return f"inputs {listed(self.inputs)} and outputs {listed(self.outputs)}"

    @property
    def is_recognition(self) -> bool:
        """Whether the answer is one verdict."""
        return [self.styles[array.name] for array in self.outputs] == ["verdict"]

    @cached_property
    def has_blanks(self) -> bool:
        """Whether the length of some output depends on the values."""
        return "blanks" in self.styles.values()

    def blanks_last(self, sizes: Sizes, outputs: Ints) -> Ints:
        """Move the blanks in rows (..., symbols) to the end of their arrays, for comparing."""
        if not self.has_blanks:
            return outputs
        moved, start = outputs.copy(), 0
        for array in self.outputs:
            part = moved[..., start : (start := start + array.count(sizes))]
            if self.styles[array.name] == "blanks":
                order = np.argsort(part == array.alphabet.values[-1], axis=-1, kind="stable")
                part[:] = np.take_along_axis(part, order, -1)
        return moved

    @cached_property
    def sizes(self) -> tuple[str, ...]:
        """The names of the sizes, in the order of the inputs' shapes."""
        lengths = (length for array in self.inputs for length in array.shape)
        return tuple(dict.fromkeys(name for length in lengths for name in length.symbols))

    def check_sizes(self, names: Sequence[str], what: str, line: str | None = None) -> None:
        if unknown := [name for name in names if name not in self.sizes]:
            raise SpacetimeError(f"{what} uses {unknown[0]}, which is in no input's shape", line)

    def equal_sizes(self, size: int) -> dict[str, int]:
        """Return the sizes that are all equal to this one."""
        return dict.fromkeys(self.sizes, size)

    def symbol_count(self, sizes: Sizes) -> int:
        """Return the number of input symbols at these sizes."""
        return sum(array.count(sizes) for array in self.inputs)

    def require_size(self, sizes: Sizes) -> None:
        for arrays, what in ((self.inputs, "input"), (self.outputs, "output")):
            count = sum(array.count(sizes) for array in arrays)
            limits.require(count, limits.SYMBOLS, f"{what} symbols at {describe_sizes(sizes)}")

    def sizes_of(self, extents: Sequence[tuple[int, ...]]) -> dict[str, int] | None:
        """The sizes at which the inputs have these extents, if there are any."""
        if (key := tuple(extents)) not in self._sizes_by_extents:
            self._sizes_by_extents[key] = self._solve_for_sizes(extents)
        found = self._sizes_by_extents[key]
        return None if found is None else dict(found)

    def _solve_for_sizes(self, extents: Sequence[tuple[int, ...]]) -> dict[str, int] | None:
        if [len(extent) for extent in extents] != [len(array.shape) for array in self.inputs]:
            return None
        equations = [
            pair
            for array, extent in zip(self.inputs, extents, strict=True)
            for pair in zip(array.shape, extent, strict=True)
        ]
        known: dict[str, int] = {}
        for _, (length, wanted) in product(self.sizes, equations):
            form = linear_form(length, known)
            if form is not None and len(form[1]) == 1:
                ((name, slope),) = form[1].items()
                known[name] = max((wanted - form[0]) // slope, 0)
        unknown = [name for name in self.sizes if name not in known]
        longest = max((wanted for _, wanted in equations), default=0)
        for guess in product(range(4 * longest + 4), repeat=len(unknown)):
            sizes = {**known, **dict(zip(unknown, guess, strict=True))}
            if [array.extent(sizes) for array in self.inputs] == list(extents):
                return {name: sizes[name] for name in self.sizes}
        return None

    def problem(self, inputs: Sequence[Ints]) -> Problem:
        sizes = self.sizes_of([values.shape for values in inputs])
        if sizes is None:
            found = "; ".join(
                f"{a.name} has shape {list(values.shape)} and needs {list(a.shape)}"
                for a, values in zip(self.inputs, inputs, strict=True)
            )
            raise SpacetimeError(f"no sizes fit these inputs: {found}")
        self.require_size(sizes)
        if not self.admits(problem := Problem(sizes, tuple(inputs))):
            cause = f"{self.describe(self.inputs, inputs)} is outside the task's domain"
            raise SpacetimeError(f"{cause}: {self.domain_text}" if self.domain_text else cause)
        return problem

    @property
    def domain_text(self) -> str:
        """The domain in its author's words, to follow a colon. It may be empty."""
        text = (self.domain and inspect.getdoc(self.domain)) or ""
        text = getattr(self.domain, "description", text).partition("\n")[0].rstrip(".")
        return text[:1].lower() + text[1:]

    def admits(self, problem: Problem) -> bool:
        """Whether the problem is in the domain."""
        try:
            return self.domain is None or bool(self.domain(*(v.tolist() for v in problem.inputs)))
        except Exception as error:
            what = f"on the input {self.describe(self.inputs, problem.inputs)}, domain"
            raise blame(error, what) from error

    def output_codes(self, sizes: Sizes, values: Ints) -> Ints:
        """Return each output symbol's rank in its alphabet, for rows (problems, symbols)."""
        first, step = self._output_ranges(sizes)
        return np.asarray((values - first) // step)

    def output_values(self, sizes: Sizes, codes: Ints) -> Ints:
        """Return the output symbols that have these ranks: the inverse of `output_codes`."""
        first, step = self._output_ranges(sizes)
        return np.asarray(first + step * codes)

    def _output_ranges(self, sizes: Sizes) -> Ints:
        ranges = [(a.alphabet.values.start, a.alphabet.values.step) for a in self.outputs]
        return np.repeat(ranges, [array.count(sizes) for array in self.outputs], 0).T

    def texts(self, arrays: Sequence[Array], values: Sequence[Ints], *, pad: bool) -> list[str]:
        pairs = zip(arrays, values, strict=True)
        return [values_to_text(a, self.styles[a.name], v, pad=pad) for a, v in pairs]

    def answer_text(self, answer: Answer) -> str:
        if (template := self.template) and template.answer:
            (array,), (values,) = self.outputs, answer
            part = template.result.write(array, self.styles[array.name], values)
            return template.answer.fill([part])
        return " ".join(self.texts(self.outputs, answer, pad=False))

    def describe(
        self, arrays: Sequence[Array], values: Sequence[Ints], *, is_witness: bool = False
    ) -> str:
        """Return the arrays by name, with long ones cut. A witness's pictures are left whole."""

        def cut(array: Array, text: str) -> str:
            if len(array.shape) < 2:
                return shorten(text)
            return text if is_witness else shorten(text, gap="\u2026")  # a dot may be a symbol

        pairs = zip(arrays, self.texts(arrays, values, pad=True), strict=True)
        return ", ".join(f"{array.name}={cut(array, text) or repr('')}" for array, text in pairs)
