"""Train one net until it is certainly right on every window."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass

import torch
from torch import Tensor

from spacetime.learners.nca.nets import Net
from spacetime.nn import Schedule, optimize

_BATCH, _REPLAYED = 256, 51
_CHUNK = 4096
_NEGLIGIBLE = 0.05
_LASSO = 1e-2


@dataclass(frozen=True)
class LabelledWindows:
    exact: Tensor
    """(inputs, windows)"""
    codes: Tensor


def fit_net(
    net: Net,
    examples: LabelledWindows,
    schedule: Schedule,
    device: str,
    report: Callable[[int, int], None],
) -> int:
    """Train in place, replaying the windows still wrong. Returns how many are left."""
    count, shape = len(examples.codes), net.shape
    if not count:
        return 0
    spans = torch.tensor(shape.context, dtype=torch.int64).reshape(-1, 2, 1)
    is_whole = shape.kind == "table" or (count <= _BATCH and not shape.context)
    interval = 1 if shape.kind == "table" else max(25, count * shape.width // 4000, count // 100)
    wrong, checked = torch.arange(count), net

    def loss(_: int) -> Tensor:
        chosen: Tensor | slice = slice(None)
        if not is_whole:
            replayed = wrong[torch.randint(len(wrong), (_REPLAYED,))]
            chosen = torch.cat([torch.randint(count, (_BATCH - _REPLAYED,)), replayed])
        window = examples.exact[:, chosen]
        if shape.context:
            noise = torch.randint(1 << 30, (len(spans), window.shape[1]))
            window = torch.cat([window, spans[:, 0] + noise % (spans[:, 1] - spans[:, 0] + 1)])
        value = net.loss(net.scores(window.to(device)), examples.codes[chosen].to(device))
        if shape.context and (weights := net.fan_outs()):
            value = value + _LASSO * torch.cat(weights).norm(dim=0).sum()
        return value

    def is_done(step: int) -> bool:
        nonlocal wrong, checked
        if step % min(interval, schedule.steps // 10) and step < schedule.steps:
            return False
        report(step, schedule.steps)
        checked = _pruned(net) if shape.context else deepcopy(net).cpu()
        wrong = _wrong(checked.double(), examples)
        return not len(wrong)

    optimize(net.to(device), loss, schedule, is_done)
    net.cpu().load_state_dict(checked.state_dict())
    return len(wrong)


@torch.no_grad()
def _pruned(net: Net) -> Net:
    """A copy without the inputs that it has all but learned to ignore."""
    copy = deepcopy(net).cpu()
    if weights := copy.fan_outs():
        norms = torch.cat(weights).norm(dim=0)
        for weight in weights:
            weight *= norms > _NEGLIGIBLE
    return copy


@torch.no_grad()
def _wrong(net: Net, examples: LabelledWindows) -> Tensor:
    found = []
    for exact, codes in zip(
        torch.split(examples.exact, _CHUNK, 1), torch.split(examples.codes, _CHUNK), strict=True
    ):
        scores = net.enclosure(exact)
        found.append((net.code(scores.centre) != codes) | ~net.is_certain(scores))
    return torch.cat(found).nonzero()[:, 0]
