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


def _spelt(expr: Expr, names: dict[str, str]) -> str:
    meanings = {name + end: Symbol(own + end) for name, own in names.items() for end in ("", THERE)}
    return str(expr.substitute(meanings))


def rule_statements(rule: GraphRule) -> dict[str | None, str]:
    """Return the line that defines each register, by its name, and under None the answer's."""
    names, verdict = spelling(rule), ", verdict=True" * (rule.signature.answer == "verdict")
    found: dict[str | None, str] = {
        r.name: f"graph.define({names[r.name]}, {_spelt(r.step, names)})" for r in rule.registers
    }
    return found | {None: f"task = graph.task({_spelt(rule.answer, names)}{verdict})"}


def rule_to_source(rule: GraphRule) -> str:
    signature, names, statements = rule.signature, spelling(rule), rule_statements(rule)
    lines = [f"graph = GraphLattice({'directed=True' * signature.is_directed})"]
    for name, kind in signature.parameters:
        if kind != "graph":
            lines.append(
                f"{names[name]} = graph.input({name!r}, {kind!r})".replace(", 'node')", ")")
            )
    for register in rule.registers:
        start = f", start={_spelt(register.start, names)}" * register.is_recursive
        lines += ["", f"{names[register.name]} = graph.register({register.name!r}{start})"]
        lines.append(statements[register.name])
    body = "\n".join([*lines, "", statements[None], ""])
    parts = [part for formula in rule.formulas for part in formula.walk()]
    used = [
        name for name in _FUNCTIONS if any(getattr(p, "name", "") == name and p.args for p in parts)
    ]
    imports = ["from math import inf", ""] * any(map(is_infinite, parts))
    return "\n".join(
        [*imports, f"from spacetime import {', '.join(['GraphLattice', *used])}", "", body]
    )
