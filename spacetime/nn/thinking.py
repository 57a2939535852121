"""Train a decoder on lines. The four learners differ only in their `Course`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Literal

import numpy as np
import torch
from torch import Tensor, nn

from spacetime.core import limits
from spacetime.core.errors import SpacetimeError
from spacetime.core.notation.signatures import Signature
from spacetime.core.space.encodings import Encoding
from spacetime.nn.decoder import ANSWER, UNKNOWN, Decoder, Vocabulary
from spacetime.nn.lines import Lines, Supply, read_lines
from spacetime.nn.loop import Schedule, optimize, reproducibly
from spacetime.nn.modules import built, quickly, rebuilt, require_positive
from spacetime.supervision.learners import ProblemLearner
from spacetime.supervision.problem_sets import ProblemSet

_PRESETS: dict[str, dict[str, Any]] = {
    "cpu": {"size": 3, "width": 96, "batch": 64, "rate": 1.5e-3, "steps": 40_000},
    # 13 epochs of 808,000 lines.
    "paper": {"size": 4, "width": 768, "batch": 32, "rate": 5e-5, "steps": 328_250},
}
_IGNORED = -100


@dataclass(frozen=True)
class Reading:
    """One pass of the decoder, at the positions that have a target."""

    errors: Tensor
    """(lines, positions), 0 past a line's end."""
    is_right: Tensor
    """(lines,)"""
    answers: Tensor
    """(lines, outputs): the positions that give the answer."""
    heads: Tensor
    """Of the last layer."""
    count: int


class Course(nn.Module):
    """The decoder, and whatever else changes while it is trained."""

    def __init__(self, net: Decoder) -> None:
        super().__init__()
        self.net = net

    def read(self, lines: Lines, removed: int = 0) -> Reading:
        """With this many tokens taken from the front of each chain."""
        vocabulary, batch, device = self.net.vocabulary, lines.batch, self.net.out.weight.device
        question, number = vocabulary.question(batch.sizes, batch.inputs), vocabulary.numbers.get
        rows = [
            [*(number(token, UNKNOWN) for token in chain[removed:]), ANSWER, *answer]
            for chain, answer in zip(
                lines.chains, vocabulary.answer(batch.sizes, batch.outputs).tolist(), strict=True
            )
        ]
        lengths = np.array(list(map(len, rows)))
        padded = np.array([row + [_IGNORED] * (lengths.max() - len(row)) for row in rows])
        tokens = torch.tensor(np.hstack([question, padded[:, :-1].clip(0)]), device=device)
        state, heads = self.net.layers(tokens, question.shape[1] - 1)[-1]
        logits, targets = self.net.logits(state), torch.tensor(padded, device=device)
        return Reading(
            nn.functional.cross_entropy(logits.transpose(1, 2), targets, reduction="none"),
            ((logits.argmax(-1) == targets) | (targets == _IGNORED)).all(1),
            torch.tensor(lengths[:, None] + np.arange(-batch.outputs.shape[1], 0), device=device),
            heads,
            int(lengths.sum()),
        )

    def loss(self, lines: Lines, step: int) -> Tensor:
        reading = self.read(lines, self.removed())
        return reading.errors.sum() / reading.count

    def removed(self) -> int:
        return 0

    def resets(self, age: int) -> bool:
        return False

    def output_errors(self, lines: Lines) -> Tensor:
        reading = self.read(lines, self.removed())
        return reading.errors.gather(1, reading.answers).mean(0)


