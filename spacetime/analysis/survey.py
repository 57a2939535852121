"""Measure both diameters on a task's encodings, and decide which measurements may be trusted."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass

from spacetime.analysis.fairness import Fairness, check_fairness
from spacetime.analysis.measures import Measure, StepMeasure
from spacetime.analysis.mirage import Judgement, Measured, judge, may_become_mirage
from spacetime.analysis.one_shot.diameter import UNSEEN, OneShot, measure_one_shot
from spacetime.analysis.step.diameter import measure_step
from spacetime.analysis.variants import is_variant, other_corners
from spacetime.core.agreement import Agreement, find_disagreement
from spacetime.core.notation.arrays import Array
from spacetime.core.space.encodings import Encoding
from spacetime.core.system.budget import Budget
from spacetime.core.tasks import Task


@dataclass(frozen=True)
class Surveyed:
    """What was measured on one encoding."""

    encoding: Encoding
    fairness: Fairness
    one_shot: Measure
    step: StepMeasure | None
    only_copies: bool


class Survey:
    """The measurements on the task's own encodings, the baseline's variants, and some spares."""

    def __init__(
        self,
        task: Task,
        agreement: Agreement,
        clock: Budget,
        sizes: Sequence[int],
        *,
        is_learned: bool,
        spares: Sequence[Encoding],
    ) -> None:
        self.task, self.agreement, self.clock, self.sizes = task, agreement, clock, sizes
        self.is_learned = is_learned
        self._is_contradicted = False
        own = list(task.encodings)
        corners = list(other_corners(task.signature, own[0]))
        self._encodings = _distinctly_named(own, [*corners, *spares])
        fairness = [check_fairness(task, encoding, clock) for encoding in self._encodings]
        self._steps = [self._step(encoding) for encoding in own]
        if self._steps[0] and self._steps[0].growth == "grows":
            self._steps += map(self._step, self._encodings[len(own) :][: len(corners)])
        self._steps += [None] * (len(self._encodings) - len(self._steps))
        variants = self._variants(task.signature.arrays), self._variants(task.arrays)
        self.one_shot = self._one_shot()
        for encoding, *both in zip(
            self._encodings, self.one_shot.measures, self._steps, strict=True
        ):
            for measure in filter(None, both):
                _doubt_a_shallow_bound(encoding, measure)
        columns = fairness, self.one_shot.measures, self._steps, self.one_shot.only_copies
        self.rows = [Surveyed(*row) for row in zip(self._encodings, *columns, strict=True)]
        self._by_one_shot = self._measured(self.one_shot.measures, variants[0])
        self._by_step = self._measured(self._steps, variants[1])

    @property
    def trusts_steps(self) -> bool:
        """Whether the recurrences were tested well enough for a verdict to lean on them."""
        tested = self.agreement
        is_shallow = tested.stalled_at is not None and max([0, *tested.largest.values()]) < 3
        return not (tested.disagreement or tested.unreached or is_shallow)

    @property
    def trusts_dataflow(self) -> bool:
        """Whether an input that the recurrences do not read is taken not to change the answer."""
        return self._heeds_dataflow and self.trusts_steps

    @property
    def _heeds_dataflow(self) -> bool:
        is_guess = self.is_learned and self.task.has_own_solve
        is_wrong = self.agreement.disagreement or self._is_contradicted
        return self.task.program is not None and not (is_guess or is_wrong)

    @property
    def is_open(self) -> bool:
        """Whether more time could show a mirage."""
        by_step = may_become_mirage(self._by_step) and self._allows_step_mirage(is_final=False)
        return by_step or may_become_mirage(self._by_one_shot)

    def judgements(self) -> tuple[Judgement, Judgement | None]:
        """Return the one-shot verdict, and the step verdict if there are steps."""
        by_one_shot = judge(self._by_one_shot, self.one_shot.fan_in)
        if not self._by_step:
            return by_one_shot, None
        by_step = judge(self._by_step)
        # A rule that was learned from answers which never changed says nothing of the task.
        is_vacuous = self.is_learned and not self.one_shot.saw_dependence
        is_needless = by_step.verdict == "mirage" and not self._allows_step_mirage(is_final=True)
        if is_vacuous or is_needless or not self.trusts_steps:
            by_step.verdict, by_step.evidence = "undetermined", None
        for judged in (by_one_shot, by_step) if self.is_learned else ():
            judged.evidence = judged.evidence and "observed"  # proofs are of the rule alone
        return by_one_shot, by_step

    def cited(self, *judgements: Judgement | None) -> list[Surveyed]:
        """Return the rows of the task's own encodings, and of any other that a verdict names."""
        names = {encoding.name for encoding in self.task.encodings}
        for judged in filter(None, judgements):
            first, _, rival = (condition.encoding for _, condition in judged.conditions)
            names |= {name for name in (first, rival) if name}
        return [row for row in self.rows if row.encoding.name in names]

    def _allows_step_mirage(self, *, is_final: bool) -> bool:
        """A learned rule may read far cells needlessly, so the task's own range must grow too."""
        if not self.is_learned:
            return True
        variants = [e for e in self._by_one_shot if e.is_baseline]
        if is_final:
            return all(e.measure.growth == "grows" for e in variants)
        return not any(e.growth == "bounded" for e in variants)

    def _variants(self, arrays: Sequence[Array]) -> list[bool]:
        baseline, *others = self._encodings
        return [True, *(is_variant(self.task.signature, baseline, e, arrays) for e in others)]

    def _measured(
        self, measures: Sequence[Measure | None], variants: Sequence[bool]
    ) -> list[Measured]:
        return [
            Measured(row.encoding.name, measure, row.fairness, is_baseline)
            for row, measure, is_baseline in zip(self.rows, measures, variants, strict=True)
            if measure
        ]

    def _step(self, encoding: Encoding) -> StepMeasure | None:
        program = self.task.program
        return measure_step(program, encoding, self.sizes, self.clock) if program else None

    def _one_shot(self) -> OneShot:
        """Measure the one-shot diameters, with the dataflow's bound unless `solve` exceeds it."""
        task, program, encodings = self.task, self.task.program, self._encodings
        if program is None or not self._heeds_dataflow:
            box = copy.copy(task)
            box.program = None
            unbounded = [False] * len(encodings)
            return measure_one_shot(box, encodings, unbounded, self.clock, self.sizes)
        has_fixed_steps = (
            program.uses_previous and program.steps is not None and not program.steps.symbols
        )
        is_shallow = program.is_layered and (has_fixed_steps or not program.uses_previous)
        is_shallow &= not task.signature.has_blanks  # closing them up moves symbols any distance
        bounded = [is_shallow and s is not None and s.bound is not None for s in self._steps]
        found = measure_one_shot(task, encodings, bounded, self.clock, self.sizes)
        if found.unexplained:
            self._is_contradicted = True
            with self.clock.spending():
                suspects = list(filter(task.signature.admits, found.unexplained))
                self.agreement.disagreement = find_disagreement(task, suspects)
            return self._one_shot()
        for measure in (
            m for m, is_bounded in zip(found.measures, bounded, strict=True) if is_bounded
        ):
            if not self.trusts_steps:
                measure.growth, measure.note = "undetermined", "only untested recurrences bound it"
            elif not found.saw_dependence:
                measure.growth, measure.note = "undetermined", UNSEEN
            else:
                measure.growth, measure.note, measure.partial = "bounded", None, False
                measure.from_recurrences = True
                # A bound that grows with `steps` says nothing of solve beyond the sizes tested.
                measure.evidence = "observed" if has_fixed_steps or self.is_learned else "proved"
        return found


def _doubt_a_shallow_bound(encoding: Encoding, measure: Measure) -> None:
    """Withdraw a bound that may only be the depth of a tree, which grows too slowly to be seen."""
    spacetime, seen = encoding.spacetime, measure.largest
    if not (spacetime.is_mapped and measure.growth == "bounded" and seen and measure.up_to):
        return
    reach = max(value.radius for value in (seen, *measure.values))
    if reach > 1 and 2 * reach >= spacetime.at(measure.up_to).width - 1:
        measure.growth, measure.note = "undetermined", "it spans much of the lattice"


def _distinctly_named(own: Sequence[Encoding], others: Sequence[Encoding]) -> list[Encoding]:
    """Return all the encodings, with a suffix on each of `others` whose name is taken."""
    found = list(own)
    for encoding in map(copy.copy, others):
        while any(encoding.name == earlier.name for earlier in found):
            encoding.name += "-found"
        found.append(encoding)
    return found
