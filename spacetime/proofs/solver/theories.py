"""Two programs with the same inputs, as functions and equations in SMT-LIB.

An array `t` is a function of its indices. `t.holds` is its equation at one index, `t.range` says
what values it has there, and `t.safe` that the engines can compute it. Where they cannot, the
equation says nothing, so the equations of a program without cycles always have a solution.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count

from spacetime.core.notation.alphabets import Alphabet
from spacetime.core.notation.arrays import Array
from spacetime.core.notation.expressions import Expr, Symbol, is_infinite
from spacetime.core.notation.indexing import form_to_expr, linear_form
from spacetime.core.notation.programs import Program
from spacetime.core.notation.recurrences import Port, Recurrence
from spacetime.proofs.provers import NoProofError
from spacetime.proofs.solver.terms import (
    PRELUDE,
    SmtTerm,
    Translation,
    all_of,
    call,
    implies,
    numeral,
)

Point = tuple[Expr, ...]
"""An index or a cell, in terms of the sizes and of `coordinates`."""
OURS, THEIRS = "model", "reference"


def coordinates(axes: int) -> Point:
    """Return the symbols of an arbitrary index or cell. No size can have their names."""
    return tuple(Symbol(f"@{axis}") for axis in range(axes))


def variables(axes: int) -> list[str]:
    """Return the names of `coordinates` in SMT-LIB."""
    return [f"i{axis}" for axis in range(axes)]


def define(name: str, axes: int, sort: str, body: str) -> str:
    parameters = " ".join(f"({variable} Int)" for variable in variables(axes))
    return f"(define-fun {name} ({parameters}) {sort} {body})\n"


def normal(expr: Expr) -> Expr:
    """Return a linear expression in one fixed form, so that equal indices have equal text."""
    form = linear_form(expr, {})
    return expr if form is None else form_to_expr(form[0], dict(sorted(form[1].items())))


@dataclass(eq=False)
class SmtArray:
    name: str
    side: str
    """`OURS`, `THEIRS` or "input"."""
    array: Array
    recurrence: Recurrence | None = None
    infinities: frozenset[int] = frozenset()
    sources: dict[Port, "SmtArray"] = field(default_factory=dict, repr=False)
    """The array that each port reads, if it reads one."""

    @property
    def axes(self) -> int:
        return len(self.array.shape)

    def at(self, index: Iterable[Expr]) -> "SmtElement":
        index = tuple(map(normal, index))
        return SmtElement(self, index, str(index))


@dataclass(frozen=True)
class SmtElement:
    owner: SmtArray
    index: Point = field(compare=False)
    key: str

    def localised(self, expr: Expr) -> Expr:
        """Return an expression of the array's own indices, at this element."""
        assert self.owner.recurrence is not None
        return expr.substitute(dict(zip(self.owner.recurrence.indices, self.index, strict=True)))

    @cached_property
    def reads(self) -> list["SmtElement"]:
        sources = self.owner.sources.items()
        return [source.at(map(self.localised, port.source.args)) for port, source in sources]


