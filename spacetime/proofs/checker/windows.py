"""One wiring has two sets of bodies. If those agree on every window, so does each element."""

from dataclasses import replace

from spacetime.proofs.checker.fields import Untrusted, quoted, require
from spacetime.proofs.checker.formulas import read_formula
from spacetime.proofs.checker.rules import PlainRule


def prove_by_windows(given: Untrusted, rule: PlainRule) -> PlainRule:
    """Return the second rule, which has the `bodies` in place of the rule's own."""
    bodies = given["bodies"].items(len(rule.defined), "register and output")
    others = tuple(
        replace(array, body=read_formula(body, array.slots))
        for array, body in zip(rule.defined.values(), bodies, strict=True)
    )
    for array, other in zip(rule.defined.values(), others, strict=True):
        agrees = all(array.compute(w) == other.compute(w) for w in rule.windows(array))
        require(agrees, f"the two bodies of {quoted(array.name)} differ on some window")
    count = len(rule.registers)
    return replace(rule, registers=others[:count], outputs=others[count:])
