"""Pairs of problems that show a dependency, written out whole."""

import re
from collections.abc import Sequence

import numpy as np

from spacetime.analysis.one_shot.dependencies import WitnessedPairs
from spacetime.core.notation.signatures import Signature, unflatten
from spacetime.core.tasks import Task
from spacetime.core.types import Ints, Sizes

Shown = list[tuple[str, str]]
"""One problem: each input and output, as its heading and its text. Rows are parted by newlines."""


def shown_problem(signature: Signature, arrays: Sequence[Ints], *, pad: bool = True) -> Shown:
    """Return the inputs and then the outputs."""
    texts = signature.texts(signature.arrays, arrays, pad=pad)
    return [
        (
            "gives " * (array is signature.outputs[0]) + array.name,
            _as_grid(text) if len(array.shape) > 1 else text,
        )
        for array, text in zip(signature.arrays, texts, strict=True)
    ]


def _as_grid(text: str) -> str:
    """Return the rows one under another, with values that have commas between in columns."""
    rows = [row.split(",") for row in text.split("/")]
    width = max(len(value) for row in rows for value in row) if "," in text else 0
    return "\n".join(",".join(value.rjust(width) for value in row) for row in rows)


def shown_pair(task: Task, sizes: Sizes, pair: Ints) -> list[Shown]:
    """Return two inputs, each with its answer."""
    signature = task.signature
    rows = np.hstack([pair, task.answers(sizes, pair)])
    return [shown_problem(signature, unflatten(row, signature.arrays, sizes)) for row in rows]


def witness_pair(found: WitnessedPairs, output: int, position: int) -> Ints:
    return np.stack([p.flat for p in found.both_inputs(found.witness(output, position))])


def with_grids(signature: Signature, sentence: str) -> list[tuple[str, str]]:
    """Return the parts of a sentence, each with the picture that follows it, if one does."""
    names = "|".join(re.escape(a.name) for a in signature.inputs if len(a.shape) > 1)
    parts = re.split(rf"(?<= )({names})=(\S+?/\S+?)(?=,? |$)", sentence) if names else [sentence]
    texts = zip(parts[::3], [*parts[1::3], ""], [*parts[2::3], ""], strict=True)
    return [(before + name, _as_grid(picture)) for before, name, picture in texts]
