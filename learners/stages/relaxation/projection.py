"""Turn a soft rule into a table.

The net is run with its states rounded. For each offset, the typical states become the values of
the message. The table is the net's result on every symbol and every combination of those values.
"""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from spacetime import Batch, Ints
from spacetime.learners.stages.relaxation.soft_rule import SoftRule
from spacetime.learners.stages.relaxation.waves import WaveBatch
from spacetime.learners.stages.tables.table import Table
from spacetime.search import Sweep

_MOST_ENTRIES, _MOST_STATES, _CELLS, _CHUNK = 1 << 19, 300, 100_000, 4096


def project(net: SoftRule, sweep: Sweep, batches: Sequence[Batch]) -> Table:
    """Return the net's table, on the states that it reaches in these problems."""
    weights, embedded = net.message_weights(), list[Tensor]()
    for rows, states in zip(weights, _message_states(net, sweep, batches), strict=True):
        embedded.append(torch.cat([0 * rows[0, :1], _embed(rows, states)]))
    shape = (sweep.space.symbol_count, *map(len, embedded))
    entries, parts = torch.tensor(np.indices(shape).reshape(len(shape), -1)), []
    for symbol, *messages in torch.split(entries, _CHUNK, 1):
        received = sum(rows[k] for rows, k in zip(embedded, messages, strict=True))
        scores = net(symbol, received).numpy()
        outputs = [scores[:, slot, :codes].argmax(1) for slot, codes in enumerate(net.alphabets)]
        parts.append(np.column_stack([scores.argmax(-1), *outputs]))
    sent, read = np.hsplit(np.vstack(parts), [net.registers])
    states, inverse = np.unique(sent, return_inverse=True, axis=0)
    # A state that is no message's value becomes the one whose embedding is nearest.
    columns = [
        1 + torch.cdist(_embed(rows, states), known[1:]).argmin(1).numpy()[inverse]
        for rows, known in zip(weights, embedded, strict=True)
    ]
    table = Table(sweep, np.column_stack([*columns, read]).astype(np.int16).reshape(*shape, -1))
    if table.fixed_row >= 0:
        table.rows[table.fixed_row, : len(sweep.offsets)] = 0
    return table


def _message_states(net: SoftRule, sweep: Sweep, batches: Sequence[Batch]) -> list[Ints]:
    """Return, for each offset, the states (values, registers) that the table has room for."""
    waves = WaveBatch(sweep, batches, "cpu")
    count = min(_CELLS // len(waves.part) + 1, len(batches[0].inputs))
    logits, _ = waves.run(net, torch.arange(count).expand(len(batches), -1), is_soft=False)
    states, masks = logits.argmax(-1).flatten(0, 1).numpy(), net.mask.bool().numpy()
    pairs = zip(net.message_weights(), masks, strict=True)
    found = [_typical(rows, states * mask) for rows, mask in pairs]
    while sweep.space.symbol_count * np.prod([len(some) + 1 for some in found]) > _MOST_ENTRIES:
        longest = int(np.argmax(list(map(len, found))))
        found[longest] = found[longest][: len(found[longest]) * 9 // 10]
    return found


def _typical(weights: Tensor, states: Ints) -> Ints:
    """Return distinct states, ranked greedily by count times distance from those before."""
    found, counts = np.unique(states, return_counts=True, axis=0)
    embedded, taken = _embed(weights, found).numpy(), [int(counts.argmax())]
    distances = np.full(len(found), np.inf)
    for _ in range(min(len(found), _MOST_STATES) - 1):
        distances = np.minimum(distances, np.square(embedded - embedded[taken[-1]]).sum(1))
        taken.append(int((counts * distances).argmax()))
    return found[taken]


def _embed(weights: Tensor, states: Ints) -> Tensor:
    """Return the vector that each state adds to its receiver's first layer."""
    return weights[torch.arange(len(weights)), torch.tensor(states)].sum(1)
