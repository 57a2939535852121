"""Frames along a line. Arrays are aligned by the input that they have reached.

The state of a cell is what crosses the cut just after it: the elements on one side that are read
from the other. If one array runs forwards and another backwards, the state has both, and also the
final values, so an invariant can say that a prefix and a suffix make up the whole.
"""

from collections.abc import Iterator, Sequence

from spacetime.core.notation.expressions import Const, Expr
from spacetime.core.notation.indexing import form_to_expr, linear_form
from spacetime.proofs.solver.frames import Alignment, InductionFrame, long_axes
from spacetime.proofs.solver.orders import IndexOrder, RecursiveGroup, constant_difference
from spacetime.proofs.solver.theories import SmtArray, SmtElement, Theory, coordinates, normal

_IN_PLACE = Alignment(((1,),), (Const(0),))
(_CELL,) = coordinates(1)
_LARGE = 1000
"""A size at which offsets such as 2 and n - 1 are compared."""


def line_frames(theory: Theory, groups: Sequence[RecursiveGroup]) -> Iterator[InductionFrame]:
    """Yield a frame for each length of input, and for each direction of a recursion along it."""
    lengths = dict[tuple[str, ...], Expr]()
    for given in theory.arrays:
        if (length := _length(given)) is not None:
            lengths.setdefault(length.symbols, length)
    for length in lengths.values():
        members = [
            a
            for a in theory.arrays
            if (own := _length(a)) is not None and own.symbols == length.symbols
        ]
        along = [group for group in groups if set(group.members) <= set(members)]
        alignments = _alignments(theory, members, along)
        directions = list(
            dict.fromkeys(_direction(g, alignments[g.members[0]]) for g in along if g.order)
        )
        for sign in directions:
            state = _crossing(alignments, sign)
            state += _final_values(theory, alignments, of_answers=len(directions) > 1)
            state += _answers(theory, alignments) if len(directions) > 1 else []
            last = normal(length - 1)
            start, end = (Const(0), last) if sign > 0 else (last, Const(0))
            regions = [Const(1), start != _CELL, *([end != _CELL] if len(directions) > 1 else [])]
            order, borders = IndexOrder(((0, sign),)), [start == _CELL, end == _CELL]
            state = list(dict.fromkeys(state))
            yield InductionFrame((Const(0),), (last,), order, alignments, state, regions, borders)


def _length(array: SmtArray) -> Expr | None:
    axes = long_axes(array)
    return array.array.shape[axes[0]] if len(axes) == 1 else None


def _direction(group: RecursiveGroup, alignment: Alignment) -> int:
    assert group.order is not None
    return group.order.sign(long_axes(group.members[0])[0]) * alignment.matrix[0][0]


def _alignments(
    theory: Theory, members: Sequence[SmtArray], groups: Sequence[RecursiveGroup]
) -> dict[SmtArray, Alignment]:
    """Put each element in the furthest cell that it reads, in the direction of its recursion."""
    found = {array: _IN_PLACE for array in members if array.recurrence is None}
    usual = {g.members[0].side: _direction(g, _IN_PLACE) for g in reversed(groups) if g.order}
    large = theory.signature.equal_sizes(_LARGE)
    for group in groups:
        own = (e for array in group.members for e in _IN_PLACE.elements(array, (_CELL,)))
        reads = [read for element in own for read in element.reads if read.owner in found]
        reads = [read for read in reads if read.owner.recurrence is None] or reads
        forms = (linear_form(found[read.owner].cell(read)[0], {}) for read in reads)
        sign = _direction(group, _IN_PLACE) if group.order else usual.get(group.members[0].side, 1)
        choices = []
        for constant, slopes in filter(None, forms):
            if (slope := slopes.pop(str(_CELL), 0)) in (1, -1):
                offset = normal(-slope * form_to_expr(constant, slopes))
                choices.append(Alignment(((slope,),), (offset,)))
        best = min(choices, key=lambda a: sign * a.offset[0].evaluate(large), default=_IN_PLACE)
        found |= dict.fromkeys(group.members, best)
    return found


def _reads(alignments: dict[SmtArray, Alignment]) -> Iterator[SmtElement]:
    for array, alignment in alignments.items():
        for element in alignment.elements(array, (_CELL,)):
            yield from element.reads


def _crossing(alignments: dict[SmtArray, Alignment], sign: int) -> list[SmtElement]:
    found = []
    for read in _reads(alignments):
        if alignment := alignments.get(read.owner):
            reach = sign * (constant_difference(alignment.cell(read)[0], _CELL) or 0)
            for step in range(reach + 1, 1) if reach < 0 else range(1, reach + 1):
                found += alignment.elements(read.owner, (_CELL + sign * step,))
    return found


def _final_values(
    theory: Theory, alignments: dict[SmtArray, Alignment], *, of_answers: bool
) -> list[SmtElement]:
    """Return the elements at fixed places that the line reads, and perhaps that the answers do."""
    reads = list(_reads(alignments))
    if of_answers:
        nowhere = Alignment((), ())
        singles = (array for array in theory.computed if not long_axes(array))
        reads += [e for a in singles for one in nowhere.elements(a, ()) for e in one.reads]
    return [e for e in reads if all(str(_CELL) not in part.symbols for part in e.index)]


def _answers(theory: Theory, alignments: dict[SmtArray, Alignment]) -> Iterator[SmtElement]:
    """Yield both programs' outputs at a cell. After two passes, their equality may be inductive."""
    for ours, theirs in theory.outputs:
        for element in alignments[ours].elements(ours, (_CELL,)) if ours in alignments else []:
            yield from (element, theirs.at(element.index))
