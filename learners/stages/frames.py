"""Learn a visibly pushdown automaton, whose stack the brackets push and pop, by asking questions.

A *frame* is the text since the last bracket that is still open, and the stack has a state for each.
Two frames share a state until some text round them gives two answers. The function is asked which
state each new frame has, as in the algorithm of Kearns and Vazirani (1994). With no brackets
there is one frame, and the automaton is finite.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import accumulate, combinations, permutations, product

import numpy as np

from spacetime import Batch, Ints, ProblemSet, SpacetimeError

Word = tuple[int, ...]
_MOST_STATES, _MOST_ASKED = 160, 150_000
_OPENING, _CLOSING = "([{<", ")]}>"


class _TooLongError(SpacetimeError):
    """A question would be longer than the function may be asked."""


@dataclass(frozen=True)
class Frames:
    """A learned automaton. State 0 is the empty frame's."""

    opening: list[int]
    closing: list[int]
    moves: Ints
    """(states, symbols): the next state, or for an opening bracket the state to push."""
    returns: Ints
    """(closing brackets, the state under the top, the top): what takes the place of the two."""
    answers: list[int]


def learn_frames(
    problem_set: ProblemSet, batches: Sequence[Batch], *, has_brackets: bool
) -> Frames | None:
    """Return an automaton that fits the answered words, if some choice of brackets gives one."""
    given, wanted = (array.alphabet for array in problem_set.signature.arrays)
    answers = {
        tuple(word): answer
        for batch in batches
        for word, (answer,) in zip(
            given.codes(batch.inputs).tolist(), wanted.codes(batch.outputs).tolist(), strict=True
        )
    }
    words = sorted(answers, key=len)
    choices = _brackets(len(given), list(given.letters or ""), answers)
    for opening, closing in choices if has_brackets else [(set[int](), set[int]())]:
        try:
            return _FrameLearner(problem_set, opening, closing, answers).learn(words)
        except SpacetimeError:  # too many states, or too long a question
            continue
    return None


def _brackets(
    symbols: int, letters: list[str], answers: dict[Word, int]
) -> Iterator[tuple[set[int], set[int]]]:
    """Yield the symbols that nest in the words with some answer, and the usual brackets."""
    found = []
    for answer in sorted(set(answers.values())):
        words = [word for word, own in answers.items() if own == answer and len(word) > 1][-200:]
        pairs = [
            pair
            for pair in permutations(range(symbols), 2)
            if all(word.count(pair[0]) == word.count(pair[1]) for word in words)
            and _nests(words, *pair)
        ]
        found += [some for k in (3, 2, 1) for some in combinations(pairs[:6], k)]
    usual = (pair for pair in zip(_OPENING, _CLOSING, strict=True) if set(pair) <= set(letters))
    found.append(tuple((letters.index(left), letters.index(right)) for left, right in usual))
    sides = [tuple(map(set, zip(*some, strict=True))) for some in dict.fromkeys(found) if some]
    yield from [(left, right) for left, right in sides if left.isdisjoint(right)][:3]


def _nests(words: Sequence[Word], opening: int, closing: int) -> bool:
    depths = np.cumsum([0, *((s == opening) - (s == closing) for word in words for s in word)])
    return bool(depths.min() >= 0 and depths.max() > 1)


@dataclass
class _Node:
    """Of a tree that sorts frames: a state, or else some text to put round them."""

    state: int | None = None
    context: tuple[Word, Word] = (), ()
    children: dict[int, "_Node"] = field(default_factory=dict)


