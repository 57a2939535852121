"""Interval arithmetic, to bound what a net can output under rounding and unknown inputs.

Each function takes tensors or enclosures, so a net is written once for both.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TypeVar

import torch
from torch import Tensor, nn

__all__ = ["Enclosure", "Signal", "gelu", "join", "linear"]

_ROUNDING = 2.0**-44
"""Allowed for each operation: 512 times the rounding of a double, here and in the net."""
_GELU_SLOPE = 1.13


@dataclass(frozen=True)
class Enclosure:
    """Everything within `radius` of `centre`, both of doubles with shape (features, cells)."""

    centre: Tensor
    radius: Tensor

    @property
    def reach(self) -> Tensor:
        """The largest absolute value in each interval."""
        return self.centre.abs() + self.radius

    def rounded(self, size: Tensor | None = None) -> Enclosure:
        """Return it widened by the rounding of values as large as `size`, or else as its own."""
        return Enclosure(
            self.centre, self.radius + _ROUNDING * (1 + (self.reach if size is None else size))
        )

    def __getitem__(self, rows: slice) -> Enclosure:
        return Enclosure(self.centre[rows], self.radius[rows])

    def __add__(self, other: Enclosure) -> Enclosure:
        return Enclosure(self.centre + other.centre, self.radius + other.radius).rounded()

    def __mul__(self, other: Enclosure) -> Enclosure:
        radius = self.centre.abs() * other.radius + self.radius * other.reach
        return Enclosure(self.centre * other.centre, radius).rounded()


Signal = TypeVar("Signal", Tensor, Enclosure)
"""A tensor or an enclosure, with shape (features, cells)."""


def linear(layer: nn.Linear, x: Signal) -> Signal:
    """Apply a linear layer along the first axis."""
    if isinstance(x, Tensor):
        return torch.addmm(layer.bias[:, None], layer.weight, x)
    weight = layer.weight.abs()
    size = (layer.in_features + 1) * (weight @ x.reach + layer.bias.abs()[:, None])
    return Enclosure(linear(layer, x.centre), weight @ x.radius).rounded(size)


def gelu(x: Signal) -> Signal:
    """Apply GELU."""
    if isinstance(x, Tensor):
        return nn.functional.gelu(x)
    return Enclosure(gelu(x.centre), _GELU_SLOPE * x.radius).rounded(x.reach)


def join(a: Signal, b: Signal) -> Signal:
    """Concatenate along the first axis."""
    if isinstance(a, Tensor):
        return torch.cat([a, b])
    return Enclosure(join(a.centre, b.centre), join(a.radius, b.radius))
