"""Write a rule on graphs as a task file."""

from spacetime.core.notation.expressions import Expr, Symbol, is_infinite
from spacetime.core.system.names import python_name
from spacetime.graphs.rules import RESERVED, THERE, GraphRule

_FUNCTIONS = ("maximum", "minimum", "where")


def spelling(rule: GraphRule) -> dict[str, str]:
    """Return the variable for each name. A user's name is made an identifier, so is never run."""
    taken, found = {"graph", "task", "inf", "abs", "GraphLattice", *_FUNCTIONS}, dict[str, str]()
    for name in (
        *rule.signature.names("node", "number", "values"),
        *(r.name for r in rule.registers),
    ):
        taken.add(found.setdefault(name, python_name(name, taken)))
    return found | {name: f"graph.{name}" for name in RESERVED}


def rule_to_source(rule: GraphRule) -> str:
    signature, names = rule.signature, spelling(rule)
    meanings = {name + end: Symbol(own + end) for name, own in names.items() for end in ("", THERE)}

    def spelt(expr: Expr) -> str:
        return str(expr.substitute(meanings))

    lines = [f"graph = GraphLattice({'directed=True' * signature.is_directed})"]
    for name, kind in signature.parameters:
        if kind != "graph":
            lines.append(
                f"{names[name]} = graph.input({name!r}, {kind!r})".replace(", 'node')", ")")
            )
    for register in rule.registers:
        start, own = (
            f", start={spelt(register.start)}" * register.is_recursive,
            names[register.name],
        )
        lines += ["", f"{own} = graph.register({register.name!r}{start})"]
        lines.append(f"graph.define({own}, {spelt(register.step)})")
    verdict = ", verdict=True" * (signature.answer == "verdict")
    body = "\n".join([*lines, "", f"task = graph.task({spelt(rule.answer)}{verdict})", ""])
    parts = [part for formula in rule.formulas for part in formula.walk()]
    used = [
        name for name in _FUNCTIONS if any(getattr(p, "name", "") == name and p.args for p in parts)
    ]
    imports = ["from math import inf", ""] * any(map(is_infinite, parts))
    return "\n".join(
        [*imports, f"from spacetime import {', '.join(['GraphLattice', *used])}", "", body]
    )
