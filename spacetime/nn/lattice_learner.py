"""A net that reads a whole layout, and is trained on its answers."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from spacetime.analysis.fairness import check_fairness, require_fair
from spacetime.automata.rules import Weights
from spacetime.core import limits
from spacetime.core.errors import SpacetimeError
from spacetime.core.examples import Batch
from spacetime.core.notation.signatures import Signature, symbol_name
from spacetime.core.space.encodings import Encoding
from spacetime.core.tasks import Task
from spacetime.core.types import Floats, Ints, Sizes, describe_sizes
from spacetime.encodings.sequence import sequence
from spacetime.layouts.proposals import with_layouts
from spacetime.nn.attention import recording_attention
from spacetime.nn.cell_maps import CellMap
from spacetime.nn.checks import require_positive
from spacetime.nn.gradient_learner import GradientLearner, Objective
from spacetime.nn.loop import Schedule
from spacetime.nn.predictors import TorchPredictor, history
from spacetime.nn.weights import build_module, load_module
from spacetime.supervision.predictors import Internals, Predictor
from spacetime.supervision.problem_sets import ProblemSet

_BYTES_A_BATCH = 1 << 27


class LatticeBody(nn.Module):
    """The layers of a `LatticeLearner`. Set `width`, and write `forward(tokens, sizes)`.

    It takes `CellMap.tokens` (problems, *lattice, slots) to features (problems, *lattice, width).
    """

    width: int

    def memory(self, cells: int) -> int:
        """Return roughly the bytes that it needs to answer one problem."""
        return 64 * cells * self.width

    def penalty(self) -> Tensor | float:
        """Return a term that training adds to the loss: by default, none."""
        return 0.0


@dataclass
class LatticeLearner(GradientLearner):
    """A learner whose net reads every cell of a layout at once. Write `body`.

    The readout, the training loop, checkpoints, saving and `inspect` come with it. Its options are
    `steps`, `batch`, `rate`, `decay` and `hold_out`, and any fields that a dataclass below it adds.
    """

    decay: float = 0.05
    """The weight decay."""
    hold_out: bool = False
    """Whether a fixed sixteenth of the problems of the training size is kept back, to score on."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 0 <= self.decay <= 10:
            raise SpacetimeError(f"decay must be from 0 to 10, not {self.decay}")
        require_positive(self, **{n: 4096 for n in ("width", "depth", "heads") if hasattr(self, n)})

    @property
    def holds_out(self) -> bool:  # type: ignore[override]
        return self.hold_out

    def body(self, cell_map: CellMap) -> LatticeBody:
        """Return new layers for this layout."""
        raise SpacetimeError(f"the learner {self.name} needs a method body, given a CellMap")

    def net(self, task: Task, cell_map: CellMap) -> "LatticeNet":
        """Return a new net: by default, the `body` with a linear readout."""
        return LatticeNet(cell_map, self.body(cell_map))

    def problems(self, problem_set: ProblemSet, step: int) -> Batch:
        """Return a step's problems: by default, those that every learner gets."""
        return problem_set.batch(step, self.batch, holds_out=self.hold_out)

    def layout(self, task: Task) -> Encoding:
        """Return the encoding to read where the user names none: by default, the sequence."""
        return sequence(task.signature.inputs, task.signature.outputs)

    def check(self, task: Task, cell_map: CellMap) -> None:
        """Raise if the task or its encoding states something that this net cannot honour."""

    def schedule(self) -> Schedule:
        """Return the optimiser's settings."""
        warm_up = self.steps // 20
        return Schedule(
            self.steps, self.rate, hold=0.5, warm_up=warm_up, decay=self.decay, clip=1, beta2=0.98
        )

    def loss(self, errors: Tensor) -> Tensor:
        """Return the loss, given each output symbol's cross-entropy: by default, their mean."""
        return errors.sum() / max(len(errors), 1)

    def _objective(self, problem_set: ProblemSet) -> Objective:
        task, named = problem_set.task, problem_set.encoding
        require_fair(task, encoding := task.encoding(named) if named else self.layout(task))
        self.check(task, cell_map := CellMap(task.signature, encoding))
        net = build_module(lambda: self.net(task, cell_map))
        return _LatticeObjective(self, net, problem_set)

    def load_predictor(
        self, signature: Signature, encoding: Encoding | None, structure: Any, weights: Weights
    ) -> Predictor:
        """Rebuild the net from a model file."""
        if encoding is None:
            raise SpacetimeError("the net has no layout")
        cell_map = CellMap(signature, encoding)
        net = load_module(lambda: LatticeNet(cell_map, self.body(cell_map)), weights)
        return net.load_structure(structure).eval()


