"""Turn answered problems into lines of cells, and ask a function for more where that helps."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from spacetime import Batch, Floats, Ints
from spacetime.learners.stages.folds.lines import Block, StackedLines, input_name
from spacetime.learners.stages.folds.registers import BEFORE, FINAL, Accumulator
from spacetime.search import CellularSpace, distinct_rows
from spacetime.search.formulas.operations import to_floats, to_integers

_SAMPLE_CELLS, _SPARSE_CELLS, _SPARSE_LINES, _FEWEST_LENGTHS = 3600, 12_000, 2000, 4
_FEW_VALUES, _SHORT_LENGTHS, _SHORT_LINES = 5, (4, 5, 6, 7), 200
_RARE, _FEWEST_RARE, _PARENTS, _CHILDREN, _PROBE = 0.1, 3, 12, 300, 5


@dataclass(frozen=True)
class InputFacts:
    """What is known of an input slot."""

    values: range
    """All its values or, if they have no bound, those that training draws."""
    has_letters: bool


@dataclass(frozen=True)
class Evidence:
    """Lines with some answers: a `sample` on which to run every candidate, and `every` line."""

    sample: StackedLines
    every: StackedLines
    inputs: Sequence[InputFacts]
    direction: int
    """That of the one sweep whose end has the answer; or 0 if each cell has its own."""

    @property
    def has_an_exception(self) -> bool:
        """Whether there are two verdicts, and only a line or two has one of them."""
        every = self.every
        if not self.direction:
            return False
        ends = np.unique(line_ends := every.end[self.direction])
        verdicts, counts = np.unique(every.answers[ends], return_counts=True)
        if len(verdicts) != 2:
            return False
        rare = ends[every.answers[ends] == verdicts[counts.argmin()]][:_CHILDREN]
        inputs = np.column_stack([*every.inputs.values()])
        return len({inputs[line_ends == end].tobytes() for end in rare}) < _FEWEST_RARE

    def letters(self, registers: Iterable[Accumulator]) -> set[str]:
        """Return the columns that hold letters: inputs, and these registers' copies of them."""
        names = {input_name(k) for k, given in enumerate(self.inputs) if given.has_letters}
        copies = (register.name for register in registers if str(register.step) in names)
        return names | {name + view for name in copies for view in ("", BEFORE, FINAL)}


def answer_direction(space: CellularSpace) -> int | None:
    """Return the direction in which the one answer lies, or 0 for one in each cell of the input.

    The result is None unless the inputs fill the line, but for a cell at one end for the answer.
    """
    contents = space.at(space.signature.equal_sizes(_PROBE))
    is_full, is_read = (contents.inputs >= 0).all(1), contents.outputs[:, 0] >= 0
    if is_full.sum() != _PROBE or not (is_full | is_read).all():
        return None
    if is_read.all():
        return 0 if is_full.all() else None
    return (int(is_read[-1]) - int(is_read[0]) or None) if is_read.sum() == 1 else None


