"""Verify a decoder: try it on every window that occurs, and verify the automaton that it is."""

from collections.abc import Callable
from itertools import product

import numpy as np

from spacetime.automata.rules import compile_rule
from spacetime.core.conversion import line_to_fields, problem_to_line, to_problem
from spacetime.core.empty_inputs import every_zeros
from spacetime.core.errors import TooLargeError
from spacetime.core.examples import distinct_rows
from spacetime.core.mutation import uniform_rows
from spacetime.core.notation.signatures import Problem, flatten
from spacetime.core.pictures import varied_rows
from spacetime.core.sampling import mixed_problems
from spacetime.core.space.layouts import Layout
from spacetime.core.tasks import Task
from spacetime.core.types import Ints, Progress, Sizes, describe_sizes
from spacetime.decoding.greedy import GreedyDecoder
from spacetime.decoding.nets import UserNet
from spacetime.decoding.proving.answers import AnswerSteps
from spacetime.decoding.proving.ledger import WindowLedger
from spacetime.decoding.proving.registers import RegisterSteps
from spacetime.decoding.proving.steps import Shapes, Steps
from spacetime.decoding.scratchpads import ScratchpadWriter
from spacetime.decoding.scripts import NOTHING, AnswerWriter
from spacetime.proofs.provers import NoProofError
from spacetime.training.assembly import rule_to_model
from spacetime.training.models import Model, Network
from spacetime.training.trained import Trained
from spacetime.training.verification import Verification

_SMALL, _LARGE, _LONG, _FIRST_SYMBOLS, _DOUBLINGS = 4, 12, 200, 8000, 5
_TRIED = 8
_SELDOM = 0.002
"""Before the last size, it stops once fewer than this share of the steps have new windows."""


def verify_decoder(
    model: Network,
    decoder: GreedyDecoder,
    verify: Callable[[Model], Verification],
    progress: Progress,
) -> Verification:
    """Return the result for the net. `verify` gives that of an automaton, or of a black box."""
    trial = _DecoderCheck(model, decoder, progress)
    try:
        with trial.net.evaluating():
            found = trial.run(verify)
    except (NoProofError, TooLargeError) as error:
        found = verify(model)
        if found.status == "tested":
            found.obstacles = [error.cause if isinstance(error, TooLargeError) else str(error)]
    trial.ledger.report(found)
    return found


