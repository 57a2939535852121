"""Symmetries that a file's rows may have. Each turns some rows into more."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from spacetime.core.examples import Batch, joined
from spacetime.core.notation.signatures import Signature
from spacetime.core.types import Ints
from spacetime.search.spaces import CellularSpace, LaidOut

Symmetry = Callable[[Sequence[Batch]], list[Batch]]
_USUAL, _RENAMINGS = 0.8, 6


def fixed_symbols(space: CellularSpace, cells: LaidOut) -> list[int]:
    """Return the symbols that seem to have a part of their own, so that they cannot be renamed.

    They are the first, those in most problems, and those that an answer brings in.
    """
    assert space.copies is not None
    problem = np.repeat(np.arange(len(cells.start) - 1), np.diff(cells.start))
    is_given = np.zeros((len(cells.start) - 1, space.symbol_count), bool)
    is_answered = np.zeros((len(is_given), space.answer_count + 1), bool)
    is_given[problem, cells.symbols] = is_answered[problem, space.answers(cells)] = True
    is_brought = (is_answered[:, space.copies] & ~is_given).any(0)
    is_fixed = (is_given.mean(0) > _USUAL) | is_brought | (space.copies < 0)
    return sorted({0, *np.flatnonzero(is_fixed).tolist()})


def symmetries(space: CellularSpace, batches: Sequence[Batch]) -> dict[str, Symmetry]:
    """Return, by name, those that the shapes and the alphabets allow."""
    signature, found = space.signature, dict[str, Symmetry]()
    if len(signature.arrays) != 2 or len({str(array.shape) for array in signature.arrays}) > 1:
        return found
    if space.copies is not None:
        fixed = fixed_symbols(space, space.lay_out(batches))
        if len(free := np.setdiff1d(np.arange(space.symbol_count), fixed)) > 1:
            found["renaming"] = partial(_renamed, space, free)
    lengths = list(map(str, signature.inputs[0].shape))
    for axis in range(len(lengths)):
        name = "mirroring" if len(lengths) == 1 else f"mirroring axis {axis}"
        found[name] = partial(_moved, signature, partial(np.flip, axis=axis + 1), 1)
    if len(lengths) == 2 and set(lengths) == set(signature.sizes):
        found["rotating"] = partial(_moved, signature, partial(np.rot90, axes=(1, 2)), 3)
    return found


def _moved(
    signature: Signature, move: Callable[[Ints], Ints], times: int, batches: Sequence[Batch]
) -> list[Batch]:
    found, array = list(batches), signature.inputs[0]
    for batch in batches:
        sides = [s.reshape(-1, *array.extent(batch.sizes)) for s in (batch.inputs, batch.outputs)]
        for _ in range(times):
            sides = list(map(move, sides))
            lengths = dict(zip(map(str, array.shape), sides[0].shape[1:], strict=True))
            sizes = {name: lengths.get(name, size) for name, size in batch.sizes.items()}
            found.append(Batch(sizes, *(side.reshape(len(side), -1) for side in sides)))
    return joined(found)


def _renamed(space: CellularSpace, free: Ints, batches: Sequence[Batch]) -> list[Batch]:
    assert space.copies is not None
    found, rng = list(batches), space.problem_set.rng(22)
    alphabets = [array.alphabet for array in space.signature.arrays]
    for batch in [*batches] * _RENAMINGS:
        names = rng.permuted(np.tile(free, (len(batch.inputs), 1)), axis=1)
        sides = []
        for rows, alphabet, code in zip(
            (batch.inputs, batch.outputs),
            alphabets,
            (np.arange(space.symbol_count), space.copies),
            strict=True,
        ):
            codes = np.tile(np.arange(len(alphabet)), (len(rows), 1))
            codes[:, code[free]] = code[names]
            sides.append(alphabet.decoded(np.take_along_axis(codes, alphabet.codes(rows), 1)))
        found.append(Batch(batch.sizes, *sides))
    return joined(found)
