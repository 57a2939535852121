"""The integers written in a task, since a fault often starts at a size just past one of them."""

import inspect
import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from types import CodeType, FunctionType

from spacetime.core.notation.expressions import Const, Expr
from spacetime.core.notation.programs import Program

_DEPTH, _ITEMS = 4, 8


def positional_constants(program: Program) -> set[int]:
    """Those in `steps`, shapes, indices and markers: the sizes at which the dataflow changes."""
    parts: list[Expr] = [length for array in program.arrays for length in array.shape]
    parts += [port.source for r in program.recurrences for port in r.ports]
    if program.steps is not None and program.uses_previous:
        parts.append(program.steps)
    found = {k for part in parts for k in _constants(part)}
    # How far a signal gets in a fixed number of steps.
    steps = _constants(program.steps) if program.steps is not None and program.uses_previous else ()
    reads = (read for r in program.registers for read in r.reads)
    reach = max((k for read in reads for k in _constants(read)), default=1)
    return found | {k * reach for k in steps}


def other_constants(program: Program) -> set[int]:
    """Those in formulas, the counts of values, and the sum and product of those in one marker."""
    found = {k for r in program.recurrences for k in _constants(r.body)}
    found |= {len(r.array.alphabet) for r in program.recurrences}
    ports = [_constants(port.source) - {0} for r in program.recurrences for port in r.ports]
    return found | {combine(some) for some in ports for combine in (sum, math.prod)}


def _constants(expr: Expr) -> set[int]:
    return {abs(node.value) for node in expr.walk() if isinstance(node, Const)}


def function_constants(function: Callable[..., object]) -> set[int]:
    """Those in a function, in the variables that it names, and in the functions that it calls."""
    return set(_reachable(function, _DEPTH))


def _reachable(value: object, depth: int) -> Iterator[int]:
    if isinstance(value, int):
        yield abs(value)
    elif isinstance(value, CodeType):
        for constant in value.co_consts:
            yield from _reachable(constant, depth)
    elif depth:
        for part in _parts(value):
            yield from _reachable(part, depth - 1)


def _parts(value: object) -> list[object]:
    if isinstance(value, tuple | list | frozenset | set):
        return [len(value), *value] if len(value) <= _ITEMS else [len(value)]
    if isinstance(value, partial):
        return [value.func, *value.args, *value.keywords.values()]
    if inspect.ismethod(value):
        return [value.__func__]
    if not isinstance(value, FunctionType):
        return [getattr(value, "__wrapped__", None)] if callable(value) else []
    parts = [value.__code__, *(value.__defaults__ or ()), *(value.__kwdefaults__ or {}).values()]
    for cell in value.__closure__ or ():
        with suppress(ValueError):  # a variable that has no value yet
            parts.append(cell.cell_contents)
    return parts + [value.__globals__.get(name) for name in _names(value.__code__)]


def _names(code: CodeType) -> set[str]:
    inner = (constant for constant in code.co_consts if isinstance(constant, CodeType))
    return set(code.co_names).union(*map(_names, inner))