class _DecoderCheck:
    def __init__(self, model: Network, decoder: GreedyDecoder, progress: Progress) -> None:
        assert model.task is not None
        self.model, self.decoder, self.progress = model, decoder, progress
        self.tokeniser, self.writer = decoder.tokeniser, decoder.tokeniser.writer
        self.task: Task = model.task
        self.net, self.rng = UserNet(decoder.net, decoder.vocabulary), np.random.default_rng(0)
        self.ledger = WindowLedger(self.net, self.tokeniser)

    def _steps(self) -> Steps:
        if not self.decoder.is_local or self.tokeniser.has_plain_positions:
            raise NoProofError(
                "without the layout's mask and positions, a step has no finite window"
            )
        if not (isinstance(layout := self.writer.encoding, Layout) and layout.spacetime.is_plain):
            raise NoProofError(f"the windows of {layout.name} may differ from size to size")
        if isinstance(self.writer, ScratchpadWriter):
            return RegisterSteps(self.tokeniser, self.writer)
        assert isinstance(self.writer, AnswerWriter)
        if self.task.examples:
            raise NoProofError("a file of examples cannot say what each window should give")
        return AnswerSteps(self.tokeniser, self.writer)

    def _sizes(self) -> list[Sizes]:
        """Return all the small sizes, and then two larger ones, of which the last is the usual."""
        signature = self.task.signature
        is_wide = any(len(array.shape) > 1 for array in self.writer.arrays)
        small = sorted(product(range(1, _SMALL + 1), repeat=len(signature.sizes)), key=sum)
        large = _LARGE // (1 + is_wide)
        uneven = [
            [large if k == long else 2 for k in range(len(small[0]))]
            for long in range(len(small[0]))
        ]
        every = [*small, *uneven, [large - 1] * len(small[0]), [large] * len(small[0])]
        return [dict(zip(signature.sizes, some, strict=True)) for some in every]

    def run(self, verify: Callable[[Model], Verification]) -> Verification:
        self.steps, sizes = self._steps(), self._sizes()
        self.ledger.shapes, suspects = Shapes(self.steps, sizes), list[Problem]()
        for number, own in enumerate(sizes):
            self.progress("sizes whose windows are tried", number, len(sizes))
            suspects += self._saturate(own, is_last=own is sizes[-1])
        if suspects and isinstance(self.steps, AnswerSteps) and (found := self._refuted(suspects)):
            return found
        substrate = self.steps.close(self.ledger.decide)
        if self.ledger.has_a_wrong_window:
            if found := self._refuted(suspects):
                return found
            raise NoProofError(
                "the net is wrong on some windows, which may never occur or never matter"
            )
        facts = {"supervision": self.model.training.supervision, "seed": 0}
        twin = rule_to_model(
            self.task, Trained.of(self.model), substrate, compile_rule(substrate.program), facts
        )
        twin.origin.unanswered = every_zeros(self.task.signature)
        twin.placement = self.steps.placement
        found = verify(twin)
        if found.counterexample is not None:
            signature = self.task.signature
            problem = to_problem(signature, line_to_fields(signature, found.counterexample))
            self._observe(problem.sizes, problem.flat[None])
            self._require_alike(twin, [problem])
        return found if found.status == "refuted" else self._carried_over(found, twin, sizes[-1])

    def _saturate(self, sizes: Sizes, *, is_last: bool) -> list[Problem]:
        """Observe more and more problems of these sizes, while they bring new windows."""
        count, suspects = _FIRST_SYMBOLS // max(len(self.tokeniser.line(sizes).queries), 1) + 4, []
        # A scratchpad's windows are all listed later, with their right codes.
        for turn in range(_DOUBLINGS + 3 * is_last if isinstance(self.steps, AnswerSteps) else 1):
            known = len(self.ledger)
            suspects += self._observe(sizes, self._drawn(sizes, count << turn))
            if len(self.ledger) - known <= (not is_last) * _SELDOM * (_FIRST_SYMBOLS << turn):
                break
        return suspects

    def _drawn(self, sizes: Sizes, count: int) -> Ints:
        problems = mixed_problems(self.task, sizes, min(count, 64), self.rng)
        rows = [p.flat for p in problems if p.sizes == sizes and self.task.signature.admits(p)]
        if self.task.signature.domain is None:
            signature = self.task.signature
            rows += [
                *uniform_rows(signature, sizes, count, self.rng),
                *varied_rows(signature, sizes, count // 8, self.rng),
            ]
        inputs = np.array(rows, np.int64).reshape(
            len(rows), self.task.signature.symbol_count(sizes)
        )
        return inputs[distinct_rows(inputs)[0]]

    def _observe(self, sizes: Sizes, inputs: Ints) -> list[Problem]:
        """Try the windows of these problems' true lines. Return some that have a wrong one."""
        outputs = None
        if isinstance(self.writer, AnswerWriter):
            outputs, is_answered = self.task.answered(sizes, inputs)
            inputs, outputs = inputs[is_answered], outputs[is_answered]
        script, (kinds, ports) = self.tokeniser.line(sizes).script, self.steps.ports(sizes)
        if not len(inputs):
            return []
        fed, wanted = self.writer.written(
            sizes, inputs, outputs, np.zeros(len(inputs), bool), self.rng
        )
        given = self.writer.given_codes(sizes, inputs)[:, script.given]
        codes, failing = np.hstack([given, fed, np.full((len(fed), 1), NOTHING)]), list[int]()
        for kind in np.unique(kinds).tolist():
            own = np.flatnonzero(kinds == kind)
            markers = np.broadcast_to(script.markers[own], (len(codes), len(own)))
            rows = np.dstack([markers, codes[:, ports[own]], wanted[:, own]]).reshape(
                -1, ports.shape[1] + 2
            )
            rows = rows[first := distinct_rows(rows)[0]]
            self.steps.seen.append((kind, rows[:, :-1]))
            is_wrong = (self.ledger.decide(kind, rows[:, :-1], rows[:, -1]) != rows[:, -1]) & (
                rows[:, -1] >= 0
            )
            failing += (first[is_wrong] // len(own)).tolist()
        return Problem.of_rows(self.task.signature, sizes, inputs[failing[:_TRIED]])

    def _refuted(self, suspects: list[Problem]) -> Verification | None:
        signature = self.task.signature
        for problem in suspects[: _TRIED * _TRIED]:
            (answer,), truth = self.model.answers([problem]), self.task.answer(problem)
            if (flatten(answer) != flatten(truth)).any():
                return Verification(
                    status="refuted",
                    counterexample=problem_to_line(signature, problem),
                    answer=signature.answer_text(answer),
                    expected=signature.answer_text(truth),
                    supervision=self.model.training.supervision,
                )
        return None

    def _require_alike(self, twin: Model, problems: list[Problem]) -> None:
        ours, theirs = (
            [flatten(a).tolist() for a in m.answers(problems)] for m in (self.model, twin)
        )
        if ours != theirs or not self.decoder.has_decoded_by_windows:
            raise NoProofError("the net's steps depend on more than their windows")

    def _carried_over(self, found: Verification, twin: Model, usual: Sizes) -> Verification:
        """Return the automaton's result as the net's, if the net treats all places alike."""
        is_wide = any(len(array.shape) > 1 for array in self.writer.arrays)
        sizes = usual if is_wide else self.task.signature.equal_sizes(_LONG)
        self._require_alike(
            twin, Problem.of_rows(self.task.signature, sizes, self._drawn(sizes, 2))
        )
        is_steady, measured = self.ledger.steadiness(self.rng)
        if not is_steady:
            found.status, found.assumptions = "tested", []
            found.obstacles.append(f"its place in the line may decide a step: {measured}")
        if found.status == "tested":
            found.covered = [
                f"the net was right on every window that was seen, of {len(self.ledger):,}"
            ]
            return found
        found.evidence = None  # a certificate would be of the table, and not of the net
        found.assumptions = [
            text for text in found.assumptions if not text.startswith("no input has ")
        ]
        found.covered.insert(
            0,
            f"the net was run on all {len(self.ledger):,} windows that can occur, and what follows "
            "is of the automaton that its choices make",
        )
        found.covered.append(
            f"the net itself gave that automaton's answers at {describe_sizes(sizes)}"
        )
        found.assumptions += [
            "no input is empty, and the net is decoded as Format.wrap does, in its present type",
            "a step's tokens lie at the same distances at every size, as they do up to "
            + describe_sizes(usual),
            f"neither rounding nor a window's place in the line changes a step: {measured}",
        ]
        return found
