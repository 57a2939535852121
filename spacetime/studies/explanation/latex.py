"""Write an algorithm as a LaTeX document. Users' names are typeset as text, never as commands."""

import textwrap
from collections.abc import Sequence
from functools import reduce
from typing import Any

import sympy

from spacetime.core.notation.arrays import Array, Read
from spacetime.core.notation.expressions import Apply, Const, Expr, Lookup, Symbol, is_infinite
from spacetime.core.notation.operations import COMPARISONS, OPERATIONS
from spacetime.core.notation.wires import Wire
from spacetime.core.tasks import Task
from spacetime.core.types import Ints
from spacetime.graphs.rules import THERE, GraphRule, Over
from spacetime.studies.explanation.algorithms import index_names

_HEAD = r"""\documentclass{article}
\usepackage{amsmath}
\setlength{\parskip}{\medskipamount}
\begin{document}
\raggedright"""
_MOST_ENTRIES = 10_000
_INFIX = {"==": "=", "!=": r"\ne", "<=": r"\le", ">=": r"\ge", "<": "<", ">": ">"}
_INFIX |= {"&": r"\mathbin{\&}", "|": r"\mathbin{|}", "^": r"\oplus", "%": r"\bmod"}
_INFIX |= {"<<": r"\ll", ">>": r"\gg"}
_CALLS = {"minimum": r"\min", "maximum": r"\max"}
_PLAIN = ".,:;()[]+=/"
_ACCENTED = {c for c in map(chr, range(0xC0, 0x100)) if c.isalpha()} - set("ÐðÞþ")
"""The letters beyond ASCII that LaTeX's default fonts have."""


def as_text(text: str) -> str:
    """Return LaTeX that typesets the text as it is. A rarer character shows as its code point."""

    def spelt(c: str) -> str:
        if (c.isascii() and c.isalnum()) or c in _PLAIN or c in _ACCENTED:
            return c
        if c in " _":
            return f"\\{c}"
        return rf"{{\symbol{{{ord(c)}}}}}" if "!" <= c <= "~" else f"<U+{ord(c):04X}>"

    return rf"\texttt{{{''.join(map(spelt, text))}}}"


def _name(name: str) -> str:
    return name if len(name) == 1 and name.isascii() and name.isalpha() else as_text(name)


class _FormulaSetter:
    def __init__(self) -> None:
        self.tables: dict[str, tuple[str, Ints]] = {}

    def _formula(self, expr: Expr) -> str:
        """Return an expression as LaTeX. sympy prints its polynomial part, and collects terms."""
        if not _is_polynomial(expr):
            return self._other(expr)
        variables: dict[str, Any] = {}

        def polynomial(part: Expr) -> Any:
            if isinstance(part, Apply) and _is_polynomial(part):
                return reduce(OPERATIONS[part.name].compute, map(polynomial, part.args))
            if isinstance(part, Const) and not is_infinite(part):
                return sympy.Integer(part.value)
            # sympy sorts by name, so numbered names keep the order in which parts were written.
            fresh = sympy.Symbol(f"x{len(variables):06}")
            return variables.setdefault(self._operand(part), fresh)

        found = polynomial(expr)
        names = {variable: text for text, variable in variables.items()}
        return str(sympy.latex(found, symbol_names=names, mul_symbol="dot"))

    def _operand(self, expr: Expr) -> str:
        """Return the formula, in brackets unless it is delimited already."""
        name = expr.name if isinstance(expr, Apply) else None
        is_negative = isinstance(expr, Const) and expr.value < 0
        is_open = name in {*_INFIX, "**", "where"} - COMPARISONS.keys() or _is_polynomial(expr)
        text = self._formula(expr)
        return rf"\left({text}\right)" if is_open or is_negative else text

    def _other(self, expr: Expr) -> str:
        if isinstance(expr, Const):
            return "-" * (expr.value < 0) + (
                r"\infty" if is_infinite(expr) else str(abs(expr.value))
            )
        if isinstance(expr, Symbol):
            return _name(expr.name.removesuffix(THERE)) + "'" * expr.name.endswith(THERE)
        if isinstance(expr, Over):
            sign = _CALLS.get(expr.reduction, r"\sum")
            return rf"{sign}_{{\text{{{expr.over}}}}}\left({self._formula(expr.term)}\right)"
        if isinstance(expr, Read):
            return _name(expr.array.name) + "'" * expr.previous + f"[{self._listed(expr.args)}]"
        if isinstance(expr, Lookup):
            fresh = rf"\mathsf{{T}}_{{{len(self.tables) + 1}}}", expr.table
            name, _ = self.tables.setdefault(repr(expr.table.tolist()), fresh)
            index = [arg - low for arg, low in zip(expr.args, expr.origin, strict=True)]
            return f"{name}[{self._listed(index)}]"
        if isinstance(expr, Wire):
            label = _name(" ".join(map(str, expr.question)))
            return f"{label}({self._listed(expr.index)})" if expr.index else label
        assert isinstance(expr, Apply)
        first, last = expr.args[0], expr.args[-1]
        match expr.name:
            case "where":
                return rf"\begin{{cases}} {self._cases(expr)} \end{{cases}}"
            case "//":
                fraction = rf"\frac{{{self._formula(first)}}}{{{self._formula(last)}}}"
                return rf"\left\lfloor {fraction} \right\rfloor"
            case "**":
                return f"{{{self._operand(first)}}}^{{{self._formula(last)}}}"
            case "abs":
                return rf"\left| {self._formula(first)} \right|"
            case name if name in _CALLS:
                return rf"{_CALLS[name]}\left({self._listed(expr.args)}\right)"
            case name if name in COMPARISONS:
                return rf"\mathbf{{1}}\left({self._condition(expr)}\right)"
        return f" {_INFIX[expr.name]} ".join(map(self._operand, expr.args))

    def _cases(self, expr: Expr) -> str:
        if not (isinstance(expr, Apply) and expr.name == "where"):
            return rf"{self._formula(expr)} & \text{{otherwise}}"
        test, if_so, if_not = expr.args
        case = rf"{self._formula(if_so)} & \text{{if }} {self._condition(test)}"
        return f"{case} \\\\\n  {self._cases(if_not)}"

    def _condition(self, expr: Expr) -> str:
        if isinstance(expr, Apply) and expr.name in COMPARISONS:
            return f" {_INFIX[expr.name]} ".join(map(self._formula, expr.args))
        return rf"{self._operand(expr)} \ne 0"

    def _listed(self, parts: Sequence[Expr]) -> str:
        return ", ".join(map(self._formula, parts))


