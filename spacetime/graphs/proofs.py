"""Prove two rules on graphs equal, where their steps agree.

Each reduction, and each register that runs to a fixed point, is an unknown. Two are the same
unknown if z3 shows their formulas equal for all values of the earlier unknowns. Equal starts and
steps make equal ticks, by induction, on any graph. Rules that reach one answer by other steps are
not proved.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from spacetime.core.notation.expressions import Expr, Symbol
from spacetime.graphs.rules import THERE, WEIGHT, GraphRule, Over
from spacetime.proofs.provers import NoProofError, Proof
from spacetime.proofs.solver.queries import SmtQuery
from spacetime.proofs.solver.terms import PRELUDE, SmtTerm, Translation, all_of

_ITSELF = "the register"


@dataclass(frozen=True)
class _Unknown:
    kind: tuple[str, ...]
    formulas: tuple[Expr, ...]


class _Unknowns:
    def __init__(self, rule: GraphRule) -> None:
        signature, self._known = rule.signature, list[_Unknown]()
        self._is_directed, self._bits = signature.is_directed, signature.names("node")
        self._finite = {"node", "n", WEIGHT, *signature.names("node", "number", "values")}

    def answer(self, rule: GraphRule) -> Expr:
        """Return the rule's answer as a formula of its inputs and of unknowns."""
        meanings: dict[str, Expr] = {}
        for register in rule.registers:
            own = {register.name: Symbol(_ITSELF), register.name + THERE: Symbol(_ITSELF + THERE)}
            value = self._resolved(register.step, meanings | own)
            if register.is_recursive:
                value = self._named(
                    ("fixed point",), self._resolved(register.start, meanings), value
                )
            there = value.substitute({name: Symbol(name + THERE) for name in value.symbols})
            meanings |= {register.name: value, register.name + THERE: there}
        return self._resolved(rule.answer, meanings)

    def _resolved(self, expr: Expr, meanings: Mapping[str, Expr]) -> Expr:
        if isinstance(expr, Symbol):
            return meanings.get(expr.name, expr)
        args = [self._resolved(arg, meanings) for arg in expr.args]
        if not isinstance(expr, Over):
            return expr.rebuild(args)
        over = expr.over if self._is_directed or expr.over == "nodes" else "in"
        return self._named((expr.reduction, over), *args)

    def _named(self, kind: tuple[str, ...], *formulas: Expr) -> Expr:
        for number, known in enumerate(self._known):
            if known.kind == kind and all(map(self.are_equal, known.formulas, formulas)):
                return Symbol(f"unknown {number}")
        self._known.append(_Unknown(kind, formulas))
        return Symbol(f"unknown {len(self._known) - 1}")

    def are_equal(self, first: Expr, second: Expr) -> bool:
        """Return whether two formulas have one value, wherever both have any."""
        terms, lines = dict[str, SmtTerm](), list[str]()
        for number, name in enumerate(dict.fromkeys((*first.symbols, *second.symbols))):
            own, bare = f"v{number}", name.removesuffix(THERE)
            is_bit, is_finite = bare in self._bits, bare in self._finite
            infinities = frozenset(() if is_finite else (1, -1))
            terms[name] = SmtTerm(own, (0, 1) if is_bit else None, infinities)
            within = f"(<= 0 {own} 1)" if is_bit else f"(<= (- inf) {own} inf)"
            lines += [f"(declare-const {own} Int)", f"(assert {within})"]
            lines += [f"(assert (finite {own}))"] * is_finite
        a, b = map(translation := Translation(terms), (first, second))
        denial = all_of([*translation.facts, a.defined, b.defined, f"(distinct {a.text} {b.text})"])
        return SmtQuery("\n".join([PRELUDE, *lines, f"(assert {denial})"])).check() == "unsat"


def prove_steps_agree(rule: GraphRule, reference: GraphRule) -> Proof:
    unknowns = _Unknowns(rule)
    try:
        is_equal = unknowns.are_equal(unknowns.answer(rule), unknowns.answer(reference))
    except NoProofError as error:
        return Proof(obstacles=[str(error)])
    if not is_equal:
        why = (
            "the two take other steps, or start from other values, so they may differ tick by tick"
        )
        return Proof(obstacles=[why])
    return Proof(
        covered=["z3 shows that the starts, the steps and the answers agree, on every graph"],
        assumptions=["both have an answer: no value overflows or is undefined, and both settle"],
    )
