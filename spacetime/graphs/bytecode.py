"""A register's step as instructions for the kernel, which so is compiled once for all rules."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from spacetime.core.notation.expressions import Apply, Const, Expr, Symbol
from spacetime.core.types import Ints
from spacetime.graphs.rules import NOTHING, OPERATIONS, THERE, WEIGHT, Over, reductions

CONSTANT, HERE, OTHER, EDGE, REDUCED, WHERE, FIRST_OPERATION = range(7)
EQUAL, UNEQUAL, LESS, AT_MOST, GREATER, AT_LEAST, PLUS, MINUS, TIMES, OVER, MODULO = range(6, 17)
LEAST, GREATEST, AND, OR, XOR, MAGNITUDE = range(17, FIRST_OPERATION + len(OPERATIONS))
INCOMING, OUTGOING = 1, 2
_REDUCTIONS = {"minimum": LEAST, "maximum": GREATEST, "sum": PLUS}
_SIDES = {"in": INCOMING, "out": OUTGOING, "both": INCOMING | OUTGOING}


class Bytecode(NamedTuple):
    instructions: Ints
    """(instructions, 2): an opcode and its operand, in postfix order. The step comes last."""
    reduced: Ints
    """For each reduction: where its term begins and ends, its opcode, its sides, and its start."""
    begin: int
    """Where the step begins."""


def compile_step(step: Expr, columns: Sequence[str], *, is_directed: bool) -> Bytecode:
    """Return the instructions. An undirected graph has all its edges on the incoming side."""
    found = list({str(over): over for over in reductions(step)}.values())
    numbers, code, table = [str(over) for over in found], list[tuple[int, int]](), []

    def emit(expr: Expr) -> None:
        if isinstance(expr, Const):
            code.append((CONSTANT, expr.value))
        elif isinstance(expr, Over):
            code.append((REDUCED, numbers.index(str(expr))))
        elif isinstance(expr, Symbol) and expr.name == WEIGHT:
            code.append((EDGE, 0))
        elif isinstance(expr, Symbol):
            name = expr.name.removesuffix(THERE)
            code.append((HERE if name == expr.name else OTHER, columns.index(name)))
        else:
            assert isinstance(expr, Apply)
            is_choice = expr.name == "where"
            opcode = WHERE if is_choice else FIRST_OPERATION + OPERATIONS.index(expr.name)
            for number, arg in enumerate(expr.args, 1):
                emit(arg)
                code.extend([(opcode, 0)] * (number >= expr.operation.arity))

    for over in found:
        begin = len(code)
        emit(over.term)
        sides = _SIDES[over.over] if is_directed else INCOMING
        table.append(
            (begin, len(code), _REDUCTIONS[over.reduction], sides, NOTHING[over.reduction])
        )
    begin = len(code)
    emit(step)
    return Bytecode(np.array(code, np.int64), np.array(table, np.int64).reshape(-1, 5), begin)
