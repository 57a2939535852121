"""Ask Spacer, z3's solver of Horn clauses, for an invariant along a line."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any

from spacetime.core.notation.expressions import Expr, Symbol
from spacetime.proofs.solver.obligations import Invariant, Obligation, conclusions, induction
from spacetime.proofs.solver.queries import background
from spacetime.proofs.solver.terms import call
from spacetime.proofs.solver.theories import Point, Theory

_LARGE = 1000
"""A size at which cells such as 0 and n - 1 are compared."""


def spacer_clauses(
    theory: Theory, blank: Invariant, proved: Sequence[Invariant], seconds: float
) -> list[str]:
    """Return clauses for an invariant that has none yet, from which the conclusions may follow.

    Spacer can lose itself in counting cells, so it is first denied the position and the sizes.
    """
    sizes = list(map(Symbol, theory.sizes))
    for has_cell, known in ((False, []), (True, []), (True, sizes)):
        system = _HornSystem(theory, blank, proved, has_cell, known)
        if (clauses := system.solve(seconds)) is not None:
            return clauses
    return []


class _HornSystem:
    """Horn clauses over one predicate, `reached`, whose arguments are the state of a cell."""

    def __init__(
        self,
        theory: Theory,
        blank: Invariant,
        proved: Sequence[Invariant],
        has_cell: bool,
        sizes: Sequence[Expr],
    ) -> None:
        self.theory, self.blank, self.proved, self.frame = theory, blank, proved, blank.frame
        self.has_cell, self.sizes = has_cell, sizes
        self.terms = self._arguments(self.frame.here)
        declaration = f"(declare-fun reached ({' '.join(['Int'] * len(self.terms))}) Bool)"
        self.context = background(theory, [*proved, blank]) + declaration

    def _arguments(self, cell: Point) -> list[str]:
        places = [*(cell if self.has_cell else ()), *self.sizes]
        state = [
            *map(self.theory.position, places),
            *map(self.theory.value, self.frame.state_at(cell)),
        ]
        return state + ["inf"] * self.theory.has_infinities

    def _reached(self, cell: Point) -> str:
        return call("reached", *self._arguments(cell))

    def _rules(self) -> Iterator[Any]:
        theory, frame, here = self.theory, self.frame, self.frame.here
        step, before = induction(theory, self.blank, self.proved), frame.before(here)
        inside, follows = frame.contains(theory, here), frame.contains(theory, before)
        yield self._rule(step, [inside, f"(not {follows})"], self._reached(here))
        yield self._rule(step, [inside, follows, self._reached(before)], self._reached(here))
        for goal in conclusions(theory, [*self.proved, self.blank]):
            if cells := frame.cells(goal.elements):
                cell = self._start(cells)
                body = [frame.contains(theory, cell), self._reached(cell), f"(not {goal.claim})"]
                yield self._rule(goal, body, "false")

    def _start(self, cells: Sequence[Point]) -> Point:
        """Return the cell whose invariant a conclusion should follow from: the last but one."""
        large = self.theory.signature.equal_sizes(_LARGE)
        sign = self.frame.order.sign(0)

        def progress(cell: Point) -> int:
            return sign * int(cell[0].evaluate(dict.fromkeys(cell[0].symbols, _LARGE // 2) | large))

        # The cell of an arbitrary element counts for more than that of a final value.
        moving = [cell for cell in cells if set(cell[0].symbols) - set(large)]
        last = max(moving or cells, key=progress)
        before = self.frame.before(last)
        return before if str(before) in map(str, cells) else last

    def _rule(self, obligation: Obligation, body: Sequence[str], head: str) -> Any:
        import z3

        text = "".join(f"(assert {formula})" for formula in (*body, head))
        *premises, conclusion = z3.parse_smt2_string(self.context + obligation.premises + text)
        return _closed(z3.And(premises), conclusion)

    def solve(self, seconds: float) -> list[str] | None:
        """Return None if no invariant over these arguments was found."""
        import z3

        solver = z3.SolverFor("HORN")
        solver.set("timeout", int(1000 * seconds))  # Spacer does not count all of its work
        for option in ("inline_linear", "inline_eager", "slice"):  # these would hide `reached`
            solver.set(f"fp.xform.{option}", False)
        solver.add(list(self._rules()))
        if solver.check() != z3.sat:
            return None
        names = [z3.Int(f"argument!{k}") for k in range(len(self.terms))]
        reached = z3.Function("reached", *(z3.IntSort() for _ in names), z3.BoolSort())
        found = solver.model().eval(reached(*names))
        texts = (
            " ".join(part.sexpr().split())
            for part in (found.children() if z3.is_and(found) else [found])
        )
        plain = (text for text in texts if not re.search(r"\((exists|forall|reached) ", text))
        return [re.sub(r"argument!(\d+)", lambda m: self.terms[int(m[1])], text) for text in plain]


def _closed(body: Any, head: Any) -> Any:
    """Return the Horn clause, with a variable for each element, since Spacer takes no functions."""
    import z3

    applications, constants, seen, pending = list[Any](), list[Any](), set[int](), [body, head]
    while pending:
        if (node := pending.pop()).get_id() not in seen:
            seen.add(node.get_id())
            pending += node.children()
            if node.decl().kind() == z3.Z3_OP_UNINTERPRETED and z3.is_int(node):
                (applications if node.num_args() else constants).append(node)
    elements, pairs = dict[str, tuple[Any, Any]](), []
    for node in applications:
        plain = z3.simplify(node, som=True, sort_sums=True)
        pairs.append((node, elements.setdefault(plain.sexpr(), (plain, z3.FreshInt()))[1]))
    congruences = []
    for (one, x), (other, y) in combinations(elements.values(), 2):
        if one.decl().eq(other.decl()) and not one.decl().name().startswith("open."):
            gaps = (a - b == 0 for a, b in zip(one.children(), other.children(), strict=True))
            if not z3.is_false(is_same := z3.simplify(z3.And(*gaps), som=True)):
                congruences.append(z3.Implies(is_same, x == y))
    rule = z3.substitute(z3.Implies(z3.And(body, *congruences), head), *pairs)
    return z3.ForAll(constants + [variable for _, variable in elements.values()], rule)
