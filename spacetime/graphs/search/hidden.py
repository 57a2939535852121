"""Hidden registers: every small step of one reduction, one for each fixed point that they reach.

The answers are often not state enough. Who a node's parent is says nothing of its neighbour's, but
both follow from their distances. So the search supposes such registers, the smallest first.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from math import inf

from spacetime.core.notation.expressions import Expr, Symbol, as_expr
from spacetime.core.notation.functions import maximum, minimum, where
from spacetime.core.system.budget import check_budgets
from spacetime.graphs.rules import THERE, WEIGHT, NodeRegister, Over, Reduction, names_read
from spacetime.graphs.search.evidence import GraphEvidence, Hidden

STARTS: dict[Reduction, tuple[float, ...]] = {
    "minimum": (inf, 0),
    "maximum": (-inf, 0, 1),
    "sum": (0, 1),
}


@dataclass(frozen=True)
class TermVocabulary:
    """What a step may be made of, besides the register itself."""

    marks: tuple[Expr, ...]
    """Values that are 1 at some nodes, and 0 at the others."""
    amounts: tuple[Expr, ...]
    thresholds: tuple[Expr | int, ...]
    has_weights: bool


def hidden_registers(
    evidence: GraphEvidence, vocabulary: TermVocabulary, before: Hidden, name: str
) -> list[Hidden]:
    """Return `before` with each new register that settles. It must read the last of those."""
    columns, found = evidence.settled(before), list[Hidden]()
    seen = {column.tobytes() for column in (columns or {}).values()}
    registers = _registers(evidence, vocabulary, name) if columns else ()
    for register in sorted(registers, key=lambda r: r.step.nodes):
        if before and before[-1].name not in names_read(register.step):
            continue
        check_budgets()
        if settled := evidence.settled(hidden := (*before, register)):
            values = settled[name]
            if values.min() < values.max() and values.tobytes() not in seen:
                seen.add(values.tobytes())
                found.append(hidden)
    return found


def _registers(evidence: GraphEvidence, words: TermVocabulary, name: str) -> Iterator[NodeRegister]:
    there, weight = Symbol(name + THERE), Symbol(WEIGHT)
    terms = [there, there + 1]
    given: list[Expr] = [as_expr(1), *map(_there, (*words.marks, *words.amounts))]
    if words.has_weights:
        terms += [there + weight, minimum(there, weight), maximum(there, weight)]
        given.append(weight)
    for over, (reduction, starts) in product(evidence.sides, STARTS.items()):
        yield from (NodeRegister(name, Over(reduction, over, term)) for term in given)
        for term, start in product(terms, starts):
            steps = _steps(Over(reduction, over, term), words)
            yield from (NodeRegister(name, step, as_expr(start)) for step in steps)


def _there(value: Expr) -> Expr:
    return value.substitute({name: Symbol(name + THERE) for name in value.symbols})


def _steps(reduced: Over, words: TermVocabulary) -> Iterator[Expr]:
    """Yield the ways to join what the neighbours say with what a node has of its own."""
    own: Sequence[Expr | int] = (*words.marks, *words.amounts)
    yield reduced
    for mark, value in product(words.marks, (0, 1, inf, -inf)):
        yield where(mark, value, reduced)
    if reduced.reduction != "sum":
        join = minimum if reduced.reduction == "minimum" else maximum
        yield from (join(value, reduced) for value in (*own, 0, 1))
    if isinstance(reduced.term, Symbol):
        yield from (value + reduced for value in (*own, 1))
        yield from (value + maximum(reduced, 0) for value in own if reduced.reduction == "maximum")
        yield from (reduced >= value for value in words.thresholds if reduced.reduction == "sum")
