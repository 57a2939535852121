"""Which of a recurrence's reads fall outside their arrays, and beside which markers."""

from collections.abc import Sequence

from spacetime.analysis.affine.isolation import isolated
from spacetime.analysis.affine.relations import IndexSpace, NotAffineError, Relation
from spacetime.core.notation.expressions import Expr, Symbol
from spacetime.core.notation.programs import Program
from spacetime.core.notation.recurrences import Recurrence

EdgeCase = tuple[bool, ...]
"""For each port, whether its marker is set, or whether it reads an element."""
_MOST_CASES = 256


def edge_cases(program: Program, sizes: Expr) -> dict[str, list[EdgeCase]]:
    """By recurrence, every case that occurs where the condition `sizes` holds, if isl can tell."""

    def question() -> dict[str, list[EdgeCase]]:
        found = {r.name: _cases(r, program.signature.sizes, sizes) for r in program.recurrences}
        return {name: cases for name, cases in found.items() if cases is not None}

    try:
        return isolated(question)
    except NotAffineError:
        return {}


def _cases(recurrence: Recurrence, names: Sequence[str], sizes: Expr) -> list[EdgeCase] | None:
    def elements() -> IndexSpace:
        space = IndexSpace(names, recurrence.indices, sizes)
        space.within(list(map(Symbol, recurrence.indices)), recurrence.array.shape)
        return space

    try:
        cases: dict[EdgeCase, Relation] = {(): elements().points}
        for port in recurrence.ports:
            where = elements()
            where.require(port.source if port.read is None else port.guard)
            if port.read is not None:
                where.within(port.read.args, port.read.array.shape)
            cases = {
                (*case, flag): part
                for case, points in cases.items()
                for flag, part in ((True, points & where.points), (False, points - where.points))
                if not part.is_empty()
            }
            if len(cases) > _MOST_CASES:
                return None
    except NotAffineError:
        return None
    return list(cases)
