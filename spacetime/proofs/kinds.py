"""Sort the cells of a lattice, at every size at once, into a few kinds.

Cells are of one *kind* if their positions decide the same facts: for example, which of their reads
fall inside an array, and which markers hold. isl does the reasoning about positions.
"""

from collections.abc import Hashable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from spacetime.analysis.affine.isolation import isolated
from spacetime.analysis.affine.relations import IndexSpace, NotAffineError, Relation
from spacetime.core.notation.expressions import Expr, Symbol
from spacetime.core.notation.programs import Program
from spacetime.core.notation.recurrences import Port, Recurrence
from spacetime.proofs.provers import NoProofError

EdgeCase = tuple[bool, ...]
"""A kind of element. For each port, whether its marker holds, or whether it reads an element."""
_MOST_KINDS = 400


@dataclass
class Kind:
    cells: Relation
    facts: dict[Any, Any]


def split_into_kinds(
    cells: Relation, facts: Iterable[tuple[Hashable, Relation, object]]
) -> list[Kind]:
    """Return the kinds of these cells. A fact is a name, the cells where it holds, and a value."""
    kinds = [] if cells.is_empty() else [Kind(cells, {})]
    for name, where, value in facts:
        for kind in list(kinds):
            if not (inside := kind.cells.intersect(where)).is_empty():
                if not (outside := kind.cells.subtract(where)).is_empty():
                    kinds.append(Kind(outside.coalesce(), dict(kind.facts)))
                    kind.cells = inside.coalesce()
                kind.facts[name] = value
        if len(kinds) > _MOST_KINDS:
            raise NoProofError(f"the lattice has over {_MOST_KINDS} kinds of cell")
    return kinds


def keep_live(space: IndexSpace, port: Port) -> IndexSpace:
    """Narrow the space to where the port's marker holds, or where it reads an element."""
    space.require(port.source if port.read is None else port.guard)
    if port.read is not None:
        space.within(port.read.args, port.read.array.shape)
    return space


def edge_cases(program: Program, sizes: Expr) -> dict[str, list[EdgeCase]]:
    """By recurrence, every kind of element at the sizes that meet the condition `sizes`.

    A recurrence is left out if isl cannot list its kinds.
    """

    def question() -> dict[str, list[EdgeCase]]:
        found = {}
        for recurrence in program.recurrences:
            with suppress(NotAffineError, NoProofError):
                found[recurrence.name] = _cases(recurrence, program.signature.sizes, sizes)
        return found

    try:
        return isolated(question)
    except NotAffineError:
        return {}


def _cases(recurrence: Recurrence, names: Sequence[str], sizes: Expr) -> list[EdgeCase]:
    def elements() -> IndexSpace:
        space = IndexSpace(names, recurrence.indices, sizes)
        space.within(list(map(Symbol, recurrence.indices)), recurrence.array.shape)
        return space

    ports = list(enumerate(recurrence.ports))
    facts = ((number, keep_live(elements(), port).points, True) for number, port in ports)
    kinds = split_into_kinds(elements().points, facts)
    return [tuple(number in kind.facts for number, _ in ports) for kind in kinds]
