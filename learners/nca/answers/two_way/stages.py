"""The kinds of two-way rule that suit a layout, in the order in which they are tried."""

from collections.abc import Iterator, Sequence
from functools import cached_property, partial

from spacetime import Batch, ProblemSet
from spacetime.learners.nca.answers.data.cache import ProblemCache
from spacetime.learners.nca.answers.two_way.fitting import (
    FEW_ROWS,
    Fitted,
    Method,
    fit_to_function,
    fit_to_rows,
)
from spacetime.learners.nca.answers.two_way.problems import Sources, count_of
from spacetime.learners.nca.answers.two_way.rules.decision_trees import fit_tree
from spacetime.learners.nca.answers.two_way.rules.iteration import fit_iteration
from spacetime.learners.nca.answers.two_way.rules.pushdown import fit_pushdown, has_a_stack
from spacetime.learners.nca.answers.two_way.rules.rewriting import fit_rewriting
from spacetime.learners.nca.answers.two_way.rules.settling import fit_settling
from spacetime.learners.nca.answers.two_way.rules.two_sweeps import fit_two_sweeps
from spacetime.learners.nca.answers.two_way.spaces import Space
from spacetime.nn.automata import AffineCellMap

_MOST_ANSWERS = 64


class TwoWayStages:
    def __init__(self, problem_set: ProblemSet, problems: ProblemCache) -> None:
        self.problem_set, self.problems = problem_set, problems

    @cached_property
    def _sources(self) -> Sources:
        return Sources(self.problem_set)

    @cached_property
    def has_few_rows(self) -> bool:
        return bool(self.problem_set.examples) and count_of(self.problems.rows) < FEW_ROWS

    def come_first(self, cell_map: AffineCellMap) -> bool:
        """Whether to run before states are merged, which on a stack's layout takes long."""
        return has_a_stack(Space(self.problem_set, cell_map))

    def fitted(self, cell_map: AffineCellMap) -> Iterator[Fitted]:
        """Yield what each stage finds."""
        space = Space(self.problem_set, cell_map)
        for method in self._methods(space):
            self.problem_set.progress(f"{method.name} on {cell_map.encoding.name}", 0, 1)
            if self.problem_set.examples:
                found = fit_to_rows(method, space, self.problems.rows)
            else:
                found = fit_to_function(method, space, self._sources, self.problems.counterexamples)
            if found:
                yield found

    def _methods(self, space: Space) -> Sequence[Method]:
        if has_a_stack(space) and not self.problem_set.examples:
            return [
                Method("a stack", partial(fit_pushdown, self._bred), 3000, leaves_the_domain=True)
            ]
        if not space.is_answered_everywhere or space.answer_count > _MOST_ANSWERS:
            return []
        settling = [
            Method("settling", partial(fit_settling, offsets, sees_inputs))
            for offsets in space.neighbourhoods
            for sees_inputs in (False, True)
        ]
        moving = [Method("rewriting", fit_rewriting, 600), Method("iteration", fit_iteration, 600)]
        tree = Method("a decision tree", fit_tree)
        quick = [tree, *moving, *settling] if self.has_few_rows else [*settling, *moving, tree]
        if space.axes > 1 or any(space.wrap):
            return quick
        problems = min(150 * space.symbol_count, 20_000) + 1000
        return [*quick, Method("two sweeps", fit_two_sweeps, problems)]

    def _bred(self) -> Sequence[Batch]:
        return self.problems.bred
