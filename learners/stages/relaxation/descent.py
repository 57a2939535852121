"""Train a soft rule on short problems.

The loss is on the outputs' logits. Noise, and rounding half of each batch, push the states to be
discrete.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from spacetime import Batch, ProblemSet
from spacetime.learners.stages.relaxation.efforts import Effort
from spacetime.learners.stages.relaxation.soft_rule import SoftRule
from spacetime.learners.stages.relaxation.waves import WaveBatch
from spacetime.nn import Schedule, optimize
from spacetime.search import Sweep

_DECAY = 0.1


def relax(
    problem_set: ProblemSet, sweep: Sweep, batches: Sequence[Batch], effort: Effort, name: str
) -> SoftRule:
    """Return a trained soft rule. The batches must have equally many problems."""
    waves, pool = WaveBatch(sweep, batches, problem_set.device), len(batches[0].inputs)
    net = SoftRule(sweep, effort.width, (len(batches), effort.batch)).to(problem_set.device)
    net.chosen.random_(pool)
    cell, slot = (waves.targets[0] >= 0).nonzero().T
    weight = 1 / torch.bincount(waves.part[cell], minlength=len(batches)).clamp(min=1)[:, None]

    def loss(_: int) -> Tensor:
        logits, targets = waves.run(net, net.chosen.clone(), is_soft=True)
        errors = nn.functional.cross_entropy(
            logits[cell, :, slot].transpose(1, 2), targets[cell, :, slot], reduction="none"
        )
        each = errors.new_zeros(net.chosen.shape).index_add(0, waves.part[cell], errors) * weight
        # The worst quarter is replayed in the next step.
        worst = net.chosen.gather(1, each.detach().topk(effort.batch // 4)[1])
        net.chosen.random_(pool)[:, : worst.shape[1]] = worst
        return each.mean() + effort.lasso * net.influence().sum()

    def prune(step: int) -> None:
        problem_set.progress("training a net", step, effort.steps)
        if net.mask.numel() and step >= 0.6 * effort.steps and step % (effort.steps // 30) == 0:
            influence = net.influence().detach() * net.mask
            net.mask *= influence >= influence.max() / 5

    warm_up = effort.steps // 10
    schedule = Schedule(effort.steps, effort.rate, hold=0.1, warm_up=warm_up, decay=_DECAY, clip=1)
    optimize(net, loss, schedule, prune, checkpoint=problem_set.checkpoint, name=name)
    return net.cpu().requires_grad_(False)


def rounded_loss(net: SoftRule, sweep: Sweep, batches: Sequence[Batch]) -> float:
    """Return the mean cross-entropy of an output symbol, with every state rounded."""
    chosen = torch.arange(min(len(batches[0].inputs), 200)).expand(len(batches), -1)
    logits, targets = WaveBatch(sweep, batches, "cpu").run(net, chosen, is_soft=False)
    logits = logits[:, :, : targets.shape[-1]].flatten(0, 2)
    return float(nn.functional.cross_entropy(logits, targets.flatten(), ignore_index=-1))
