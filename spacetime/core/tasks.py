"""A task: what is computed, optionally how, and the ways to lay it out."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, final

import numpy as np

from spacetime.core.conversion import to_problem
from spacetime.core.descriptions import Description, checked_legend
from spacetime.core.errors import (
    MisfitError,
    OutsideDomainError,
    SpacetimeError,
    blame,
    blaming,
    calling_scope,
    defining_line,
    shorten,
)
from spacetime.core.examples import Examples
from spacetime.core.notation.arrays import Array, positions
from spacetime.core.notation.domains import Domain
from spacetime.core.notation.expressions import Expr, Symbol
from spacetime.core.notation.programs import definitions_to_program
from spacetime.core.notation.reference import run_recurrences
from spacetime.core.notation.signatures import Answer, Problem, Signature, flatten, flatten_each
from spacetime.core.samplers import call_with_sizes, drawn_problems
from spacetime.core.solving import result_to_answer, solve_in_bulk
from spacetime.core.space.encodings import Encoding
from spacetime.core.space.layouts import Layout
from spacetime.core.space.validation import check_encodings
from spacetime.core.system.budget import check_budgets
from spacetime.core.system.calls import call
from spacetime.core.types import Bools, Ints, Sizes


@final
class Task:
    """A function of symbol arrays, with the ways to lay it out and, if you like, an algorithm.

    `solve` is the ground truth, in plain Python on lists of integers. Outputs with definitions
    give the task an algorithm, its `program`; without them it is a black box. With `solve=None`,
    the definitions are the truth. The first of the
    `encodings` is the baseline. `sample(rng, n, ...)` draws one tuple of inputs, and
    `hard(n, ...)` lists tuples that chance would miss. `steps` counts ticks, where `previous` is
    read. `show` is `symbols`, `number`, `verdict`, `blanks` or `signed`, for all arrays or by name.
    The last value of an output with blanks stands for no symbol, wherever it is. A signed output is
    a number's digits, and then 1 for a minus. For a verdict,
    `has_member(n, ...)` says whether any input of those sizes is accepted. `chain(*inputs)` gives
    the tokens of a chain of thought, and each of `intermediates` a number for every output symbol.
    `domain` says which inputs a user may ask about: a `Domain`, or a function of the inputs.
    `solve` must still answer the others, in any way, since searches and learners change one symbol
    at a time. `claim` is an equation among the numbers, such as "p == a * b", for `verify` to
    prove. `legend` tells a page's reader what arrays and symbols mean, as in `{"#": "wall"}`.

    `signature` holds the inputs and outputs, and `encoding(name)` finds an encoding.

    >>> n, i = symbols("n i")
    >>> x, y = Array("x", 2, n), Array("y", 2, n)
    >>> y[i] = x[i - 1]
    >>> line = Layout("line", Box(n), x[i].at(i), y[i].at(i))
    >>> Task([x], [y], lambda x: [0, *x][:-1], encodings=[line])
    <Task task: x[n] -> y[n], on line>
    """

    def __init__(
        self,
        inputs: Sequence[Array],
        outputs: Sequence[Array],
        solve: Callable[..., Any] | None,
        *,
        encodings: Sequence[Encoding] = (),
        sample: Callable[..., Any] | None = None,
        hard: Callable[..., Iterable[Any]] | None = None,
        has_member: Callable[..., bool] | None = None,
        chain: Callable[..., Iterable[object]] | None = None,
        intermediates: Mapping[str, Callable[..., Sequence[float]]] | None = None,
        steps: Expr | int | None = None,
        show: str | Mapping[str, str] = "symbols",
        domain: Domain | Array | Callable[..., object] | None = None,
        claim: str | None = None,
        legend: Mapping[str, str] | None = None,
    ) -> None:
        if not isinstance(claim, str | None):
            raise SpacetimeError(f'claim is text such as "p == a * b", not `{claim}`')
        self.claim = claim
        self.signature: Signature = Signature(inputs, outputs, show)
        self._unrestricted = Signature(inputs, outputs, show)
        ticks = None if steps is None else positions([steps], "steps")[0]
        if ticks is not None:
            self.signature.check_sizes(ticks.symbols, "steps")
        self.steps, self.program = ticks, definitions_to_program(self.signature, ticks)
        if solve is None and self.program:
            solve = self._run_recurrences
        if not callable(solve):
            raise SpacetimeError(f"solve must be a function, not `{solve}`")
        if domain is not None:
            domain = Domain(domain) if isinstance(domain, Array) else domain
            if not callable(domain):
                raise SpacetimeError(f"domain must be a function or a Domain, not `{domain}`")
            own = domain.of(self.signature) if isinstance(domain, Domain) else domain
            self.signature.domain = own
            solve = _Restricted(solve, self.signature)
        self.on_answers: Callable[[Ints], None] = lambda inputs: None
        """Called with the rows of symbols that `solve` is about to answer."""
        if has_member and not self.signature.is_recognition:
            raise SpacetimeError("has_member goes with one output, shown as a verdict")
        self.solve, self.sample, self.hard, self.has_member = solve, sample, hard, has_member
        self.chain, self.intermediates = chain, dict(intermediates or {})
        check_encodings(self.signature, encodings)
        self.encodings = tuple(encodings)
        self.variables = {k: v for k, v in calling_scope().items() if isinstance(v, Array | Symbol)}
        """What the file calls its arrays and symbols, so that source can be written for it."""
        self.name, self.summary, self.legend = "task", "", checked_legend(legend or {})
        self.language = ""
        """The grammar or the pattern whose words the task accepts, as it was written."""
        self.file: Path | None = None
        """The file from which the task was loaded, unless the task is bundled."""
        self.settings: dict[str, Any] = {}
        self.grammar: Any = None
        """The grammar whose words the task accepts, if `recognition` made the task."""
        self.graph: Any = None
        """For a task on graphs, that task. This one is then its adjacency matrix in a line."""
        self.recipe: tuple[str, dict[str, Any]] | None = None
        """The bundled task, and its keywords, that would make this one again."""
        self.examples: Examples | None = None
        """The rows, if the task is a file of examples. `solve` answers only the training rows."""
        self.readings: Callable[[], Sequence[Callable[[], Task]]] | None = None
        """For a file with one text as its input, lists the ways to part it, the likeliest first."""
        self.in_symbols: Callable[[], Task] | None = None
        """For a function read as giving integers, loads it again with finitely many symbols."""

    @property
    def description(self) -> Description:
        return Description(summary=self.summary, language=self.language, legend=self.legend)

    @property
    def has_own_solve(self) -> bool:
        """Whether there is a truth besides the recurrences."""
        return getattr(self.total_solve, "__func__", None) is not Task._run_recurrences

    def _run_recurrences(self, *inputs: object) -> Any:
        assert self.program is not None
        (answer,) = run_recurrences(self.program, [to_problem(self._unrestricted, inputs)])
        return answer[0].tolist() if len(answer) == 1 else [values.tolist() for values in answer]

    @classmethod
    def stand_in(cls, signature: Signature) -> "Task":
        """Return a task with no answers, to draw problems for a model whose task is missing."""
        bare = signature.bare()
        return cls(bare.inputs, bare.outputs, lambda *_: None, show=signature.styles)

    def black_box(self) -> "Task":
        """The same task with nothing of its algorithm: no definition, and no working array."""
        box = Task.stand_in(self.signature)
        box.name, box.sample, box.hard = self.name, self.sample, self.hard
        box.solve, box.has_member, box.variables = self.total_solve, self.has_member, {}
        box.steps, rows = self.steps, self.examples
        box.examples = rows and Examples(rows.training, repeated=rows.repeated)
        box.encodings = tuple(
            e.of_only(box.signature.arrays) if isinstance(e, Layout) else e for e in self.encodings
        )
        return box

    def for_tokens(self, user: str) -> "Task":
        """Return the task over finite alphabets, or raise an error that says `user` needs them."""
        if self.signature.is_finite:
            return self
        cause = f"{user} needs finitely many symbols, and {self.name} "
        other = "The default learner, nca, takes integers as they are"
        if not all(array.alphabet.is_finite for array in self.signature.inputs):
            raise SpacetimeError(
                f"{cause}takes integers with no bound. Give them a range, which for a function is "
                f"--set values=-9..9 (a setting in Python). {other}"
            )
        if self.in_symbols is None:
            raise SpacetimeError(f"{cause}gives integers with no bound. Give them a range. {other}")
        try:
            return self.in_symbols()
        except SpacetimeError as error:
            cause += f"gives integers with no bound: {error.cause}. {other}"
            raise SpacetimeError(cause, error.place) from None

    @property
    def total_solve(self) -> Callable[..., Any]:
        """`solve` as it was given, which answers outside the domain too."""
        return self.solve.__wrapped__ if isinstance(self.solve, _Restricted) else self.solve

    @property
    def arrays(self) -> tuple[Array, ...]:
        return self.program.arrays if self.program else self.signature.arrays

    def encoding(self, name: str) -> Encoding:
        """Return the encoding of this name."""
        for encoding in self.encodings:
            if encoding.name == name:
                return encoding
        known = ", ".join(encoding.name for encoding in self.encodings) or "none"
        raise SpacetimeError(f"{self.name} has no encoding named {name!r}; it has {known}")

    def answer(self, problem: Problem) -> Answer:
        """Call `solve`, and check what it returns."""
        self.on_answers(problem.flat[None])
        try:
            result = call("solve", self.total_solve, [values.tolist() for values in problem.inputs])
        except (Exception, SystemExit) as error:
            raise blame(error, f"on the input {self._describe(problem)}, solve") from error
        try:
            return result_to_answer(self.signature, problem.sizes, result)
        except SpacetimeError as error:
            raise MisfitError(
                f"solve returned {shorten(repr(result))} on the input {self._describe(problem)}: "
                + error.cause,
                defining_line(self.solve),
            ) from None

    def answers(self, sizes: Sizes, inputs: Ints) -> Ints:
        """Return the answers (problems, symbols) to these inputs (problems, symbols)."""
        signature = self.signature
        self.on_answers(inputs)
        if self.program and not self.has_own_solve:
            found = run_recurrences(self.program, Problem.of_rows(signature, sizes, inputs))
            return signature.blanks_last(sizes, flatten_each(found))
        with suppress(Exception, SystemExit):  # `answer` converts any result, or explains the fault
            return solve_in_bulk(signature, self.total_solve, sizes, inputs)
        rows = []
        for problem in Problem.of_rows(signature, sizes, inputs):
            check_budgets()
            rows.append(flatten(self.answer(problem)))
        return np.array(rows)

    def answered(self, sizes: Sizes, inputs: Ints) -> tuple[Ints, Bools]:
        """Return `answers`, and whether each row has one. A row that a function refuses has 0s."""
        with suppress(OutsideDomainError):
            if len(inputs):
                return self.answers(sizes, inputs), np.ones(len(inputs), bool)
        width = sum(array.count(sizes) for array in self.signature.outputs)
        outputs, is_answered = np.zeros((len(inputs), width), np.int64), np.zeros(len(inputs), bool)
        for number, problem in enumerate(Problem.of_rows(self.signature, sizes, inputs)):
            check_budgets()
            with suppress(OutsideDomainError):
                outputs[number], is_answered[number] = flatten(self.answer(problem)), True
        return outputs, is_answered

    def _describe(self, problem: Problem) -> str:
        return self.signature.describe(self.signature.inputs, problem.inputs)

    def sampled(self, sizes: Sizes, rng: np.random.Generator) -> Problem | None:
        """Return a problem from the task's sampler, or None if it has no sampler."""
        if (sample := self.sample) is None:
            return None
        with blaming("sample", sample):
            drawn = call_with_sizes("sample", sample, sizes, rng)
        return drawn_problems(self._unrestricted, "sample", sample, [drawn])[0]

    def hard_problems(self, sizes: Sizes) -> list[Problem]:
        if (hard := self.hard) is None:
            return []
        with blaming("hard", hard):
            drawn = list(call_with_sizes("hard", hard, sizes))
        return drawn_problems(self._unrestricted, "hard", hard, drawn)

    def rejects_all(self, sizes: Sizes) -> bool:
        """Return whether `has_member` says that no input of these sizes is accepted."""
        if self.has_member is None:
            return False
        with blaming("has_member", self.has_member):
            return not call_with_sizes("has_member", self.has_member, sizes)


class _Restricted:
    """A `solve` that refuses inputs outside the domain."""

    def __init__(self, solve: Callable[..., Any], signature: Signature) -> None:
        self.__wrapped__, self._signature = solve, signature

    def __call__(self, *inputs: object) -> Any:
        to_problem(self._signature, inputs)
        return self.__wrapped__(*inputs)
