"""Stage 1, relax: a wide net with soft registers, swept over short problems.

The first registers are the outputs, and the loss is on their logits. Noise, and rounding half of
each batch, push the registers towards discrete states.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from spacetime.core.notation.dataflow import levels
from spacetime.learners.nca.answers.sweeps import Sweep
from spacetime.nn.loop import Schedule, optimize
from spacetime.supervision.problem_sets import Batch, ProblemSet

_NOISE, _DECAY, _SPARE = 0.7, 0.1, 2
_LEAST_CODES, _MOST_CODES = 10, 64


@dataclass(frozen=True)
class Effort:
    width: int
    steps: int
    rate: float
    cells: int
    """In one problem of every size trained on, together."""
    batch: int
    lasso: float = 0.0


class SoftRule(nn.Module):
    heeded: Tensor
    """(offsets, registers): 0 where a neighbour's register has been dropped."""
    chosen: Tensor
    """(parts, batch): the problems to come, kept here so that a checkpoint has them."""

    def __init__(self, sweep: Sweep, effort: Effort, parts: int) -> None:
        super().__init__()
        frame, width = sweep.frame, effort.width
        alphabets = [len(slot.array.alphabet) for slot in frame.outputs]
        held = (min(len(slot.array.alphabet), _MOST_CODES) for slot in frame.inputs)
        self.codes, self.registers = (
            max(_LEAST_CODES, *alphabets, *held),
            len(alphabets) + _SPARE,
        )
        self.alphabets, state = alphabets, self.registers * self.codes
        self.symbol = nn.Embedding(frame.symbols, 2 * width)
        self.heard = nn.Parameter(
            torch.randn(len(sweep.offsets), self.registers, self.codes, 2 * width)
        )
        self.heard.data /= (3 * max(len(sweep.offsets), 1) * state) ** 0.5
        self.middle, self.out = nn.Linear(width, width), nn.Linear(width, state)
        self.register_buffer("heeded", torch.ones(len(sweep.offsets), self.registers))
        self.register_buffer("chosen", torch.zeros(parts, effort.batch, dtype=torch.int64))

    def hearing(self) -> Tensor:
        return (self.heard * self.heeded[..., None, None]).flatten(0, 2)

    def forward(self, symbol: Tensor, heard: Tensor) -> Tensor:
        """Logits (..., registers, codes), from what `hearing` makes of the neighbours' states."""
        left, right = (self.symbol(symbol) + heard).chunk(2, -1)
        hidden = left * right
        logits: Tensor = self.out(hidden + nn.functional.gelu(self.middle(hidden)))
        return logits.view(*logits.shape[:-1], self.registers, self.codes)

    def influence(self) -> Tensor:
        return (self.heard.square().sum((2, 3)) + 1e-12).sqrt()


class Course:
    """Problems of several sizes, swept together a wave of cells at a time."""

    def __init__(self, sweep: Sweep, batches: Sequence[Batch], device: str) -> None:
        routes = [sweep.route(batch.sizes).sources for batch in batches]
        starts = np.cumsum([0, *map(len, routes)])
        sources = np.vstack(
            [np.where(r < 0, -1, r + s) for r, s in zip(routes, starts, strict=False)]
        )
        wave = levels(len(sources), sources[sources >= 0], np.nonzero(sources >= 0)[0])
        order = np.argsort(wave, kind="stable")
        sources = np.append(order.argsort(), -1)[sources[order]]
        symbols, targets = (
            np.hstack(side)[:, order] for side in zip(*map(sweep.spell, batches), strict=True)
        )
        self.symbols, self.targets = (
            torch.tensor(t, device=device).long() for t in (symbols, targets)
        )
        self.part = torch.tensor(
            np.repeat(np.arange(len(routes)), np.diff(starts))[order], device=device
        )
        self.ends = np.cumsum([0, *np.bincount(wave)]).tolist()
        self.waves: list[tuple[int, Tensor]] = []
        """For each: the first wave that it hears, and its sources among those; 0 is silence."""
        for begin, end in zip(self.ends, self.ends[1:], strict=False):
            heard = sources[begin:end]
            first = (
                int(np.searchsorted(self.ends, heard[heard >= 0].min(initial=begin), "right")) - 1
            )
            self.waves.append(
                (
                    first,
                    torch.tensor(
                        np.where(heard < 0, 0, heard - self.ends[first] + 1), device=device
                    ),
                )
            )

    def run(self, net: SoftRule, chosen: Tensor, *, is_soft: bool) -> tuple[Tensor, Tensor]:
        """The logits (cells, batch, registers, codes), and the targets, of these problems."""
        rows, cells = chosen[self.part], torch.arange(len(self.part), device=chosen.device)[:, None]
        symbols, hearing, batch = self.symbols[rows, cells], net.hearing(), chosen.shape[1]
        silence = hearing.new_zeros(1, batch, net.registers * net.codes)
        is_hard = (torch.arange(batch, device=chosen.device) % (2 if is_soft else 1) < 1)[
            :, None, None
        ]
        logits, states = list[Tensor](), list[Tensor]()
        for (first, sources), begin in zip(self.waves, self.ends, strict=False):
            heard = torch.cat([silence, *states[first:]]).index_select(0, sources.flatten())
            heard = heard.view(*sources.shape, *silence.shape[1:]).transpose(1, 2).flatten(2)
            logits.append(scores := net(symbols[begin : begin + len(sources)], heard @ hearing))
            if is_soft:
                scores = (
                    scores - _NOISE * torch.rand_like(scores).clamp_(min=1e-9).log_().neg_().log_()
                )
            soft = _softmax(scores)
            hard = torch.zeros_like(soft).scatter_(
                -1, scores.detach().max(-1, keepdim=True)[1], 1.0
            )
            states.append((soft + is_hard * (hard - soft.detach())).flatten(2))
        return torch.cat(logits), self.targets[rows, cells]


