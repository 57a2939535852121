"""The stage that learns a fold: formulas over the integers that sweep a line."""

from collections.abc import Sequence

import numpy as np

from spacetime import Batch
from spacetime.learners.stages.folds.evidence import Gatherer, answer_direction
from spacetime.learners.stages.folds.search import smallest_fold
from spacetime.learners.stages.folds.writing import FoldWriter
from spacetime.search import CellularSpace, Hypothesis, Stage

_MOST_INPUTS, _ROWS_OF_ONE_ANSWER = 2, 4000


class Folds(Stage):
    """A stage that `asks` takes a function of one answer, and asks about prefixes or suffixes."""

    takes_integers = True

    def __init__(self, *, asks: bool) -> None:
        self._asks = asks
        self.name = "a fold, from sub-problems" if asks else "a fold"

    def cost(self, space: CellularSpace) -> float | str:
        if space.axes != 1 or any(space.wrap) or space.is_crowded:
            return "a fold needs a plain line, with one symbol of each array in a cell"
        if len(space.output_slots) != 1 or len(space.input_slots) > _MOST_INPUTS:
            return f"a fold needs one output, and at most {_MOST_INPUTS} inputs"
        if answer_direction(space) is None:
            return "a fold needs each input in every cell, and an answer in each or at one end"
        is_number = space.signature.styles[space.output_slots[0].array.name] == "number"
        if is_number and not space.has_one_answer:
            return "a fold does not write the digits of a number"
        if self._asks != (space.has_one_answer and not space.problem_set.examples):
            other = "fold" if self._asks else "fold-from-sub-problems"
            return f"this task's fold is found by the stage {other}"
        if not space.is_finite:
            return 0.5
        # A finite automaton goes first, and more stages seek one where each cell has an answer.
        return 2.0 if space.has_one_answer else 5.0

    def problem_count(self, space: CellularSpace) -> int:
        is_sparse = space.has_one_answer and space.problem_set.examples
        return _ROWS_OF_ONE_ANSWER if is_sparse else super().problem_count(space)

    def fit(
        self, space: CellularSpace, problems: Sequence[Batch], rng: np.random.Generator
    ) -> Hypothesis | str:
        if not any(batch.inputs.size for batch in problems):
            return "a fold needs problems that are not empty"
        evidence = Gatherer(space, rng).evidence(problems)
        if evidence.has_an_exception:
            return "one verdict is shown by so few inputs that a fold would only memorise them"
        if fold := smallest_fold(evidence):
            return Hypothesis(FoldWriter(space, fold).substrate())
        return "no fold of up to three hidden registers gives the answers"
