"""From a plain function to a task: call it on trial inputs, and fit a signature to its answers."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice, product
from typing import Any

import numpy as np

from spacetime.core.errors import SpacetimeError, defining_line, shorten
from spacetime.core.examples import scale
from spacetime.core.notation.signatures import Problem, Signature
from spacetime.core.sampling import every_problem, structured_problems, uniform_problem
from spacetime.core.system.budget import Budget
from spacetime.core.system.calls import describe_call, limiting_calls
from spacetime.core.tasks import Task
from spacetime.core.types import Sizes
from spacetime.problems.calling import FunctionSolve, PlainFunction
from spacetime.problems.columns import BadValueError, Column, guess_kind
from spacetime.problems.input_sizes import fit_input_sizes, tied_inputs
from spacetime.problems.parameters import split_settings, symbol_list
from spacetime.problems.signatures import (
    Values,
    fit_output,
    signature_to_task,
    to_signature,
)

_SMALL, _LARGE = (1, 2, 3, 4, 5, 6), (8, 11, 16, 24, 32, 47, 64, 128, 256, 512)
_SLOW_CALL, _SLOW_TO_LEARN, _SMALL_SECONDS, _LARGE_SECONDS = 0.25, 0.005, 3.0, 1.0
_MOST_SYMBOLS, _REPEATED = 4096, 200


@dataclass(frozen=True)
class _Call:
    sizes: Sizes
    inputs: list[Any]
    results: list[Any]


def function_to_task(
    function: Callable[..., Any], settings: Mapping[str, Any], signature: Signature | None = None
) -> Task:
    """Return the task. With a model's `signature`, the function answers that model's problems."""
    usual, keywords = split_settings(function, settings)
    plain = PlainFunction(function, keywords)
    if signature and len(signature.inputs) == len(plain.inputs):
        plain.use_grids([len(array.shape) == 2 for array in signature.inputs])
    if signature is None:
        with limiting_calls():
            _choose_axes(plain, usual)
            signature = _fitted(plain, usual)
    elif [2 if i.kind == "grid" else 1 for i in plain.inputs] != [
        len(array.shape) for array in signature.inputs
    ]:
        theirs = ", ".join(f"{given.name} ({given.kind})" for given in plain.inputs)
        ours = ", ".join(f"{array.name}{list(array.shape)}" for array in signature.inputs)
        cause = f"{plain.name} takes {theirs}, but the model takes {ours}"
        raise SpacetimeError(cause, defining_line(function))
    signature = signature.bare()
    return signature_to_task(signature, FunctionSolve(plain, signature))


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


def _fitted(function: PlainFunction, usual: Mapping[str, Any]) -> Signature:
    draft = fit_input_sizes(function, usual)
    trials = _trials(function, draft)
    _require_deterministic(function, draft, trials)
    sizes = {name: np.array([trial.sizes[name] for trial in trials]) for name in draft.sizes}
    count, outputs = len(trials[0].results), []
    for trial in (trial for trial in trials if len(trial.results) != count):
        what = f"returned {len(trial.results)} values, and other calls returned {count}. "
        what += "If a tuple is one answer, annotate the result, as in -> tuple[int, ...]"
        raise function.fault(draft, trial.inputs, what)
    for place in range(count):
        name = "result" if count == 1 else f"result_{place + 1}"
        name = f"{name}_" if any(array.name == name for array in draft.inputs) else name
        results = [trial.results[place] for trial in trials]
        column = Column(name, guess_kind(results, len(results)), usual["base"])
        try:
            column.add(results)
            outputs.append(fit_output(column, sizes, _output_values(column, trials, usual)))
        except BadValueError as error:
            what = f"gives a bad answer: {error.cause}"
            raise function.fault(draft, trials[error.row].inputs, what) from None
    return to_signature([(array, draft.styles[array.name]) for array in draft.inputs], outputs)


def _problems(draft: Signature, sizes: Sizes, count: int) -> Iterator[Problem]:
    rng = np.random.default_rng(list(sizes.values()))
    drawn = (uniform_problem(draft, sizes, rng) for _ in range(count))
    structured = structured_problems(draft, sizes, rng)
    return iter(every_problem(draft, sizes, 2 * count) or chain(islice(structured, count), drawn))


def _trials(function: PlainFunction, draft: Signature) -> list[_Call]:
    """Call it on ever larger inputs. A function may refuse the empty input, and long ones."""
    trials, start = list[_Call](), time.monotonic()

    def try_sizes(scales: Sequence[int], count: int) -> None:
        sizes = dict(zip(draft.sizes, scales, strict=True))
        if draft.symbol_count(sizes) <= _MOST_SYMBOLS:
            trials.extend([_trial(function, draft, p) for p in _problems(draft, sizes, count)])

    for scales in sorted(product(_SMALL, repeat=len(draft.sizes)), key=sum):
        is_late = time.monotonic() - start > _SMALL_SECONDS
        try_sizes(scales, 1 if is_late else 64 // max(len(scales), 1) ** 3)
    is_number = any(given.kind in ("number", "grid") for given in function.inputs)
    # A grid with no rows does not show its width.
    gives_grid = any(guess_kind([result], 1) == "grid" for result in trials[-1].results)
    empty = [s for s in product((0, 2), repeat=len(draft.sizes)) if 0 in s]
    empty = [] if is_number or gives_grid else empty
    large = [[size] * len(draft.sizes) for size in _LARGE]
    if len(draft.sizes) > 1:
        lopsided = product(_LARGE[:4], draft.sizes)
        large += [[size if name == long else 2 for name in draft.sizes] for size, long in lopsided]
    with Budget(_LARGE_SECONDS).spending():
        for some in (*empty, *sorted(large, key=sum)):
            try:
                try_sizes(some, 12)
            except SpacetimeError:
                if all(some):
                    break
    return trials


def _trial(function: PlainFunction, draft: Signature, problem: Problem) -> _Call:
    inputs, waited = [values.tolist() for values in problem.inputs], time.monotonic()
    results = function.results(draft, inputs)
    if (seconds := time.monotonic() - waited) > _SLOW_CALL:
        waited = time.monotonic()  # once more, since a first call may import or compile
        function.results(draft, inputs)
        if (seconds := min(seconds, time.monotonic() - waited)) > _SLOW_CALL:
            what = f"takes {seconds:.2f} s, which is too slow: thousands of answers are needed"
            raise function.fault(draft, inputs, what)
    most = 16 * (problem.flat.size + 4) ** 2
    for result in results:
        if not isinstance(result, int | str | list):
            what = f"returned {shorten(repr(result))}. An answer is an int, a bool, a str or a list"
            raise function.fault(draft, inputs, what)
        if (result.bit_length() // 4 if isinstance(result, int) else len(result)) > most:
            what = f"returned over {most:,} symbols. An answer may grow only as the input's square"
            raise function.fault(draft, inputs, what)
    return _Call(problem.sizes, inputs, results)


def require_quick(task: Task, size: int) -> None:
    """Refuse a function that would take too long over the answers that a layout search needs."""
    if not isinstance(solve := task.total_solve, FunctionSolve):
        return
    sizes, rng, timed = task.signature.equal_sizes(size), np.random.default_rng(0), list[Any]()
    with limiting_calls():
        while len(timed) < 15 and sum(seconds for seconds, _ in timed) < _SMALL_SECONDS:
            problem, start = uniform_problem(task.signature, sizes, rng), time.monotonic()
            task.answer(problem)
            timed.append((time.monotonic() - start, [v.tolist() for v in problem.inputs]))
    seconds, inputs = sorted(timed)[len(timed) // 2]
    if seconds > _SLOW_TO_LEARN:
        what = (
            f"takes {1000 * seconds:,.0f} ms, which is too slow: learning asks for about 100,000 "
            "answers. Try a smaller training size, or write fewer with sample and train on those"
        )
        raise solve.function.fault(task.signature, inputs, what)


def _require_deterministic(function: PlainFunction, draft: Signature, trials: list[_Call]) -> None:
    with Budget(_LARGE_SECONDS).spending():
        for number in np.random.default_rng(0).permutation(len(trials))[:_REPEATED]:
            if (again := function.results(draft, trials[number].inputs)) != trials[number].results:
                first, second = (
                    shorten(describe_call("", results)[1:-1])
                    for results in (trials[number].results, again)
                )
                what = f"is not deterministic: it returned {first}, and then {second}"
                raise function.fault(draft, trials[number].inputs, what)


def _output_values(column: Column, trials: list[_Call], usual: Mapping[str, Any]) -> Values | None:
    """Return the alphabet that is set for the output, if one is. Endless values are an error."""
    if usual["output_symbols"] and column.kind not in ("number", "verdict"):
        listed = symbol_list(usual["output_symbols"], are_words=column.kind != "word")
        if column.is_text:
            return listed
        try:
            return range(min(0, *map(int, listed)), max(map(int, listed)) + 1)
        except ValueError:
            raise SpacetimeError(f"output_symbols must be integers, as {column.name} has") from None
    if column.kind in ("list", "grid") and column.codes.size:
        scales = np.repeat([scale(trial.sizes) for trial in trials], np.diff(column.starts))
        heights = np.abs(column.codes.astype(np.int64))
        if heights.max() > max(1.5 * heights[2 * scales <= scales.max()].max(initial=0), 32):
            cause = f"{column.name} holds {heights.max()}, and its values grow with the input. "
            cause += "They must come from a finite alphabet: take a remainder, or return digits"
            raise BadValueError(
                cause, int(np.searchsorted(column.starts, heights.argmax(), "right")) - 1
            )
    return None
