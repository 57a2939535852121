"""Positions as integer relations over all sizes at once, for islpy to decide."""

from collections.abc import Sequence
from functools import reduce
from typing import Any

import islpy as isl

from spacetime.core.notation.arrays import Array
from spacetime.core.notation.expressions import Apply, Const, Expr, Symbol
from spacetime.core.notation.functions import maximum, minimum
from spacetime.core.notation.operations import ASSOCIATIVE
from spacetime.core.notation.signatures import Signature
from spacetime.core.space.encodings import Encoding
from spacetime.core.space.lattices import Box
from spacetime.core.space.layouts import Layout

Relation = Any  # islpy's stubs do not follow its conversions between basic and general maps
_COMPARE = {"==": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}
_METHODS = {"+": "add", "-": "sub", "minimum": "min", "maximum": "max", "&": "min", "|": "max"}


class NotAffineError(Exception):
    """The question is outside what islpy decides, so it has to be observed."""


class IndexSpace:
    """The integer points with the given indices, for the sizes `given`: by default, from 1."""

    def __init__(
        self, sizes: Sequence[str], indices: Sequence[str], given: Expr | None = None
    ) -> None:
        # Our own names, because users' may be words of isl's language.
        parameters = {name: f"s{number}" for number, name in enumerate(sizes)}
        variables = {name: f"v{number}" for number, name in enumerate(indices)}
        made = isl.make_zero_and_vars(list(variables.values()), list(parameters.values()))
        self._zero: Relation = made[0]
        self._symbols = {name: made[ours] for name, ours in (parameters | variables).items()}
        self.points: Relation = self._zero.domain()
        self.require(*([Symbol(name) >= 1 for name in sizes] if given is None else [given]))

    def require(self, *conditions: Expr) -> None:
        for condition in conditions:
            self.points = self.points.intersect(self._value(condition).non_zero_set())

    def within(self, parts: Sequence[Expr], lengths: Sequence[Expr]) -> None:
        for part, length in zip(parts, lengths, strict=True):
            self.require(part >= 0, part < length)

    def mapping(self, parts: Sequence[Expr]) -> Relation:
        """From each point to these expressions' values."""
        columns = [isl.Map.from_pw_aff(self._value(part)) for part in parts]
        return reduce(isl.Map.flat_range_product, columns, isl.Map.from_domain(self.points))

    def _value(self, expr: Expr) -> Relation:
        if isinstance(expr, Const):
            return self._zero.add_constant_val(isl.Val(str(expr.value)))
        if isinstance(expr, Symbol):
            return self._symbols[expr.name]
        if not isinstance(expr, Apply):
            raise NotAffineError
        args = [self._value(arg) for arg in expr.args]
        if expr.name in ("&", "|", "^") and not all(arg.is_bit() for arg in expr.args):
            raise NotAffineError
        if expr.name in ASSOCIATIVE:
            return reduce(lambda a, b: self._operate(expr.name, a, b), args)
        if expr.name in ("//", "%"):
            quotient = self._quotient(expr, *args)
            return quotient if expr.name == "//" else args[0].sub(quotient.mul(args[1]))
        return self._operate(expr.name, *args)

    def _operate(self, name: str, a: Relation, *rest: Relation) -> Relation:
        if name == "abs":
            return a.max(a.neg())
        if name == "where":
            return a.cond(*rest)
        (b,) = rest
        if name in _COMPARE or name == "^":
            return getattr(a, f"{_COMPARE.get(name, 'ne')}_set")(b).indicator_function()
        if name == "*" and (a.is_cst() or b.is_cst()):
            return a.mul(b)
        if name in _METHODS:
            return getattr(a, _METHODS[name])(b)
        raise NotAffineError

    def _quotient(self, expr: Apply, a: Relation, b: Relation) -> Relation:
        divisor = expr.args[1]
        if isinstance(divisor, Const) and divisor.value > 0:
            return a.scale_down_val(isl.Val(str(divisor.value))).floor()
        # Division by a size is affine while it goes round only a few times, as (i + 1) % n does.
        laps = 2 + sum(abs(node.value) for node in expr.walk() if isinstance(node, Const))
        pieces = []
        for lap in range(-min(laps, 32), min(laps, 32) + 1):
            low = b.scale_val(isl.Val(lap))
            here = a.ge_set(low).intersect(a.lt_set(low.add(b))).intersect(self.points)
            pieces.append(self._value(Const(lap)).intersect_domain(here))
        quotient = reduce(isl.PwAff.union_add, pieces)
        if not self.points.is_subset(quotient.domain()):
            raise NotAffineError
        return quotient


