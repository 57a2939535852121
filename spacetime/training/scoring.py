"""How often a model is right, by size."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel

from spacetime.automata.engines.choice import run_engine
from spacetime.automata.rules import compile_rule
from spacetime.automata.splitting import split_wide_registers
from spacetime.automata.substrates import Substrate
from spacetime.core import limits
from spacetime.core.conversion import to_problem
from spacetime.core.errors import SpacetimeError, UndefinedError
from spacetime.core.examples import Batch, Examples, batch_problems, scale, thinned
from spacetime.core.notation.programs import Program
from spacetime.core.notation.reference import by_size, run_recurrences
from spacetime.core.notation.signatures import Answer, Problem, Signature, flatten, unflatten
from spacetime.core.sampling import adversarial_problems, balanced_problems, uniform_problem
from spacetime.core.tasks import Task
from spacetime.core.types import Bools, Ints, Progress, Sizes, quiet
from spacetime.supervision.predictors import MISSING, UNREADABLE
from spacetime.training.error_states import RangeCheck
from spacetime.training.models import AutomatonModel, Model

_CHECKED_WORK = 20_000_000


class Score(BaseModel):
    """The shares of answers, and of their symbols, that are right among `count` problems."""

    count: int
    exact: float
    per_symbol: float
    unreadable: int = 0
    """How many of a prompted model's completions did not start with an answer. They are wrong."""

    @classmethod
    def of(cls, right: Sequence[Bools]) -> "Score":
        """Return the score, given whether each symbol of each answer is right."""
        symbols = np.concatenate(right)
        return cls(
            count=len(right),
            exact=float(np.mean([answer.all() for answer in right])),
            per_symbol=float(symbols.mean()) if symbols.size else 1.0,
        )


class Row(Score):
    """The score on random problems of one size."""

    size: int
    adversarial: Score | None = None
    """On the task's hard problems, constants, long runs and lopsided sizes. A file has none."""
    chance: float | None = None
    """For a file: what the commonest of this length's answers would score."""
    members: Score | None = None
    non_members: Score | None = None
    """For a verdict, the random problems of each class, if there are any."""
    note: str | None = None


class Evaluation(BaseModel):
    """The result of `evaluate`: a row of scores for each size."""

    rows: list[Row]
    truth: Literal["solve", "recurrences", "examples"]
    supervision: str
    seed: int


@dataclass(frozen=True)
class Marked:
    """Problems, their true answers, and whether the model gave each symbol of those."""

    problems: list[Problem]
    truths: list[Ints]
    right: list[Bools]
    answers: list[Answer]

    @property
    def is_unreadable(self) -> list[bool]:
        return [bool((answer[0] == UNREADABLE).any()) for answer in self.answers]

    @property
    def score(self) -> Score:
        return Score.of(self.right).model_copy(update={"unreadable": sum(self.is_unreadable)})

    def score_on_verdict(self, verdict: int) -> Score | None:
        """Return the score on the problems with this true verdict, if there are any."""
        some = [r for r, truth in zip(self.right, self.truths, strict=True) if truth[0] == verdict]
        return Score.of(some) if some else None


def mark(model: Model, problems: list[Problem], truths: list[Ints], **how: Any) -> Marked:
    """Run the model on the problems, and compare its answers with `truths`."""
    try:
        answers = model.answers(problems, **how)
    except UndefinedError:
        if not (isinstance(model, AutomatonModel) and model.substrate.program.must_settle):
            raise
        if len(problems) == 1:  # a rule that never settles gives no symbol right
            none = np.full(len(truths[0]), MISSING)
            answers = [unflatten(none, model.signature.outputs, problems[0].sizes)]
        else:
            pairs = zip(problems, truths, strict=True)
            answers = [mark(model, [p], [t], **how).answers[0] for p, t in pairs]
    right = [flatten(answer) == truth for answer, truth in zip(answers, truths, strict=True)]
    return Marked(problems, truths, right, answers)


