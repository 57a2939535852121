"""Fit one kind of rule, and find out how far it can be trusted.

A function is asked for counterexamples. From a file, some rows are held back.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from spacetime import Batch, Substrate
from spacetime.learners.nca.answers.two_way.problems import (
    Source,
    Sources,
    chosen,
    count_of,
    joined,
)
from spacetime.learners.nca.answers.two_way.spaces import Space
from spacetime.learners.nca.answers.two_way.symmetries import symmetries
from spacetime.nn import thinned
from spacetime.nn.automata import wrong_problems

FEW_ROWS = 1000
_CHECKS, _CLEAN_CHECKS, _HELD_BACK, _GROWTH = 10, 2, 0.25, 1.25
_ONLY_SAMPLED = (
    "right on every problem from the task's sampler, but not on some other inputs. If those are "
    "no problems, give the task a domain"
)


@dataclass(frozen=True)
class Method:
    name: str
    fit: Callable[[Space, Sequence[Batch]], Substrate | None]
    problems: int = 1500
    """How many to fit at first."""
    leaves_the_domain: bool = False
    """Whether inputs outside the domain are worth trying, since few inside it are ever drawn."""


@dataclass(frozen=True)
class Fitted:
    substrate: Substrate
    method: str
    wrong: float
    """The share of `batches` that it gets wrong."""
    batches: Sequence[Batch]
    doubt: float = 0.0
    """The share of unseen problems that it, or a rule fitted without them, gets wrong."""
    note: str | None = None
    renames: bool = False
    """Whether it treats symbols alike, and so answers for those that no row has."""

    @property
    def size(self) -> int:
        """The terms of its formulas, and the entries of its tables."""
        nodes = (node for r in self.substrate.registers for node in r.body.walk())
        return sum(np.size(getattr(node, "table", 0)) for node in nodes)


def _fitted(method: Method, space: Space, batches: Sequence[Batch]) -> Fitted | None:
    if (substrate := method.fit(space, batches)) is None:
        return None
    wrong = count_of(_failures(substrate, batches)) / count_of(batches)
    return Fitted(substrate, method.name, wrong, batches)


def _failures(substrate: Substrate, batches: Sequence[Batch]) -> list[Batch]:
    return [chosen(batch, wrong_problems(substrate, batch)) for batch in batches]


def fit_to_function(
    method: Method, space: Space, sources: Sources, counterexamples: Sequence[Batch]
) -> Fitted | None:
    """Return the rule that is right on the widest source of problems."""
    first, *wider = sources.widening()
    if (
        found := _fitted(method, space, joined([*first(method.problems, 0), *counterexamples]))
    ) is None:
        return None
    found = _challenged(method, space, found, first)
    if found.wrong or found.doubt:
        return found
    if method.leaves_the_domain and sources.has_domain():
        other = _challenged(method, space, found, sources.anything)
        if not (other.wrong or other.doubt):
            return other
    for source in wider:
        other = _challenged(method, space, found, source)
        return replace(found, note=_ONLY_SAMPLED) if other.wrong or other.doubt else other
    return found


def _challenged(method: Method, space: Space, found: Fitted, source: Source) -> Fitted:
    """Try fresh problems, and fit again with them until some rounds are clean."""
    clean = 0
    for draw in range(1, _CHECKS + 1):
        if found.wrong or clean == _CLEAN_CHECKS:
            break
        space.problem_set.progress(f"{method.name}, trying fresh problems", draw, _CHECKS)
        fresh = source(method.problems, draw)
        wrong = count_of(_failures(found.substrate, fresh)) / max(count_of(fresh), 1)
        clean = 0 if wrong else clean + 1
        if wrong:
            other = _fitted(method, space, joined([*found.batches, *fresh]))
            found = other or replace(found, wrong=wrong)
        found = replace(found, doubt=wrong)
    return found


def fit_to_rows(method: Method, space: Space, rows: Sequence[Batch]) -> Fitted | None:
    rng = space.problem_set.rng(23)
    some = thinned(rows, 2 * method.problems, rng)
    found = _fitted(method, space, some)
    for _ in range(_CHECKS if count_of(some) < count_of(rows) else 0):
        if found is None or found.wrong:
            break
        if not count_of(failures := _failures(found.substrate, rows)):
            break
        wrong = count_of(failures) / count_of(rows)
        more = thinned([batch for batch in failures if len(batch.inputs)], method.problems, rng)
        found = _fitted(method, space, joined([*found.batches, *more])) or replace(
            found, wrong=wrong
        )
    if found is None or found.wrong:
        return found
    if count_of(found.batches) < count_of(rows) / 2:  # the rest were as good as held back
        return replace(found, wrong=count_of(_failures(found.substrate, rows)) / count_of(rows))
    return _validated(method, space, found)


def _validated(method: Method, space: Space, found: Fitted) -> Fitted:
    """Measure the doubt on held-back rows. If they are few, use each symmetry that they support.

    They do if the rule still fits with all their images, and has less doubt or has hardly grown.
    """
    rows, rng = found.batches, space.problem_set.rng(24)
    is_held = np.split(
        rng.permutation(count_of(rows)) < np.ceil(_HELD_BACK * count_of(rows)),
        np.cumsum([len(batch.inputs) for batch in rows])[:-1],
    )
    held, kept = (
        joined([chosen(b, flags == side) for b, flags in zip(rows, is_held, strict=True)])
        for side in (True, False)
    )

    def doubt(batches: Sequence[Batch]) -> float:
        substrate = method.fit(space, batches) if batches else None
        return count_of(_failures(substrate, held)) / count_of(held) if substrate else 1.0

    found, used = replace(found, doubt=doubt(kept)), []
    for name, images in symmetries(space, rows).items() if count_of(rows) < FEW_ROWS else ():
        space.problem_set.progress(f"{method.name}, {name}", 0, 1)
        other = _fitted(method, space, images(found.batches))
        if other is None or other.wrong:
            continue
        other = replace(other, doubt=doubt(more := images(kept)))
        is_small = name == "renaming" or other.size <= _GROWTH * found.size
        if other.doubt < found.doubt or (other.doubt == found.doubt and is_small):
            found, kept = other, more
            used.append(name)
    name = f"{method.name} (up to {', '.join(used)})" if used else method.name
    return replace(found, method=name, renames="renaming" in used)
