"""A Transformer encoder on the sequence, with sinusoidal positions."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from spacetime import Sizes
from spacetime.nn import (
    CellEmbedding,
    CellMap,
    LatticeBody,
    LatticeLearner,
    TransformerBlock,
    position_angles,
    sinusoids,
)


class Encoder(LatticeBody):
    def __init__(
        self, cell_map: CellMap, options: "Transformer", *, is_rotary: bool = False
    ) -> None:
        super().__init__()
        self.width, self.heads = options.width, options.heads
        self.embed, self.norm = CellEmbedding(cell_map, self.width), nn.LayerNorm(self.width)
        # Rotary positions are relative, so without these marks a run of one symbol has no ends.
        self.ends = nn.Parameter(torch.randn(2, self.width)) if is_rotary else None
        self.blocks = nn.ModuleList(
            TransformerBlock(self.width, self.heads) for _ in range(options.depth)
        )

    def forward(self, tokens: Tensor, sizes: Sizes) -> Tensor:
        shape, x, turns = tokens.shape[1:-1], self.embed(tokens).flatten(1, -2), None
        if self.ends is not None:
            x[:, 0] += self.ends[0]
            x[:, -1] += self.ends[1]
            turns = position_angles(shape, self.width // self.heads // 2, x.device)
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

    def body(self, cell_map: CellMap) -> LatticeBody:
        return Encoder(cell_map, self)


learner = Transformer