def try_sizes(model: Model, sizes: Sizes, rng: np.random.Generator, **how: Any) -> None:
    """Run one problem, to meet the model's own limits before many are drawn and solved."""
    model.signature.require_size(sizes)
    with suppress(UndefinedError):
        model.answers([uniform_problem(model.signature, sizes, rng)], **how)


def score_model(
    model: Model,
    sizes: Sequence[int],
    *,
    count: int,
    seed: int,
    progress: Progress = quiet,
    **how: Any,
) -> Evaluation:
    """Score against `solve` if the model has its task, and else the stored recurrences."""
    signature, rng = model.signature, np.random.default_rng(seed)
    if model.task and model.task.examples:
        return _score_examples(model, model.task.examples, sizes, seed, progress=progress, **how)
    if not sizes:
        raise SpacetimeError(
            "give --sizes, or a file of examples with --task (sizes= or task= in Python)"
        )
    if count < 1 or min(sizes) < 1:
        raise SpacetimeError("the count and every size must be at least 1")
    for size in sizes:
        signature.require_size(signature.equal_sizes(size))
        symbols = count * max(signature.symbol_count(signature.equal_sizes(size)), 16)
        limits.require(symbols, 8 * limits.SYMBOLS, f"symbols in {count} problems of size {size}")
        if isinstance(model, AutomatonModel):
            elements = model.substrate.program.element_count(signature.equal_sizes(size))
            what = f"elements to compute for {count} problems of size {size:,}, and the hard ones"
            limits.require(elements * (count + min(count, 24)), limits.EVALUATED_ELEMENTS, what)
    task, rows = model.task or Task.stand_in(signature), []
    true_answers(model, [])
    try_sizes(model, signature.equal_sizes(max(sizes)), np.random.default_rng(0), **how)
    for number, size in enumerate(sizes):
        progress("sizes", number, len(sizes))
        equal = signature.equal_sizes(size)
        fresh = mark(model, *fresh_problems(model, equal, count, rng), progress=progress, **how)
        hard = adversarial_problems(task, size, min(count, 24), rng)
        adversarial = mark(model, hard, true_answers(model, hard), progress=progress, **how)
        rows.append(row := Row(size=size, adversarial=adversarial.score, **dict(fresh.score)))
        if signature.is_recognition:
            row.members, row.non_members = fresh.score_on_verdict(1), fresh.score_on_verdict(0)
            if task.rejects_all(equal):
                row.note = "this length has no member"
            elif not (row.members and row.non_members):
                row.note = "no non-member was drawn" if row.members else "no member was drawn"
    return Evaluation(
        rows=rows,
        truth="solve" if model.task else "recurrences",
        supervision=model.training.supervision,
        seed=seed,
    )


def _score_examples(
    model: Model,
    examples: Examples,
    sizes: Sequence[int],
    seed: int,
    progress: Progress,
    **how: Any,
) -> Evaluation:
    """Score every row, or those of the lengths asked for."""
    by_length, rows = dict[int, list[Batch]](), list[Row]()
    for batch in examples.scored:
        if not sizes or scale(batch.sizes) in sizes:
            by_length.setdefault(scale(batch.sizes), []).append(batch)
    if missing := [size for size in sizes if size not in by_length]:
        raise SpacetimeError(f"no example has size {missing[0]}. Give no sizes, to score them all")
    if not by_length:
        raise SpacetimeError("there is no example to score")
    for length, batches in by_length.items():
        progress("lengths", len(rows), len(by_length))
        marked = mark_batches(model, batches, **how)
        guess = _commonest_share(model.signature, marked)
        rows.append(row := Row(size=length, chance=guess, **dict(marked.score)))
        if model.signature.is_recognition:
            row.members, row.non_members = marked.score_on_verdict(1), marked.score_on_verdict(0)
    return Evaluation(
        rows=rows, truth="examples", supervision=model.training.supervision, seed=seed
    )