def _softmax(scores: Tensor) -> Tensor:
    # torch's own is slow along a short last axis.
    return scores.transpose(0, -1).softmax(0).transpose(0, -1)


def relax(
    problem_set: ProblemSet, sweep: Sweep, batches: Sequence[Batch], effort: Effort, name: str
) -> SoftRule:
    """`batches` have equally many problems."""
    course, pool = Course(sweep, batches, problem_set.device), len(batches[0].inputs)
    net = SoftRule(sweep, effort, len(batches)).to(problem_set.device)
    net.chosen.random_(pool)
    reads = (course.targets[0] >= 0).nonzero()
    weight = 1 / torch.bincount(course.part[reads[:, 0]], minlength=len(batches)).clamp(min=1)

    def loss(_: int) -> Tensor:
        logits, targets = course.run(net, net.chosen.clone(), is_soft=True)
        cell, slot = reads.T
        errors = nn.functional.cross_entropy(
            logits[cell, :, slot].transpose(1, 2), targets[cell, :, slot], reduction="none"
        )
        each = (
            errors.new_zeros(net.chosen.shape).index_add(0, course.part[cell], errors)
            * weight[:, None]
        )
        # The worst quarter comes round again.
        worst = net.chosen.gather(1, each.detach().topk(effort.batch // 4)[1])
        net.chosen.random_(pool)[:, : worst.shape[1]] = worst
        return each.mean() + effort.lasso * net.influence().sum()

    schedule = Schedule(
        effort.steps,
        effort.rate,
        hold=0.1,
        warm_up=effort.steps // 10,
        decay=_DECAY,
        clip=1.0,
    )
    optimize(
        net,
        loss,
        schedule,
        _pruning(net, effort, problem_set, name),
        checkpoint=problem_set.checkpoint,
        name=name,
    )
    return net.cpu().requires_grad_(False)


def residual(net: SoftRule, sweep: Sweep, batches: Sequence[Batch]) -> float:
    """The mean cross-entropy of an output symbol, with every state rounded."""
    chosen = torch.arange(min(len(batches[0].inputs), 200)).expand(len(batches), -1)
    logits, targets = Course(sweep, batches, "cpu").run(net, chosen, is_soft=False)
    logits = logits[:, :, : targets.shape[-1]].flatten(0, 2)
    return float(nn.functional.cross_entropy(logits, targets.flatten(), ignore_index=-1))


def _pruning(
    net: SoftRule, effort: Effort, problem_set: ProblemSet, name: str
) -> Callable[[int], bool]:
    def after(step: int) -> bool:
        problem_set.progress(f"relaxing ({name})", step, effort.steps)
        if net.heeded.numel() and step >= 0.6 * effort.steps and step % (effort.steps // 30) == 0:
            influence = net.influence().detach() * net.heeded
            net.heeded *= influence >= influence.max() / 5
        return False

    return after
