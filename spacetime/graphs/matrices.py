"""A task on graphs as the baseline has it: the adjacency matrix, row by row in a line.

In that form it is a `Task` like any other, which a Transformer can be trained on or diagnosed on.
An entry is an edge's weight from 1 to 9, or 0 for no edge. A marked node is the first 1 of a list.
"""

from typing import Any

import numpy as np

from spacetime.core.notation.arrays import Array
from spacetime.core.notation.expressions import Symbol
from spacetime.core.notation.integers import to_lists
from spacetime.core.notation.signatures import Signature
from spacetime.core.tasks import Task
from spacetime.core.types import Ints
from spacetime.graphs.families import GraphSampler
from spacetime.graphs.problems import Graph, GraphProblem, GraphSignature
from spacetime.graphs.tasks import GraphTask

_VALUES = 10


def matrix_signature(signature: GraphSignature) -> Signature:
    n, name = Symbol("n"), "result"
    shapes: dict[str, Any] = {
        "graph": (_VALUES, n, n),
        "node": (2, n),
        "number": (_VALUES, 1),
        "values": (_VALUES, n),
    }
    inputs = [Array(parameter, *shapes[kind]) for parameter, kind in signature.parameters]
    while any(array.name == name for array in inputs):
        name += "_"
    is_verdict = signature.answer == "verdict"
    output = Array(
        name,
        2 if is_verdict or signature.gives_bits else int,
        n if signature.answer == "by node" else 1,
    )
    return Signature(inputs, [output], "verdict" if is_verdict else "symbols")


def arrays_to_problem(signature: GraphSignature, arrays: Any) -> GraphProblem:
    """Return the problem. Of an undirected graph's matrix, only the upper triangle is read."""
    given: dict[str, Any] = {}
    for (name, kind), values in zip(signature.parameters, map(np.asarray, arrays), strict=True):
        given[name] = values if kind in ("graph", "values") else int(values.sum())
        if kind == "node":
            given[name] = int(values.argmax())
    matrix = given.pop(signature.names("graph")[0])
    matrix = matrix.reshape(len(matrix), len(matrix))
    tails, heads = np.nonzero(matrix if signature.is_directed else np.triu(matrix))
    weights = matrix[tails, heads].astype(np.int64)
    return GraphProblem(Graph(len(matrix), tails, heads, weights, signature.is_directed), given)


def problem_to_arrays(signature: GraphSignature, problem: GraphProblem) -> tuple[Ints, ...]:
    count, (tails, heads, weights) = problem.graph.count, problem.graph.arcs
    matrix, found = np.zeros((count, count), np.int64), list[Ints]()
    matrix[tails, heads] = weights.clip(1, _VALUES - 1)
    for name, kind in signature.parameters:
        value = np.atleast_1d(problem.given.get(name, matrix))
        found.append(
            1 * (np.arange(count) == value) if kind == "node" else value.clip(0, _VALUES - 1)
        )
    return tuple(found)


def matrix_task(own: GraphTask) -> Task:
    """Return the task on matrices, which has the one on graphs as its `graph`."""
    signature, plain = own.signature, matrix_signature(own.signature)

    def solve(*arrays: Any) -> Any:
        return to_lists(own.answer(arrays_to_problem(signature, arrays)))

    def sample(rng: np.random.Generator, n: int) -> tuple[Ints, ...]:
        return problem_to_arrays(signature, GraphSampler(signature, rng).problem(max(n, 1)))

    made = Task(plain.inputs, plain.outputs, solve, sample=sample, show=plain.styles)
    made.graph = own
    return made