@dataclass
class DecoderLearner(ProblemLearner):
    preset: Literal["cpu", "paper"] = "cpu"
    """It fills each option that is left at 0."""
    depth: int = 2
    heads: int = 4
    width: int = 0
    steps: int = 0
    batch: int = 0
    rate: float = 0
    data: str | None = None
    """A scratchpad file to train on, in place of fresh problems."""

    holds_out = True
    reads_chains: ClassVar[bool] = False

    def __post_init__(self) -> None:
        if self.preset not in _PRESETS:
            raise SpacetimeError(f"preset is cpu or paper, not {self.preset!r}")
        for name in ("width", "steps", "batch", "rate"):
            setattr(self, name, getattr(self, name) or _PRESETS[self.preset][name])
        require_positive(self, depth=96, heads=96, width=8192, steps=10**9, batch=1 << 16, rate=10)
        self._stored: Lines | None = None

    @property
    def options(self) -> dict[str, Any]:
        return super().options | {"data": self.data and Path(self.data).name}

    def _file(self, signature: Signature) -> Lines | None:
        self._stored = self._stored or (read_lines(signature, self.data) if self.data else None)
        return self._stored

    def training_size(self, signature: Signature) -> int:
        if lines := self._file(signature):
            return max(lines.batch.sizes.values())
        is_short = signature.symbol_count(signature.equal_sizes(8)) <= 9
        return int(_PRESETS[self.preset]["size"]) * (4 if is_short else 1)

    def course(self, net: Decoder, problem_set: ProblemSet, sample: Lines) -> Course:
        return Course(net)

    def check(self, problem_set: ProblemSet) -> None:
        """Raise if something was asked for that this decoder cannot honour."""
        if problem_set.encoding is not None:
            raise SpacetimeError(
                f"{self.name} reads no layout, so it cannot honour "
                f"--encoding {problem_set.encoding}"
            )
        if self.data and (size := self.training_size(problem_set.signature)) != problem_set.size:
            raise SpacetimeError(
                f"these lines have size {size}, so {self.name} cannot honour "
                f"--size {problem_set.size}",
                self.data,
            )

    def fit_problems(self, problem_set: ProblemSet) -> Decoder:
        self.check(problem_set)
        supply = Supply(
            problem_set, self._file(problem_set.signature), with_chains=self.reads_chains
        )
        longest = max(map(len, supply.lines(2, problem_set.rng(8)).chains))
        limits.require(longest, limits.CHAIN_TOKENS, "tokens in a chain; try a smaller --size")
        sample, watched = supply.lines(1000, problem_set.rng(8)), supply.validation(64)
        vocabulary = Vocabulary(
            problem_set.signature, sorted({t for chain in sample.chains for t in chain})
        )
        symbols = sample.batch.inputs.shape[1] + sample.batch.outputs.shape[1]
        length = symbols + len(problem_set.signature.inputs) + max(map(len, sample.chains)) + 1
        needed = 128 * self.batch * length * self.depth * self.width
        limits.require(needed, limits.MEMORY, "bytes of memory for a batch; try a smaller --size")
        with reproducibly(problem_set.seed, problem_set.device):
            net = built(lambda: Decoder(vocabulary, length, self.width, self.depth, self.heads))
            course = self.course(
                net.keep_records(sample.batch.outputs.shape[1]), problem_set, sample
            )

            def after(step: int) -> bool:
                problem_set.progress("steps", step, self.steps)
                net.record(step, self.steps, lambda: course.output_errors(watched))
                return False

            def loss(step: int) -> Tensor:
                with quickly(problem_set.device):
                    return course.loss(supply.lines(self.batch, problem_set.rng(0, step)), step)

            optimize(
                course.to(problem_set.device),
                loss,
                self._schedule(),
                after,
                resets=course.resets,
                checkpoint=problem_set.checkpoint,
            )
        net.thinks = course.removed() < max(map(len, sample.chains))
        return net.cpu()

    def _schedule(self) -> Schedule:
        if self.preset == "paper":
            return Schedule(self.steps, self.rate, floor=1.0, decay=0.01, clip=1)
        return Schedule(
            self.steps, self.rate, hold=0.75, warm_up=40, decay=0.05, clip=1, beta2=0.98
        )

    def load_predictor(
        self,
        signature: Signature,
        encoding: Encoding | None,
        structure: Any,
        weights: dict[str, Any],
    ) -> Decoder:
        vocabulary, length = Vocabulary(signature, structure["tokens"]), structure["length"]
        net = rebuilt(
            lambda: Decoder(vocabulary, length, self.width, self.depth, self.heads),
            structure,
            weights,
        )
        net.thinks = bool(structure["thinks"])
        return net
