"""Keep the largest set of guessed clauses that is inductive, and later only those a proof needs.

The first is the Houdini algorithm: assume every clause at the earlier cells, drop those that the
solver can then make false at this cell, and repeat.
"""

from collections.abc import Sequence
from dataclasses import replace

from spacetime.proofs.solver.obligations import Invariant, conclusions, induction
from spacetime.proofs.solver.queries import SmtQuery, background
from spacetime.proofs.solver.theories import Theory


def _flags(invariant: Invariant, role: str) -> list[str]:
    return [f"{invariant.name}.{role}.{k}" for k in range(len(invariant.clauses))]


def _switchable(theory: Theory, invariant: Invariant) -> str:
    """Return a definition in which each clause counts only while its flag is true."""
    flags = _flags(invariant, "assumed")
    clauses = [
        f"(=> {flag} {clause})" for flag, clause in zip(flags, invariant.clauses, strict=True)
    ]
    declarations = "".join(f"(declare-const {flag} Bool)" for flag in flags)
    return declarations + replace(invariant, clauses=clauses).definition(theory)


def _step(
    theory: Theory, context: str, invariant: Invariant, proved: Sequence[Invariant]
) -> SmtQuery:
    """Return the step of the induction, with a flag for whether each clause is met at the cell."""
    pairs = zip(_flags(invariant, "met"), invariant.clauses, strict=True)
    met = "".join(
        f"(declare-const {flag} Bool)(assert (= {flag} {clause}))" for flag, clause in pairs
    )
    inside = f"(assert {invariant.frame.contains(theory, invariant.frame.here)})"
    return SmtQuery(context + induction(theory, invariant, proved).premises + inside + met)


def inductive_part(theory: Theory, guessed: Invariant, proved: Sequence[Invariant]) -> Invariant:
    context = background(theory, proved) + _switchable(theory, guessed)
    step = _step(theory, context, guessed, proved)
    assumed, met = _flags(guessed, "assumed"), _flags(guessed, "met")
    alive = list(range(len(met)))
    while alive:
        result = step.check((assumed[k] for k in alive), [met[k] for k in alive])
        if result == "unsat":
            break
        are_met = step.true_ones([met[k] for k in alive]) if result == "sat" else []
        alive = [k for k, is_met in zip(alive, are_met, strict=False) if is_met]
    return replace(guessed, clauses=[guessed.clauses[k] for k in alive])


def pruned(theory: Theory, invariants: Sequence[Invariant]) -> list[Invariant]:
    """Return the invariants with only the clauses that the conclusions need, directly or not."""
    context = theory.text + "".join(_switchable(theory, one) for one in invariants)
    every = [flag for one in invariants for flag in _flags(one, "assumed")]
    needed = set[str]()

    def require(query: SmtQuery, not_all: list[str] | None) -> None:
        if query.check(sorted(needed), not_all) != "unsat":
            needed.update(query.core() if query.check(every, not_all) == "unsat" else every)
            needed.intersection_update(every)

    for goal in conclusions(theory, invariants):
        require(SmtQuery(f"{context}{goal.premises}(assert (not {goal.claim}))"), None)
    kept = list[Invariant]()
    for number, one in reversed(list(enumerate(invariants))):
        step, chosen = _step(theory, context, one, invariants[:number]), list[int]()
        assumed, met = _flags(one, "assumed"), _flags(one, "met")
        while (wanted := [k for k, flag in enumerate(assumed) if flag in needed]) != chosen:
            chosen = wanted
            require(step, [met[k] for k in chosen])
        kept.insert(0, replace(one, clauses=[one.clauses[k] for k in chosen]))
    return kept
