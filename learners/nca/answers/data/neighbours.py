"""Find the fewest neighbours that join each output to the inputs that it depends on."""

from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import combinations, product

import numpy as np

from spacetime import Bools, Box, Encoding, ProblemSet, Sizes, SpacetimeError, Task
from spacetime.learners.nca.answers.data.problems import draw
from spacetime.learners.nca.answers.data.sweeps import Sweep
from spacetime.nn import require_fair
from spacetime.nn.automata import AffineCellMap, sweep_direction

Offset = tuple[int, ...]
_MOST_OFFSETS, _MOST_SYMBOLS, _BASES = 3, 4096, 100
_SHOWN, _ROWS = 12, 3000


class SweepFinder:
    def __init__(self, problem_set: ProblemSet, hint: Sequence[Offset] | None = None) -> None:
        self.task, self.hint = problem_set.task, hint
        self.cell_map = cache(partial(_cell_map, self.task))
        is_file = problem_set.examples is not None
        self.needs = _shown_dependencies(problem_set) if is_file else _dependencies(problem_set)
        self.needless: dict[Sweep, int] = {}
        """How many inputs each sweep joins to outputs that they were never seen to move."""

    def sweeps(self, encoding: Encoding) -> list[Sweep]:
        """Return the sweeps that fit the dependencies, the likeliest first. None is an error."""
        found = _sweeps(self.cell_map(encoding), self.needs, self.hint)
        if not found:
            reason = "no sweep takes each input to the outputs that it moves"
            if isinstance(encoding.lattice, Box) and any(encoding.lattice.wrap):
                reason += " (a sweep starts at an edge, so it cannot use the wrap)"
            raise SpacetimeError(reason)
        self.needless |= found
        return list(found)


def likeliest_first(task: Task, encodings: Sequence[Encoding]) -> list[Encoding]:
    return sorted(encodings, key=lambda encoding: _is_a_plain_line(task, encoding))


def _is_a_plain_line(task: Task, encoding: Encoding) -> tuple[bool, bool]:
    """Return a sort key that puts layouts like `sequence` last, and that one last of all."""
    sizes, signature = task.signature.equal_sizes(3), task.signature
    for arrays in (signature.inputs, signature.outputs):
        cells = np.concatenate([encoding.copies(array, sizes).cells.ravel() for array in arrays])
        if len(encoding.shape(sizes)) > 1 or cells.tolist() != list(range(len(cells))):
            return False, False
    return True, encoding.name == "sequence"


def _cell_map(task: Task, encoding: Encoding) -> AffineCellMap:
    if encoding in task.encodings:
        require_fair(task, encoding)
    if (cell_map := AffineCellMap(task.signature, encoding)).symbol_count > _MOST_SYMBOLS:
        raise SpacetimeError(
            f"a cell can hold {cell_map.symbol_count:,} combinations of inputs, "
            f"and the limit is {_MOST_SYMBOLS:,}"
        )
    return cell_map


def _dependencies(problem_set: ProblemSet) -> list[tuple[Sizes, Bools]]:
    """Return, at a few sizes, whether an input was seen to move an output: (outputs, inputs)."""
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
        found.append((sizes, _sure(problem_set, sizes, moved)))
    return found


def _shown_dependencies(problem_set: ProblemSet) -> list[tuple[Sizes, Bools]]:
    """Return the same for a file, from its short rows that differ in one symbol."""
    found = []
    for batch in [b for b in problem_set.examples or () if all(b.sizes.values())][:_SHOWN]:
        inputs, outputs = batch.inputs[:_ROWS], batch.outputs[:_ROWS]
        moved = np.zeros((outputs.shape[1], inputs.shape[1]), bool)
        for position in range(min(inputs.shape[1], _SHOWN)):
            others = np.where(np.arange(inputs.shape[1]) == position, 0, inputs)
            _, first, twin = np.unique(others, return_index=True, return_inverse=True, axis=0)
            moved[:, position] = (outputs != outputs[first[twin]]).any(0)
        found.append((batch.sizes, _sure(problem_set, batch.sizes, moved)))
    return found


def _sure(problem_set: ProblemSet, sizes: Sizes, moved: Bools) -> Bools:
    """Return those of outputs without blanks. Where a symbol stands among blanks is not known."""
    signature = problem_set.signature
    is_fixed = [signature.styles[array.name] != "blanks" for array in signature.outputs]
    is_sure = np.repeat(is_fixed, [array.count(sizes) for array in signature.outputs])
    return np.asarray(moved & is_sure[:, None])


def _sweeps(
    cell_map: AffineCellMap, needs: list[tuple[Sizes, Bools]], hint: Sequence[Offset] | None
) -> dict[Sweep, int]:
    axes = cell_map.axes
    allowed = cell_map.encoding.spacetime.adjacency.offsets(axes)
    near = [
        o for o in product((-1, 0, 1), repeat=axes) if any(o) and (allowed is None or o in allowed)
    ]
    if hint is not None and any(
        len(o) != axes or (allowed is not None and o not in allowed) for o in hint
    ):
        raise SpacetimeError(
            f"the hinted offsets are not all in the adjacency of {cell_map.encoding.name}"
        )
    found: list[tuple[int, int, int, Sweep]] = []
    is_measured = any(moved.any() for _, moved in needs)
    for offsets in _subsets(near) if hint is None else [tuple(hint)]:
        if found and len(offsets) > found[0][0] + 1 + (not is_measured):
            break
        if (
            sweep_direction(offsets) is not None
            and (needless := _needless_connections(sweep := Sweep(cell_map, offsets), needs))
            is not None
        ):
            found.append((len(offsets), needless, int(np.abs(offsets).sum()), sweep))
    return {sweep: needless for _, needless, _, sweep in sorted(found, key=lambda e: e[:3])}


def _subsets(offsets: list[Offset]) -> Iterator[tuple[Offset, ...]]:
    for count in range(_MOST_OFFSETS + 1):
        yield from combinations(offsets, count)


def _needless_connections(sweep: Sweep, needs: list[tuple[Sizes, Bools]]) -> int | None:
    """Count the inputs joined to outputs that they never move. None if a needed join is absent."""
    needless = 0
    for sizes, moved in needs:
        order, joined = sweep.order(sizes), np.zeros_like(moved)
        outputs = sweep.cell_map.at(sizes).outputs[order.cells]
        cells, slots = np.nonzero(outputs >= 0)
        joined[outputs[cells, slots]] = order.reach[cells]
        if (moved & ~joined).any():
            return None
        needless += int((joined & ~moved).sum())
    return needless
