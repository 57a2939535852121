"""A Transformer encoder on the sequence, with rotary positions (Su et al., 2021)."""

from spacetime.learners.transformer import Encoder, Transformer
from spacetime.nn.boards import Board
from spacetime.nn.lattices import Body


class Rope(Transformer):
    def body(self, board: Board) -> Body:
        return Encoder(board, self, is_rotary=True)


learner = Rope
