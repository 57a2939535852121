"""A task on graphs: what it takes and gives, its answers, and perhaps its recurrences."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from spacetime.core.errors import OutsideDomainError, SpacetimeError, blame, defining_line, shorten
from spacetime.core.notation.integers import from_number
from spacetime.core.system.calls import call
from spacetime.core.types import Ints
from spacetime.graphs.problems import GraphBatch, GraphProblem, GraphSignature
from spacetime.graphs.rules import GraphRule

_RESULTS = "A result is an integer, or one for each node: a list, a dict, or a set of nodes"


@dataclass
class GraphTask:
    signature: GraphSignature
    function: Callable[..., Any] | None
    """The ground truth. Without it, the recurrences are."""
    keywords: Mapping[str, Any] = field(default_factory=dict)
    recurrences: GraphRule | None = None

    def answer(self, problem: GraphProblem) -> Ints:
        """Return a value for each node, or one value. A refusal is an `OutsideDomainError`."""
        if self.function is None:
            from spacetime.graphs.engine import GraphEngine  # imports numba

            assert self.recurrences is not None
            return GraphEngine(GraphBatch(self.signature, [problem])).answers(self.recurrences)
        result = self.result(problem)
        try:
            return result_to_values(result, problem.graph.count, self.signature)
        except ValueError as error:
            cause = f"{self._call(problem)} returned {shorten(repr(result))}: {error}. {_RESULTS}"
            raise SpacetimeError(cause, defining_line(self.function)) from None
        except OverflowError:
            raise OutsideDomainError(
                f"{self._call(problem)} gives a result past 2**62", None
            ) from None

    def result(self, problem: GraphProblem) -> Any:
        """Return what the function does, as it is."""
        import networkx as nx

        function, named = self.function, problem.arguments(self.signature)
        assert function is not None
        try:
            return call(
                function.__name__, _NamedCall(function, named, self.keywords), [problem.graph]
            )
        except (ValueError, ArithmeticError, LookupError, nx.NetworkXException) as error:
            blamed = blame(error, self._call(problem))
            raise OutsideDomainError(blamed.cause.rstrip("."), blamed.place) from None
        except (Exception, SystemExit) as error:
            raise blame(error, self._call(problem)) from error

    def _call(self, problem: GraphProblem) -> str:
        name = getattr(self.function, "__name__", "the function")
        return f"{name} on {shorten(problem.line(self.signature), 100)}"


class _NamedCall:
    """A call with its arguments, under the function's own name and line."""

    def __init__(self, function: Callable[..., Any], *keywords: Mapping[str, Any]) -> None:
        self.__wrapped__, self._keywords = function, {k: v for m in keywords for k, v in m.items()}

    def __call__(self, _: object) -> Any:
        return self.__wrapped__(**self._keywords)


def is_by_node(result: object) -> bool:
    return isinstance(result, Mapping | Sequence | set | frozenset) or np.ndim(result) > 0  # type: ignore[arg-type]


def result_to_values(result: Any, nodes: int, signature: GraphSignature) -> Ints:
    """Return the result as an array. A node that a dict leaves out has infinity."""
    if is_by_node(result) != (signature.answer == "by node"):
        raise ValueError("on other graphs it gives another kind of result")
    if isinstance(result, Mapping | set | frozenset):
        if strangers := set(result).difference(range(nodes)):
            raise ValueError(f"{strangers.pop()!r} is no node")
        if isinstance(result, Mapping):
            result = [result.get(node, math.inf) for node in range(nodes)]
        else:
            result = [node in result for node in range(nodes)]
    listed = list(result) if signature.answer == "by node" else [result]
    if signature.answer == "by node" and len(listed) != nodes:
        raise ValueError(f"there are {nodes} nodes, and {len(listed)} values")
    if None in (stored := list(map(from_number, listed))):
        if isinstance(value := listed[stored.index(None)], int):
            raise OverflowError
        raise ValueError(f"{shorten(repr(value))} is no integer. For none, give -1 or math.inf")
    return np.array(stored, np.int64)
