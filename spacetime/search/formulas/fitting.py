"""Find the smallest formula that gives a wanted column from some others.

A formula is a term; or the least or greatest of a few terms, perhaps plus or minus one more leaf;
or a choice among such formulas by comparisons. It is sought on a sample of the rows, to which
those that it gets wrong are added.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import partial, reduce

import numpy as np

from spacetime.automata.engines.jit import kernel
from spacetime.core.types import Bools, Floats, Ints
from spacetime.search.formulas.enumeration import CONSTANTS, TermBank, behaviours
from spacetime.search.formulas.operations import Formula, formula, to_floats

_FIRST_ROWS, _ADDED_ROWS, _ROUNDS = 64, 16, 12
_MOST_TERMS, _MOST_BRANCHES, _SMALL, _WIDTH = 4, 4, 3, 3
Rows = np.ndarray
"""A set of rows, as bits in words of 64. With two axes, one such set for each term."""


def fit_formula(
    columns: Mapping[str, Ints] | Mapping[str, Floats],
    wanted: Ints | Floats,
    *,
    leaves: int = 3,
    most: int = 30,
    constants: Sequence[float] = CONSTANTS,
    letters: Collection[str] = (),
    unscaled: Collection[str] = (),
) -> Formula | None:
    """Return the smallest formula found that is right on every row, or None.

    A term has up to `leaves` names and constants, and the formula's size is at most `most`.
    The columns named in `letters` are only compared, and those in `unscaled` never multiplied.

    >>> a, b, c = np.random.default_rng(0).integers(-9, 9, (3, 500))
    >>> print(fit_formula({"a": a, "b": b, "c": c}, np.where(a < b, c + 1, a)))
    where((a < b), (c + 1), a)
    """
    given, target = {name: to_floats(c) for name, c in columns.items()}, to_floats(wanted)
    if not len(target):
        return None
    given = given or {"": np.full(len(target), np.nan)}  # the bank drops it, and keeps constants
    rng, best = np.random.default_rng(0), None
    rows = _varied_rows(given, target, rng)
    for count in range(min(2, leaves), leaves + 1):
        if best and best.size <= 2 * count - 1:
            break
        for _ in range(_ROUNDS):
            sample = {name: column[rows] for name, column in given.items()}
            bank = TermBank(sample, count, constants, letters, unscaled)
            with np.errstate(all="ignore"):
                found = _Fit(bank, target[rows]).smallest(best.size - 1 if best else most)
                if found is None:
                    break
                wrong = np.flatnonzero(found.compute(given) != target)
            if not len(wrong):
                best = _pruned(found, given, target)
                break
            rows = np.concatenate([rows, rng.permutation(wrong)[:_ADDED_ROWS]])
    return best


def is_function(columns: Sequence[Ints] | Sequence[Floats], wanted: Ints | Floats) -> bool:
    """Return whether rows that agree in these columns always agree in `wanted`."""
    keys = behaviours(np.column_stack([np.zeros(len(wanted)), *columns]))
    order = np.argsort(keys)
    keys, answers = keys[order], wanted[order]
    return not ((keys[1:] == keys[:-1]) & (answers[1:] != answers[:-1])).any()


def _pruned(found: Formula, columns: Mapping[str, Floats], wanted: Floats) -> Formula:
    """Return the formula without needless operations, which a greedy choice may leave."""
    with np.errstate(all="ignore"):
        for smaller in sorted(prunings(found), key=lambda some: some.size):
            if np.all(smaller.compute(columns) == wanted):
                return _pruned(smaller, columns, wanted)
    return found


def prunings(whole: Formula) -> Iterator[Formula]:
    """Yield the formula with each operation in turn replaced by one of its operands."""
    yield from whole.args
    for number, arg in enumerate(whole.args):
        for part in prunings(arg):
            yield Formula(whole.head, (*whole.args[:number], part, *whole.args[number + 1 :]))


def _varied_rows(columns: Mapping[str, Floats], wanted: Floats, rng: np.random.Generator) -> Ints:
    """Return a first sample of distinct rows, of which half give each answer an equal share."""
    keys = behaviours(np.column_stack([*columns.values(), wanted]))
    rows = rng.permutation(np.unique(keys, return_index=True)[1])
    _, answer, counts = np.unique(wanted[rows], return_inverse=True, return_counts=True)
    rare = np.argsort(rng.random(len(rows)) * counts[answer])[: _FIRST_ROWS // 2]
    return np.concatenate([rows[rare], np.delete(rows, rare)[: _FIRST_ROWS // 2]])


def packed(flags: Bools) -> Rows:
    """Return the flags along the last axis as bits."""
    some = np.packbits(flags, axis=-1)
    words = np.zeros((*some.shape[:-1], -(-some.shape[-1] // 8) * 8), np.uint8)
    words[..., : some.shape[-1]] = some
    return words.view(np.uint64)


class _Match:
    """The rows on which each term is equal to a wanted column, is above it, and is below it."""

    def __init__(self, bank: TermBank, wanted: Floats) -> None:
        self._bank = bank
        self.equal = packed(bank.values == wanted)
        self._above, self._below = packed(bank.values > wanted), packed(bank.values < wanted)

    def extreme(self, rows: Rows, most: int) -> Formula | None:
        """Return a term, or the least or greatest of a few, that is right on these rows."""
        best = None
        for name, beyond in (("max", self._above), ("min", self._below)):
            chosen = cover(self.equal, beyond, self._bank.sizes, rows, most)
            if len(chosen):
                terms = [self._bank[number] for number in sorted(chosen)]
                best = reduce(partial(formula, name), terms)
                most = best.size - 1
        return best


class _Fit:
    """The search on one sample of rows."""

    def __init__(self, bank: TermBank, wanted: Floats) -> None:
        self._bank, self._wanted, self._match = bank, wanted, _Match(bank, wanted)
        self._tests = np.flatnonzero(bank.is_test)
        self._holds = packed(bank.values[self._tests] == 1)
        self._every = packed(np.ones(len(wanted), bool))

    def smallest(self, most: int) -> Formula | None:
        best = None
        for way in (self._match.extreme, self._shifted, self._either, self._listed):
            if (found := way(self._every, most)) is not None:
                best, most = found, found.size - 1
        return best

    def _shifted(self, rows: Rows, most: int) -> Formula | None:
        """Return a leaf plus a formula, or a formula minus a leaf."""
        best, bank = None, self._bank
        for leaf in range(bank.amounts) if most >= 5 else ():
            for name, sign in (("+", -1), ("-", 1)):
                if not (np.isfinite(bank.values[leaf]).all() and bank.values[leaf].any()):
                    continue
                rest = _Match(bank, self._wanted + sign * bank.values[leaf]).extreme(rows, most - 2)
                if rest is not None:
                    best = formula(name, rest, bank[leaf])
                    most = best.size - 1
        return best

    def _either(self, rows: Rows, most: int) -> Formula | None:
        """Return a choice between two formulas by one small test."""
        best = None
        for test, holds in zip(self._tests, self._holds, strict=True):
            if (size := self._bank.sizes[test]) > _SMALL:
                break
            if not ((rows & holds).any() and (rows & ~holds).any()):
                continue
            if (then := self._match.extreme(rows & holds, most - size - 2)) is None:
                continue
            if (
                other := self._match.extreme(rows & ~holds, most - size - 1 - then.size)
            ) is not None:
                best = formula("where", self._bank[int(test)], then, other)
                most = best.size - 1
        return best

    def _listed(self, rows: Rows, most: int, branches: int = _MOST_BRANCHES) -> Formula | None:
        """Return a decision list: each test picks out rows on which one small term is right."""
        best = None
        for test, holds, term in self._branches(rows, _WIDTH if branches == _MOST_BRANCHES else 1):
            room = most - 1 - test.size - term.size
            if room < 1:
                continue
            rest = self._match.extreme(rows & ~holds, room)
            if branches > 2:
                room = rest.size - 1 if rest else room
                rest = self._listed(rows & ~holds, room, branches - 1) or rest
            if rest is not None:
                best = formula("where", test, term, rest)
                most = best.size - 1
        return best

    def _branches(self, rows: Rows, count: int) -> Iterator[tuple[Formula, Rows, Formula]]:
        """Yield the branches that decide the most rows for their size."""
        bank = self._bank
        terms = _first_right(self._match.equal[bank.sizes <= _SMALL], self._holds & rows)
        decided = np.bitwise_count(self._holds & rows).sum(1)
        is_useful = (terms >= 0) & (decided > 0) & (decided < np.bitwise_count(rows).sum())
        worth = is_useful * decided / (1 + bank.sizes[self._tests] + bank.sizes[terms])
        for number in np.argsort(-worth, kind="stable")[: min(count, is_useful.sum())]:
            yield bank[self._tests[number]], self._holds[number], bank[terms[number]]


@kernel()
def _first_right(equal: Rows, sets: Rows) -> Ints:
    """Return the first term that is right on each set of rows, or -1."""
    found = np.full(len(sets), -1)
    for number in range(len(sets)):
        for term in range(len(equal)):
            missed = np.uint64(0)
            for word in range(sets.shape[1]):
                missed |= sets[number, word] & ~equal[term, word]
            if not missed:
                found[number] = term
                break
    return found


@kernel(inline="always")
def _bit_count(word: np.uint64) -> int:
    count = 0
    while word:  # the compiler makes one instruction of this loop
        word &= word - np.uint64(1)
        count += 1
    return count


@kernel()
def cover(equal: Rows, beyond: Rows, sizes: Ints, rows: Rows, most: int) -> Ints:
    """Return a few terms, none `beyond` the answer on these rows, and on each row one `equal`.

    The terms come in order of size. Their sizes and the operations between them add up to at most
    `most`. The choice is greedy, and is made once for each limit on the size of a term.
    """
    safe, count = np.empty(len(sizes), np.int64), 0
    for term in range(len(sizes)):
        if sizes[term] > most:
            break
        over, hit = np.uint64(0), np.uint64(0)
        for word in range(len(rows)):
            over |= beyond[term, word] & rows[word]
            hit |= equal[term, word] & rows[word]
        if hit and not over:
            safe[count] = term
            count += 1
    best, chosen = safe[:0].copy(), np.empty(_MOST_TERMS, np.int64)
    for end in range(1, count + 1):
        if end < count and sizes[safe[end]] == sizes[safe[end - 1]]:
            continue
        left, total = rows.copy(), -1
        for step in range(_MOST_TERMS):
            top, pick = 0, -1
            for term in safe[:end]:
                gain = 0
                for word in range(len(rows)):
                    gain += _bit_count(equal[term, word] & left[word])
                if gain > top:
                    top, pick = gain, term
            if pick < 0 or total + 1 + sizes[pick] > most:
                break
            chosen[step], total = pick, total + 1 + sizes[pick]
            for word in range(len(rows)):
                left[word] &= ~equal[pick, word]
            if not left.any():
                best, most = chosen[: step + 1].copy(), total - 1
                break
    return best
