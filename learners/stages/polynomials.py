"""Formula search for place values: each cell adds up a total, and passes on its digits.

The total is a polynomial in the cell's inputs, plus the messages that it receives. Its remainder
goes along one offset and its quotient along another. Then the output is the sum of every cell's
polynomial at that cell's place value, which is linear in the unknown coefficients.
"""

import math
from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import combinations, combinations_with_replacement, permutations, product
from operator import add, mul

import numpy as np

from spacetime import Batch, Cell, Expr, Floats, Ints, Sizes, where
from spacetime.search import AutomatonWriter, CellularSpace, Hypothesis, Stage, thinned

_DEGREE, _PROBLEMS, _LARGEST, _MOST_CARRIES, _MOST_WINDOWS = 2, 600, 1e10, 20_000, 1 << 22
Term = tuple[tuple[int, ...], tuple[int, ...]]
"""The input slots that are multiplied, and the axes on whose first edge the term counts."""


class Polynomials(Stage):
    name = "a polynomial"

    def cost(self, space: CellularSpace) -> float | str:
        (slot, *others), styles = space.output_slots, set(space.signature.styles.values())
        if others or styles != {"number"} or space.axes > 2 or any(space.wrap):
            return "a polynomial needs numbers on a line or a grid, with one digit of output a cell"
        if slot.array.alphabet.values != range(space.answer_count) or space.has_one_answer:
            return "a polynomial needs an output of several digits"
        return 1.2

    def fit(
        self, space: CellularSpace, problems: Sequence[Batch], rng: np.random.Generator
    ) -> Hypothesis | str:
        # Floats hold the values of short problems exactly.
        short = [b for b in problems if float(space.answer_count) ** b.outputs.shape[1] <= _LARGEST]
        short, best = thinned(short, _PROBLEMS, rng), None
        for quotient, remainder in _routes(space) if short else ():
            if not (terms := _solved(space, short, quotient, remainder)):
                continue
            if found := _written(space, terms, quotient, remainder):
                if not found.wrong_share(thinned(problems, _PROBLEMS, rng)):
                    return found
                best = best or found
        return best or "the output is no sum of small products of digits"


def _routes(space: CellularSpace) -> Iterator[tuple[Cell, Cell | None]]:
    """Yield the offsets from which a cell may receive a quotient and a remainder."""
    yield from ((sweep.offsets[0], None) for sweep in space.chains if sweep.offsets)
    for sweep in space.wide_sweeps if space.axes > 1 else ():
        if len(sweep.offsets) == 2:
            yield from permutations(sweep.offsets, 2)


def _place_values(
    space: CellularSpace, sizes: Sizes, quotient: Cell, remainder: Cell | None
) -> Floats:
    """Return what a unit in each cell adds to the output: 0 if that never reaches it."""
    places = space.at(sizes).outputs[:, 0].astype(float)
    places = np.append(np.where(places < 0, np.nan, places), np.nan)
    for offset, rise in ((remainder, 0), (quotient, 1)):
        receivers = space.neighbours(sizes, [tuple(-k for k in offset or quotient)])[:, 0]
        for _ in range(sum(space.at(sizes).shape) if offset else 0):
            places[:-1] = np.where(np.isnan(places[:-1]), places[receivers] - rise, places[:-1])
    return np.asarray(np.nan_to_num(float(space.answer_count) ** places[:-1]))


def _terms(space: CellularSpace) -> list[Term]:
    """Return every term, those on the fewest cells first, since others may add up to them."""
    slots, axes = range(len(space.input_slots)), range(space.axes)
    products = [p for k in range(_DEGREE + 1) for p in combinations_with_replacement(slots, k)]
    edges = [some for count in range(space.axes + 1) for some in combinations(axes, count)]
    return [(factors, edge) for edge, factors in product(edges[::-1], products)]


def _solved(
    space: CellularSpace, batches: Sequence[Batch], quotient: Cell, remainder: Cell | None
) -> dict[Term, int]:
    """Return whole coefficients under which the totals add up to the outputs, if there are any."""
    terms, rows, wanted = _terms(space), [], []
    for batch in batches:
        weights = _place_values(space, batch.sizes, quotient, remainder)
        digits = np.pad(batch.inputs, ((0, 0), (0, 1)))[:, space.at(batch.sizes).inputs]
        firsts = space.neighbours(batch.sizes, [space.along(k, -1) for k in range(space.axes)]) < 0
        sums = [
            digits[..., list(p)].prod(-1) @ (weights * firsts[:, list(e)].all(1)) for p, e in terms
        ]
        powers = float(space.answer_count) ** np.arange(batch.outputs.shape[1])
        rows.append(np.column_stack(sums))
        wanted.append(batch.outputs @ powers)
    matrix, outputs, kept = np.vstack(rows), np.concatenate(wanted), list[int]()
    # Each problem counts alike, however long its numbers are.
    scaled = np.column_stack([matrix, outputs]) / (np.abs(matrix).max(1, keepdims=True) + 1)
    for number in range(len(terms)):  # a term that earlier ones add up to is left out
        if np.linalg.matrix_rank(scaled[:, [*kept, number]]) > len(kept):
            kept.append(number)
    whole: Ints = np.linalg.lstsq(scaled[:, kept], scaled[:, -1])[0].round().astype(np.int64)
    if (matrix[:, kept] @ whole != outputs).any():
        return {}
    return {terms[k]: c for k, c in zip(kept, whole.tolist(), strict=True) if c}


def _written(
    space: CellularSpace, terms: dict[Term, int], quotient: Cell, remainder: Cell | None
) -> Hypothesis | None:
    """Return the rule, or None if its quotients take too many values."""
    writer, base = AutomatonWriter(space), space.answer_count
    tops = [slot.array.alphabet.values[-1] for slot in space.input_slots]
    extremes = [c * math.prod(tops[k] for k in factors) for (factors, _), c in terms.items()]
    most = sum(e for e in extremes if e > 0) + (base - 1) * (remainder is not None)
    # A quotient q can come back as itself only if base * q is at most q plus the rest of the total.
    carries = range(sum(e for e in extremes if e < 0) // (base - 1), most // (base - 1) + 1)
    if len(carries) > _MOST_CARRIES or len(carries) * space.symbol_count * base > _MOST_WINDOWS:
        return None
    carry, digit = writer.register("carry", carries), writer.register("digit", base)
    parts: list[Expr | int] = []
    for (factors, edges), coefficient in terms.items():
        reads: list[Expr | int] = [writer.input(slot) for slot in factors]
        value = reduce(mul, reads if coefficient == 1 and reads else [coefficient, *reads])
        for axis in edges:
            value = where(writer.cell[axis] == 0, value, 0)
        parts.append(value)
    parts.append(writer.beside(carry, quotient))
    parts += [] if remainder is None else [writer.beside(digit, remainder)]
    carry[writer.cell], digit[writer.cell] = divmod(reduce(add, parts), base)
    return Hypothesis(writer.read_from([digit]))
