"""Search for a graph on which a rule is wrong, and find out which graphs a function refuses."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import get_args

import numpy as np

from spacetime.core.constants import function_literals
from spacetime.core.errors import OutsideDomainError, UndefinedError
from spacetime.core.notation.expressions import Const
from spacetime.core.system.budget import check_budgets
from spacetime.core.types import Ints
from spacetime.graphs.engine import GraphEngine
from spacetime.graphs.families import FAMILIES, GraphSampler
from spacetime.graphs.problems import Feature, Graph, GraphBatch, GraphProblem, GraphSignature
from spacetime.graphs.rules import GraphRule
from spacetime.graphs.tasks import GraphTask

_SMALL_SIZES, _AT_A_SMALL_SIZE = range(2, 17), 110
_LADDER = ((24, 8), (40, 6), (64, 4), (128, 2), (400, 1), (1600, 2))
"""Sizes, each with the number of graphs of each family."""
_MOST_CONSTANTS, _LARGEST_NAMED, _SECONDS_A_SIZE = 12, 20_000, 8.0
_SHRINKINGS = 300


@dataclass(frozen=True, eq=False)
class Answered:
    problem: GraphProblem
    answer: Ints


class Oracle:
    """Asks the task, and remembers which problems it refused."""

    def __init__(self, task: GraphTask) -> None:
        self.task, self.refusal = task, ""
        self.accepted, self.refused = list[Graph](), list[Graph]()

    def answered(self, problems: Sequence[GraphProblem]) -> list[Answered]:
        """Return those of the problems that have an answer."""
        found = []
        for problem in problems:
            check_budgets()
            try:
                found.append(Answered(problem, self.task.answer(problem)))
                self.accepted.append(problem.graph)
            except (OutsideDomainError, UndefinedError) as error:
                if isinstance(error, OutsideDomainError) and error.place:  # else it overflows
                    self.refusal = min(self.refusal or error.call, error.call, key=len)
                    self.refused.append(problem.graph)
        return found

    def refused_features(self) -> list[Feature] | None:
        """Return features that just the refused graphs have, or None if there are none such."""
        found, left = list[Feature](), self.refused
        for feature in get_args(Feature):
            rest = [graph for graph in left if not graph.has(feature)]
            if len(rest) < len(left) and not any(graph.has(feature) for graph in self.accepted):
                found.append(feature)
                left = rest
        return None if left else found


def task_constants(task: GraphTask) -> list[int]:
    """Return the integers in the task's code and in its recurrences, the smallest first."""
    found = [
        k for k in function_literals(task.function, [*task.keywords.values()]) if type(k) is int
    ]
    for formula in task.recurrences.formulas if task.recurrences else ():
        found += [part.value for part in formula.walk() if isinstance(part, Const)]
    return sorted({abs(k) for k in found if 2 < abs(k) < 1 << 40})


class GraphChallenge:
    """The graphs that `verify` tries, the smallest first. Each is answered only once."""

    def __init__(self, oracle: Oracle, signature: GraphSignature) -> None:
        """`signature` is the rule's, which says what it may be asked."""
        self.oracle, self.signature = oracle, signature
        self.passed = list[Answered]()
        """The problems that the last rule to be tried has answered correctly."""
        self._constants = task_constants(oracle.task)
        self._sampler = GraphSampler(self.signature, np.random.default_rng(1), self._constants)
        self._groups, self._plan = list[list[Answered]](), list(self._sizes())
        self._seconds_a_node = 0.0

    def _sizes(self) -> Iterator[tuple[int, int]]:
        named = [k for k in self._constants if k < _LARGEST_NAMED][:_MOST_CONSTANTS]
        sizes = dict.fromkeys((size for k in named for size in (k, k + 1, k + 2, 2 * k + 3)), 1)
        sizes |= dict.fromkeys(_SMALL_SIZES, _AT_A_SMALL_SIZE // len(FAMILIES)) | dict(_LADDER)
        yield from sorted(sizes.items())

    def groups(self) -> Iterator[list[Answered]]:
        """Yield the answered problems, a size at a time."""
        for number in range(len(self._plan) + 1):
            if number == len(self._groups):
                self._groups.append(self._answered(number))
            if self._groups[number]:
                yield self._groups[number]

    def _ask(self, problems: Sequence[GraphProblem]) -> list[Answered]:
        """Answer those that the rule does not refuse, since no other can be a counterexample."""
        refused = self.signature.refused
        return self.oracle.answered([p for p in problems if not any(map(p.graph.has, refused))])

    def _answered(self, number: int) -> list[Answered]:
        if not number:
            return self._ask(list(self._sampler.smallest()))
        (size, each), start, found = self._plan[number - 1], time.process_time(), []
        # A function that is cubic in the nodes must not be waited for on the largest graphs.
        last = self._plan[number - 2][0] if number > 1 else size
        if self._seconds_a_node * size * (size / last) ** 2 > _SECONDS_A_SIZE * 2:
            self._seconds_a_node = np.inf
            return []
        slowest = 0.0
        for _, family in product(range(each), FAMILIES):
            if (now := time.process_time()) < start + _SECONDS_A_SIZE:
                found += self._ask([problem := self._sampler.problem(size, family)])
                is_sparse = len(problem.graph.tails) < 8 * size
                slowest = max(slowest, (time.process_time() - now) * is_sparse)
        self._seconds_a_node = slowest / size
        return found

    def counterexample(self, rule: GraphRule) -> Answered | None:
        """Return a small problem that the rule gets wrong, or None."""
        self.passed = []
        for group in self.groups():
            if wrong := first_wrong(rule, group):
                return self._shrunk(rule, wrong)
            self.passed += group
        return None

    def _shrunk(self, rule: GraphRule, wrong: Answered) -> Answered:
        """Return the problem without the edges that it can do without, and still be wrong."""
        edges, tries = wrong.problem.graph.edges, _SHRINKINGS
        stride, at = len(edges) // 2, 0
        while stride and tries:
            fewer, graph = edges[:at] + edges[at + stride :], wrong.problem.graph
            smaller = Graph.of_edges(graph.count, fewer, is_directed=graph.is_directed)
            answered = self._ask([replace(wrong.problem, graph=smaller)])
            if answered and first_wrong(rule, answered):
                edges, wrong = fewer, answered[0]
            else:
                at += stride
            stride, at = (stride // 2, 0) if at >= len(edges) else (stride, at)
            tries -= 1
        return wrong


def rule_answers(rule: GraphRule, problems: Sequence[GraphProblem]) -> list[Ints | None]:
    """Return each problem's answer, or None where the rule has none."""
    batch = GraphBatch(rule.signature, problems)
    try:
        found = GraphEngine(batch).answers(rule)
    except UndefinedError:
        halves = problems[: len(problems) // 2], problems[len(problems) // 2 :]
        return [a for half in halves for a in rule_answers(rule, half)] if problems[1:] else [None]
    cuts = batch.starts[1:-1] if rule.signature.answer == "by node" else range(1, len(problems))
    return list(np.split(found, cuts))


def first_wrong(rule: GraphRule, group: Sequence[Answered]) -> Answered | None:
    answers = rule_answers(rule, [each.problem for each in group])
    pairs = zip(group, answers, strict=True)
    return next((e for e, own in pairs if own is None or not np.array_equal(own, e.answer)), None)
