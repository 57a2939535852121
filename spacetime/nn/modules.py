"""A torch module as a predictor: its weights for the model file, and its record of training."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Self, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from spacetime.core import limits
from spacetime.core.errors import SpacetimeError
from spacetime.core.types import Floats
from spacetime.nn.attention import Block
from spacetime.supervision.predictors import Predictor

_RECORDS, _MOST_OUTPUTS = 24, 16
Net = TypeVar("Net", bound="TorchPredictor")


class TorchPredictor(nn.Module, Predictor):
    records: Tensor
    """(records, 3, outputs): the step, and each output's loss and gradient norm."""

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("records", torch.zeros(0, 3, 0), persistent=False)

    def keep_records(self, outputs: int) -> Self:
        self.records = torch.zeros(_RECORDS, 3, min(outputs, _MOST_OUTPUTS))
        return self

    def record(self, step: int, steps: int, losses: Callable[[], Tensor]) -> None:
        """At even intervals. `losses` gives each output symbol's, on fixed problems."""
        number = step * _RECORDS // steps
        if number > (step - 1) * _RECORDS // steps:
            weights = list(self.parameters())
            for output, loss in enumerate(losses()[: self.records.shape[2]]):
                gradients = torch.autograd.grad(
                    loss, weights, retain_graph=True, materialize_grads=True
                )
                norm = nn.utils.get_total_norm(gradients)
                self.records[number - 1, :, output] = torch.tensor([step, loss.item(), norm.item()])

    def history(self) -> dict[str, Floats]:
        if not self.records.numel():
            return {}
        step, loss, gradient = self.records[self.records[:, 0, 0] > 0].cpu().numpy().swapaxes(0, 1)
        return {"step": step[:, 0], "loss": loss, "gradient": gradient}

    @contextmanager
    def watching_attention(self) -> Iterator[list[Tensor]]:
        blocks, maps = [m for m in self.modules() if isinstance(m, Block)], list[Tensor]()
        for block in blocks:
            block.maps = maps
        try:
            yield maps
        finally:
            for block in blocks:
                block.maps = None

    def weights(self) -> dict[str, Any]:
        """Return the parameters and the persistent buffers."""
        persistent = self.state_dict()
        buffers = {name: b for name, b in self.named_buffers() if name in persistent}
        return {name: _to_numpy(t) for name, t in (dict(self.named_parameters()) | buffers).items()}

    def structure(self) -> Any:
        return {"records": self.records.tolist(), "is_training": self.training}


def _to_numpy(tensor: Tensor) -> Any:
    wide = tensor.float() if tensor.dtype == torch.bfloat16 else tensor  # numpy has no bfloat16
    return wide.detach().cpu().contiguous().numpy()


def quickly(device: str) -> torch.autocast:
    """Products in bfloat16, on a CPU that has instructions for it. Training takes half as long."""
    has_them = torch.cpu._is_avx512_bf16_supported()
    return torch.autocast("cpu", torch.bfloat16, enabled=device == "cpu" and has_them)


def built(build: Callable[[], Net]) -> Net:
    with torch.device("meta"):
        count = sum(weight.numel() for weight in build().parameters())
    limits.require(count, limits.PARAMETERS, "parameters")
    return build()


def rebuilt(build: Callable[[], Net], structure: Any, weights: dict[str, Any]) -> Net:
    with torch.device("meta"):  # the file's word for a size is checked before it is believed
        expected = {name: tuple(weight.shape) for name, weight in build().named_parameters()}
    if expected != {name: weight.shape for name, weight in weights.items() if name in expected}:
        raise SpacetimeError("the weights do not have the net's shapes")
    with torch.random.fork_rng(devices=[]):
        net = build()
    net.load_state_dict({name: torch.tensor(weights[name]) for name in expected}, strict=False)
    for name in weights.keys() - expected:  # format 1 has no buffers
        _restore_buffer(net, name, torch.tensor(weights[name]))
    net.records = torch.tensor(np.array(structure["records"], np.float32))
    return net if structure.get("is_training", True) else net.eval()


def _restore_buffer(net: nn.Module, name: str, saved: Tensor) -> None:
    path, _, leaf = name.rpartition(".")
    owner = dict(net.named_modules()).get(path)
    if owner is None or leaf not in owner._buffers:
        raise SpacetimeError(f"the net has no parameter or buffer {name}")
    fresh = owner._buffers[leaf]
    if fresh is not None and fresh.shape == saved.shape:
        fresh.copy_(saved)
    else:  # a buffer may get its shape in training
        setattr(owner, leaf, saved)


def require_positive(learner: object, **most: float) -> None:
    for name, limit in most.items():
        if not 0 < (value := getattr(learner, name)) <= limit:
            raise SpacetimeError(f"{name} must be above 0 and at most {limit:,}, not {value}")
