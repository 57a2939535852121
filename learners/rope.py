"""A Transformer encoder on the sequence, with rotary positions (Su et al., 2021)."""

from spacetime.learners.transformer import Encoder, Transformer
from spacetime.nn import CellMap, LatticeBody


class Rope(Transformer):
    def body(self, cell_map: CellMap) -> LatticeBody:
        return Encoder(cell_map, self, is_rotary=True)


learner = Rope
