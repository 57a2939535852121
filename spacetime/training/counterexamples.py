"""Search for an input on which a model is wrong."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import compress

import numpy as np

from spacetime.automata.exploration import Exploration
from spacetime.automata.splitting import split_wide_registers
from spacetime.challenge.breeding import Breeder
from spacetime.challenge.coverage import short_problems, varied_problems
from spacetime.challenge.integers import integer_problems, long_problems
from spacetime.challenge.literals import literal_problems
from spacetime.core.agreement import Agreement
from spacetime.core.constants import function_literals, other_constants
from spacetime.core.conversion import problem_to_line
from spacetime.core.empty_inputs import Zeros
from spacetime.core.errors import (
    MisfitError,
    OutsideDomainError,
    SpacetimeError,
    TooLargeError,
    UndefinedError,
)
from spacetime.core.examples import Batch, Examples, batch_problems, select
from spacetime.core.magnitudes import LARGEST
from spacetime.core.notation.programs import Program
from spacetime.core.notation.reference import by_size
from spacetime.core.notation.signatures import Problem, flatten_each, stack_inputs, unflatten
from spacetime.core.system.budget import Budget, check_budgets
from spacetime.core.system.calls import StalledError
from spacetime.core.tasks import Task
from spacetime.core.tested_sizes import further_sizes, problems_at, usual_sizes
from spacetime.core.types import Ints, Progress, Sizes
from spacetime.training.known_answers import KnownAnswers
from spacetime.training.models import AutomatonModel, Model
from spacetime.training.scoring import recurrence_answers

_BESIDE_A_PROOF, _UNGUIDED, _GUIDED = 8, 200, 1000
"""The most problems in one batch of a search."""
SECONDS = 30.0
"""The longest that a search takes. Most end far sooner, having tried all that they planned."""
_SHORT, _VARIED, _GENERATIONS, _CHILDREN = 12_000, 6000, 8, 800
_PROVED_SHARE, _ROWS, _AT_A_SIZE = 0.1, 10_000, 200
_LONGEST_BRED = {1: 64, 2: 12}
_MAY_OVERFLOW = 10 * LARGEST
_MOST_ELEMENTS = 2_000_000
"""Problems made from literals are left out if one takes more work than this."""


class CounterexampleSearch:
    """Runs the model as `run` does, against `solve` or, without a task, the recurrences."""

    def __init__(
        self,
        model: Model,
        recurrences: Program | None,
        budget: Budget,
        progress: Progress,
        known: KnownAnswers | None = None,
    ) -> None:
        """`known` has the task's answers from earlier searches."""
        self.model, self.recurrences = model, recurrences
        self.budget, self.progress = budget, progress
        self.source = model.task or Task.stand_in(model.signature)
        self.tested = Agreement()
        self.refutation: dict[str, str] | None = None
        self.wrong: Batch | None = None
        """The counterexample, with its true answer."""
        self.undefined: list[str] = []
        """Why the recurrences gave no answer to some input, if they did not."""
        self._breeder, self._known = Breeder(model.signature), known or KnownAnswers()
        self._answers, self._symbols = set[str](), set[int]()

    @property
    def saw_one_answer(self) -> bool:
        """Whether a rule that ignores its input would have passed too."""
        has_choice = any(len(array.alphabet.drawn) > 1 for array in self.model.signature.outputs)
        return len(self._answers) < 2 or (has_choice and len(self._symbols) < 2)

    def try_suspects(self, problems: Sequence[Problem]) -> None:
        """Run the inputs on which a prover expects a wrong answer."""
        with self.budget.spending(0.2):
            self._run_leniently([problems])

    def search(self, unanswered: Sequence[Zeros], *, is_proved: bool) -> None:
        """Try inputs until one is answered wrongly. A proved model gets a shorter search."""
        model, agreement = self.model, self.model.training.agreement
        if model.task and model.task.examples:
            self._run_rows(model.task.examples)
            return
        if model.task is None and agreement and (known := agreement.disagreement):
            self._compare([known.problem(model.signature)], np.array([known.outputs]))
        has_own_truth = model.task is not None and model.task.has_own_solve
        with self.budget.spending(0.5):
            if has_own_truth or not is_proved:
                self._run_suspects(_PROVED_SHARE if is_proved else 1)
        with self.budget.spending(0.6):
            if model.task or not is_proved:
                self._run_ladder(unanswered)
        counts = isinstance(model, AutomatonModel) and not model.substrate.program.is_finite
        with self.budget.spending(0.3), suppress(StalledError):
            if counts and has_own_truth and not is_proved:
                self._run_long()
        with self.budget.spending():
            # The guides choose sizes by the rule's work, which on a table is far the larger.
            effort = _BESIDE_A_PROOF if is_proved or counts else _UNGUIDED
            self._run(Exploration(self.source, None, effort) if model.task else ())
            for guide in () if is_proved else self._guides():
                self._run(Exploration(self.source, guide, _GUIDED))
        if self.recurrences:
            self.tested.note_unreached(self.recurrences)

    def _run_rows(self, examples: Examples) -> None:
        for batch in examples.scored or [*examples.training, *examples.held_out]:
            for start in range(0, len(batch.inputs), _ROWS):
                some = select(batch, slice(start, start + _ROWS))
                self._note_answers(some.sizes, some.outputs)
                self._compare(list(batch_problems(self.model.signature, some)), some.outputs)
                if self.refutation:
                    return

    def _run_suspects(self, share: float) -> None:
        """Try the short inputs, those that the task's code names, and those with rare answers."""
        task, signature = self.source, self.source.signature
        self._run_leniently(short_problems(signature, int(share * _SHORT)))
        literals = function_literals(task.total_solve, list(task.settings.values()))
        constants = [k for program in self._guides() for k in sorted(other_constants(program))]
        count = int(share * _AT_A_SIZE)
        self._run_leniently(integer_problems(signature, [*literals, *constants], count))
        if task.has_own_solve and not self.refutation:
            self._run_leniently(
                [list(filter(self._is_small, literal_problems(signature, literals)))]
            )
        self._run_leniently(varied_problems(signature, int(share * _VARIED)))
        longest, rng = _LONGEST_BRED.get(len(signature.sizes), 6), np.random.default_rng(0)
        children = int(share * _CHILDREN)
        self._run_leniently(self._breeder.generations(_GENERATIONS, children, longest, rng))

    def _run_long(self) -> None:
        task = self.source
        batches = long_problems(task.signature, function_literals(task.total_solve))
        self._run_leniently(list(filter(self._is_small, batch)) for batch in batches)

    def _is_small(self, problem: Problem) -> bool:
        if not isinstance(self.model, AutomatonModel):
            return True
        program, sizes = self.model.substrate.program, problem.sizes
        return program.element_count(sizes) * program.likely_step_count(sizes) <= _MOST_ELEMENTS

    def _guides(self) -> Iterator[Program]:
        """Yield the programs whose windows the search tries to cover."""
        if isinstance(self.model, AutomatonModel) and self.model.training.sizes:
            yield self.model.substrate.program
        if self.recurrences:
            yield split_wide_registers(self.recurrences)

    def _run_ladder(self, unanswered: Sequence[Zeros]) -> None:
        """Try random problems at the usual sizes, and then at larger ones."""
        task, program, rng = self.source, self.recurrences, np.random.default_rng(0)
        if program is None and isinstance(self.model, AutomatonModel):
            program = self.model.substrate.program
        usual = usual_sizes(task.signature, program)
        self._run(problems_at(task, program, sizes, rng) for sizes in usual)
        for sizes in further_sizes(task, program, unanswered):
            with suppress(SpacetimeError):  # solve, a sampler or a net may not go so far
                self._run([problems_at(task, program, sizes, rng)])

    def _run_leniently(self, batches: Iterable[Sequence[Problem]]) -> None:
        """Run these problems, and skip any that the task refuses, as it may an unusual input."""
        for batch in () if self.refutation else batches:
            for group in by_size(batch):
                self._run_answerable([batch[number] for number in group])
                if self.refutation:
                    return

    def _run_answerable(self, problems: list[Problem]) -> None:
        """Run problems of one size. If the task refuses some, find the others by halving."""
        try:
            self._run([problems])
        except MisfitError as error:
            if problems[1:]:
                return self._run_halves(problems)
            line = problem_to_line(self.model.signature, problems[0])
            answer = self.model.signature.answer_text(self.model.answers(problems)[0])
            self.refutation = {"counterexample": line, "answer": answer, "expected": error.cause}
        except StalledError:
            raise
        except SpacetimeError:
            self._run_halves(problems if problems[1:] else [])

    def _run_halves(self, problems: list[Problem]) -> None:
        for half in (problems[: len(problems) // 2], problems[len(problems) // 2 :]):
            if half and not self.refutation:
                self._run_answerable(half)

    def _run(self, batches: Iterable[Sequence[Problem]]) -> None:
        for batch in () if self.refutation else batches:
            problems = list(filter(self.source.signature.admits, batch))
            for group in by_size(problems):
                check_budgets()
                with suppress(TooLargeError):
                    self._run_group([problems[number] for number in group])
                if self.refutation:
                    return
            self.progress("inputs tried", self.tested.count, self.tested.count)

    def _run_group(self, problems: list[Problem]) -> None:
        """Compare the model with the truth on problems of one size, where there is a truth."""
        sizes, inputs = problems[0].sizes, stack_inputs(problems)
        try:
            truths = self._truths(problems, inputs)
        except OutsideDomainError:  # the function was not yet known to refuse any input
            truths, is_answered = self.source.answered(sizes, inputs)
            problems = list(compress(problems, is_answered))
            inputs, truths = inputs[is_answered], truths[is_answered]
        if problems and truths is not None:
            self._breeder.note(Batch(sizes, inputs, truths))
            self._note_answers(sizes, truths)
            self._compare(problems, truths)

    def _note_answers(self, sizes: Sizes, truths: Ints) -> None:
        signature = self.model.signature
        if self.saw_one_answer and truths.size:
            self._symbols.update(np.unique(truths).tolist())
            for row in np.unique(truths, axis=0)[:2]:
                self._answers.add(signature.answer_text(unflatten(row, signature.outputs, sizes)))

    def _truths(self, problems: list[Problem], inputs: Ints) -> Ints | None:
        if task := self.model.task:
            return self._known.ask(task, problems[0].sizes, inputs)
        assert self.recurrences is not None
        try:
            return np.stack(recurrence_answers(self.recurrences, problems))
        except UndefinedError as error:
            self.undefined = self.undefined or [error.cause]
            return None

    def _compare(self, problems: list[Problem], truths: Ints) -> None:
        signature = self.model.signature
        try:
            answers = self.model.answers(problems)
        except UndefinedError as error:
            number, answer = error.problem, f"an error: {error.cause}"
            heights = np.array([np.abs(problem.flat).max(initial=0) for problem in problems])
            if heights[number] > _MAY_OVERFLOW:  # that is a stated limit, and no wrong answer
                if (is_lower := heights < heights[number]).any():
                    self._compare(list(compress(problems, is_lower)), truths[is_lower])
                return
        else:
            is_wrong = (flatten_each(answers) != truths).any(1)
            if not is_wrong.any():
                self.tested.add(problems)
                return
            number = int(is_wrong.argmax())
            answer = signature.answer_text(answers[number])
        self.wrong = Batch(problems[number].sizes, problems[number].flat[None], truths[[number]])
        expected = unflatten(truths[number], signature.outputs, problems[number].sizes)
        self.refutation = {
            "counterexample": problem_to_line(signature, problems[number]),
            "answer": answer,
            "expected": signature.answer_text(expected),
        }
