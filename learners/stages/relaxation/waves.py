"""Run a soft rule over a batch, computing together the cells that do not depend on each other."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor

from spacetime import Batch, Ints
from spacetime.learners.stages.relaxation.soft_rule import SoftRule
from spacetime.search import Sweep, levels

_NOISE = 0.7


class WaveBatch:
    """Problems of several sizes, or *parts*, with their cells sorted into waves.

    A cell gets its messages from earlier waves only.
    """

    def __init__(self, sweep: Sweep, batches: Sequence[Batch], device: str) -> None:
        def tensor(values: Ints) -> Tensor:
            return torch.tensor(values, device=device).long()

        laid = [sweep.lay_out([batch]) for batch in batches]
        parts = [cells.neighbours[: cells.start[1]] for cells in laid]
        starts = np.cumsum([0, *map(len, parts)])
        pairs = zip(parts, starts, strict=False)
        sources = np.vstack([np.where(part < 0, -1, part + start) for part, start in pairs])
        wave = levels(len(sources), sources[sources >= 0], np.nonzero(sources >= 0)[0])
        order = np.argsort(wave, kind="stable")
        sources = np.append(order.argsort(), -1)[sources[order]]
        count, slots = len(batches[0].inputs), len(sweep.space.output_slots)
        symbols = np.hstack([cells.symbols.reshape(count, -1) for cells in laid])
        targets = np.hstack([cells.targets.reshape(count, -1, slots) for cells in laid])
        self.symbols, self.targets = tensor(symbols[:, order]), tensor(targets[:, order])
        self.part = tensor(np.repeat(np.arange(len(parts)), np.diff(starts))[order])
        self.ends = np.cumsum([0, *np.bincount(wave)]).tolist()
        self.waves: list[tuple[int, Tensor]] = []
        """For each: the first wave that it reads, and its senders from there on; 0 is none."""
        for begin, end in pairwise(self.ends):
            senders = sources[begin:end]
            earliest = senders[senders >= 0].min(initial=begin)
            first = int(np.searchsorted(self.ends, earliest, "right")) - 1
            places = np.where(senders < 0, 0, senders - self.ends[first] + 1)
            self.waves.append((first, tensor(places)))

    def run(self, net: SoftRule, chosen: Tensor, *, is_soft: bool) -> tuple[Tensor, Tensor]:
        """Return the logits (cells, batch, registers, codes) and the targets of chosen problems.

        With `is_soft`, there is Gumbel noise, and only every other problem has its states rounded.
        """
        rows, cells = chosen[self.part], torch.arange(len(self.part), device=chosen.device)[:, None]
        symbols, batch = self.symbols[rows, cells], chosen.shape[1]
        weights = net.message_weights().flatten(0, 2)
        outside = weights.new_zeros(1, batch, net.registers * net.codes)
        is_hard = torch.arange(batch, device=chosen.device)[:, None, None] % (1 + is_soft) == 0
        logits, states = list[Tensor](), list[Tensor]()
        for (first, senders), begin in zip(self.waves, self.ends, strict=False):
            received = torch.cat([outside, *states[first:]]).index_select(0, senders.flatten())
            received = received.view(*senders.shape, *outside.shape[1:]).transpose(1, 2).flatten(2)
            logits.append(scores := net(symbols[begin : begin + len(senders)], received @ weights))
            if is_soft:
                noise = torch.rand_like(scores).clamp_(min=1e-9).log_().neg_().log_()
                scores = scores - _NOISE * noise
            # torch's softmax is slow along a short last axis.
            soft = scores.transpose(0, -1).softmax(0).transpose(0, -1)
            likeliest = scores.detach().max(-1, keepdim=True)[1]
            hard = torch.zeros_like(soft).scatter_(-1, likeliest, 1.0)
            states.append((soft + is_hard * (hard - soft.detach())).flatten(2))
        return torch.cat(logits), self.targets[rows, cells]
