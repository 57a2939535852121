"""Draw a task's answered problems as records, which can be read back as examples."""

from collections.abc import Iterator
from itertools import compress, product
from typing import Any

import numpy as np

from spacetime.core import limits
from spacetime.core.errors import SpacetimeError
from spacetime.core.examples import Batch, batch_problems, scale, thinned
from spacetime.core.magnitudes import large_rows
from spacetime.core.notation.arrays import Array
from spacetime.core.notation.integers import INF
from spacetime.core.notation.reference import by_size
from spacetime.core.notation.signatures import Problem, Signature, unflatten
from spacetime.core.notation.styles import has_words, values_to_text, without_blanks
from spacetime.core.numerals import digits_to_number
from spacetime.core.sampling import every_problem, problem_count, random_problem
from spacetime.core.tasks import Task
from spacetime.core.types import Ints, Progress, Sizes
from spacetime.problems.functions import require_drawable

_TRIES, _MOST_SIZES, _LONGEST_INTEGER, _LARGE_SHARE = 8, 4096, 4000, 1 / 16


def sample_records(
    task: Task, size: int, count: int, rng: np.random.Generator, progress: Progress
) -> list[dict[str, Any]]:
    """Return problems of every size up to this one, in random order.

    They are distinct while there are enough, and a verdict is true for half if those can be drawn.
    """
    signature = task.signature
    signature.require_size(largest := signature.equal_sizes(size))
    limits.require(count, limits.EXAMPLES, "examples")
    limits.require(count * signature.symbol_count(largest), 32 * limits.SYMBOLS, "symbols to draw")
    require_drawable(task, size)
    if task.examples:
        rows = [*task.examples.training, *task.examples.held_out]
        batches = thinned([batch for batch in rows if scale(batch.sizes) <= size], count, rng)
    else:
        batches, choices, left = [], _sizes(signature, size, count, rng), count
        for number, sizes in enumerate(choices):
            progress("problems", count - left, count)
            drawn = _distinct(task, sizes, -(-left // (len(choices) - number)), rng)
            batches, left = batches + drawn, left - sum(len(batch.inputs) for batch in drawn)
    records = [record for batch in batches for record in _records(signature, batch)]
    if not records:
        raise SpacetimeError(f"{task.name} has no problem up to size {size}. Give a larger size")
    return [records[k] for k in np.resize(rng.permutation(len(records)), count)]


def _sizes(signature: Signature, size: int, count: int, rng: np.random.Generator) -> list[Sizes]:
    """Return the sizes to draw at, the smallest first. The largest is always among them."""
    names = signature.sizes
    if size ** len(names) <= min(count, _MOST_SIZES):
        scales = set(product(range(1, size + 1), repeat=len(names)))
    else:
        drawn = rng.integers(1, size + 1, (min(count, _MOST_SIZES) - 1, len(names)))
        scales = {(size,) * len(names), *map(tuple, drawn.tolist())}
    return [dict(zip(names, s, strict=True)) for s in sorted(scales, key=lambda s: (sum(s), s))]


def _distinct(task: Task, sizes: Sizes, count: int, rng: np.random.Generator) -> list[Batch]:
    signature, found = task.signature, dict[tuple[object, ...], tuple[Problem, Ints]]()
    is_small = problem_count(signature, sizes) <= 2 * count
    for _ in range(1 if is_small else _TRIES):
        if is_small:
            every = every_problem(signature, sizes, 2 * count)
            drawn = [every[k] for k in rng.permutation(len(every))]
        else:
            drawn = [random_problem(task, sizes, rng) for _ in range(count)]
            if not (task.sample or all(array.alphabet.is_finite for array in signature.inputs)):
                # These also tell whoever reads the rows that the inputs have no bound.
                large = large_rows(signature, sizes, rng.binomial(count, _LARGE_SHARE), rng)
                drawn[: len(large)] = Problem.of_rows(signature, sizes, large)
        # A number written with a leading zero would be read back at a smaller size.
        fresh = [p for p in drawn if signature.admits(p) and not _is_padded(signature, p)]
        for group in by_size(fresh):
            inputs = np.stack([fresh[k].flat for k in group])
            outputs, is_answered = task.answered(fresh[group[0]].sizes, inputs)
            for k, row in compress(zip(group, outputs, strict=True), is_answered):
                found[*fresh[k].sizes.values(), fresh[k].flat.tobytes()] = fresh[k], row
        accepted = sum(int(row[0]) for _, row in found.values()) if signature.is_recognition else 0
        rarer = min(accepted, len(found) - accepted) if signature.is_recognition else count
        if len(found) >= count and rarer >= count // 2:
            break
    pairs = list(found.values())
    if signature.is_recognition and pairs:
        is_true = np.array([row[0] == 1 for _, row in pairs])
        rank = np.where(is_true, is_true.cumsum(), (~is_true).cumsum())
        pairs = [pairs[k] for k in np.argsort(rank, kind="stable")]
    pairs = pairs[:count]
    return [
        Batch(
            pairs[group[0]][0].sizes,
            np.stack([pairs[k][0].flat for k in group]),
            np.stack([pairs[k][1] for k in group]),
        )
        for group in by_size([problem for problem, _ in pairs])
    ]


def _is_integer(signature: Signature, array: Array) -> bool:
    numbers = [a for a in signature.arrays if signature.styles[a.name] in ("number", "signed")]
    return array in numbers and all(len(number.alphabet) == 10 for number in numbers)


def _is_padded(signature: Signature, problem: Problem) -> bool:
    """Return whether every number that has some size starts with a needless 0."""
    is_padded: dict[str, bool] = {}
    for array, values in zip(signature.inputs, problem.inputs, strict=True):
        has_zero = _is_integer(signature, array) and values.size > 1 and not values[-1]
        is_padded[str(array.shape)] = is_padded.get(str(array.shape), True) and has_zero
    return any(is_padded.values())


def _records(signature: Signature, batch: Batch) -> Iterator[dict[str, Any]]:
    for problem, row in zip(batch_problems(signature, batch), batch.outputs, strict=True):
        values = (*problem.inputs, *unflatten(row, signature.outputs, batch.sizes))
        pairs = zip(signature.arrays, values, strict=True)
        yield {array.name: _field(signature, array, part) for array, part in pairs}


def _field(signature: Signature, array: Array, values: Ints) -> Any:
    style = signature.styles[array.name]
    if style == "verdict":
        return bool(values.item())
    if not array.alphabet.is_finite:
        # JSON has no infinity.
        spelt = np.where(
            abs(values) == INF, np.where(values < 0, "-inf", "inf"), values.astype(object)
        )
        return spelt.item() if list(map(str, array.shape)) == ["1"] else spelt.tolist()
    if _is_integer(signature, array) and values.size < _LONGEST_INTEGER:
        if style == "signed":
            return digits_to_number(values[:-1].tolist(), 10) * (-1 if values[-1] else 1)
        return digits_to_number(values.ravel().tolist(), 10)
    if values.ndim == 1 and (style in ("number", "signed") or array.alphabet.letters):
        text = values_to_text(array, style, values, pad=True)
        is_label = list(map(str, array.shape)) == ["1"]
        return text.split() if has_words(array) and not is_label else text
    return np.atleast_1d(without_blanks(array, style, values)).tolist()
