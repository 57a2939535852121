"""Fit a signature to columns: sizes for the inputs, and shapes and alphabets for all."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain, count
from typing import Any

import numpy as np

from spacetime.core.errors import SpacetimeError, TooLargeError
from spacetime.core.notation.alphabets import Alphabet
from spacetime.core.notation.arrays import Array
from spacetime.core.notation.expressions import Const, Expr, Symbol
from spacetime.core.notation.indexing import tidy
from spacetime.core.notation.signatures import Signature
from spacetime.core.system.names import python_name
from spacetime.core.tasks import Task
from spacetime.core.types import Ints
from spacetime.problems.columns import BadValueError, Column, Kind
from spacetime.problems.lengths import fit_length

Values = range | list[str] | Alphabet
_STYLES = {"number": "number", "signed": "signed", "verdict": "verdict"}
_MOST_SIZES = 2
"""Numbers beyond these share one size, and are padded, as learning would be slow otherwise."""


def size_symbols(taken: Sequence[str]) -> Iterator[Symbol]:
    """Return sizes whose names no array has."""
    names = chain("nm", map("n{}".format, count(3)))
    return (Symbol(name) for name in names if name not in taken)


def column_values(column: Column) -> Values:
    """Return the alphabet that the column's own values show."""
    if column.is_text:
        return sorted(column.spelling().values())
    if column.kind in _STYLES:
        return range(2 if column.kind == "verdict" else column.base)
    if column.holds_integers:
        return Alphabet.integers()
    codes = column.used_codes or [0]
    return range(min(codes[0], 0), max(codes[-1], 1) + 1)


def fit_inputs(
    columns: Sequence[Column], alphabets: Mapping[str, Values], taken: Sequence[str]
) -> list[Array]:
    """Return an array for each column. Axes that are equally long in every row share a size."""
    axes = [(column, lengths) for column in columns for lengths in column.shapes.T]
    numbers = [lengths for column, lengths in axes if column.kind == "number" and np.ptp(lengths)]
    if len(numbers) > _MOST_SIZES:
        widest = np.max(numbers, 0)
        axes = [(c, widest if c.kind == "number" and np.ptp(own) else own) for c, own in axes]
    any_varies = any(np.ptp(lengths) for _, lengths in axes)
    longest = max(lengths.max() for _, lengths in axes)
    fresh, known = size_symbols(taken), list[tuple[Ints, Symbol]]()
    shapes: dict[str, list[Expr]] = {column.name: [] for column in columns}
    for column, lengths in axes:
        is_fixed = not np.ptp(lengths) and (any_varies or lengths[0] == 1 < longest)
        is_fixed |= column.kind == "verdict"
        own = list(map(str, shapes[column.name]))
        # A grid that happens to be square still has a height and a width.
        twins = (s for other, s in known if (other == lengths).all() and s.name not in own)
        if is_fixed and column.kind != "grid":
            shapes[column.name].append(Const(int(lengths[0])))
            continue
        if (size := next(twins, None)) is None:
            known.append((lengths, size := next(fresh)))
        shapes[column.name].append(size)
    return [
        _array(column, alphabets.get(column.name, column_values(column)), shapes[column.name])
        for column in columns
    ]


def fit_output(
    column: Column, sizes: Mapping[str, Ints], values: Values | None = None
) -> tuple[Array, str]:
    """Return the output's array and its style, given each row's sizes."""
    if not sizes:
        raise SpacetimeError(
            "every input is a truth value, so there is no length to grow. Take a list or a word"
        )
    values, style = column_values(column) if values is None else values, input_style(column.kind)
    if column.kind in ("verdict", "label", "value"):
        return _array(column, values, [Const(1)]), style
    shape = [fit_length(sizes, lengths) for lengths in column.shapes.T]
    if column.kind == "signed":
        return _array(column, values, [tidy(shape[0] + 1)]), style
    if column.kind == "grid" and np.array_equal(column.shapes.T, [*sizes.values()]):
        shape = list(map(Symbol, sizes))  # square examples alone fit other shapes too
    fitted = [np.broadcast_to(length.evaluate(sizes), len(column.shapes)) for length in shape]
    is_short = (np.maximum(np.column_stack(fitted), 0) != column.shapes).any(1)
    if is_short.any() and column.kind == "grid":
        cause = f"the shape of {column.name} depends on the values, and only a list's length may. "
        cause += "Pad it to a shape that follows from the inputs'"
        raise BadValueError(cause, int(is_short.argmax()))
    if is_short.any() and column.kind != "number":
        style = "blanks"
        if isinstance(values, Alphabet):
            cause = (
                f"{column.name} holds integers with no bound, so its length must follow from the "
                "inputs' lengths. Pad it to such a length, as with zeros"
            )
            raise BadValueError(cause, int(is_short.argmax()))
        if isinstance(values, range):
            values = range(values.start, values.stop + 1)
        else:
            spare = chain("_", map(chr, count(0x2420)))
            values = [*values, next(blank for blank in spare if blank not in values)]
    return _array(column, values, shape), style


def input_style(kind: Kind) -> str:
    return _STYLES.get(kind, "symbols")


def to_signature(
    inputs: Sequence[tuple[Array, str]], outputs: Sequence[tuple[Array, str]] = ()
) -> Signature:
    """Return the signature of arrays with their styles. Without outputs, it only draws inputs."""
    outputs = outputs or [(Array("(not yet fitted)", 2, 1), "symbols")]
    styles = {array.name: style for array, style in (*inputs, *outputs)}
    return Signature([array for array, _ in inputs], [array for array, _ in outputs], styles)


def signature_to_task(signature: Signature, solve: Callable[..., Any]) -> Task:
    task = Task(signature.inputs, signature.outputs, solve, show=signature.styles)
    task.variables = {name: Symbol(name) for name in (*signature.sizes, "i", "j", "k")}
    task.variables |= {python_name(array.name): array for array in signature.arrays}
    return task


def _array(column: Column, values: Values, shape: Sequence[Expr]) -> Array:
    if isinstance(values, list) and not values:
        raise SpacetimeError(f"{column.name} is empty in every example")
    try:
        return Array(column.name, values, *shape)
    except SpacetimeError as error:
        advice = ". To read integers with no bound, give --set values=all or --set answers=integers"
        is_wide = isinstance(values, range) and isinstance(error, TooLargeError)
        raise SpacetimeError(f"in {column.name}: {error.cause}{advice * is_wide}") from None
