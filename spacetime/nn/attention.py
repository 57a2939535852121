"""A Transformer block, and positions that have no table to run off the end of."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import torch
from torch import Tensor, nn

from spacetime.core.errors import SpacetimeError

_SHORT = 128
"""Up to this length, plain products beat torch's fused attention on a CPU."""


def position_angles(shape: Sequence[int], count: int, device: torch.device) -> Tensor:
    """Return angles (cells, count): each cell's coordinates, times falling frequencies.

    The axes take turns. A `TransformerBlock` takes these as rotary positions.
    """
    coordinates = torch.cartesian_prod(*(torch.arange(n, device=device) for n in shape))
    turn = torch.arange(count, device=device)
    frequency = 1000.0 ** -(turn // len(shape) * len(shape) / count)
    return coordinates.view(-1, len(shape))[:, turn % len(shape)] * frequency


def sinusoids(shape: Sequence[int], width: int, device: torch.device) -> Tensor:
    """Return sinusoidal positions (cells, width), for a lattice of any shape."""
    turned = position_angles(shape, width // 2, device)
    return torch.cat([turned.sin(), turned.cos()], 1)


class TransformerBlock(nn.Module):
    """Attention and then an MLP, each with a layer norm before it and a residual connection.

    >>> import torch
    >>> state, heads = TransformerBlock(width=16, heads=2)(torch.zeros(5, 7, 16))
    >>> tuple(state.shape), tuple(heads.shape)
    ((5, 7, 16), (5, 7, 2, 8))
    """

    def __init__(self, width: int, heads: int, *, is_causal: bool = False) -> None:
        super().__init__()
        if width % (2 * heads):
            raise SpacetimeError(f"the width must be a multiple of twice the {heads} heads")
        self.heads, self.is_causal = heads, is_causal
        self.first_norm, self.second_norm = nn.LayerNorm(width), nn.LayerNorm(width)
        self.project, self.mix = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.widen, self.narrow = nn.Linear(width, 4 * width), nn.Linear(4 * width, width)
        nn.init.xavier_uniform_(self.project.weight)
        self.maps: list[Tensor] | None = None
        """While this is a list, each call adds its mean attention."""

    def forward(
        self,
        x: Tensor,
        turns: Tensor | None = None,
        cache: list[Tensor] | None = None,
        skip: int = 0,
    ) -> tuple[Tensor, Tensor]:
        """Return the new state, and each head's output (batch, positions, heads, features).

        `turns` are rotary angles. `cache` holds the earlier keys and values, and gains these.
        The first `skip` positions are read, and not updated.
        """
        parts = self.project(self.first_norm(x)).unflatten(-1, (3, self.heads, -1))
        query, key, value = parts.permute(2, 0, 3, 1, 4)
        if turns is not None:
            query, key = _rotated(query, turns), _rotated(key, turns)
        if cache:
            key, value = torch.cat([cache[0], key], 2), torch.cat([cache[1], value], 2)
        if cache is not None:
            cache[:] = key, value
        x, query, mask = x[:, skip:], query[:, :, skip:], None
        if self.is_causal:
            asked, known = query.shape[2], key.shape[2]
            mask = torch.ones(asked, known, dtype=torch.bool, device=x.device).tril(known - asked)
        heads = self._attend(query, key, value, mask).transpose(1, 2)
        x = x + self.mix(heads.flatten(2))
        return x + self.narrow(nn.functional.gelu(self.widen(self.second_norm(x)))), heads

    def _attend(self, query: Tensor, key: Tensor, value: Tensor, mask: Tensor | None) -> Tensor:
        if self.maps is None and key.shape[2] > _SHORT:
            return nn.functional.scaled_dot_product_attention(query, key, value, mask)
        scores = query @ key.mT / float(query.shape[-1] ** 0.5)
        shares = (scores if mask is None else scores.masked_fill(~mask, -torch.inf)).softmax(-1)
        if self.maps is not None:
            self.maps.append(shares.mean(0))
        return shares @ value


@contextmanager
def recording_attention(net: nn.Module) -> Iterator[list[Tensor]]:
    """Yield a list that gains the mean attention of each of the net's blocks, as they run."""
    blocks, maps = [m for m in net.modules() if isinstance(m, TransformerBlock)], list[Tensor]()
    for block in blocks:
        block.maps = maps
    try:
        yield maps
    finally:
        for block in blocks:
            block.maps = None


def _rotated(x: Tensor, turns: Tensor) -> Tensor:
    a, b = x.chunk(2, -1)
    return torch.cat([a * turns.cos() - b * turns.sin(), a * turns.sin() + b * turns.cos()], -1)
