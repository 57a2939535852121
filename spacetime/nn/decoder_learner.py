"""Train a decoder on scratchpad lines. Its learners differ only in their objective."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Literal

import numpy as np
import torch
from torch import Tensor, nn

from spacetime.automata.rules import Weights
from spacetime.core import limits
from spacetime.core.errors import SpacetimeError
from spacetime.core.notation.signatures import Signature
from spacetime.core.space.encodings import Encoding
from spacetime.nn.checks import require_positive
from spacetime.nn.decoder import ANSWER, UNKNOWN, Decoder, Vocabulary
from spacetime.nn.gradient_learner import GradientLearner, Objective
from spacetime.nn.lines import Lines, LineSource, file_to_lines
from spacetime.nn.loop import Schedule, autocast_bf16
from spacetime.nn.predictors import TorchPredictor
from spacetime.nn.weights import build_module, load_module
from spacetime.supervision.predictors import Predictor
from spacetime.supervision.problem_sets import ProblemSet

_PRESETS: dict[str, dict[str, Any]] = {
    "cpu": {"size": 3, "width": 96, "batch": 64, "rate": 1.5e-3, "steps": 40_000},
    # 13 epochs of 808,000 lines.
    "paper": {"size": 4, "width": 768, "batch": 32, "rate": 5e-5, "steps": 328_250},
}
_IGNORED = -100


@dataclass(frozen=True)
class DecoderPass:
    """The result of one pass of a decoder over some lines, at the positions that have a target."""

    loss: Tensor
    """The mean cross-entropy of a token."""
    answer_losses: Tensor
    """(outputs,): the mean cross-entropy of each output symbol."""
    is_right: Tensor
    """(lines,): whether every token was the likeliest."""
    heads: Tensor
    """(lines, positions, heads, features): the output of each head of the last layer."""


@dataclass
class DecoderLearner(GradientLearner):
    """A learner that trains a small GPT-style decoder on lines: the question, then the answer.

    With `reads_chains`, a chain of thought comes between them. For another loss, write `objective`.
    """

    steps: int = 0
    batch: int = 0
    rate: float = 0
    width: int = 0
    preset: Literal["cpu", "paper"] = "cpu"
    """It fills each of the options above that is left at 0."""
    depth: int = 2
    heads: int = 4
    data: str | None = None
    """A scratchpad file to train on, in place of fresh problems."""

    holds_out = True
    reads_chains: ClassVar[bool] = False

    def __post_init__(self) -> None:
        if self.preset not in _PRESETS:
            raise SpacetimeError(f"preset is cpu or paper, not {self.preset!r}")
        for name in ("width", "steps", "batch", "rate"):
            setattr(self, name, getattr(self, name) or _PRESETS[self.preset][name])
        require_positive(self, depth=96, heads=96, width=8192)
        super().__post_init__()
        self._stored: Lines | None = None

    @property
    def options(self) -> dict[str, Any]:
        """What the model file records. Of `data`, that is only the file's name."""
        return super().options | {"data": self.data and Path(self.data).name}

    def _stored_lines(self, signature: Signature) -> Lines | None:
        self._stored = self._stored or (file_to_lines(signature, self.data) if self.data else None)
        return self._stored

    def training_size(self, signature: Signature) -> int:
        """Return the size of the lines in `data`, or else the preset's."""
        if lines := self._stored_lines(signature):
            return max(lines.batch.sizes.values())
        is_short = signature.symbol_count(signature.equal_sizes(8)) <= 9
        return int(_PRESETS[self.preset]["size"]) * (4 if is_short else 1)

    def objective(self, problem_set: ProblemSet) -> "DecoderObjective":
        """Return a new decoder with its loss."""
        return DecoderObjective(self, problem_set)

    def _objective(self, problem_set: ProblemSet) -> Objective:
        asked, size = problem_set.size, self.training_size(problem_set.signature)
        if (encoding := problem_set.encoding) is not None:
            raise SpacetimeError(
                f"{self.name} reads no layout, so it cannot honour the encoding {encoding}"
            )
        if self.data and size != asked:
            cause = f"these lines have size {size}, so {self.name} cannot train on size {asked}"
            raise SpacetimeError(cause, self.data)
        return self.objective(problem_set)

    def schedule(self) -> Schedule:
        """Return the optimiser's settings."""
        if self.preset == "paper":
            return Schedule(self.steps, self.rate, floor=1.0, decay=0.01, clip=1)
        return Schedule(
            self.steps, self.rate, hold=0.75, warm_up=40, decay=0.05, clip=1, beta2=0.98
        )

    def _decoder(self, vocabulary: Vocabulary, length: int) -> Decoder:
        return Decoder(vocabulary, length, self.width, self.depth, self.heads)

    def load_predictor(
        self, signature: Signature, encoding: Encoding | None, structure: Any, weights: Weights
    ) -> Predictor:
        """Rebuild the decoder from a model file."""
        vocabulary = Vocabulary(signature, structure["tokens"])
        net = load_module(lambda: self._decoder(vocabulary, structure["length"]), weights)
        net.thinks = bool(structure["thinks"])
        return net.load_structure(structure)


