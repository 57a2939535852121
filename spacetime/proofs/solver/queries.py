"""Ask z3. Work is limited in its own units, so that a result does not depend on the machine."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal

from spacetime.proofs.solver.obligations import Invariant, Obligation
from spacetime.proofs.solver.theories import Theory

WORK = 3_000_000
"""For one question: about a second."""

Satisfiability = Literal["sat", "unsat", "unknown"]


def background(theory: Theory, invariants: Sequence[Invariant]) -> str:
    return theory.text + "".join(invariant.definition(theory) for invariant in invariants)


class SmtQuery:
    """Assertions in SMT-LIB, to be checked with some of their Boolean constants set."""

    def __init__(self, text: str) -> None:
        import z3

        self._solver = z3.SimpleSolver()
        self._solver.set("rlimit", WORK)
        self._solver.from_string(text)
        self._flags = dict[str, Any]()

    def _flag(self, name: str) -> Any:
        import z3

        if name not in self._flags:
            self._flags[name] = z3.Bool(name)
        return self._flags[name]

    def check(
        self, true: Iterable[str] = (), not_all: Sequence[str] | None = None
    ) -> Satisfiability:
        """Check the assertions with the `true` constants set, and one of `not_all` false."""
        import z3

        assumed = list(map(self._flag, true))
        if not_all is not None:
            assumed.append(switch := z3.FreshBool())
            self._solver.add(z3.Implies(switch, z3.Not(z3.And(list(map(self._flag, not_all))))))
        result = self._solver.check(assumed)
        return "sat" if result == z3.sat else "unsat" if result == z3.unsat else "unknown"

    def true_ones(self, flags: Sequence[str]) -> list[bool]:
        """After `sat`, return the values of these Boolean constants."""
        import z3

        model = self._solver.model()
        return [z3.is_true(model.eval(self._flag(name), True)) for name in flags]

    def integers(self, names: Iterable[str]) -> list[int]:
        """After `sat`, return the values of these integer constants."""
        import z3

        model = self._solver.model()
        return [model.eval(z3.Int(name), True).as_long() for name in names]

    def core(self) -> set[str]:
        """After `unsat`, return the constants that were needed."""
        return {flag.decl().name() for flag in self._solver.unsat_core()}


def is_valid(context: str, obligation: Obligation) -> bool:
    denial = f"(assert (not {obligation.claim}))"
    return SmtQuery(context + obligation.premises + denial).check() == "unsat"


def verdicts(script: str) -> list[str]:
    """Run a whole script, as the z3 program would, in a context that has seen nothing else."""
    import z3

    context = z3.Context()
    return str(z3.Z3_eval_smtlib2_string(context.ref(), script)).split()
