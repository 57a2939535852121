"""How often a rule is right on whole graphs, by their number of nodes."""

from collections.abc import Sequence
from itertools import cycle, islice

import numpy as np

from spacetime.core import limits
from spacetime.core.errors import SpacetimeError
from spacetime.core.types import Progress, quiet
from spacetime.graphs.challenge import Oracle, rule_answers
from spacetime.graphs.families import FAMILIES, USUAL, GraphSampler
from spacetime.graphs.models import GraphModel
from spacetime.graphs.tasks import GraphTask
from spacetime.training.scoring import Evaluation, Row, Score

_DRAWS, _MOST_ADVERSARIAL = 30, 24


def require_graph_task(model: GraphModel) -> GraphTask:
    if (task := model.graph_task) is None:
        raise SpacetimeError(
            "this model holds no recurrences. Name its function with --task (task= in Python)"
        )
    return task


def score_on_graphs(
    model: GraphModel, sizes: Sequence[int], count: int, seed: int, progress: Progress = quiet
) -> Evaluation:
    """Score random graphs; and as the adversarial ones, paths, cycles, stars and dense graphs."""
    task, rng, rows = require_graph_task(model), np.random.default_rng([seed, 2]), list[Row]()
    if not sizes or min(sizes) < 1:
        raise SpacetimeError("give --sizes (sizes= in Python): numbers of nodes, from 1")
    limits.require(max(sizes) * count, limits.NODES, f"nodes in {count} graphs")

    def score(
        sampler: GraphSampler, size: int, families: Sequence[str], wanted: int
    ) -> Score | None:
        right = []
        for family in islice(cycle(families), _DRAWS * wanted):
            for each in Oracle(task).answered([sampler.problem(size, family)]):
                (own,) = rule_answers(model.rule, [each.problem])
                right.append(
                    np.zeros(len(each.answer), bool) if own is None else own == each.answer
                )
            if len(right) == wanted:
                break
        return Score.of(right) if right else None

    for size in sizes:
        progress("sizes", len(rows), len(sizes))
        if not (usual := score(GraphSampler(task.signature, rng), size, USUAL, count)):
            raise SpacetimeError(f"{model.origin.name} answered no graph of {size} nodes")
        hard = GraphSampler(task.signature, rng, ()), size, list(FAMILIES)[len(USUAL) :]
        rows.append(
            Row(size=size, adversarial=score(*hard, min(count, _MOST_ADVERSARIAL)), **dict(usual))
        )
    return Evaluation(rows=rows, truth="solve", supervision=model.training.supervision, seed=seed)
