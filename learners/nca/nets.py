"""Nets that decide one register. Tensors are (features, cells), and results are discrete.

A net reads `exact` values, which it is given, and then `context`, which a proof has to bound.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Literal

import torch
from pydantic import BaseModel, Field
from torch import Tensor, nn

from spacetime.nn.intervals import Enclosure, Signal, gelu, join, linear

Span = tuple[int, int]
_MARGIN = 0.45


class Shape(BaseModel, frozen=True):
    kind: Literal["scalar", "one-hot", "table"]
    width: int = Field(ge=0, le=1024)
    exact: tuple[Span, ...]
    context: tuple[Span, ...]
    codes: int

    def build(self) -> "Net":
        if self.kind == "scalar":
            return ScalarNet(self)
        return OneHotNet(self) if self.kind == "one-hot" else TableNet(self)


class Net(nn.Module, ABC):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shape = shape

    @abstractmethod
    def scores(self, window: Tensor) -> Tensor: ...

    @abstractmethod
    def enclosure(self, exact: Tensor) -> Enclosure:
        """The scores under any context and any rounding."""

    @abstractmethod
    def code(self, scores: Tensor) -> Tensor: ...

    @abstractmethod
    def loss(self, scores: Tensor, codes: Tensor) -> Tensor: ...

    def is_certain(self, scores: Enclosure) -> Tensor:
        """This suits a code that rises with each score."""
        low, high = scores.centre - scores.radius, scores.centre + scores.radius
        return (self.code(low) == self.code(high)) & (low + high).isfinite().all(0)

    def fan_outs(self) -> list[Tensor]:
        """Views of the weights that scalar inputs feed, a column for each input."""
        return []

    def forward(self, window: Tensor) -> Tensor:
        return self.code(self.scores(window))


class _Scaler(nn.Module):
    """Values to [-1, 1]."""

    slope: Tensor
    shift: Tensor

    def __init__(self, spans: Sequence[Span]) -> None:
        super().__init__()
        # Arithmetic on the meta device, where nets are sized, would import torch's compiler.
        ends = torch.tensor(spans, dtype=torch.float32, device="cpu")
        low, high = ends.reshape(-1, 2, 1).unbind(1)
        width = (high - low).clamp(min=1)
        self.register_buffer("slope", 2 / width, persistent=False)
        self.register_buffer("shift", -(low + high) / width, persistent=False)
        self.spans = spans

    def forward(self, values: Tensor) -> Tensor:
        return torch.addcmul(self.shift, values.to(self.slope.dtype), self.slope)

    def enclosure(self, known: Tensor) -> Enclosure:
        """The first inputs are known, and the rest are anywhere in their spans."""
        spans = known.new_tensor(self.spans[len(known) :]).reshape(-1, 2, 1)
        low, high = (
            self(torch.cat([known, e.expand(-1, known.shape[1])])) for e in spans.unbind(1)
        )
        return Enclosure((low + high) / 2, (high - low) / 2).rounded()


class ScalarNet(Net):
    """Gated units, each a product of two linear maps, and a linear skip. It rounds and clamps."""

    def __init__(self, shape: Shape) -> None:
        super().__init__(shape)
        inputs = len(shape.exact + shape.context)
        self.scaler = _Scaler(shape.exact + shape.context)
        self.gates, self.out = (
            nn.Linear(inputs, 2 * shape.width),
            nn.Linear(inputs + shape.width, 1),
        )
        self.half_range = (shape.codes - 1) / 2

    def _layers(self, x: Signal) -> Signal:
        gates, width = linear(self.gates, x), self.shape.width
        return linear(self.out, join(x, gates[:width] * gates[width:]))

    def scores(self, window: Tensor) -> Tensor:
        return self._layers(self.scaler.forward(window))

    def enclosure(self, exact: Tensor) -> Enclosure:
        return self._layers(self.scaler.enclosure(exact)).rounded()

    def code(self, scores: Tensor) -> Tensor:
        level = (scores[0] + 1).mul_(self.half_range).round_()
        return level.long().clamp_(0, self.shape.codes - 1)

    def loss(self, scores: Tensor, codes: Tensor) -> Tensor:
        error = (scores[0] + 1) * self.half_range - codes
        # Beyond either end, clamping puts it right.
        over = (error - _MARGIN).relu() * (codes < self.shape.codes - 1)
        return (over + (-error - _MARGIN).relu() * (codes > 0)).mean()

    def fan_outs(self) -> list[Tensor]:
        return [self.gates.weight, self.out.weight[:, : self.gates.in_features]]


class OneHotNet(Net):
    """One-hot inputs, a gated layer, a residual GELU layer, and a logit for each value."""

    starts: Tensor

    def __init__(self, shape: Shape) -> None:
        super().__init__(shape)
        counts = [high - low + 1 for low, high in shape.exact]
        starts = [sum(counts[:k]) - low for k, (low, _) in enumerate(shape.exact)]
        self.register_buffer("starts", torch.tensor(starts)[:, None], persistent=False)
        self.rows = nn.Parameter(torch.randn(sum(counts), 2 * shape.width) / len(counts) ** 0.5)
        self.scaler = _Scaler(shape.context)
        self.seen = nn.Linear(len(shape.context), 2 * shape.width) if shape.context else None
        self.middle, self.out = (
            nn.Linear(shape.width, shape.width),
            nn.Linear(shape.width, shape.codes),
        )

    def _embed(self, exact: Tensor, rows: Tensor) -> Tensor:
        return nn.functional.embedding_bag((exact + self.starts).T, rows, mode="sum").T

    def _layers(self, gates: Signal, context: Signal) -> Signal:
        if self.seen is not None:
            gates = gates + linear(self.seen, context)
        hidden = gates[: self.shape.width] * gates[self.shape.width :]
        return linear(self.out, hidden + gelu(linear(self.middle, hidden)))

    def scores(self, window: Tensor) -> Tensor:
        known = len(self.starts)
        return self._layers(
            self._embed(window[:known], self.rows), self.scaler.forward(window[known:])
        )

    def enclosure(self, exact: Tensor) -> Enclosure:
        gates, size = self._embed(exact, self.rows), self._embed(exact, self.rows.abs())
        enclosure = Enclosure(gates, torch.zeros_like(gates)).rounded(len(exact) * size)
        return self._layers(enclosure, self.scaler.enclosure(exact[:0]))

    def code(self, scores: Tensor) -> Tensor:
        return scores.argmax(0)

    def is_certain(self, scores: Enclosure) -> Tensor:
        floor = (scores.centre - scores.radius).gather(0, scores.centre.argmax(0, keepdim=True))
        return (scores.centre + scores.radius < floor).sum(0) == self.shape.codes - 1

    def loss(self, scores: Tensor, codes: Tensor) -> Tensor:
        return nn.functional.cross_entropy(scores.T, codes)

    def fan_outs(self) -> list[Tensor]:
        return [] if self.seen is None else [self.seen.weight]


class TableNet(Net):
    """The last resort: a logit for each bit of each window's value, which can fit anything."""

    def __init__(self, shape: Shape) -> None:
        super().__init__(shape)
        windows = math.prod(high - low + 1 for low, high in shape.exact)
        self.logits = nn.Parameter(torch.zeros(max(shape.codes - 1, 1).bit_length(), windows))

    def _places(self, like: Tensor) -> Tensor:
        return torch.arange(len(self.logits), device=like.device)[:, None]

    def scores(self, window: Tensor) -> Tensor:
        entry = window.new_zeros(window.shape[1])
        for values, (low, high) in zip(window, self.shape.exact, strict=False):
            entry = entry * (high - low + 1) + values - low
        return self.logits[:, entry]

    def enclosure(self, exact: Tensor) -> Enclosure:
        return Enclosure(scores := self.scores(exact), torch.zeros_like(scores))

    def code(self, scores: Tensor) -> Tensor:
        return ((scores > 0).long() << self._places(scores)).sum(0).clamp(max=self.shape.codes - 1)

    def loss(self, scores: Tensor, codes: Tensor) -> Tensor:
        return (1 - scores * (2 * (codes >> self._places(codes) & 1) - 1)).relu().sum()
