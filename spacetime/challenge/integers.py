"""Inputs for a rule on integers: zeros, ties, large values, the code's constants, long inputs."""

from collections.abc import Iterator, Sequence
from itertools import combinations, islice, product

import numpy as np

from spacetime.core import limits
from spacetime.core.constants import Literal
from spacetime.core.magnitudes import integer_symbols, large_rows, rows_from, with_integers
from spacetime.core.mutation import uniform_rows
from spacetime.core.notation.signatures import Problem, Signature
from spacetime.core.sampling import structured_problems, uniform_problem
from spacetime.core.types import Ints, Sizes

_SCALES = {1: (1, 2, 3, 4, 5, 6, 8, 11, 16, 24, 48, 130), 2: (1, 2, 3, 4, 6, 9, 16)}
_NEAR_ZERO = (range(-3, 4), range(-2, 3), range(-1, 2))
_MOST_ENUMERATED, _MOST_CONSTANTS, _COMBINED, _FOR_A_CONSTANT = 2500, 40, 6, 40
_HUGE, _LONG, _WIDE = (10**9, 10**12, 10**17), (2000, 20_000, 200_000), 200


def integer_problems(
    signature: Signature, literals: Sequence[Literal], count: int
) -> Iterator[list[Problem]]:
    """Yield lists of problems, the plainest first. There are about `count` at each size."""
    rng, every = np.random.default_rng(0), _sizes(signature)

    def problems(sizes: Sizes, rows: Ints) -> list[Problem]:
        return Problem.of_rows(signature, sizes, np.unique(rows, axis=0))

    if all(array.alphabet.is_finite for array in signature.inputs):
        return
    for sizes in every:
        yield problems(sizes, _near_zero(signature, sizes, count, rng))
    for most in (100, 10**4, 10**6):
        for sizes in every:
            yield problems(sizes, large_rows(signature, sizes, count // 2, rng, most))
    short = [sizes for sizes in every if signature.symbol_count(sizes) <= 16]
    for sizes in short:
        if some := [
            rows_from(signature, sizes, values, _FOR_A_CONSTANT, rng)
            for values in _near_constants(literals)
        ]:
            yield problems(sizes, np.vstack(some))
    for most, sizes in product(_HUGE, short):
        yield problems(sizes, large_rows(signature, sizes, count // 8 + 1, rng, most))


def long_problems(signature: Signature, literals: Sequence[Literal]) -> Iterator[list[Problem]]:
    """Yield a few long problems, on which a count is high, and longer ones for a large constant."""
    rng, is_line = np.random.default_rng(0), len(signature.sizes) == 1
    has_constant = any(isinstance(k, int) and abs(k) > _LONG[0] for k in literals)
    for size in (_LONG if has_constant else _LONG[:1]) if is_line else [_WIDE]:
        sizes = signature.equal_sizes(size)
        if signature.symbol_count(sizes) <= _LONG[-1]:
            yield [uniform_problem(signature, sizes, rng)]
            yield list(islice(structured_problems(signature, sizes, rng), 4))
            yield Problem.of_rows(signature, sizes, large_rows(signature, sizes, 3, rng, 10**5))


def _sizes(signature: Signature) -> list[Sizes]:
    """Return every small choice of sizes, and then larger equal ones."""
    count = len(signature.sizes)
    scales = _SCALES.get(count, (1, 2, 3, 5))
    found = dict.fromkeys([*product(scales[:3], repeat=count), *((n,) * count for n in scales)])
    return [dict(zip(signature.sizes, some, strict=True)) for some in sorted(found, key=sum)]


def _near_zero(signature: Signature, sizes: Sizes, count: int, rng: np.random.Generator) -> Ints:
    """Return inputs of the smallest integers: all of them, if the input is short."""
    is_integer, _ = integer_symbols(signature, sizes)
    for values in _NEAR_ZERO:
        if len(values) ** int(is_integer.sum()) <= _MOST_ENUMERATED:
            every = np.array(list(product(*(values if own else [0] for own in is_integer))))
            rows = uniform_rows(signature, sizes, len(every), rng)
            return with_integers(signature, sizes, rows, every)
    return rows_from(signature, sizes, _NEAR_ZERO[-1], count, rng)


def _near_constants(literals: Sequence[Literal]) -> Iterator[list[int]]:
    """Yield sets of values, in each of which a constant is a value, a sum or a difference."""
    written = dict.fromkeys(abs(k) for k in literals if isinstance(k, int))
    constants = sorted((k for k in written if 3 < k < limits.MAGNITUDE // 4), reverse=True)
    for k in constants[:_MOST_CONSTANTS]:
        for sign in (1, -1):
            yield [sign * value for value in (k, k, k - 1, k + 1, 2 * k)]
            yield [sign * value for value in (k // 2, k - k // 2, k // 3, k - 1, 1, 0)]
        yield [k, -k, k + 1, -k - 1, 1, 0]
    for first, second in islice(combinations(constants[:_COMBINED], 2), _MOST_CONSTANTS):
        found = [first, second, first + second, first - second, first // second, first * second]
        found = [value for value in found if value < limits.MAGNITUDE // 4]
        yield from (found, [*found, *(-value for value in found)])