class DecoderObjective(Objective):
    """A new decoder, with the next token's cross-entropy for its loss.

    A subclass may add modules and buffers, which are trained and kept in the checkpoint. It may
    write `lines_loss`, `removed` and `resets`. `sample` is 1,000 training lines, and `longest` is
    the length of their longest chain.
    """

    net: Decoder

    def __init__(self, learner: DecoderLearner, problem_set: ProblemSet) -> None:
        super().__init__()
        self.problem_set, self._batch, signature = problem_set, learner.batch, problem_set.signature
        stored = learner._stored_lines(signature)
        self._source = LineSource(problem_set, stored, with_chains=learner.reads_chains)
        tokens = max(map(len, self._source.lines(2, problem_set.rng(8)).chains))
        limits.require(tokens, limits.CHAIN_TOKENS, "tokens in a chain; try a smaller size")
        self.sample = sample = self._source.lines(1000, problem_set.rng(8))
        self._watched = self._source.validation(64)
        self.longest, self.outputs = max(map(len, sample.chains)), sample.batch.outputs.shape[1]
        vocabulary = Vocabulary(signature, sorted({t for chain in sample.chains for t in chain}))
        question = sample.batch.inputs.shape[1] + len(signature.inputs)
        length = question + self.longest + 1 + self.outputs
        needed = 128 * learner.batch * length * learner.depth * learner.width
        limits.require(needed, limits.MEMORY, "bytes of memory for a batch; try a smaller size")
        self.net = build_module(lambda: learner._decoder(vocabulary, length))

    def read(self, lines: Lines, removed: int = 0) -> DecoderPass:
        """Run the decoder on the lines, without the first `removed` tokens of each chain."""
        net, batch = self.net, lines.batch
        vocabulary, device = net.vocabulary, net.out.weight.device
        question = vocabulary.question(batch.sizes, batch.inputs)
        answers = vocabulary.answer(batch.sizes, batch.outputs).tolist()
        rows = [
            [
                *(vocabulary.numbers.get(token, UNKNOWN) for token in chain[removed:]),
                ANSWER,
                *answer,
            ]
            for chain, answer in zip(lines.chains, answers, strict=True)
        ]
        lengths = np.array(list(map(len, rows)))
        padded = np.array([row + [_IGNORED] * (lengths.max() - len(row)) for row in rows])
        tokens = torch.tensor(np.hstack([question, padded[:, :-1].clip(0)]), device=device)
        state, heads = net.layers(tokens, question.shape[1] - 1)[-1]
        logits, targets = net.logits(state), torch.tensor(padded, device=device)
        errors = nn.functional.cross_entropy(logits.transpose(1, 2), targets, reduction="none")
        places = lengths[:, None] + np.arange(-batch.outputs.shape[1], 0)
        return DecoderPass(
            errors.sum() / int(lengths.sum()),
            errors.gather(1, torch.tensor(places, device=device)).mean(0),
            ((logits.argmax(-1) == targets) | (targets == _IGNORED)).all(1),
            heads,
        )

    def lines_loss(self, lines: Lines, step: int) -> Tensor:
        """Return the loss on one step's lines."""
        return self.read(lines, self.removed()).loss

    def removed(self) -> int:
        """Return how many tokens are now left out at the front of each chain."""
        return 0

    def loss(self, step: int) -> Tensor:
        """Draw the step's lines, and return `lines_loss`."""
        lines = self._source.step_lines(self._batch, step)
        with autocast_bf16(self.problem_set.device):
            return self.lines_loss(lines, step)

    def output_losses(self) -> Tensor:
        """Return each output symbol's loss on held-out lines."""
        return self.read(self._watched, self.removed()).answer_losses

    def trained_net(self) -> TorchPredictor:
        """Return the decoder, which writes a chain unless all of it was removed."""
        self.net.thinks = self.removed() < self.longest
        return super().trained_net()
