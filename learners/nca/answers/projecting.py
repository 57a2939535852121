"""Stage 2, project: tabulate the soft rule, rounded, on the states that it reaches."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from spacetime.core.types import Ints
from spacetime.learners.nca.answers.relaxing import Course, SoftRule
from spacetime.learners.nca.answers.sweeps import Sweep
from spacetime.learners.nca.answers.tables import Table
from spacetime.supervision.problem_sets import Batch

_ENTRIES, _MOST_STATES, _CELLS, _CHUNK = 1 << 19, 300, 100_000, 4096


def project(net: SoftRule, sweep: Sweep, batches: Sequence[Batch]) -> Table:
    course, offsets = Course(sweep, batches, "cpu"), len(sweep.offsets)
    count = min(_CELLS // len(course.part) + 1, len(batches[0].inputs))
    logits, _ = course.run(net, torch.arange(count).expand(len(batches), -1), is_soft=False)
    states, heeded = logits.argmax(-1).flatten(0, 1).numpy(), net.heeded.bool().numpy()
    weights = net.heard * net.heeded[..., None, None]
    messages = [_typical(rows, states * mask) for rows, mask in zip(weights, heeded, strict=True)]
    while sweep.frame.symbols * np.prod([len(m) + 1 for m in messages]) > _ENTRIES:
        longest = max(range(offsets), key=lambda k: len(messages[k]))
        messages[longest] = messages[longest][: len(messages[longest]) * 9 // 10]

    heard = [
        torch.cat([0 * rows[0, :1], _sound(rows, known)])
        for rows, known in zip(weights, messages, strict=True)
    ]
    shape = (sweep.frame.symbols, *map(len, heard))
    entries, parts = torch.tensor(np.indices(shape).reshape(len(shape), -1)), []
    for symbol, *index in torch.split(entries, _CHUNK, 1):
        scores = net(symbol, sum(rows[k] for rows, k in zip(heard, index, strict=True))).numpy()
        outputs = [scores[:, slot, :codes].argmax(1) for slot, codes in enumerate(net.alphabets)]
        parts.append(np.column_stack([scores.argmax(-1), *outputs]))
    sent, read = np.hsplit(np.vstack(parts), [net.registers])
    states, inverse, _ = _distinct(sent)
    # A rare state is taken for the one that sounds most like it.
    columns = [
        1 + torch.cdist(_sound(rows, states), known[1:]).argmin(1).numpy()[inverse]
        for rows, known in zip(weights, heard, strict=True)
    ]
    table = Table(sweep, np.column_stack([*columns, read]).astype(np.int16).reshape(*shape, -1))
    if table.fixed_row >= 0:
        table.rows[table.fixed_row, :offsets] = 0
    return table


def _distinct(states: Ints) -> tuple[Ints, Ints, Ints]:
    whole = np.ascontiguousarray(states, np.int16)
    rows = whole.view(f"V{whole.strides[0]}").ravel()
    _, first, inverse, counts = np.unique(
        rows, return_index=True, return_inverse=True, return_counts=True
    )
    return states[first], inverse, counts


def _typical(weights: Tensor, states: Ints) -> Ints:
    """In turn, the state that is most often heard, and least like those already taken."""
    found, _, counts = _distinct(states)
    sounds, taken = _sound(weights, found).numpy(), [int(counts.argmax())]
    gaps = np.full(len(found), np.inf)
    for _ in range(min(len(found), _MOST_STATES) - 1):
        gaps = np.minimum(gaps, np.square(sounds - sounds[taken[-1]]).sum(1))
        taken.append(int((counts * gaps).argmax()))
    return found[taken]


def _sound(weights: Tensor, states: Ints) -> Tensor:
    """What a neighbour's net hears of each state."""
    return weights[torch.arange(len(weights)), torch.tensor(states)].sum(1)
