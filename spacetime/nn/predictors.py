"""A torch module as a predictor, with the history of its training."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn

from spacetime.automata.rules import Weights
from spacetime.core.types import Floats
from spacetime.nn.weights import module_weights
from spacetime.supervision.predictors import Predictor

_RECORDS, _MOST_OUTPUTS = 24, 16


class TorchPredictor(nn.Module, Predictor):
    """A `torch.nn.Module` whose weights go into the model file. Write `predict`.

    To reload it, a learner's `load_predictor` returns `load_module(build, weights)`.
    """

    _records: Tensor
    """(records, 3, outputs): the step, and each output's loss and gradient norm."""

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("_records", torch.zeros(0, 3, 0), persistent=False)

    def weights(self) -> Weights:
        """Return the parameters and the persistent buffers."""
        return module_weights(self)

    def structure(self) -> Any:
        """Return the history of training, and whether the net is in training mode."""
        return {"records": self._records.tolist(), "is_training": self.training}

    def load_structure(self, structure: Any) -> Self:
        """Take up what `structure` returned."""
        self._records = torch.tensor(np.array(structure["records"], np.float32))
        return self.train(bool(structure.get("is_training", True)))


def start_history(net: TorchPredictor, outputs: int) -> None:
    net._records = torch.zeros(_RECORDS, 3, min(outputs, _MOST_OUTPUTS))


def record(net: TorchPredictor, step: int, steps: int, losses: Callable[[], Tensor]) -> None:
    """At even intervals, note each output symbol's loss and the norm of its gradient."""
    number = step * _RECORDS // steps
    if number > (step - 1) * _RECORDS // steps:
        weights = [weight for weight in net.parameters() if weight.requires_grad]
        for output, loss in enumerate(losses()[: net._records.shape[2]]):
            gradients = torch.autograd.grad(
                loss, weights, retain_graph=True, materialize_grads=True
            )
            norm = nn.utils.get_total_norm(gradients)
            net._records[number - 1, :, output] = torch.tensor([step, loss.item(), norm.item()])


def history(net: TorchPredictor) -> dict[str, Floats]:
    if not (records := net._records).numel():
        return {}
    step, loss, gradient = records[records[:, 0, 0] > 0].cpu().numpy().swapaxes(0, 1)
    return {"step": step[:, 0], "loss": loss, "gradient": gradient}