class Gatherer:
    """Makes the evidence for a space that has an `answer_direction`."""

    def __init__(self, space: CellularSpace, rng: np.random.Generator) -> None:
        self._space, self._problem_set, self._rng = space, space.problem_set, rng
        self._direction = answer_direction(space) or 0
        alphabets = [slot.array.alphabet for slot in space.input_slots]
        self._inputs = [InputFacts(some.drawn, some.letters is not None) for some in alphabets]

    def evidence(self, problems: Sequence[Batch]) -> Evidence:
        given = [self._block(batch) for batch in problems if batch.inputs.size]
        if self._problem_set.examples:
            limits = (_SPARSE_CELLS, _SPARSE_LINES) if self._direction else (_SAMPLE_CELLS,) * 2
            return Evidence(
                StackedLines(_shortest(given, *limits)),
                StackedLines(given),
                self._inputs,
                self._direction,
            )
        given = self._completed([*given, *map(self._asked, self._near_misses(given))])
        short = self._completed([*map(self._asked, self._short_words())])
        usual = [block for block in given if block.length <= self._problem_set.size]
        share = _SAMPLE_CELLS // 4 if short else _SAMPLE_CELLS
        sample = [*self._some(usual, share), *self._some(short, _SAMPLE_CELLS - share)]
        return Evidence(
            StackedLines(sample), StackedLines([*given, *short]), self._inputs, self._direction
        )

    def _block(self, batch: Batch) -> Block:
        """Return the cells that hold inputs. One answer goes in the last that the sweep visits."""
        contents = self._space.at(batch.sizes)
        is_held = (contents.inputs >= 0).any(1)
        inputs = np.pad(to_floats(batch.inputs), ((0, 0), (0, 1)))[:, contents.inputs[is_held]]
        outputs = np.pad(to_floats(batch.outputs), ((0, 0), (0, 1)), constant_values=np.nan)
        places = contents.outputs[is_held, 0]
        if self._direction:
            places[-1 if self._direction > 0 else 0] = 0
        return Block(inputs, outputs[:, places])

    def _asked(self, words: Floats) -> Block:
        """Return these lines (lines, cells, slots) with their answers, or NaN for none."""
        signature = self._space.signature
        sizes = signature.equal_sizes(words.shape[1])
        numbers = self._space.at(sizes).inputs
        rows = np.zeros((len(words), signature.symbol_count(sizes)), np.int64)
        rows[:, numbers[(numbers >= 0).any(1)]] = to_integers(words)
        outputs, is_answered = self._problem_set.answered(sizes, rows)
        block = self._block(Batch(sizes, rows, outputs))
        block.answers[~is_answered] = np.nan
        return block

    def _completed(self, blocks: Sequence[Block]) -> list[Block]:
        """Return the answered lines. With one answer, a cell gets that of the line up to it."""
        answered = (b.select(np.flatnonzero(~np.isnan(b.answers).all(1))) for b in blocks)
        blocks, way = [block for block in answered if len(block.answers)], self._direction
        for length in range(1, self._problem_set.size + 1) if way else ():
            if longer := [block for block in blocks if block.length > length]:
                words = np.concatenate([b.inputs[:, ::way][:, :length][:, ::way] for b in longer])
                answers = self._asked(words).answers[:, ::way][:, -1]
                ends = np.cumsum([len(block.answers) for block in longer])
                for block, part in zip(longer, np.split(answers, ends[:-1]), strict=True):
                    block.answers[:, ::way][:, length - 1] = part
        return blocks

    def _short_words(self) -> Iterator[Floats]:
        """Yield short lines of few values, on which different lines often reach the same state."""
        if all(len(given.values) <= _FEW_VALUES for given in self._inputs):
            return
        few = [np.array(sorted(x.values, key=abs)[:_FEW_VALUES], float) for x in self._inputs]
        for length in {min(n, self._problem_set.size) for n in _SHORT_LENGTHS}:
            yield np.stack([self._rng.choice(some, (_SHORT_LINES, length)) for some in few], -1)

    def _near_misses(self, blocks: Sequence[Block]) -> Iterator[Floats]:
        """Yield lines like those with a rare verdict, since random ones differ in every way."""
        verdicts = [np.nanmax(block.answers, 1) for block in blocks]
        kinds, counts = np.unique(np.concatenate(verdicts), return_counts=True)
        if not self._direction or len(kinds) != 2 or counts.min() > _RARE * counts.sum():
            return
        for block, own in zip(blocks, verdicts, strict=True):
            parents = block.inputs[own == kinds[counts.argmin()]][:_PARENTS]
            lengths = range(max(block.length - 3, 1), block.length + 4) if len(parents) else ()
            for length in (n for n in lengths if n <= self._problem_set.size):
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
    share = min(_FEWEST_LENGTHS, len(blocks))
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
    jitter = rng.normal(0, 0.5, spread.shape) * (rng.random((count, 1)) < 0.4)
    places = (spread + jitter).astype(int)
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
