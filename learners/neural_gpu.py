"""The Neural GPU (Kaiser and Sutskever, 2016): convolutional GRUs, run once for each symbol."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from spacetime import Sizes, SpacetimeError, Task
from spacetime.nn import CellEmbedding, CellMap, LatticeBody, LatticeLearner, require_plain_box


def _around(x: Tensor) -> Tensor:
    """Each cell's features beside those of its two neighbours."""
    padded = nn.functional.pad(x, (0, 0, 1, 1))
    return torch.cat([padded[:, :-2], x, padded[:, 2:]], -1)


class _ConvolutionalGRU(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.gates, self.candidate = nn.Linear(3 * width, 2 * width), nn.Linear(3 * width, width)
        nn.init.ones_(self.gates.bias)

    def forward(self, x: Tensor) -> Tensor:
        # The paper's cut-off lets a gate close completely, so that a state can last.
        keep, reset = (1.2 * self.gates(_around(x)).sigmoid() - 0.1).clamp(0, 1).chunk(2, -1)
        return torch.lerp(self.candidate(_around(reset * x)).tanh(), x, keep)


class _GRUBody(LatticeBody):
    def __init__(self, cell_map: CellMap, width: int, depth: int) -> None:
        super().__init__()
        self.width, self.embed = width, CellEmbedding(cell_map, width)
        self.units = nn.Sequential(*(_ConvolutionalGRU(width) for _ in range(depth)))

    def forward(self, tokens: Tensor, sizes: Sizes) -> Tensor:
        x: Tensor = self.embed(tokens).flatten(1, -2).tanh()
        for _ in range(x.shape[1]):
            x = self.units(x)
        return x.reshape(*tokens.shape[:-1], self.width)


@dataclass
class NeuralGPU(LatticeLearner):
    """Its image is one row deep, where the paper's has four rows of 24 maps."""

    rate: float = 5e-3
    depth: int = 2
    width: int = 48

    @property
    def name(self) -> str:
        return "neural-gpu"

    def check(self, task: Task, cell_map: CellMap) -> None:
        if cell_map.axes > 1:
            raise SpacetimeError(
                f"{self.name} convolves along one axis, and {cell_map.encoding.name} has "
                f"{cell_map.axes}. Choose another encoding or learner",
                cell_map.encoding.line,
            )
        require_plain_box(self.name, cell_map.encoding, cell_map.axes)

    def body(self, cell_map: CellMap) -> LatticeBody:
        return _GRUBody(cell_map, self.width, self.depth)


learner = NeuralGPU