def encoding_with_most_axes(task: Task) -> Encoding:
    """Return the fair encoding with the most axes. Of several, the baseline comes last."""
    task = with_layouts(task, None)
    sizes, others = task.signature.equal_sizes(2), [*task.encodings[1:], *task.encodings[:1]]
    fair = [encoding for encoding in others if not check_fairness(task, encoding).faults]
    line = sequence(task.signature.inputs, task.signature.outputs)
    return max([*fair, line], key=lambda e: (len(e.shape(sizes)), e.name != line.name))


class LatticeNet(TorchPredictor):
    """A `LatticeBody`, and a linear readout from the cells that hold the outputs."""

    def __init__(self, cell_map: CellMap, body: LatticeBody) -> None:
        super().__init__()
        self.cell_map, self.body, self.encoding = cell_map, body, cell_map.encoding
        self.codes = max(len(array.alphabet) for array in cell_map.signature.outputs)
        self.head = nn.Linear(body.width, len(cell_map.outputs) * self.codes)

    def require_memory(self, sizes: Sizes, problems: int) -> int:
        needed = problems * self.body.memory(math.prod(self.cell_map.encoding.shape(sizes)))
        what = f"bytes of memory for this net at {describe_sizes(sizes)}"
        limits.require(needed, limits.MEMORY, what)
        return needed

    def _features(self, sizes: Sizes, inputs: Ints) -> Tensor:
        tokens, (cells, _) = self.cell_map.tokens(sizes, inputs), self.cell_map.at(sizes).readout
        if not len(cells):
            return self.head.weight.new_zeros(len(inputs), 0, self.body.width)
        features: Tensor = self.body(tokens.to(self.head.weight.device), sizes)
        return features.flatten(1, -2)[:, cells]

    def logits(self, sizes: Sizes, inputs: Ints) -> Tensor:
        """Return (problems, output symbols, values), given rows of input symbols."""
        _, slots = self.cell_map.at(sizes).readout
        logits: Tensor = self.head(self._features(sizes, inputs)).unflatten(-1, (-1, self.codes))
        counts = np.array([len(array.alphabet) for array in self.cell_map.outputs])[slots, None]
        is_absent = torch.tensor(np.arange(self.codes) >= counts, device=logits.device)
        return logits[:, np.arange(len(slots)), slots].masked_fill(is_absent, -1e4)

    def errors(self, batch: Batch) -> Tensor:
        logits = self.logits(batch.sizes, batch.inputs)
        codes = self.cell_map.signature.output_codes(batch.sizes, batch.outputs)
        targets = torch.tensor(codes, device=logits.device)
        return -logits.log_softmax(-1).gather(-1, targets[..., None]).mean((0, 2))

    @torch.no_grad()
    def scores(self, sizes: Sizes, inputs: Ints, outputs: Ints | None = None) -> Floats:
        step = max(_BYTES_A_BATCH // max(self.require_memory(sizes, 1), 1), 1)
        parts = [self.logits(sizes, inputs[k : k + step]) for k in range(0, len(inputs), step)]
        return torch.cat(parts).cpu().numpy()

    def predict(self, sizes: Sizes, inputs: Ints, device: str = "cpu") -> Ints:
        codes = self.to(device).scores(sizes, inputs).argmax(-1)
        return self.cell_map.signature.output_values(sizes, codes)

    @torch.no_grad()
    def internals(self, sizes: Sizes, inputs: Ints, outputs: Ints) -> Internals:
        with recording_attention(self) as maps:
            features = self.cpu()._features(sizes, inputs).numpy()
        logits, cells = self.scores(sizes, inputs), self.cell_map.at(sizes)
        arrays = self.cell_map.signature.inputs
        return Internals(
            labels=[
                " ".join(symbol_name(arrays, k, sizes) for k in row if k >= 0) or "-"
                for row in cells.inputs.tolist()
            ],
            read_at=cells.readout[0].tolist(),
            attention=[attention.numpy() for attention in maps],
            states={"last layer": features},
            over_digits={"last hidden states": logits.reshape(-1, logits.shape[-1])},
            history=history(self),
        )


class _LatticeObjective(Objective):
    net: LatticeNet

    def __init__(self, learner: LatticeLearner, net: LatticeNet, problem_set: ProblemSet) -> None:
        super().__init__()
        self.learner, self.net, self.problem_set = learner, net, problem_set
        self.watched = problem_set.draw(problem_set.sizes()[-1], 16, problem_set.rng(6))
        self.outputs = self.watched.outputs.shape[1]
        net.require_memory(self.watched.sizes, learner.batch)

    def loss(self, step: int) -> Tensor:
        errors = self.net.errors(self.learner.problems(self.problem_set, step))
        return self.learner.loss(errors) + self.net.body.penalty()

    def output_losses(self) -> Tensor:
        return self.net.errors(self.watched)
