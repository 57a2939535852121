"""Enumerate small terms, and keep one for each behaviour on some rows."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache

import numpy as np

from spacetime.core.types import Bools, Floats, Ints
from spacetime.search.formulas.operations import OPERATIONS, Formula, formula

CONSTANTS = (0, 1, 2)
_NAMES = list(OPERATIONS)
_MOST_LETTERS = 32


class TermBank:
    """The terms of up to `leaves` names and constants, the smallest first.

    `values` is (terms, rows), and `sizes` has each term's size. The columns named in `letters`
    hold codes and not amounts, so they are only compared: with each other, and with each code.
    Nothing that reads a column in `unscaled` is multiplied, lest a recurrence grow exponentially.

    >>> bank = TermBank({"x": np.array([-1.0, 0.0, 3.0])}, leaves=2, constants=[0])
    >>> [str(term) for term in bank][:5]
    ['x', '0', '(x + x)', '(0 - x)', 'max(x, 0)']
    """

    def __init__(
        self,
        columns: Mapping[str, Floats],
        leaves: int = 3,
        constants: Sequence[float] = CONSTANTS,
        letters: Collection[str] = (),
        unscaled: Collection[str] = (),
    ) -> None:
        rows = len(next(iter(columns.values())))
        self.values: Floats = np.zeros((0, rows))
        self.sizes: Ints = np.zeros(0, np.int64)
        self._keys = np.zeros(0, np.uint64)
        self._recipes = np.zeros((0, 3), np.int64)
        """An operation's number and its operands' numbers; or -1 and a number in `_given`."""
        self._given, self._unscaled = list[Formula](), frozenset(unscaled)
        amounts = [formula(name) for name in columns if name not in letters]
        self._give([*amounts, *map(formula, constants)], columns, 1)
        self._is_modulus = np.array([not t.names and float(t.head) >= 2 for t in self], bool)
        self.amounts = len(self)
        """The number of leaves that take part in arithmetic. They come first."""
        levels = [np.arange(0), np.arange(len(self))]
        self._give([formula(name) for name in columns if name in letters], columns, 1)
        for count in range(2, leaves + 1):
            first = len(self)
            if count == 2:
                self._give(list(_letter_tests(columns, letters)), columns, 3)
            with np.errstate(all="ignore"):
                self._combine([(levels[k], levels[count - k]) for k in range(1, count)], count)
            levels.append(np.arange(first, len(self)))

    def __len__(self) -> int:
        return len(self.sizes)

    def __getitem__(self, number: int) -> Formula:
        operation, left, right = self._recipes[number].tolist()
        if operation < 0:
            return self._given[int(left)]
        return Formula(_NAMES[operation], (self[left], self[right]))

    def __iter__(self) -> Iterator[Formula]:
        return (self[number] for number in range(len(self)))

    @property
    def is_test(self) -> Bools:
        """Whether each term is 0 on some rows, and 1 on all the others."""
        ones, zeros = (self.values == 1).sum(1), (self.values == 0).sum(1)
        return np.asarray((ones > 0) & (zeros > 0) & (ones + zeros == self.values.shape[1]))

    def _give(self, terms: Sequence[Formula], columns: Mapping[str, Floats], size: int) -> None:
        values, recipes = np.zeros((len(terms), self.values.shape[1])), np.full((len(terms), 3), -1)
        for number, term in enumerate(terms):
            values[number], recipes[number, 1] = term.compute(columns), len(self._given) + number
        self._given += terms
        self._keep(values, recipes, size)

    def _combine(self, operands: Sequence[tuple[Ints, Ints]], leaves: int) -> None:
        values, recipes = [], []
        is_scalable = np.ones(len(self), bool)
        if self._unscaled:
            is_scalable[:] = [self._unscaled.isdisjoint(term.names) for term in self]
        for number, (name, operation) in enumerate(OPERATIONS.items()):
            for pair in operands if name != "where" else ():
                left, right = (some[is_scalable[some]] for some in pair) if name == "*" else pair
                if name == "%":
                    right = np.intersect1d(right, np.flatnonzero(self._is_modulus))
                if not (len(left) and len(right)) or (
                    operation.is_symmetric and left[0] > right[0]
                ):
                    continue
                made = operation.compute(self.values[left][:, None], self.values[right])
                values.append(made.reshape(-1, self.values.shape[1]))
                pairs = np.repeat(left, len(right)), np.tile(right, len(left))
                recipes.append(np.column_stack([np.full(len(pairs[0]), number), *pairs]))
        if values:
            self._keep(np.concatenate(values), np.concatenate(recipes), 2 * leaves - 1)

    def _keep(self, values: Floats, recipes: Ints, size: int) -> None:
        """Add those terms that are defined on every row, and that behave as no earlier one."""
        keys = np.concatenate([self._keys, behaviours(values)])
        new = np.sort(np.unique(keys, return_index=True)[1])[len(self) :] - len(self)
        new = new[~np.isnan(values[new]).any(1)]
        self._keys = np.concatenate([self._keys, keys[len(self) + new]])
        self.values = np.concatenate([self.values, values[new]])
        self._recipes = np.concatenate([self._recipes, recipes[new]])
        self.sizes = np.concatenate([self.sizes, np.full(len(new), size)])


def behaviours(values: Floats) -> np.ndarray:
    """Return a 64-bit hash of each row of values."""
    # Adding a fraction fills the low bits, which are all 0 in a float that holds a small integer.
    bits = (values + np.pi).view(np.uint64)
    return np.asarray((bits ^ (bits >> np.uint64(32))) @ _multipliers(values.shape[-1]))


@cache
def _multipliers(count: int) -> np.ndarray:
    return np.asarray(np.random.default_rng(0).integers(0, 2**64, count, np.uint64) | np.uint64(1))


def _letter_tests(columns: Mapping[str, Floats], letters: Collection[str]) -> Iterator[Formula]:
    names = [name for name in columns if name in letters]
    for comparison in ("==", "!="):
        for number, name in enumerate(names):
            codes = np.unique(columns[name])[:_MOST_LETTERS].tolist()
            yield from (formula(comparison, name, other) for other in [*names[:number], *codes])
    for comparison in ("<", "<="):
        yield from (formula(comparison, a, b) for a in names for b in names if a != b)
