"""Breed words that have a rare answer, such as the members of a sparse language.

Chance finds only the shortest. Splicing those gives longer ones, and near misses beside them.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable

import numpy as np

from spacetime import Batch, ProblemSet

Word = tuple[int, ...]
_RARE, _ROUNDS, _CHILDREN = 0.05, 10, 4000


def breed_rare_answers(problem_set: ProblemSet, batches: Iterable[Batch]) -> list[Batch]:
    """Return more problems, if the task gives one symbol for a word and some answer is rare.

    A task with a sampler of its own needs none.
    """
    signature, rng = problem_set.signature, problem_set.rng(12)
    shapes = [list(map(str, array.shape)) for array in signature.arrays]
    if problem_set.task.sample or shapes != [[*signature.sizes[:1]], ["1"]]:
        return []
    answers = {tuple(row): y for b in batches for row, (y,) in zip(*_lists(b), strict=True)}
    counts = Counter(y for word, y in answers.items() if 2 * len(word) > problem_set.size)
    least = _RARE * counts.total() / max(len(counts) - 1, 1)
    rare, found = {y for y in answers.values() if counts[y] < least}, list[Batch]()
    for _ in range(_ROUNDS if rare else 0):
        parents = [word for word, y in answers.items() if y in rare]
        lengths = np.array(list(map(len, parents)))
        weights = 1 / np.bincount(lengths)[lengths]
        pairs = rng.choice(len(parents), (_CHILDREN, 2), p=weights / weights.sum()).tolist()
        symbols = rng.choice(signature.inputs[0].alphabet.values, _CHILDREN).tolist()
        by_length = defaultdict[int, dict[Word, None]](dict)
        for (one, other), symbol, draws in zip(
            pairs, symbols, rng.random((_CHILDREN, 4)), strict=True
        ):
            child = _child(parents[one], parents[other], symbol, draws.tolist())
            if 0 < len(child) <= problem_set.size and child not in answers:
                by_length[len(child)][child] = None
        for length, words in sorted(by_length.items()):
            found.append(problem_set.solve(signature.equal_sizes(length), np.array(list(words))))
            answers |= dict(zip(words, found[-1].outputs[:, 0].tolist(), strict=True))
    return found


def _lists(batch: Batch) -> tuple[list[list[int]], list[list[int]]]:
    return batch.inputs.tolist(), batch.outputs.tolist()


def _child(word: Word, other: Word, symbol: int, draws: list[float]) -> Word:
    start, stop = sorted(int(draw * (len(word) + 1)) for draw in draws[:2])
    cut, head, middle, tail = (
        int(draws[2] * (len(other) + 1)),
        word[:start],
        word[start:stop],
        word[stop:],
    )
    children = (
        head + other[cut:],
        head + other[cut:],
        head + other + middle + tail,
        head + middle + middle + tail,
        head + other[cut : cut + 2] + middle + tail,
        head + tail,
        (*head, symbol, *word[start + 1 :]),
        (*head, symbol, *middle, symbol, *tail),
    )
    return children[int(draws[3] * len(children))]
