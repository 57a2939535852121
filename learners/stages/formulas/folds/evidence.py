"""Turn answered problems into lines of cells, and ask a function for more where that helps."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from spacetime import Batch, Floats, Ints
from spacetime.learners.stages.formulas.folds.lines import Block, Lines
from spacetime.learners.stages.formulas.operations import to_floats, to_integers
from spacetime.search import CellularSpace, distinct_rows

_SAMPLE_CELLS, _SPARSE_CELLS, _SPARSE_LINES = 3600, 30_000, 3000
_FEW_VALUES, _SHORT_LENGTHS, _SHORT_LINES = 5, (4, 5, 6, 7), 200
_RARE, _PARENTS, _CHILDREN = 0.1, 12, 300


@dataclass(frozen=True)
class Input:
    """What is known of an input slot."""

    values: range
    """All its values or, if they have no bound, those that training draws."""
    has_letters: bool


@dataclass(frozen=True)
class Evidence:
    """Lines with some answers: a `sample` on which to run every candidate, and `every` line."""

    sample: Lines
    every: Lines
    inputs: Sequence[Input]
    direction: int
    """That of the one sweep whose end has the answer; or 0 if each cell has its own."""


class Gatherer:
    """Makes the evidence for each direction from one set of problems."""

    def __init__(
        self, space: CellularSpace, problems: Sequence[Batch], rng: np.random.Generator
    ) -> None:
        self._space, self._rng = space, rng
        alphabets = [slot.array.alphabet for slot in space.input_slots]
        self._inputs = [Input(some.drawn, some.letters is not None) for some in alphabets]
        self._given = [block for batch in problems if (block := self._block(batch)).length]
        self._short = list[Block]()
        if not space.problem_set.examples:
            self._short = [self._asked(words) for words in self._short_words()]
            self._given += [self._asked(words) for words in self._near_misses()]

    def evidence(self, direction: int) -> Evidence:
        """Return the evidence for one answer at the end of this sweep, or with 0 for one a cell."""
        problem_set = self._space.problem_set
        given, short = (
            [self._placed(block, direction) for block in some if len(block.answers)]
            for some in (self._given, self._short)
        )
        if problem_set.examples:
            sample = _shortest(given, *(_SPARSE_CELLS, _SPARSE_LINES) if direction else (_SAMPLE_CELLS,) * 2)
        else:
            usual = [block for block in given if block.length <= problem_set.size]
            share = _SAMPLE_CELLS // 4 if short else _SAMPLE_CELLS
            sample = [*self._some(usual, share), *self._some(short, _SAMPLE_CELLS - share)]
        return Evidence(Lines(sample), Lines([*given, *short]), self._inputs, direction)

    def _block(self, batch: Batch) -> Block:
        """Return the problems as lines. One answer is put in every cell of its line."""
        contents = self._space.at(batch.sizes)
        inputs = np.pad(to_floats(batch.inputs), ((0, 0), (0, 1)))[:, contents.inputs]
        places = contents.outputs[:, 0] * (not self._space.has_one_answer)
        outputs = np.pad(to_floats(batch.outputs), ((0, 0), (0, 1)), constant_values=np.nan)
        return Block(inputs, outputs[:, places])

    def _asked(self, words: Floats) -> Block:
        """Return these lines (lines, cells, slots) with their answers, or NaN outside the domain."""
        space = self._space
        sizes = space.signature.equal_sizes(words.shape[1])
        rows = np.zeros((len(words), space.signature.symbol_count(sizes)), np.int64)
        rows[:, space.at(sizes).inputs] = to_integers(words)
        outputs, is_answered = space.problem_set.answered(sizes, rows)
        block = self._block(Batch(sizes, rows, outputs))
        block.answers[~is_answered] = np.nan
        return block

    def _placed(self, block: Block, direction: int) -> Block:
        """Return the lines with one answer where the sweep ends, and before it any sub-problem's."""
        problem_set = self._space.problem_set
        block = block.select(np.flatnonzero(~np.isnan(block.answers).all(1)))
        if not direction:
            return block
        answers, words = np.full_like(block.answers, np.nan), block.inputs[:, ::direction]
        answers[:, -1] = block.answers[:, 0]
        for cell in range(0 if problem_set.examples else min(block.length - 1, problem_set.size)):
            answers[:, cell] = self._asked(words[:, : cell + 1][:, ::direction]).answers[:, 0]
        return Block(block.inputs, answers[:, ::direction])

    def _short_words(self) -> Iterator[Floats]:
        """Yield short lines of few values, on which different lines often reach the same state."""
        if all(len(given.values) <= _FEW_VALUES for given in self._inputs):
            return
        few = [sorted(given.values, key=abs)[:_FEW_VALUES] for given in self._inputs]
        for length in {min(n, self._space.problem_set.size) for n in _SHORT_LENGTHS}:
            yield np.stack([self._rng.choice(some, (_SHORT_LINES, length)) for some in few], -1) * 1.0

    def _near_misses(self) -> Iterator[Floats]:
        """Yield lines like those with a rare verdict, since random ones differ in every way."""
        answers, counts = np.unique(
            np.concatenate([block.answers[:, 0] for block in self._given]), return_counts=True
        )
        if not self._space.has_one_answer or len(answers) != 2 or counts.min() > _RARE * counts.sum():
            return
        for block in self._given:
            parents = block.inputs[block.answers[:, 0] == answers[counts.argmin()]][:_PARENTS]
            lengths = range(max(block.length - 2, 1), block.length + 3) if len(parents) else ()
            for length in (n for n in lengths if n <= self._space.problem_set.size):
                places = _rearranged(block.length, length, self._rng)
                children = parents[self._rng.integers(len(parents), size=(len(places), 1)), places]
                yield children[distinct_rows(to_integers(children).reshape(len(places), -1))[0]]

    def _some(self, blocks: Sequence[Block], cells: int) -> list[Block]:
        """Return about this many cells, shared equally by the blocks and then by their answers."""
        found = list[Block]()
        for number, block in enumerate(sorted(blocks, key=lambda block: block.answers.size)):
            ends = np.nan_to_num(block.answers[:, [0, -1]])
            _, kind, counts = np.unique(ends, axis=0, return_inverse=True, return_counts=True)
            order = np.argsort(self._rng.random(len(ends)) * counts[kind.ravel()])
            found.append(block.select(order[: cells // (len(blocks) - number) // block.length + 1]))
            cells = max(cells - found[-1].answers.size, 0)
        return found


def _shortest(blocks: Sequence[Block], cells: int, lines: int) -> list[Block]:
    """Return the shortest lines, up to both limits. No length takes over a quarter of either."""
    found = list[Block]()
    share = min(4, len(blocks))
    cells_each, lines_each = cells // share, lines // share
    for block in sorted(blocks, key=lambda block: block.length):
        count = min(min(cells, cells_each) // block.length + 1, lines_each, len(block.answers))
        found.append(block.select(np.arange(count)))
        cells, lines = cells - count * block.length, lines - count
        if min(cells, lines) <= 0:
            break
    return found


def _rearranged(given: int, length: int, rng: np.random.Generator) -> Ints:
    """Return ways to fill a line from another's cells: stretched, swapped, turned or shuffled."""
    count = _CHILDREN if length == given else _CHILDREN // 8
    spread = (np.arange(length) + rng.random((count, 1))) * given / length
    places = (spread + rng.normal(0, 0.5, spread.shape) * (rng.random((count, 1)) < 0.4)).astype(int)
    for row, way in zip(places, rng.integers(6, size=count), strict=True):
        a, b = np.sort(rng.integers(length, size=2))
        if way == 0:
            row[[a, b]] = row[[b, a]]
        elif way == 1:
            row[a : b + 1] = row[a : b + 1][::-1].copy()
        elif way == 2:
            row[:] = np.roll(row, b)
        elif way == 3:
            rng.shuffle(row[a : b + 1])
    return places.clip(0, given - 1)
