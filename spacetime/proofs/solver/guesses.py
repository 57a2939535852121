"""Guess the clauses of an invariant: simple relations that hold at every sampled cell."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import partial, reduce
from itertools import combinations, permutations, product

import numpy as np

from spacetime.core.notation.expressions import Symbol
from spacetime.core.notation.integers import INF, is_finite
from spacetime.core.types import Bools, Ints
from spacetime.proofs.solver.frames import InductionFrame
from spacetime.proofs.solver.samples import SampledRuns
from spacetime.proofs.solver.terms import all_of, call, implies, numeral
from spacetime.proofs.solver.theories import Theory

_LARGEST_VALUE, _STAND_IN = 10**4, 10**5
"""Cells with larger finite values are left out, so that a random number past them can be inf."""
_SLACK, _FEW_VALUES, _DENOMINATOR, _MOST_COLUMNS = 2, 5, 12, 48
_MOST_SUMMED, _MOST_ROWS, _MOST_PIECES = 14, 600, 4
_MODULI = (2, 3)

Guard = tuple[str, Bools]
"""A formula, and the sampled cells at which it holds."""
Relations = Callable[[list[int], Bools], Iterator[str]]
"""From some columns and rows, to formulas that hold there."""


class Guesser:
    """A table with a row for each sampled cell of a frame, and a column for each term."""

    def __init__(
        self, theory: Theory, frame: InductionFrame, samples: Sequence[SampledRuns]
    ) -> None:
        self._frame, self._state = frame, frame.state[:_MOST_COLUMNS]
        # A relation is solved for its last column, so the arrays come after the positions.
        self._places = [*frame.here, *map(Symbol, theory.sizes)]
        self.terms = [*map(theory.position, self._places), *map(theory.value, self._state)]
        self._conditions = [*frame.regions, *frame.borders]
        values, inside, masks = map(np.hstack, zip(*map(self._rows, samples), strict=True))
        kept = ((abs(values) <= _LARGEST_VALUE) | (abs(values) == INF)).all(0)
        values, self._inside = values[:, kept], inside[:, kept]
        self._is_finite = is_finite(values)
        self._inf = np.random.default_rng(0).integers(_STAND_IN, 2 * _STAND_IN, values.shape[1])
        self._values = np.where(self._is_finite, values, np.sign(values) * self._inf)
        guards = list(zip(map(theory.truth, self._conditions), masks[:, kept], strict=True))
        self._regions, self._borders = guards[: len(frame.regions)], guards[len(frame.regions) :]
        self._arrays = range(len(self._places), len(self.terms))

    def _rows(self, runs: SampledRuns) -> tuple[Ints, Bools, Bools]:
        frame, count = self._frame, len(next(iter(runs.values.values())))
        low, high = ([int(e.evaluate(runs.sizes)) for e in end] for end in (frame.low, frame.high))
        extent = [max(last - first + 1, 0) for first, last in zip(low, high, strict=True)]
        cells = np.indices(extent).reshape(frame.axes, -1) + np.array(low)[:, None]
        symbols = {**runs.sizes, **dict(zip(map(str, frame.here), cells, strict=True))}
        reads = [runs.read(element, symbols, cells.shape[1]) for element in self._state]

        def stacked(columns: Iterable[object]) -> Ints:
            return np.array(
                [np.broadcast_to(np.array(c), (count, cells.shape[1])).ravel() for c in columns]
            )

        values = stacked([*(e.evaluate(symbols) for e in self._places), *(v for v, _ in reads)])
        inside = stacked([*(True for _ in self._places), *(live for _, live in reads)])
        return values, inside != 0, stacked(e.evaluate(symbols) for e in self._conditions) != 0

    def plain(self) -> list[str]:
        """Return linear equations, and bounds on each term and on the difference of two."""
        found = self._guarded([*self._regions, *self._borders], self._equations)
        return found + self._guarded(self._regions, self._bounds)

    def rich(self) -> list[str]:
        """Return those relations under conditions on the values, and some nonlinear ones."""
        cases, signs = self._within(self._cases()), self._within(self._signs())
        found = self._guarded([*self._regions, *self._borders, *cases, *signs], self._equations)
        found += self._guarded([*self._regions, *cases], self._bounds)
        found += self._guarded(self._regions, self._others)
        return found + (
            self._guarded(self._regions, self._envelopes) if self._frame.axes == 1 else []
        )

    def _within(self, guards: Iterable[Guard]) -> list[Guard]:
        region, cells = self._regions[0]
        return [(all_of([region, text]), cells & rows) for text, rows in guards]

    def _cases(self) -> Iterator[Guard]:
        """Yield that a term is finite or not, and that one with few values has each of them."""
        if not (all_finite := np.asarray(self._is_finite.all(0))).all():
            doubtful = (
                t for t, ok in zip(self.terms, self._is_finite, strict=True) if not ok.all()
            )
            yield all_of(f"(finite {term})" for term in doubtful), all_finite
        for k in self._arrays:
            term, values, finite = self.terms[k], self._values[k], self._is_finite[k]
            if not finite.all():
                yield from ((f"(finite {term})", finite), (f"(not (finite {term}))", ~finite))
            elif len(few := np.unique(values).tolist()) <= _FEW_VALUES:
                yield from ((f"(distinct {term} {numeral(v)})", values != v) for v in few)
                yield from ((f"(= {term} {numeral(v)})", values == v) for v in few)

    def _signs(self) -> Iterator[Guard]:
        for k in self._arrays:
            for relation, compare in (
                (">=", np.greater_equal),
                ("<=", np.less_equal),
                (">", np.greater),
                ("<", np.less),
            ):
                yield f"({relation} {self.terms[k]} 0)", compare(self._values[k], 0)
        for part, values in zip(self.terms[: self._frame.axes], self._values, strict=False):
            yield from ((f"(= (mod {part} 2) {rest})", values % 2 == rest) for rest in (0, 1))

    def _guarded(self, guards: Sequence[Guard], relations: Relations) -> list[str]:
        """Return each guard's relations, but for those already found under a wider guard."""
        found, seen = [], dict[str, list[Bools]]()
        distinct = {rows.tobytes(): (text, rows) for text, rows in reversed(guards) if rows.any()}
        for text, rows in sorted(distinct.values(), key=lambda guard: -guard[1].sum()):
            columns = np.flatnonzero(self._inside[:, rows].any(1)).tolist()
            for relation in relations(columns, rows):
                wider = seen.setdefault(relation, [])
                if not any((other >= rows).all() for other in wider):
                    wider.append(rows)
                    found.append(implies(text, relation))
        return found

    def _equations(self, columns: list[int], rows: Bools) -> Iterator[str]:
        """Yield an equation for each column that is a linear function of the columns before it."""
        terms = ["1", "inf", *(self.terms[k] for k in columns)]
        table = np.vstack([np.ones_like(self._inf), self._inf, self._values[columns]])[:, rows]
        unit = table / np.linalg.norm(table, axis=1, keepdims=True).clip(1)
        gram, lengths, basis = unit @ unit.T, np.linalg.norm(table, axis=1).clip(1), [0]
        for k in range(1, len(terms)):
            weights = np.linalg.lstsq(gram[np.ix_(basis, basis)], gram[basis, k], rcond=None)[0]
            slopes = weights * lengths[k] / lengths[basis]
            ratios = [Fraction(slope).limit_denominator(_DENOMINATOR) for slope in slopes.tolist()]
            scale = math.lcm(*(ratio.denominator for ratio in ratios))
            whole = [int(ratio * scale) for ratio in ratios]
            is_small = max(map(abs, whole)) <= _LARGEST_VALUE
            if not is_small or (np.array(whole) @ table[basis] != scale * table[k]).any():
                basis.append(k)
            elif k >= 2 + len(self._places):
                right = _sum(zip(whole, (terms[b] for b in basis), strict=True))
                yield f"(= {_sum([(scale, terms[k])])} {right})"

    def _bounds(self, columns: list[int], rows: Bools) -> Iterator[str]:
        values, finite = self._values[:, rows], self._is_finite[:, rows]
        arrays = [k for k in columns if k in self._arrays]
        for k in arrays:
            if (low := int(values[k].min())) >= -_SLACK:
                yield from (
                    f"(>= {self.terms[k]} {numeral(b)})" for b in {min(low, 0), min(low, _SLACK)}
                )
            if (high := int(values[k].max())) <= _FEW_VALUES:
                yield from (
                    f"(<= {self.terms[k]} {numeral(b)})" for b in {max(high, 0), max(high, -_SLACK)}
                )
            if finite[k].all() and self._state[k - len(self._places)].owner.infinities:
                yield f"(finite {self.terms[k]})"
        for a, b in permutations([*range(self._frame.axes), *arrays], 2):
            gap = int((values[a] - values[b]).max())
            if gap <= _SLACK and max(a, b) in self._arrays:
                for slack in sorted({max(gap, -_SLACK), max(gap, 0)}):
                    yield f"(<= {self.terms[a]} {_sum([(1, self.terms[b]), (slack, '1')])})"

    def _others(self, columns: list[int], rows: Bools) -> Iterator[str]:
        """Yield congruences, and that a term is the comparison of two others."""
        named = {self.terms[k]: self._values[k, rows] for k in columns if k in self._arrays}
        places = {self.terms[k]: self._values[k, rows] for k in range(self._frame.axes)}
        zero = {"0": np.zeros(rows.sum(), np.int64)}
        for (a, x), (b, y) in combinations((named | places | zero).items(), 2):
            for modulus in _MODULI:
                if np.ptp(x - y) and not np.ptp((x - y) % modulus):
                    yield f"(= (mod (- {a} {b}) {modulus}) {(x - y)[0] % modulus})"
            if (x <= y).all() or (y <= x).all():
                continue
            for c, z in named.items():
                if (z == (x < y)).all():
                    yield f"(= {c} (ite (< {a} {b}) 1 0))"
                if (z == (x > y)).all():
                    yield f"(= {c} (ite (> {a} {b}) 1 0))"

    def _envelopes(self, columns: list[int], rows: Bools) -> Iterator[str]:
        """Yield that a term is the greatest, or the least, of a few sums of other terms."""
        arrays = [k for k in columns if k in self._arrays][:_MOST_SUMMED]
        terms = ["1", *(self.terms[k] for k in arrays)]
        table = np.vstack([np.ones_like(self._inf), self._values[arrays]])[:, rows].astype(float)
        table = np.unique(table, axis=1)
        table = table[:, :: 1 + table.shape[1] // _MOST_ROWS]
        weights = _short_sums(len(terms))
        sums = weights @ table
        for k, (name, sign) in product(range(1, len(terms)), (("maximum", 1), ("minimum", -1))):
            gaps = sign * (table[k] - sums)
            within = np.flatnonzero((weights[:, k] == 0) & (gaps.min(1) == 0) & (gaps.max(1) > 0))
            if chosen := _cover(gaps[within] == 0):
                parts = (_sum(zip(weights[within[c]].tolist(), terms, strict=True)) for c in chosen)
                yield f"(= {terms[k]} {reduce(partial(call, name), parts)})"


def _short_sums(count: int) -> Ints:
    """Return the weights of every sum of up to three terms, with any signs, the shortest first."""
    found = []
    for length in range(4):
        for places, signs in product(
            combinations(range(count), length), product((1, -1), repeat=length)
        ):
            found.append(weights := np.zeros(count, np.int64))
            weights[list(places)] = signs
    return np.array(found)


def _cover(hits: Bools) -> list[int]:
    """Return a few rows that together have a hit in every column, or none if that takes many."""
    chosen, missed = list[int](), np.ones(hits.shape[1], bool)
    while len(hits) and missed.any() and len(chosen) < _MOST_PIECES:
        chosen.append(int(hits[:, missed].sum(1).argmax()))
        missed &= ~hits[chosen[-1]]
    return [] if missed.any() else chosen


def _sum(parts: Iterable[tuple[int, str]]) -> str:
    terms = [
        numeral(k) if term == "1" else term if k == 1 else f"(* {numeral(k)} {term})"
        for k, term in parts
        if k
    ]
    return call("+", *terms) if len(terms) > 1 else "".join(terms) or "0"