def extremes(points: Relation, axis: int = 0) -> tuple[int, int] | None:
    """The least and greatest coordinate over all sizes; None if there is no bound."""
    points = forget_sizes(points)
    if points.is_empty():
        return 0, 0
    ends = points.dim_min_val(axis), points.dim_max_val(axis)
    return (ends[0].to_python(), ends[1].to_python()) if all(e.is_int() for e in ends) else None


def forget_sizes(points: Relation) -> Relation:
    return points.project_out(isl.dim_type.param, 0, points.dim(isl.dim_type.param))


class AffineLayout:
    """A layout on a box, as relations."""

    def __init__(self, signature: Signature, encoding: Encoding, given: Expr | None = None) -> None:
        if not isinstance(encoding, Layout) or not isinstance(encoding.lattice, Box):
            raise NotAffineError
        self.signature, self.layout, self.box = signature, encoding, encoding.lattice
        self.axes, self._given = len(self.box.lengths), given
        self._placed: dict[str, Relation] = {}

    def space(self, indices: Sequence[str]) -> IndexSpace:
        return IndexSpace(self.signature.sizes, indices, self._given)

    def elements(self, array: Array, indices: Sequence[str] | None = None) -> IndexSpace:
        indices = indices or [f"#{axis}" for axis in range(len(array.shape))]
        space = self.space(indices)
        space.within([Symbol(name) for name in indices], array.shape)
        return space

    def placed(self, array: Array) -> Relation:
        """From each element to the cells that hold it."""
        if array.name not in self._placed:
            self._placed[array.name] = self._place(array)
        return self._placed[array.name]

    def _place(self, array: Array) -> Relation:
        found = self.elements(array).mapping([Const(0)] * self.axes)
        found = found.subtract(found)
        for placement in self.layout.placements_of(array):
            names = (name for part in (placement.read, *placement.cell) for name in part.symbols)
            space = self.space([n for n in dict.fromkeys(names) if n not in self.signature.sizes])
            space.within(placement.read.args, array.shape)
            space.within(placement.cell, self.box.lengths)
            index, cell = space.mapping(placement.read.args), space.mapping(placement.cell)
            relation = index.reverse().apply_range(cell)
            if array in self.signature.outputs:
                relation = relation.lexmin().subtract_domain(found.domain())
            found = found.union(relation)
        return found.coalesce()

    def is_whole(self, array: Array) -> bool:
        return bool(self.elements(array).points.is_subset(self.placed(array).domain()))

    def pairs(self) -> tuple[IndexSpace, list[Expr], list[Expr], Expr]:
        """Pairs of cells, with the second cell, the move to it, and their distance."""
        source, target = ([Symbol(f"#{end}{k}") for k in range(self.axes)] for end in "ab")
        moves: list[Expr] = []
        for a, b, length, wraps in zip(
            source, target, self.box.lengths, self.box.wrap, strict=True
        ):
            move = b - a
            if wraps:
                forward = Apply("where", move < 0, move + length, move)
                move = Apply("where", 2 * forward < length, forward, forward - length)
            moves.append(move)
        space = self.space([symbol.name for symbol in source + target])
        return space, list(target), moves, maximum(*map(abs, moves))

    def shortest_loop(self) -> Expr | None:
        loops = [n for n, wraps in zip(self.box.lengths, self.box.wrap, strict=True) if wraps]
        return minimum(*loops) if loops else None
