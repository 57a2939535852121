"""A bidirectional LSTM on the sequence."""

from dataclasses import dataclass

from torch import Tensor, nn

from spacetime.core.types import Sizes
from spacetime.nn.boards import Board, Embedding
from spacetime.nn.lattices import Body, LatticeLearner


class _Layers(Body):
    def __init__(self, board: Board, width: int, depth: int) -> None:
        super().__init__()
        self.width, self.embed = 2 * width, Embedding(board, width)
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

    def body(self, board: Board) -> Body:
        return _Layers(board, self.width, self.depth)


learner = LSTM
