"""From a plain function to a task: call it on trial inputs, and fit a signature to its answers."""

import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from itertools import islice, product
from typing import Any

import numpy as np

from spacetime.core.errors import OutsideDomainError, SpacetimeError, defining_line
from spacetime.core.notation.signatures import Signature
from spacetime.core.sampling import USE_A_SAMPLER, random_problem, uniform_problem
from spacetime.core.system.calls import limiting_calls
from spacetime.core.tasks import Task
from spacetime.problems.calling import FunctionSolve, PlainFunction, Refusals
from spacetime.problems.columns import BadValueError
from spacetime.problems.input_sizes import fit_input_sizes, tied_inputs
from spacetime.problems.parameters import split_settings
from spacetime.problems.results import fit_result
from spacetime.problems.samplers import FunctionSampler, Generate, find_sampler
from spacetime.problems.signatures import signature_to_task, to_signature
from spacetime.problems.trials import Trials

_SLOW_TO_LEARN, _TIMED_SECONDS = 0.005, 3.0
_DRAWN, _ENOUGH = 2000, 16


def function_to_task(
    function: Callable[..., Any], settings: Mapping[str, Any], signature: Signature | None = None
) -> Task:
    """Return the task. With a model's `signature`, the function answers that model's problems."""
    usual, keywords = split_settings(function, settings)
    plain = PlainFunction(function, keywords)
    if signature and len(signature.inputs) == len(plain.inputs):
        plain.use_grids([len(array.shape) == 2 for array in signature.inputs])
    generate = None
    # A model's record names the generator that it was trained with, which may not be at hand.
    with suppress(*[SpacetimeError] if signature else ()):
        generate = find_sampler(function, usual["sample"]) if usual["sample"] else None
    if signature is None:
        with limiting_calls():
            _choose_axes(plain, usual)
            signature = _fitted(plain, usual, generate)
    elif [2 if i.kind == "grid" else 1 for i in plain.inputs] != [
        len(array.shape) for array in signature.inputs
    ]:
        theirs = ", ".join(f"{given.name} ({given.kind})" for given in plain.inputs)
        ours = ", ".join(f"{array.name}{list(array.shape)}" for array in signature.inputs)
        cause = f"{plain.name} takes {theirs}, but the model takes {ours}. "
        cause += "Name the function that the model was trained on"
        raise SpacetimeError(cause, defining_line(function))
    signature = signature.bare()
    task = signature_to_task(signature, solve := FunctionSolve(plain, signature))
    task.sample = generate and FunctionSampler(generate, signature)
    solve.restrict(task.signature)
    return task


def _choose_axes(function: PlainFunction, usual: Mapping[str, Any]) -> None:
    """Make grids of the arrays whose axes are not stated, if the function raises only on lists."""
    if any(given.may_be_grid for given in function.inputs):
        for are_grids in product((False, True), repeat=len(function.inputs)):
            function.use_grids(are_grids)
            draft = tied_inputs(function, usual)
            problem = uniform_problem(draft, draft.equal_sizes(3), np.random.default_rng(0))
            with suppress(SpacetimeError):
                function.results(draft, [values.tolist() for values in problem.inputs])
                return
        function.use_grids([False] * len(function.inputs))


def _fitted(
    function: PlainFunction, usual: Mapping[str, Any], generate: Generate | None
) -> Signature:
    draft = fit_input_sizes(function, usual, generate)
    function.refusals = Refusals()  # those so far may have been of lengths that must be equal
    trials = Trials(function, draft, generate and FunctionSampler(generate, draft))
    every = trials.answered + trials.magnified
    count, outputs = len(every[0].results), []
    for trial in (trial for trial in every if len(trial.results) != count):
        what = f"returned {len(trial.results)} values, and other calls returned {count}. "
        what += "If a tuple is one answer, annotate the result, as in -> tuple[int, ...]"
        raise function.fault(draft, trial.inputs, what)
    for place in range(count):
        name = "result" if count == 1 else f"result_{place + 1}"
        name = f"{name}_" if any(array.name == name for array in draft.inputs) else name
        try:
            outputs.append(fit_result(name, place, trials, usual))
        except BadValueError as error:
            what = f"gives a bad answer: {error.cause}"
            if ". " not in error.cause:
                what += ". Return one type throughout, or raise ValueError where there is no answer"
            raise function.fault(draft, every[error.row].inputs, what) from None
    return to_signature([(array, draft.styles[array.name]) for array in draft.inputs], outputs)


def is_partial(task: Task) -> bool:
    """Return whether the task is a function that is known to raise on some inputs."""
    return isinstance(task.total_solve, FunctionSolve) and task.signature.domain is not None


def require_drawable(task: Task, size: int) -> None:
    """Refuse a function that raises on nearly all the inputs of about this size that are drawn."""
    if not isinstance(solve := task.total_solve, FunctionSolve) or not is_partial(task):
        return
    signature, rng = task.signature, np.random.default_rng(0)
    nearby = (signature.equal_sizes(max(size - turn % 4, 1)) for turn in range(_DRAWN))
    admitted = filter(signature.admits, (random_problem(task, sizes, rng) for sizes in nearby))
    with limiting_calls():
        count = len(list(islice(admitted, _ENOUGH)))
    if count < _ENOUGH:
        advice = "Its sampler must draw inputs that it answers" if task.sample else USE_A_SAMPLER
        raise SpacetimeError(
            f"{task.name} answered {count} of {_DRAWN:,} random inputs of about size {size}, which "
            f"is too few to learn from. For one, {solve.function.refusals.example}. {advice}",
            defining_line(solve),
        )


def require_quick(task: Task, size: int) -> None:
    """Refuse a function that would take too long over the answers that a layout search needs."""
    if not isinstance(solve := task.total_solve, FunctionSolve):
        return
    sizes, rng, timed = task.signature.equal_sizes(size), np.random.default_rng(0), list[Any]()
    with limiting_calls():
        while len(timed) < 15 and sum(seconds for seconds, _ in timed) < _TIMED_SECONDS:
            problem, start = random_problem(task, sizes, rng), time.monotonic()
            with suppress(OutsideDomainError):
                task.answer(problem)
            timed.append((time.monotonic() - start, [v.tolist() for v in problem.inputs]))
    seconds, inputs = sorted(timed)[len(timed) // 2]
    if seconds > _SLOW_TO_LEARN:
        what = (
            f"takes {1000 * seconds:,.0f} ms, which is too slow: learning asks for about 100,000 "
            "answers. Try a smaller training size, or write fewer with sample and train on those"
        )
        raise solve.function.fault(task.signature, inputs, what)
