"""Whether integer arrays stay polynomial in the sizes and in the inputs' magnitude.

Such a value needs O(log n) bits. One that doubles at each step can hold a whole input.
Only a proof counts in favour, since values may grow on inputs that no test would draw: a stack
of brackets, kept as a number, stays small on almost every word.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache

import numpy as np

from spacetime.core import limits
from spacetime.core.errors import SpacetimeError, UndefinedError
from spacetime.core.notation.dataflow import Dataflow
from spacetime.core.notation.expressions import Apply, Expr, Symbol, is_infinite
from spacetime.core.notation.integers import UNDEFINED, is_finite
from spacetime.core.notation.operations import COMPARISONS, Interval
from spacetime.core.notation.programs import Program
from spacetime.core.notation.recurrences import Recurrence
from spacetime.core.types import Ints

_HUGE = 1 << 1000
_ANY = -_HUGE, _HUGE
"""The interval that stands for a value with no known bound."""
_SIZES, _PROBLEMS, _MOST_UPDATES = (8, 16, 32), 8, 200_000


@lru_cache(16)
def unproved_registers(program: Program) -> tuple[str, ...]:
    """Return the integer registers that are not proved to stay polynomial.

    A register's cycle is the registers that it reads and that read it, directly or not. If a step
    gives at most the largest value in the cycle plus a polynomial in values from outside it, then
    polynomially many steps give a polynomial.
    """
    registers = [r for r in program.registers if not r.array.alphabet.is_finite]
    if not registers:
        return ()
    import networkx as nx  # slow to import, and finite programs never get here

    graph = nx.DiGraph((r.name, read.array.name) for r in registers for read in r.reads)
    cycles = {name: cycle for cycle in nx.strongly_connected_components(graph) for name in cycle}
    bounded = {r.name: span for r in registers if (span := _constant_span(r.body, _spans(r, {})))}
    counts = [program.steps] if program.uses_previous and program.steps is not None else []
    counts += [length for register in registers for length in register.array.shape]
    is_long = any(_gain(count, {}, dict.fromkeys(count.symbols, _ANY)) for count in counts)

    def is_proved(register: Recurrence) -> bool:
        cycle = cycles.get(register.name, ())
        gains = {
            name: float(port.read.array.name in cycle)
            for name, port in zip(register.slots, register.ports, strict=True)
            if port.read is not None
        }
        return _gain(register.body, gains, _spans(register, bounded)) <= (0 if is_long else 1)

    return tuple(register.name for register in registers if not is_proved(register))


def _spans(register: Recurrence, bounded: Mapping[str, Interval]) -> dict[str, Interval]:
    spans = {}
    for name, port in zip(register.slots, register.ports, strict=True):
        low, high = _ANY if port.read is None else bounded.get(port.read.array.name, _ANY)
        spans[name] = port.alphabet.span if port.alphabet.is_finite else (min(low, 0), max(high, 0))
    return spans


def _constant_span(expr: Expr, spans: Mapping[str, Interval]) -> Interval | None:
    """Return an interval that holds the value however large the integers that it reads."""
    for node in expr.walk():  # `bounds` takes inf for a number, and exponents to be at most 64
        if is_infinite(node) or (isinstance(node, Apply) and node.name in ("**", "<<")):
            return (0, 1) if isinstance(expr, Apply) and expr.name in COMPARISONS else None
    span = expr.bounds(spans)
    return span if max(map(abs, span)) <= limits.MAGNITUDE else None


def _gain(expr: Expr, gains: Mapping[str, float], spans: Mapping[str, Interval]) -> float:
    """Return a g such that a finite |expr| is at most g * (the cycle's largest) + a polynomial."""

    def limit(part: Expr) -> float:
        """Return a constant that the part never exceeds, or inf."""
        span = _constant_span(part, spans)
        return math.inf if span is None else max(map(abs, span))

    if is_infinite(expr) or limit(expr) < math.inf:
        return 0
    if isinstance(expr, Symbol):
        return gains.get(expr.name, 0)
    if not isinstance(expr, Apply):
        return 0
    own = [_gain(arg, gains, spans) for arg in expr.args]
    match expr.name:
        case "+" | "-" | "&" | "|" | "^":
            return sum(own)
        case "minimum" | "maximum" | "abs":
            return max(own)
        case "where":
            return max(own[1:])
        case "//":
            return own[0] / max((_constant_span(expr.args[1], spans) or _ANY)[0], 1)
        case ">>":
            return own[0]
        case "%":
            return own[1]
        case "*" if any(own):
            factors = [gain or limit(arg) for gain, arg in zip(own, expr.args, strict=True)]
            return math.prod(factors) if sum(map(bool, own)) == 1 and all(factors) else math.inf
        case "**" | "<<":
            return math.inf if any(own) or limit(expr.args[1]) == math.inf else 0
    return 0


@contextmanager
def explaining_overflow(program: Program | None) -> Iterator[None]:
    """Add the likely cause to an overflow, since more bits would not cure it."""
    try:
        yield
    except UndefinedError as error:
        if program and (name := seen_exponential(program, unproved_registers(program))):
            why = f"The values of {name} grow exponentially, so a cell can hold any input"
            cause = f"{error.cause}. {why}, and every layout is unfair. Keep a digit in each cell"
            raise UndefinedError(cause, error.place, error.problem) from None
        raise


@lru_cache(16)
def seen_exponential(program: Program, names: Sequence[str]) -> str | None:
    """Return one of these registers that overflows, or whose bits grow in step with the size."""
    with suppress(SpacetimeError):
        by_size = [_bits(program, size) for size in _SIZES if names]
        for name in names:
            small, middle, large = (bits.get(name, 0) for bits in by_size)
            if large == math.inf or large - middle > 1.5 * (middle - small) + 2:
                return name
    return None


def _bits(program: Program, size: int) -> dict[str, float]:
    """Return the bits in each register's largest value, on some random and constant inputs."""
    sizes, rng = program.signature.equal_sizes(size), np.random.default_rng(0)
    updates = program.element_count(sizes) * program.likely_step_count(sizes)
    limits.require(updates, _MOST_UPDATES, "updates")
    columns, bits = [], dict[str, float]()
    for array in program.signature.inputs:
        columns.append(rng.choice(drawn := array.alphabet.drawn, (array.count(sizes), _PROBLEMS)))
        columns[-1][:, :2] = drawn[0], drawn[-1]

    def decide(recurrence: Recurrence, window: Ints, _: Ints) -> Ints:
        values = np.asarray(recurrence.compute(window))
        largest = int(np.abs(values[is_finite(values)]).max(initial=0))
        own = math.inf if (values == UNDEFINED).any() else largest.bit_length()
        bits[recurrence.name] = max(bits.get(recurrence.name, 0), own)
        return np.where(values == UNDEFINED, 0, values).clip(*recurrence.array.alphabet.bounds)

    Dataflow(program, sizes).run(np.vstack(columns), decide)
    return bits
