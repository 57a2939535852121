"""Find whom a cell must hear: the fewest neighbours that join each output to what moves it."""

from collections.abc import Iterator, Sequence
from itertools import combinations, product

import numpy as np

from spacetime import Box, Encoding, Layout, SpacetimeError, Task
from spacetime.analysis.affine.relations import NotAffineError
from spacetime.analysis.fairness import check_fairness
from spacetime.automata.sweep_order import sweep_direction
from spacetime.core.types import Bools, Cell, Sizes
from spacetime.learners.nca.answers.frames import Frame
from spacetime.learners.nca.answers.problems import draw
from spacetime.learners.nca.answers.sweeps import Sweep
from spacetime.supervision.problem_sets import ProblemSet

_MOST_OFFSETS, _MOST_SYMBOLS, _BASES = 3, 4096, 100


def find_sweeps(problem_set: ProblemSet, hint: Sequence[Cell] | None) -> list[Sweep]:
    """On the first encoding that has any, the likeliest first."""
    task, needs, refusals = problem_set.task, _dependencies(problem_set), []
    named = [task.encoding(problem_set.encoding)] if problem_set.encoding else None
    for encoding in named or sorted(task.encodings, key=lambda e: _is_a_plain_line(task, e)):
        try:
            if sweeps := _sweeps(_frame(task, encoding), needs, hint):
                return sweeps
            reason = f"on {encoding.name}, no sweep takes each input to the outputs that it moves"
            if isinstance(encoding.lattice, Box) and any(encoding.lattice.wrap):
                reason += " (a sweep starts at an edge, so it cannot use the wrap)"
            refusals.append(reason)
        except SpacetimeError as error:
            refusals.append(error.cause)
    reasons = "; ".join(refusals) or "the task has no encoding"
    raise SpacetimeError(f"no automaton can be learned from answers: {reasons}")


def _is_a_plain_line(task: Task, encoding: Encoding) -> tuple[bool, bool]:
    """The layout that any task has comes last. Of two alike, the one named for it does."""
    sizes, signature = task.signature.equal_sizes(3), task.signature
    for arrays in (signature.inputs, signature.outputs):
        cells = np.concatenate([encoding.copies(array, sizes).cells.ravel() for array in arrays])
        if len(encoding.shape(sizes)) > 1 or cells.tolist() != list(range(len(cells))):
            return False, False
    return True, encoding.name == "sequence"


def _frame(task: Task, encoding: Encoding) -> Frame:
    if faults := check_fairness(task, encoding).faults:
        raise SpacetimeError(f"{encoding.name} is unfair: {faults[0]}")
    try:
        frame = Frame(task.signature, encoding)
    except NotAffineError:
        kind = (
            "has placements that are not affine" if isinstance(encoding, Layout) else "is no Layout"
        )
        raise SpacetimeError(f"{encoding.name} {kind}") from None
    if frame.symbols > _MOST_SYMBOLS:
        raise SpacetimeError(
            f"a cell of {encoding.name} can hold {frame.symbols:,} combinations of inputs, and "
            f"the limit is {_MOST_SYMBOLS:,}"
        )
    return frame


def _dependencies(problem_set: ProblemSet) -> list[tuple[Sizes, Bools]]:
    """At a few sizes, (outputs, inputs): whether changing the one was seen to change the other."""
    names, rng, found = problem_set.signature.sizes, problem_set.rng(2), list[tuple[Sizes, Bools]]()
    scales = {
        min(scale, problem_set.size) for scale in ((2, 4) if len(names) > 1 else (3, 4, 7, 8))
    }
    for chosen in product(sorted(scales), repeat=len(names)):
        bases = draw(problem_set, sizes := dict(zip(names, chosen, strict=True)), _BASES, rng)
        noise, symbols = problem_set.uniform(sizes, _BASES, rng), bases.inputs.shape[1]
        moved = np.zeros((bases.outputs.shape[1], symbols), bool)
        for position in range(symbols):
            changed = np.where(np.arange(symbols) == position, noise, bases.inputs)
            moved[:, position] = (problem_set.solve(sizes, changed).outputs != bases.outputs).any(0)
        found.append((sizes, moved))
    return found


def _sweeps(
    frame: Frame, needs: list[tuple[Sizes, Bools]], hint: Sequence[Cell] | None
) -> list[Sweep]:
    axes = len(frame.cell)
    allowed = frame.layout.spacetime.adjacency.offsets(axes)
    near = [
        o for o in product((-1, 0, 1), repeat=axes) if any(o) and (allowed is None or o in allowed)
    ]
    if hint is not None and any(
        len(o) != axes or (allowed is not None and o not in allowed) for o in hint
    ):
        raise SpacetimeError(
            f"the hinted offsets are not all in the adjacency of {frame.layout.name}"
        )
    found: list[tuple[int, int, int, Sweep]] = []
    for offsets in _subsets(near) if hint is None else [tuple(hint)]:
        if found and len(offsets) > found[0][0] + 1:
            break
        if (
            sweep_direction(offsets) is not None
            and (slack := _slack(sweep := Sweep(frame, offsets), needs)) is not None
        ):
            found.append((len(offsets), slack, int(np.abs(offsets).sum()), sweep))
    return [sweep for *_, sweep in sorted(found, key=lambda entry: entry[:3])]


def _subsets(offsets: list[Cell]) -> Iterator[tuple[Cell, ...]]:
    for count in range(_MOST_OFFSETS + 1):
        yield from combinations(offsets, count)


def _slack(sweep: Sweep, needs: list[tuple[Sizes, Bools]]) -> int | None:
    """How many needless connections it makes; None if it lacks one that is needed."""
    slack = 0
    for sizes, moved in needs:
        route, joined = sweep.route(sizes), np.zeros_like(moved)
        cells, slots = np.nonzero(route.outputs >= 0)
        joined[route.outputs[cells, slots]] = route.reach[cells]
        if (moved & ~joined).any():
            return None
        slack += int((joined & ~moved).sum())
    return slack
