"""A Transformer encoder over the grid, with a sinusoidal position on each axis."""

from spacetime import Encoding, Task
from spacetime.learners.transformer import Transformer
from spacetime.nn.lattices import roomiest


class Transformer2D(Transformer):
    def layout(self, task: Task) -> Encoding:
        return roomiest(task)


learner = Transformer2D
