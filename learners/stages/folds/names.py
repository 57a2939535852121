"""Name a register by what its step does."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

from spacetime.learners.stages.folds.registers import (
    FIRST,
    OWN,
    OWN_EARLIER,
    ZERO,
    Accumulator,
)
from spacetime.search.formulas.operations import OPERATIONS, Formula, formula

_OWN, _UP, _DOWN = formula(OWN), formula("+", OWN, 1), formula("-", OWN, 1)


def role(register: Accumulator, letters: Mapping[str, Sequence[str]]) -> str:
    """Return a name such as `total` or `count_a`. `letters` has those of each input that has any.

    >>> role(Accumulator("r", formula("+", OWN, formula("==", "x0", 1))), {"x0": "abc"})
    'count_b'
    """
    step = register.step
    if not {OWN, OWN_EARLIER} & step.names:
        return "held"
    if step.head == "where" and step.args[0] == formula(FIRST):
        return role(replace(register, step=step.args[2]), letters)
    if step.head == "+" and _OWN in step.args:
        return _sum_role(step.args[step.args[0] == _OWN], letters)
    if step.head in ("max", "min"):
        extreme = "greatest" if step.head == "max" else "least"
        if _OWN in step.args or OWN_EARLIER in step.names:
            return extreme
        moved = step.args[OWN not in step.args[0].names]
        kinds = {_UP: "distance", _DOWN: "reach"}
        return "depth" if moved.head == "where" else kinds.get(moved, f"{extreme}_suffix")
    if step.head == "where":
        return _choice_role(register)
    if step.head == "%":
        return "parity" if step.args[1].head == 2 else "remainder"
    return "alternating_sum" if step.head == "-" else "state"


def _sum_role(term: Formula, letters: Mapping[str, Sequence[str]]) -> str:
    if not term.names:
        return "position"
    if term.head == "==" and not term.args[1].names and str(term.args[0]) in letters:
        letter = letters[str(term.args[0])][int(term.args[1].head)]
        return f"count_{letter}" if letter.isascii() and letter.isalnum() else "count"
    if term.head == "-" and all(map(_is_test, term.args)):
        return "balance"
    return "count" if _is_test(term) else "total"


def _choice_role(register: Accumulator) -> str:
    arms = set(register.step.args[1:])
    if arms == {_UP, _DOWN}:
        return "balance"
    if _OWN in arms:
        other = register.step.args[1 + (register.step.args[1] == _OWN)]
        kinds = {"max": "greatest", "min": "least", "+": "total", "-": "total"}
        return "count" if other in (_UP, _DOWN) else kinds.get(str(other.head), "latest")
    if _UP in arms and arms & {ZERO, formula(1)}:
        return "distance" if register.start.head == math.inf else "run"
    return "state"


def _is_test(term: Formula) -> bool:
    if term.head in ("*", "min"):
        return all(map(_is_test, term.args))
    return bool(term.args) and OPERATIONS[str(term.head)].is_comparison
