"""A selective state-space model on the sequence (Gu and Dao, 2023), from mambapy."""

from dataclasses import dataclass

from torch import Tensor, nn

from spacetime import Sizes, SpacetimeError
from spacetime.nn import CellEmbedding, CellMap, LatticeBody, LatticeLearner

try:
    from mambapy.mamba import MambaConfig, ResidualBlock
except ModuleNotFoundError:
    raise SpacetimeError("the mamba learner needs mambapy: pip install mambapy") from None

_STATES = 8


class _MambaBody(LatticeBody):
    def __init__(self, cell_map: CellMap, width: int, depth: int) -> None:
        super().__init__()
        self.width, self.embed, self.norm = (
            width,
            CellEmbedding(cell_map, width),
            nn.LayerNorm(width),
        )
        config = MambaConfig(width, depth, d_state=_STATES, pscan=True)
        self.blocks = nn.ModuleList(ResidualBlock(config) for _ in range(depth))

    def forward(self, tokens: Tensor, sizes: Sizes) -> Tensor:
        x = self.embed(tokens).flatten(1, -2)
        # Layers scan each way in turn, since an output is read before the inputs end.
        for number, block in enumerate(self.blocks):
            x = block(x.flip(1)).flip(1) if number % 2 else block(x)
        features: Tensor = self.norm(x)
        return features.reshape(*tokens.shape[:-1], self.width)

    def memory(self, cells: int) -> int:
        return 2 * _STATES * super().memory(cells)


@dataclass
class Mamba(LatticeLearner):
    rate: float = 1e-2
    depth: int = 3
    width: int = 48

    def body(self, cell_map: CellMap) -> LatticeBody:
        return _MambaBody(cell_map, self.width, self.depth)


learner = Mamba
