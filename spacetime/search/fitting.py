"""Fit one stage on one layout, and find out how far its rule can be trusted.

A function is asked for problems that the rule gets wrong, and those go back to the stage.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import count

import numpy as np

from spacetime.automata.rules import Rule
from spacetime.core.errors import SpacetimeError
from spacetime.core.examples import Batch, joined, scale
from spacetime.search.spaces import CellularSpace
from spacetime.search.stages import COSTLY, Hypothesis, Stage
from spacetime.search.supply import Source, Supply
from spacetime.supervision.predictors import (
    GROWS,
    ONLY_SAMPLED,
    RARELY_WRONG,
    SHORT_ONLY,
)

REFITS = 20
_GROWTHS, _FRESH, _PARENTS = 2, 8000, 300
_MOST_COUNTEREXAMPLES, _LONGEST_COUNTEREXAMPLE = 24, 200
UNCHALLENGED = 0.5


@dataclass(frozen=True)
class Fitted:
    """A hypothesis, with what is known of it."""

    hypothesis: Hypothesis
    method: str
    wrong: float = 0.0
    """The share of problems of training size that it gets wrong."""
    doubt: float = 0.0
    """From 0, if it has passed every test, to 1, if it is known to fail on other inputs."""
    note: str | None = None
    renames: bool = False
    """Whether it treats symbols alike, and so answers for those that no row has."""
    net: Rule | None = None
    """The rule as it will be saved, once that has been made."""
    bits: float | None = None
    """For a file with enough rows: the length of the rule and its exceptions, if those are few."""
    pattern: str | None = None
    """What those exceptions have in common, which shows that they are not just wrong labels."""

    @property
    def is_accepted(self) -> bool:
        return not (self.wrong or self.doubt)


class Fitting(ABC):
    """One pair of layout and stage."""

    def __init__(
        self, space: CellularSpace, stage: Stage, supply: Supply, rng: np.random.Generator
    ) -> None:
        self.space, self.stage, self.supply, self.rng = space, stage, supply, rng
        self.count = stage.problem_count(space)

    @abstractmethod
    def results(self) -> Iterator[Fitted | str]:
        """Yield what is known whenever that changes, since the budget may end at any moment."""

    def _placed(self, batches: Sequence[Batch]) -> list[Batch]:
        """Return the problems, without the empty inputs that are not for the cells to answer."""
        found, signature = [], self.space.signature
        for batch in batches:
            # The readout itself holds the answer to an empty word, if that is one symbol.
            is_held = len(batch.sizes) == 1 and batch.outputs.shape[1] <= len(signature.outputs)
            with suppress(*() if all(batch.sizes.values()) else [SpacetimeError]):
                if (batch.inputs.size or not is_held) and len(self.space.at(batch.sizes).inputs):
                    found.append(batch)
        return found

    def _fit(self, problems: Sequence[Batch], refuted: Hypothesis | None = None) -> Fitted | str:
        problems = self._placed(problems)
        mended = refuted.revised(problems, self.rng) if refuted else None
        found = mended or self.stage.fit(self.space, problems, self.rng)
        if isinstance(found, str):
            return found
        if not isinstance(found, Hypothesis):
            raise SpacetimeError(
                f"the stage {self.stage.name} must return a Hypothesis, or a reason"
            )
        if not (self.space.links or self.space.wires) or all(map(self.space.allows, found.offsets)):
            return Fitted(found, self.stage.name, found.wrong_share(problems))
        return "the rule reads a cell that is no neighbour"


class FittingToFunction(Fitting):
    def __init__(
        self,
        space: CellularSpace,
        stage: Stage,
        supply: Supply,
        rng: np.random.Generator,
        counterexamples: list[Batch],
        finish: Callable[[Hypothesis], Rule],
    ) -> None:
        """It adds to the `counterexamples`. `finish` makes the rule that is to be saved."""
        super().__init__(space, stage, supply, rng)
        self.counterexamples, self.finish = counterexamples, finish
        self.problems, self.refits = list[Batch](), 0
        self.cost = float(stage.cost(space))
        # A costly stage mends its rule, which is quick. The others start afresh each time.
        self.most_refits = REFITS if self.cost >= COSTLY else REFITS / max(self.cost, 1)

    def results(self) -> Iterator[Fitted | str]:
        supply = self.supply
        # A cheap stage starts from the sampler alone, in case only those problems have a rule.
        is_narrow = bool(supply.problem_set.task.sample) and self.cost < COSTLY
        first = supply.sampled if is_narrow else supply.admitted
        self.problems = joined([*first(self.count, 0), *self.counterexamples])
        if isinstance(found := self._fit(self.problems), str) or found.wrong:
            yield found
            return
        tests: list[Callable[[Fitted], Fitted]] = [partial(self._on_source, first)]
        tests += [self._beyond_the_domain] * supply.has_domain
        tests += [self._beyond_the_sampler] * is_narrow + [self._on_mutants, self._challenged]
        for number, test in enumerate(tests):
            yield replace(found, doubt=UNCHALLENGED)
            supply.problem_set.progress(f"{self.stage.name}, other problems", number, len(tests))
            if not (found := test(found)).is_accepted:
                break
        yield found

    def _refit(self, found: Fitted, more: Sequence[Batch]) -> Fitted | None:
        """Return a rule that fits these problems as well as the others, if the stage finds one."""
        self.refits += 1
        problems = joined([*self.problems, *more])
        if self.refits > self.most_refits or isinstance(
            other := self._fit(problems, found.hypothesis), str
        ):
            return None
        self.problems = self.problems if other.wrong else problems
        return None if other.wrong else other

    def _until_right(self, found: Fitted, draw: Callable[[Hypothesis, int], list[Batch]]) -> Fitted:
        """Fit again with each draw that shows a fault, until one shows none."""
        for number in count(1):
            fresh = self._placed(draw(found.hypothesis, number))
            if not (wrong := found.hypothesis.wrong_share(fresh)):
                break
            if (other := self._refit(found, fresh)) is None:
                return replace(found, wrong=wrong)
            found = other
        return found

    def _on_source(self, source: Source, found: Fitted) -> Fitted:
        fresh = min(self.count, _FRESH)
        return self._until_right(found, lambda _, number: source(fresh, number))

    def _beyond_the_sampler(self, found: Fitted) -> Fitted:
        other = self._on_source(self.supply.admitted, found)
        if other.wrong and not self.supply.has_domain:
            return replace(found, doubt=1.0, note=ONLY_SAMPLED)
        return other

    def _on_mutants(self, found: Fitted) -> Fitted:
        def mutants(hypothesis: Hypothesis, number: int) -> list[Batch]:
            size = self.supply.problem_set.size
            largest = [batch for batch in self.problems if scale(batch.sizes) <= size][-1]
            parents = hypothesis.weakest_first(largest)[:_PARENTS]
            return self.supply.mutants(largest.sizes, parents, min(self.count, _FRESH), number)

        return self._until_right(found, mutants)

    def _beyond_the_domain(self, found: Fitted) -> Fitted:
        """Prefer a rule that is right outside the domain too, since a proof covers all inputs."""
        problems, refits = self.problems, self.refits
        # Short inputs come first, since they are dense enough to show each new state plainly.
        other = self._until_right(found, lambda _, draw: self.supply.shortest(self.count, draw))
        other = other if other.wrong else self._on_source(self.supply.anything, other)
        if other.wrong:
            self.problems, self.refits = problems, refits
        return found if other.wrong else other

    def _challenged(self, found: Fitted) -> Fitted:
        """Learn from each wrong answer that the search of `verify` finds, while that helps."""
        growths = 0
        while True:
            found, wrong = self._refutation(found)
            if wrong is None:
                return found
            is_long = scale(wrong.sizes) > self.supply.problem_set.size
            note = GROWS if is_long and growths else SHORT_ONLY if is_long else RARELY_WRONG
            is_usable = wrong.inputs.shape[1] <= _LONGEST_COUNTEREXAMPLE
            if (
                is_usable
                and len(self.counterexamples) < _MOST_COUNTEREXAMPLES
                and growths < _GROWTHS
            ):
                self.counterexamples.append(wrong)
                if other := self._refit(found, [wrong]):
                    growths += other.hypothesis.states > found.hypothesis.states
                    found = other
                    continue
            return replace(found, doubt=1.0, note=note)

    def _refutation(self, found: Fitted) -> tuple[Fitted, Batch | None]:
        """Return the rule, finished if it lasted that long, and a problem that it gets wrong."""
        refute, hypothesis = self.supply.problem_set.refute, found.hypothesis
        substrate = hypothesis.substrate
        # The table is tried first, so that no net is fitted to a wrong one: briefly, unless this
        # task has already shown that it has counterexamples.
        is_brief = not self.counterexamples
        if hypothesis.can_be_distilled and (
            wrong := refute(substrate, hypothesis.rule, is_brief=is_brief)
        ):
            return found, wrong
        net = self.finish(hypothesis)
        return replace(found, net=net), refute(substrate, net, is_brief=False)
