"""The mirage paper's recipe as written: a continuous automaton, trained on answers."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from spacetime import Encoding, Sizes, SpacetimeError, Task
from spacetime.nn import (
    CellMap,
    LatticeBody,
    LatticeLearner,
    Schedule,
    encoding_with_most_axes,
    require_plain_box,
    require_positive,
)


class _ContinuousAutomaton(LatticeBody):
    """The paper names neither the activation, which is tanh here, nor the hidden width."""

    def __init__(self, cell_map: CellMap, options: "Relaxed") -> None:
        super().__init__()
        self.width, self.options = options.channels, options
        each = -(-options.embedding // len(cell_map.inputs))
        self.tables = nn.ParameterList(torch.randn(len(a.alphabet), each) for a in cell_map.inputs)
        seen, convolution = (
            each * len(cell_map.inputs) + self.width,
            (nn.Conv1d, nn.Conv2d, nn.Conv3d),
        )
        self.depthwise = convolution[cell_map.axes - 1](seen, seen, 3, padding=1, groups=seen)
        self.pointwise = nn.Sequential(
            nn.Linear(seen, options.hidden), nn.ReLU(), nn.Linear(options.hidden, self.width)
        )

    def forward(self, tokens: Tensor, sizes: Sizes) -> Tensor:
        padded = (nn.functional.pad(table, (0, 0, 1, 0)) for table in self.tables)
        given = torch.cat(
            [nn.functional.embedding(tokens[..., k], table) for k, table in enumerate(padded)], -1
        )
        state, least = given.new_zeros(*given.shape[:-1], self.width), max(sum(sizes.values()), 1)
        ticks, shaken = 2 * least, -1
        if self.training:
            ticks = int(torch.randint(least, 2 * least + 1, ()))
            shaken = int(torch.randint(ticks, ())) if torch.rand(()) < self.options.chaos else -1
        for tick in range(ticks):
            if tick == shaken:
                state = state + self.options.noise * torch.randn_like(state)
            seen = self.depthwise(torch.cat([state, given], -1).movedim(-1, 1)).movedim(1, -1)
            state = (state + self.pointwise(seen)).tanh()
        return state


@dataclass
class Relaxed(LatticeLearner):
    steps: int = 4000
    rate: float = 1e-3
    embedding: int = 8
    channels: int = 4
    hidden: int = 4
    chaos: float = 0.3
    """The chance that a batch's state is shaken once, by `noise`."""
    noise: float = 0.1

    def __post_init__(self) -> None:
        super().__post_init__()
        require_positive(self, embedding=4096, channels=4096, hidden=4096)
        if not 0 <= self.chaos <= 1:
            raise SpacetimeError(f"chaos is a chance from 0 to 1, not {self.chaos}")

    def layout(self, task: Task) -> Encoding:
        return encoding_with_most_axes(task)

    def check(self, task: Task, cell_map: CellMap) -> None:
        if not 0 <= self.noise < math.inf:
            raise SpacetimeError(f"noise must be finite and at least 0, not {self.noise}")
        require_plain_box(self.name, cell_map.encoding, cell_map.axes)
        if task.steps is not None:
            raise SpacetimeError(
                f"{self.name} sets its own number of ticks, so it cannot honour "
                f"steps={task.steps} of {task.name}. Choose another learner"
            )

    def body(self, cell_map: CellMap) -> LatticeBody:
        return _ContinuousAutomaton(cell_map, self)

    def schedule(self) -> Schedule:
        return Schedule(self.steps, self.rate, floor=1.0)

    def loss(self, errors: Tensor) -> Tensor:
        return errors.sum()


learner = Relaxed
