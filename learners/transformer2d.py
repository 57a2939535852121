"""A Transformer encoder over the grid, with a sinusoidal position on each axis."""

from spacetime import Encoding, Task
from spacetime.learners.transformer import Transformer
from spacetime.nn import encoding_with_most_axes


class Transformer2D(Transformer):
    def layout(self, task: Task) -> Encoding:
        return encoding_with_most_axes(task)


learner = Transformer2D
