"""Many lines of cells, packed so that a sweep computes one position of them all at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from spacetime import Floats, Ints


@dataclass(frozen=True)
class Block:
    """Lines of one length."""

    inputs: Floats
    """(lines, cells, input slots)."""
    answers: Floats
    """(lines, cells), with NaN where no answer is known."""

    @property
    def length(self) -> int:
        return int(self.answers.shape[1])

    def select(self, lines: Ints) -> "Block":
        return Block(self.inputs[lines], self.answers[lines])


class StackedLines:
    """The first cells of all the lines, then the second cells, and so on, the longest line first.

    A `direction` is 1 for a sweep from the first cell to the last, and -1 for one back. For each
    direction, `before` has the cell from which the sweep comes, or -1, and `end` the sweep's last.

    >>> blocks = [Block(np.zeros((1, n, 1)), np.zeros((1, n))) for n in (1, 3)]
    >>> StackedLines(blocks).before[1].tolist()
    [-1, -1, 0, 2]
    """

    def __init__(self, blocks: Sequence[Block]) -> None:
        blocks = sorted(blocks, key=lambda block: -block.length)
        lengths = np.concatenate([np.full(len(b.answers), b.length) for b in blocks])
        line = np.repeat(np.arange(len(lengths)), lengths)
        position = np.arange(len(line)) - (np.cumsum(lengths) - lengths)[line]
        order = np.argsort(position, kind="stable")
        line, position = line[order], position[order]
        starts = np.concatenate([[0], np.cumsum(np.bincount(position))])
        inputs = np.concatenate([b.inputs.reshape(-1, b.inputs.shape[-1]) for b in blocks])[order]
        self.inputs = {input_name(k): column.copy() for k, column in enumerate(inputs.T)}
        self.answers: Floats = np.concatenate([block.answers.ravel() for block in blocks])[order]
        self.waves = [slice(*ends) for ends in pairwise(starts.tolist())]
        """The cells at each position."""
        remaining = lengths[line] - 1 - position
        self.order = {1: np.arange(len(line)), -1: starts[remaining] + line}
        """The cells as a sweep visits them, wave by wave. Each order is its own inverse."""
        self.before = {
            1: np.where(position > 0, starts[position - 1] + line, -1),
            -1: np.where(remaining > 0, starts[position + 1] + line, -1),
        }
        self.end = {1: starts[lengths[line] - 1] + line, -1: line}

    def __len__(self) -> int:
        return len(self.answers)

    def brought(self, values: Floats, direction: int, start: Floats | float) -> Floats:
        """Return the value in the cell from which the sweep comes, or `start` if there is none."""
        before = self.before[direction]
        return np.where(before < 0, start, values[before])


def input_name(slot: int) -> str:
    return f"x{slot}"
