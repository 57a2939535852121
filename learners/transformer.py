"""A Transformer encoder on the sequence, with sinusoidal positions."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from spacetime.core.types import Sizes
from spacetime.nn.attention import Block, angles, sinusoids
from spacetime.nn.boards import Board, Embedding
from spacetime.nn.lattices import Body, LatticeLearner


class Encoder(Body):
    def __init__(self, board: Board, options: "Transformer", *, is_rotary: bool = False) -> None:
        super().__init__()
        self.width, self.heads = options.width, options.heads
        self.embed, self.norm = Embedding(board, self.width), nn.LayerNorm(self.width)
        # Rotary positions are relative, so without these marks a run of one symbol has no ends.
        self.ends = nn.Parameter(torch.randn(2, self.width)) if is_rotary else None
        self.blocks = nn.ModuleList(Block(self.width, self.heads) for _ in range(options.depth))

    def forward(self, tokens: Tensor, sizes: Sizes) -> Tensor:
        shape, x, turns = tokens.shape[1:-1], self.embed(tokens).flatten(1, -2), None
        if self.ends is not None:
            x[:, 0] += self.ends[0]
            x[:, -1] += self.ends[1]
            turns = angles(shape, self.width // self.heads // 2, x.device)
        else:
            x = x + sinusoids(shape, self.width, x.device)
        for block in self.blocks:
            x, _ = block(x, turns)
        features: Tensor = self.norm(x)
        return features.view(len(x), *shape, self.width)

    def memory(self, cells: int) -> int:
        return super().memory(cells) + 4 * self.heads * cells**2


@dataclass
class Transformer(LatticeLearner):
    depth: int = 2
    width: int = 64
    heads: int = 4

    def body(self, board: Board) -> Body:
        return Encoder(board, self)


learner = Transformer
