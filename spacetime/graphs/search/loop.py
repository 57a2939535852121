"""Try ever more hidden state, until a rule fits the answers and survives the challenge."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from spacetime.core.notation.expressions import Expr, Symbol
from spacetime.core.types import Floats, Progress
from spacetime.graphs.challenge import Answered, GraphChallenge, Oracle, task_constants
from spacetime.graphs.families import GraphSampler
from spacetime.graphs.problems import GraphProblem
from spacetime.graphs.rules import GraphRule
from spacetime.graphs.search.determining import context_keys, determining
from spacetime.graphs.search.equations import Equations
from spacetime.graphs.search.evidence import GraphEvidence, Hidden
from spacetime.graphs.search.hidden import TermVocabulary, hidden_registers

_PROBLEMS, _PROBLEMS_FOR_ONE_ANSWER, _SCREENED, _DRAWS = 300, 700, 90, 30
_MOST_CONSTANTS, _REFITS, _LARGEST_LEARNED = 3, 6, 200
_POINTWISE, _BUILT_ON = 8, 12
Attempt = Callable[[Equations], Iterator[GraphRule]]


class GraphSearch:
    """`run` returns a rule, or None. `best` is the last that fitted the training graphs."""

    def __init__(self, oracle: Oracle, size: int, seed: int, progress: Progress) -> None:
        self.oracle, self.signature, self.progress = oracle, oracle.task.signature, progress
        self.size, self.rng = size, np.random.default_rng([seed, 0])
        self.challenge, self.counterexamples = (
            GraphChallenge(oracle, self.signature),
            list[Answered](),
        )
        self.best: GraphRule | None = None
        self.wrong: Answered | None = None
        """A problem that `best` gets wrong, once one has been found."""
        self.training = list[Answered]()

    def run(self) -> GraphRule | None:
        self.training = self._drawn()
        constants = [k for k in task_constants(self.oracle.task) if k < 1000][:_MOST_CONSTANTS]
        evidence = GraphEvidence(self.signature, self.training)
        self._equations = Equations(evidence, constants, self._minds_weights(), self._name("value"))
        for what, attempts in self._rounds():
            for number, attempt in enumerate(attempts):
                self.progress(what, number, len(attempts))
                if found := self._survivor(attempt):
                    return found
        return None

    def _name(self, wanted: str) -> str:
        while wanted in self.signature.names("node", "number", "values"):
            wanted += "_"
        return wanted

    def _drawn(self) -> list[Answered]:
        sampler, found = GraphSampler(self.signature, self.rng), list[Answered]()
        wanted = _PROBLEMS if self.signature.answer == "by node" else _PROBLEMS_FOR_ONE_ANSWER
        for _ in range(_DRAWS):
            if len(found) < wanted:
                sizes = self.rng.integers(1, self.size + 1, (wanted - len(found), 2)).max(1)
                found += self.oracle.answered(list(map(sampler.problem, sizes.tolist())))
        return found

    def _minds_weights(self) -> bool:
        def reweighted(problem: GraphProblem) -> GraphProblem:
            weights = self.rng.integers(1, 10, len(problem.graph.weights))
            return replace(problem, graph=replace(problem.graph, weights=weights))

        others = ((e, self.oracle.answered([reweighted(e.problem)])) for e in self.training)
        return any(not np.array_equal(e.answer, other[0].answer) for e, other in others if other)

    def _survivor(self, attempt: Attempt) -> GraphRule | None:
        """Return the attempt's first rule that is never wrong, learning from counterexamples."""
        for _ in range(_REFITS):
            evidence = self._equations.evidence
            if (
                rule := next(filter(evidence.is_fitted_by, attempt(self._equations)), None)
            ) is None:
                return None
            self.best, self.wrong = rule, None
            self.wrong = self.challenge.counterexample(rule)
            if self.wrong is None:
                return rule
            if self.wrong.problem.graph.count > _LARGEST_LEARNED:
                return None
            self.counterexamples.append(self.wrong)
            evidence = GraphEvidence(self.signature, [*self.counterexamples, *self.training])
            self._equations = replace(self._equations, evidence=evidence)
        return None

    def _rounds(self) -> Iterator[tuple[str, Sequence[Attempt]]]:
        """Yield the attempts in rounds, each with more hidden state or a costlier last step."""
        screen = GraphEvidence(self.signature, self.training[:_SCREENED])
        words = self._vocabulary()
        first = hidden_registers(screen, words, (), self._name("hidden"))
        yield "rules with one register", self._cheap([(), *first])
        yield "equations for the answers", self._costly([()])
        if self.signature.answer == "by node":
            yield "pairs of hidden registers", self._pairs(first)
        yield "equations with a hidden register", self._costly(first)
        for before in [some for some in first if some[0].is_recursive][:_BUILT_ON]:
            own = Symbol(before[0].name)
            built = replace(words, marks=(own == Symbol("node"), own == 0), amounts=(own,))
            second = hidden_registers(screen, built, before, self._name("hidden_2"))
            yield "two hidden registers", [*self._cheap(second), *self._costly(second)]

    def _vocabulary(self) -> TermVocabulary:
        def named(*names: str) -> tuple[Expr, ...]:
            return tuple(map(Symbol, names))

        signature, equations = self.signature, self._equations
        return TermVocabulary(
            marks=named(*signature.names("node")),
            amounts=named("node", *signature.names("values")),
            thresholds=(1, 2, *equations.constants, *named(*signature.names("number"))),
            has_weights=equations.has_weights,
        )

    def _cheap(self, hidden: Sequence[Hidden]) -> list[Attempt]:
        if self.signature.answer != "by node":
            return [partial(Equations.over_nodes, hidden=some, of_edges=False) for some in hidden]
        contexts = self._equations.contexts(hidden[-1][:-1] if hidden else ())
        found = self._determining([some for some in hidden if some], contexts, {})
        plain: list[Attempt] = [
            partial(Equations.pointwise, hidden=(), names=c) for c in contexts[:2] if c
        ]
        return plain * (() in hidden) + [
            partial(Equations.pointwise, hidden=some, names=[some[-1].name, *contexts[context]])
            for some, context in found
        ]

    def _costly(self, hidden: Sequence[Hidden]) -> list[Attempt]:
        if self.signature.answer == "by node":
            return [partial(Equations.over_edges, hidden=some) for some in hidden]
        return [partial(Equations.over_nodes, hidden=some, of_edges=True) for some in hidden]

    def _pairs(self, hidden: Sequence[Hidden]) -> list[Attempt]:
        """Return the attempts in which two registers, side by side, give the answer."""
        evidence, name, found = self._equations.evidence, self._name("hidden_2"), list[Attempt]()
        given = self._equations.contexts(())[0]
        columns = {str(k): c[h[0].name] for k, h in enumerate(hidden) if (c := evidence.floats(h))}
        for some, context in self._determining(hidden, [[k, *given] for k in columns], columns):
            (other,) = hidden[int(list(columns)[context])]
            pair = (*some, other.renamed(name))
            found.append(
                partial(Equations.pointwise, hidden=pair, names=[some[0].name, name, *given])
            )
        return found

    def _determining(
        self, hidden: Sequence[Hidden], contexts: Sequence[Sequence[str]], more: dict[str, Floats]
    ) -> list[tuple[Hidden, int]]:
        """Return the few registers that best determine the answers, each with its context."""
        evidence = self._equations.evidence
        kept = [(some, columns) for some in hidden if (columns := evidence.floats(some))]
        if not (kept and contexts):
            return []
        values, rows = np.array([c[some[-1].name] for some, c in kept]), len(evidence.wanted)
        keys = context_keys(kept[0][1] | more, contexts, rows)
        choices = np.column_stack([range(len(kept)), np.zeros((len(kept), 2), int)])
        every = np.ones((1, rows), bool), choices, np.arange(rows + 1)
        found = determining(values, *every, keys, evidence.wanted).tolist()
        equal = [(kept[k][0], 0) for k in np.flatnonzero((values == evidence.wanted).all(1))]
        return (equal + [(kept[k][0], context) for k, context, _ in found])[:_POINTWISE]