class LatexWriter(_FormulaSetter):
    def __init__(self, task: Task) -> None:
        assert task.program is not None
        self.task, self.program, self.indices = task, task.program, index_names(task.program)
        super().__init__()

    def document(self, comments: Sequence[str]) -> str:
        definitions = [self._definition(r.array) for r in self.program.recurrences]
        timing = []
        if self.program.uses_previous and self.program.steps is not None:
            timing = [
                f"These are computed ${self._formula(self.program.steps)}$ times. "
                "A prime marks the value from the time before, which is 0 at first."
            ]
        paragraphs = [
            _HEAD,
            *map(as_text, comments),
            *map(self._declaration, self.task.arrays),
            "Indices start at 0, and an element outside its array is 0.",
            *definitions,
            *timing,
            *(_table(name, table) for name, table in self.tables.values()),
            r"\end{document}",
        ]
        return "\n\n".join(paragraphs) + "\n"

    def _declaration(self, array: Array) -> str:
        values, alphabet = r"\mathbf{Z}", array.alphabet
        if alphabet.is_finite:
            some = alphabet.values
            shown = [*some[: 1 + (some.step > 1)], r"\dots", some[-1]] if some[3:] else some
            values = rf"\{{{', '.join(map(str, shown))}\}}"
        shape = r" \times ".join(map(self._operand, array.shape))
        line = rf"${_name(array.name)} \in {values}^{{{shape}}}$"
        if alphabet.letters:
            line += ", whose values stand for " + ",\n".join(map(as_text, alphabet.letters))
        return line

    def _definition(self, array: Array) -> str:
        assert array.definition is not None
        pairs = zip(self.indices, array.shape, strict=False)
        index = ", ".join("0" if str(length) == "1" else k for k, length in pairs)
        value = self._formula(array.definition.value)
        return rf"$\displaystyle {_name(array.name)}[{index}] = {value}$"


def graph_rule_to_latex(rule: GraphRule, comments: Sequence[str]) -> str:
    formula, lines = _FormulaSetter()._formula, list[str]()
    for register in rule.registers:
        start = f", from ${formula(register.start)}$" * register.is_recursive
        lines.append(rf"$\displaystyle {_name(register.name)} = {formula(register.step)}${start}")
    key = "A prime marks a value at the other end of an edge."
    answer = rf"The answer is $\displaystyle {formula(rule.answer)}$."
    return (
        "\n\n".join([_HEAD, *map(as_text, comments), key, *lines, answer, r"\end{document}"]) + "\n"
    )


def _is_polynomial(expr: Expr) -> bool:
    return isinstance(expr, Apply) and expr.name in ("+", "-", "*")


def _table(name: str, table: Ints) -> str:
    if table.size > _MOST_ENTRIES:
        return f"${name}$ has {table.size:,} entries, which the task file lists."
    return f"${name} =$ " + textwrap.fill(str(table.tolist()).replace("-", "$-$"), 100)