class _FrameLearner:
    def __init__(
        self,
        problem_set: ProblemSet,
        opening: set[int],
        closing: set[int],
        answers: dict[Word, int],
    ) -> None:
        self.problem_set, self.opening, self.closing = problem_set, opening, closing
        self.symbols = len(problem_set.signature.inputs[0].alphabet)
        self.answers, self.known = dict(answers), len(answers)
        # Only a counterexample that is past the training size allows longer questions.
        longest = max(map(len, answers))
        self.longest = 2 * longest if longest > problem_set.size else problem_set.size
        self.roots = {symbol: _Node() for symbol in (None, *opening)}
        self.frames: list[Word] = []
        self.nodes: dict[Word, _Node] = {}
        """Where each frame has got to in its tree."""
        self._state(())

    def _answer(self, word: Word) -> int:
        if word not in self.answers:
            problem_set = self.problem_set
            if len(self.answers) > self.known + _MOST_ASKED:
                raise SpacetimeError("too many questions")
            problem_set.progress("asking questions", len(self.frames), _MOST_STATES)
            if len(word) > self.longest:
                raise _TooLongError("a question is too long")
            given, wanted = (array.alphabet for array in problem_set.signature.arrays)
            sizes = problem_set.signature.equal_sizes(len(word))
            try:
                outputs = problem_set.task.answers(sizes, given.decoded(np.array([word], np.int64)))
            except SpacetimeError:
                if word:
                    raise
                return -1  # a task need not define the empty input
            self.answers[word] = int(wanted.codes(outputs[0, 0]))
        return self.answers[word]

    def _is_inner(self, frame: Word) -> bool:
        """Whether it starts with a bracket that it does not close."""
        depths = accumulate((s in self.opening) - (s in self.closing) for s in frame)
        return min(depths, default=0) > 0

    def _state(self, frame: Word) -> int:
        if (node := self.nodes.get(frame)) is None:
            node = self.roots[frame[0] if self._is_inner(frame) else None]
        while node.state is None:
            answer = self._answer(node.context[0] + frame + node.context[1])
            if answer not in node.children:
                node.children[answer] = self._new_state(frame)
            node = node.children[answer]
        self.nodes[frame] = node
        return node.state

    def _new_state(self, frame: Word) -> _Node:
        if len(self.frames) == _MOST_STATES:
            raise SpacetimeError("too many states")
        self.frames.append(frame)
        return _Node(len(self.frames) - 1)

    def _step(self, stack: Word, symbol: int) -> tuple[Word, Word]:
        """Return the states under the frame that this symbol makes, and that frame."""
        if symbol in self.opening:
            return stack, (symbol,)
        if symbol in self.closing and len(stack) > 1:
            return stack[:-2], (*self.frames[stack[-2]], *self.frames[stack[-1]], symbol)
        return stack[:-1], (*self.frames[stack[-1]], symbol)

    def _stacks(self, word: Word) -> list[Word]:
        stacks: list[Word] = [(0,)]
        for symbol in word:
            under, frame = self._step(stacks[-1], symbol)
            stacks.append((*under, self._state(frame)))
        return stacks

    def _text(self, stack: Word) -> Word:
        return tuple(symbol for state in stack for symbol in self.frames[state])

    def _is_wrong(self, word: Word) -> bool:
        return self._answer(self.frames[self._stacks(word)[-1][-1]]) != self._answer(word)

    def _shortened(self, word: Word) -> Word:
        """Return a wrongly answered part of such a word, so that later questions stay short."""
        for width in (8, 4, 3, 2, 1):
            for start in reversed(range(len(word) - width + 1)):
                shorter = word[:start] + word[start + width :]
                with suppress(_TooLongError):
                    word = shorter if shorter and self._is_wrong(shorter) else word
        return word

    def _split_by(self, word: Word) -> None:
        """Find a symbol where a wrongly answered word goes wrong, and split its state."""
        stacks, truth = self._stacks(word), self.answers[word]
        if self._answer(self._text(stacks[-1])) == truth:
            raise SpacetimeError("the answer depends on more than the last frame")
        right, wrong = 0, len(word)
        while wrong - right > 1:
            middle = (right + wrong) // 2
            is_right = self._answer(self._text(stacks[middle]) + word[middle:]) == truth
            right, wrong = (middle, wrong) if is_right else (right, middle)
        under, frame = self._step(stacks[right], word[right])
        node, (before, after) = self.nodes[frame], (self._text(under), word[wrong:])
        assert node.state is not None
        old = self._answer(before + self.frames[node.state] + after)
        node.children = {old: _Node(node.state), truth: self._new_state(frame)}
        node.state, node.context = None, (before, after)

    def learn(self, words: Sequence[Word]) -> Frames:
        is_changed = True
        while is_changed:
            count = len(self.frames)
            for word in words:
                with suppress(_TooLongError):  # a shorter word may show the same fault
                    while self._is_wrong(word):
                        self._split_by(self._shortened(word))
            tables = self._tables()
            is_changed = len(self.frames) > count
        answers = [max(self._answer(frame), 0) for frame in self.frames]
        return Frames(sorted(self.opening), sorted(self.closing), *tables, answers)

    def _tables(self) -> tuple[Ints, Ints]:
        """Return the next state by state and symbol; and by closing bracket and the top two."""
        count, closing = len(self.frames), sorted(self.closing)
        moves = np.zeros((count, self.symbols), np.int64)
        returns = np.zeros((len(closing), count, count), np.int64)
        for top, symbol in product(range(count), range(self.symbols)):
            is_popped = symbol in closing and self._is_inner(self.frames[top])
            for under in range(count) if is_popped else [0]:
                frame = self._step((under, top) if is_popped else (top,), symbol)[1]
                table = (
                    returns[closing.index(symbol), under] if symbol in closing else moves[:, symbol]
                )
                table[top] = self._state_if_asked(frame)
        return moves, returns

    def _state_if_asked(self, frame: Word) -> int:
        """Return state 0 for a frame that no word needs, and that is too long to ask about."""
        try:
            return self._state(frame)
        except SpacetimeError:
            return 0