def _commonest_share(signature: Signature, marked: Marked) -> float:
    """Return the share of the problems that have the commonest true answer."""
    # As text, since one answer is padded differently where the problems' sizes differ.
    counts = Counter(
        signature.answer_text(unflatten(truth, signature.outputs, problem.sizes))
        for problem, truth in zip(marked.problems, marked.truths, strict=True)
    )
    return max(counts.values()) / counts.total()


def mark_batches(model: Model, batches: Sequence[Batch], **how: Any) -> Marked:
    problems = [problem for batch in batches for problem in batch_problems(model.signature, batch)]
    return mark(model, problems, [row for batch in batches for row in batch.outputs], **how)


def fresh_problems(
    model: Model, sizes: Sizes, count: int, rng: np.random.Generator, held_out: bool | None = None
) -> tuple[list[Problem], list[Ints]]:
    """Return random problems and their answers: by default, held-out ones if training had any."""
    task = model.task or Task.stand_in(model.signature)
    if task.examples:
        rows = [*task.examples.held_out] or task.examples.scored
        size = min({scale(batch.sizes) for batch in rows}, key=lambda n: abs(n - scale(sizes)))
        some = thinned([batch for batch in rows if scale(batch.sizes) == size], count, rng)
        problems = [problem for batch in some for problem in batch_problems(task.signature, batch)]
        return problems, [row for batch in some for row in batch.outputs]
    if held_out is None:
        held_out = model.training.holds_out and sizes == model.training.sizes
    return balanced_problems(
        task, sizes, count, rng, partial(true_answers, model), held_out=held_out
    )


def chance(others: list[Ints], truths: list[Ints]) -> tuple[float, float]:
    """Return the scores of always giving the commonest answer, and each place's commonest symbol.

    The guesses come from `others`, since the commonest of `truths` would score too well.
    """
    ((whole, _),) = Counter(tuple(answer.tolist()) for answer in others).most_common(1)
    rows = np.array([answer for answer in others if len(answer) == len(whole)])
    by_place = [Counter(column).most_common(1)[0][0] for column in rows.T.tolist()]
    first, second = (
        Score.of([truth == np.resize(guess, len(truth)) for truth in truths])
        for guess in (np.array(whole), np.array(by_place))
    )
    return first.exact, second.per_symbol


def solved_task(model: Model) -> Task:
    """Return the model's task or, without one, a task whose `solve` runs its recurrences."""
    if model.task:
        return model.task

    def solve(*inputs: object) -> Any:
        problem = to_problem(model.signature, inputs)
        answer = unflatten(true_answers(model, [problem])[0], task.signature.outputs, problem.sizes)
        return answer[0] if len(answer) == 1 else answer

    task = Task.stand_in(model.signature)
    task.solve = solve
    return task


def true_answers(model: Model, problems: Sequence[Problem]) -> list[Ints]:
    if model.task:
        return [flatten(model.task.answer(problem)) for problem in problems]
    if model.recurrences is None:
        raise SpacetimeError(
            "this model holds no recurrences. "
            "Name its task, function or examples with --task (task= in Python)"
        )
    return recurrence_answers(model.recurrences, problems)


def recurrence_answers(program: Program, problems: Sequence[Problem]) -> list[Ints]:
    """Return the recurrences' answers, compiling a large job. A value out of range is an error."""
    found: dict[int, Ints] = {}
    for group in by_size(problems):
        batch = [problems[number] for number in group]
        sizes = batch[0].sizes
        if program.element_count(sizes) * program.step_count(sizes) * len(batch) < _CHECKED_WORK:
            answers = [flatten(answer) for answer in run_recurrences(program, batch)]
        else:
            rule = compile_rule(split_wide_registers(program))
            inputs = np.stack([problem.flat for problem in batch], 1)
            if check := RangeCheck.of(rule.program, program):
                check.run(sizes, inputs)
            answers = list(run_engine(Substrate(rule.program, "", None, ()), rule, sizes, inputs).T)
        found.update(
            zip(group, program.signature.blanks_last(sizes, np.array(answers)), strict=True)
        )
    return [found[number] for number in range(len(problems))]
