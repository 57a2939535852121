"""A bidirectional LSTM on the sequence."""

from dataclasses import dataclass

from torch import Tensor, nn

from spacetime import Sizes
from spacetime.nn import CellEmbedding, CellMap, LatticeBody, LatticeLearner


class _LSTMBody(LatticeBody):
    def __init__(self, cell_map: CellMap, width: int, depth: int) -> None:
        super().__init__()
        self.width, self.embed = 2 * width, CellEmbedding(cell_map, width)
        # Both ways, since an output is read before the inputs end.
        self.layers = nn.LSTM(width, width, depth, batch_first=True, bidirectional=True)

    def forward(self, tokens: Tensor, sizes: Sizes) -> Tensor:
        features: Tensor = self.layers(self.embed(tokens).flatten(1, -2))[0]
        return features.reshape(*tokens.shape[:-1], self.width)


@dataclass
class LSTM(LatticeLearner):
    rate: float = 1e-2
    depth: int = 2
    width: int = 64

    def body(self, cell_map: CellMap) -> LatticeBody:
        return _LSTMBody(cell_map, self.width, self.depth)


learner = LSTM
