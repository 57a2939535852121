"""A net that reads a whole layout, and is trained on its answers. A subclass gives the layers."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from spacetime.analysis.fairness import check_fairness
from spacetime.core import limits
from spacetime.core.errors import SpacetimeError
from spacetime.core.notation.signatures import Signature
from spacetime.core.space.encodings import Encoding
from spacetime.core.tasks import Task
from spacetime.core.types import Floats, Ints, Sizes, describe_sizes
from spacetime.encodings.sequence import sequence
from spacetime.nn.boards import Board
from spacetime.nn.loop import Schedule, optimize, reproducibly
from spacetime.nn.modules import TorchPredictor, built, rebuilt, require_positive
from spacetime.supervision.learners import ProblemLearner
from spacetime.supervision.predictors import Internals
from spacetime.supervision.problem_sets import Batch, ProblemSet

_BYTES_A_BATCH = 1 << 27


class Body(nn.Module):
    """From tokens (problems, *lattice, slots) and the sizes, to (problems, *lattice, width)."""

    width: int

    def memory(self, cells: int) -> int:
        """Roughly, the bytes to answer one problem."""
        return 64 * cells * self.width


@dataclass
class LatticeLearner(ProblemLearner):
    steps: int = 2000
    batch: int = 64
    rate: float = 2e-3

    def __post_init__(self) -> None:
        require_positive(self, steps=10**9, batch=1 << 16, rate=10)
        require_positive(self, **{n: 4096 for n in ("width", "depth", "heads") if hasattr(self, n)})

    @abstractmethod
    def body(self, board: Board) -> Body: ...

    def layout(self, task: Task) -> Encoding:
        return sequence(task.signature.inputs, task.signature.outputs)

    def check(self, task: Task, board: Board) -> None:
        """Raise if the task or its encoding states something that this net cannot honour."""

    def schedule(self) -> Schedule:
        warm_up = self.steps // 20
        return Schedule(
            self.steps, self.rate, hold=0.5, warm_up=warm_up, decay=0.05, clip=1, beta2=0.98
        )

    def loss(self, errors: Tensor) -> Tensor:
        """From each output symbol's cross-entropy."""
        return errors.sum() / max(len(errors), 1)

    def fit_problems(self, problem_set: ProblemSet) -> "LatticeNet":
        task = problem_set.task
        encoding = (
            task.encoding(problem_set.encoding) if problem_set.encoding else self.layout(task)
        )
        if faults := check_fairness(task, encoding).faults:
            raise SpacetimeError(f"{encoding.name} is unfair: {faults[0]}", encoding.line)
        board, watched = (
            Board(task.signature, encoding),
            problem_set.draw(problem_set.sizes()[-1], 16, problem_set.rng(6)),
        )
        self.check(task, board)
        with reproducibly(problem_set.seed, problem_set.device):
            net = built(lambda: LatticeNet(board, self.body(board)))
            net.keep_records(watched.outputs.shape[1]).to(problem_set.device)
            net.require_memory(watched.sizes, self.batch)

            def after(step: int) -> bool:
                problem_set.progress("steps", step, self.steps)
                net.record(step, self.steps, lambda: net.errors(watched))
                return False

            def loss(step: int) -> Tensor:
                return self.loss(net.errors(problem_set.batch(step, self.batch)))

            optimize(net, loss, self.schedule(), after, checkpoint=problem_set.checkpoint)
        return net.cpu().eval()

    def load_predictor(
        self,
        signature: Signature,
        encoding: Encoding | None,
        structure: Any,
        weights: dict[str, Any],
    ) -> "LatticeNet":
        if encoding is None:
            raise SpacetimeError("the net has no layout")
        board = Board(signature, encoding)
        return rebuilt(lambda: LatticeNet(board, self.body(board)), structure, weights).eval()


def roomiest(task: Task) -> Encoding:
    """The fair encoding with the most axes. Of those, the first that is not the baseline."""
    sizes, others = task.signature.equal_sizes(2), [*task.encodings[1:], *task.encodings[:1]]
    fair = [encoding for encoding in others if not check_fairness(task, encoding).faults]
    line = sequence(task.signature.inputs, task.signature.outputs)
    return max([*fair, line], key=lambda e: (len(e.shape(sizes)), e.name != line.name))


class LatticeNet(TorchPredictor):
    def __init__(self, board: Board, body: Body) -> None:
        super().__init__()
        self.board, self.body, self.encoding = board, body, board.encoding
        self.head = nn.Linear(body.width, len(board.outputs) * board.codes)

    def require_memory(self, sizes: Sizes, problems: int) -> int:
        needed = problems * self.body.memory(
            int(np.prod(self.board.encoding.shape(sizes), dtype=float))
        )
        limits.require(
            needed, limits.MEMORY, f"bytes of memory for this net at {describe_sizes(sizes)}"
        )
        return needed

    def _features(self, sizes: Sizes, inputs: Ints) -> Tensor:
        tokens, cells = self.board.tokens(sizes, inputs), self.board.spread(sizes).cell
        if not len(cells):
            return self.head.weight.new_zeros(len(inputs), 0, self.body.width)
        features: Tensor = self.body(tokens.to(self.head.weight.device), sizes)
        return features.flatten(1, -2)[:, cells]

    def forward(self, sizes: Sizes, inputs: Ints) -> Tensor:
        slots = self.board.spread(sizes).slot
        logits: Tensor = self.head(self._features(sizes, inputs)).unflatten(
            -1, (-1, self.board.codes)
        )
        counts = np.array([len(array.alphabet) for array, _ in self.board.outputs])[slots, None]
        is_absent = torch.tensor(np.arange(self.board.codes) >= counts, device=logits.device)
        return logits[:, np.arange(len(slots)), slots].masked_fill(is_absent, -1e4)

    def errors(self, batch: Batch) -> Tensor:
        logits = self.forward(batch.sizes, batch.inputs)
        codes = torch.tensor(
            self.board.signature.output_codes(batch.sizes, batch.outputs), device=logits.device
        )
        return -logits.log_softmax(-1).gather(-1, codes[..., None]).mean((0, 2))

    @torch.no_grad()
    def scores(self, sizes: Sizes, inputs: Ints, outputs: Ints | None = None) -> Floats:
        step = max(_BYTES_A_BATCH // max(self.require_memory(sizes, 1), 1), 1)
        parts = [self.forward(sizes, inputs[k : k + step]) for k in range(0, len(inputs), step)]
        return torch.cat(parts).cpu().numpy()

    def predict(self, sizes: Sizes, inputs: Ints, device: str = "cpu") -> Ints:
        codes = self.to(device).scores(sizes, inputs).argmax(-1)
        return self.board.signature.output_values(sizes, codes)

    @torch.no_grad()
    def internals(self, sizes: Sizes, inputs: Ints, outputs: Ints) -> Internals:
        with self.watching_attention() as maps:
            features = self.cpu()._features(sizes, inputs).numpy()
        logits = self.scores(sizes, inputs)
        return Internals(
            labels=self.board.labels(sizes),
            read_at=self.board.spread(sizes).cell.tolist(),
            attention=[attention.numpy() for attention in maps],
            states={"last layer": features},
            over_digits={"last hidden states": logits.reshape(-1, logits.shape[-1])},
            history=self.history(),
        )