class Theory:
    """The arrays of both programs. `text` declares them, at all sizes that meet `condition`."""

    def __init__(self, ours: Program, theirs: Program, condition: Expr) -> None:
        self.signature, self.condition = ours.signature, condition
        self.programs = {OURS: ours, THEIRS: theirs}
        self._taken = set[str]()
        self.sizes = {size: self._fresh("size", size) for size in self.signature.sizes}
        self.inputs = [
            SmtArray(self._fresh("input", a.name), "input", a) for a in self.signature.inputs
        ]
        mine, others = self._side(OURS), self._side(THEIRS)
        self.computed = [a for a in (*mine.values(), *others.values()) if a.recurrence]
        self.outputs = [(mine[a.name], others[a.name]) for a in self.signature.outputs]
        self.arrays = self.inputs + self.computed
        most = max(2, *(array.axes for array in self.arrays))
        names = self.sizes | dict(zip(map(str, coordinates(most)), variables(most), strict=True))
        self._symbols = {symbol: SmtTerm(name) for symbol, name in names.items()}
        self._find_infinities()

    def _fresh(self, prefix: str, name: str) -> str:
        """Return an unused symbol. Only the letters and digits of a user's name are kept."""
        stem = f"{prefix}.{re.sub('[^A-Za-z0-9_]', '_', name)}"
        names = (stem + "_" * extra for extra in count())
        self._taken.add(made := next(name for name in names if name not in self._taken))
        return made

    def _side(self, side: str) -> dict[str, SmtArray]:
        named = {given.array.name: given for given in self.inputs}
        recurrences = self.programs[side].recurrences
        for r in recurrences:
            named[r.name] = SmtArray(self._fresh(side, r.name), side, r.array, r)
        for r in recurrences:
            named[r.name].sources = {
                p: named[p.read.array.name] for p in r.ports if p.read is not None
            }
        return named

    def _find_infinities(self) -> None:
        is_growing = True
        while is_growing:
            is_growing = False
            for array in self.computed:
                signs = self._body(array)[0].infinities
                if not array.array.alphabet.is_finite and signs - array.infinities:
                    array.infinities, is_growing = array.infinities | signs, True

    @cached_property
    def has_infinities(self) -> bool:
        return any(array.infinities for array in self.computed)

    def position(self, expr: Expr) -> str:
        """Return the term for an expression of the sizes and coordinates."""
        return self._positional(expr).text

    def truth(self, expr: Expr) -> str:
        """Return the formula that an expression of the sizes and coordinates is not 0."""
        term = self._positional(expr)
        return "true" if term.value else term.nonzero

    def _positional(self, expr: Expr) -> SmtTerm:
        if any(map(is_infinite, expr.walk())):
            raise NoProofError(f"inf is used as a position, in {expr}")
        return Translation(self._symbols)(expr)

    def applied(self, function: str, point: Sequence[Expr]) -> str:
        return call(function, *map(self.position, point))

    def value(self, element: SmtElement) -> str:
        return self.applied(element.owner.name, element.index)

    def about(self, element: SmtElement, predicate: str) -> str:
        """Return the element's `inside`, `range`, `holds` or `safe`."""
        return self.applied(f"{element.owner.name}.{predicate}", element.index)

    def _port(self, array: SmtArray, port: Port) -> SmtTerm:
        here = array.at(coordinates(array.axes))
        if port.read is None:
            return self._positional(here.localised(port.source))
        source = array.sources[port]
        text = self.applied(source.name, list(map(here.localised, port.read.args)))
        if not port.is_unguarded:
            text = f"(ite {self.truth(here.localised(port.guard))} {text} 0)"
        alphabet = source.array.alphabet
        return SmtTerm(text, alphabet.span if alphabet.is_finite else None, source.infinities)

    def _body(self, array: SmtArray) -> tuple[SmtTerm, list[str]]:
        recurrence = array.recurrence
        assert recurrence is not None
        ports = (self._port(array, port) for port in recurrence.ports)
        translation = Translation(dict(zip(recurrence.slots, ports, strict=True)))
        return translation(recurrence.body), translation.facts

    def may_fail(self, array: SmtArray) -> bool:
        """Whether `safe` is not plainly true."""
        return self._safety(array) != "true"

    def _safety(self, array: SmtArray) -> str:
        body, alphabet = self._body(array)[0], array.array.alphabet
        value = call(f"{array.name}.value", *variables(array.axes))
        is_finite = f"(finite {value})" if body.infinities and alphabet.is_finite else "true"
        is_interval = alphabet.is_finite and alphabet.values.step == 1
        if is_interval and body.bounds and all(end in alphabet.values for end in body.bounds):
            return body.defined
        return all_of([body.defined, is_finite, _membership(value, alphabet)])

    @cached_property
    def text(self) -> str:
        lines = [PRELUDE, *(f"(declare-const {name} Int)\n" for name in self.sizes.values())]
        lines.append(f"(assert {self.truth(self.condition)})\n")
        for array in self.arrays:
            lines += self._declaration(array)
        for array in self.computed:
            lines += self._equation(array)
        return "".join(lines)

    def _declaration(self, array: SmtArray) -> Iterator[str]:
        name, axes, index = array.name, array.axes, variables(array.axes)
        limits = zip(index, map(self.position, array.array.shape), strict=True)
        inside, stored = call(f"{name}.inside", *index), call(f"{name}.stored", *index)
        known = [_membership(stored, array.array.alphabet)]
        if self.has_infinities:
            known.append(f"({'<=' if 1 in array.infinities else '<'} {stored} inf)")
            known.append(f"({'<=' if -1 in array.infinities else '<'} (- inf) {stored})")
        yield f"\n(declare-fun {name}.stored ({' '.join(['Int'] * axes)}) Int)\n"
        box = all_of(f"(< (- 1) {part} {length})" for part, length in limits)
        yield define(f"{name}.inside", axes, "Bool", box)
        yield define(name, axes, "Int", f"(ite {inside} {stored} 0)")
        yield define(f"{name}.range", axes, "Bool", implies(inside, all_of(known)))

    def _equation(self, array: SmtArray) -> Iterator[str]:
        name, axes, (body, facts) = array.name, array.axes, self._body(array)
        inside, stored, value, safe = (
            call(f"{name}.{part}", *variables(axes))
            for part in ("inside", "stored", "value", "safe")
        )
        yield "\n" + define(f"{name}.value", axes, "Int", body.text)
        yield define(f"{name}.safe", axes, "Bool", implies(inside, self._safety(array)))
        equation = all_of([*facts, f"(=> {safe} (= {stored} {value}))"])
        yield define(f"{name}.holds", axes, "Bool", implies(inside, equation))

    def pinned(self, sizes: Mapping[str, int]) -> list[str]:
        """Return the formulas that the sizes are these."""
        return [f"(= {self.sizes[name]} {size})" for name, size in sizes.items()]


def _membership(value: str, alphabet: Alphabet) -> str:
    if not alphabet.is_finite:
        return "true" if alphabet.least is None else f"(<= {alphabet.least} {value})"
    first, last, step = (
        numeral(alphabet.values[0]),
        numeral(alphabet.values[-1]),
        alphabet.values.step,
    )
    is_on_step = "true" if step == 1 else f"(= (mod (- {value} {first}) {step}) 0)"
    return all_of([f"(<= {first} {value} {last})", is_on_step])
