"""The stage: train a net on short problems, tabulate it, and repair the table on all of them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from spacetime import Batch
from spacetime.learners.stages.relaxation.efforts import QUICK, WIDE, Effort
from spacetime.learners.stages.tables.hypotheses import TableHypothesis, refined
from spacetime.learners.stages.tables.minimising import merge_roughly
from spacetime.search import CellularSpace, Stage, Sweep, select

_LAST_RESORT = 100.0
_LARGE_TABLE, _MOST_COMPARED, _FEWEST, _MOST = 5000, 16, 2000, 10_000


@dataclass(frozen=True)
class Relaxation(Stage):
    effort: Effort
    sweep: int = 0
    """Which of the space's sweeps to train on, from the likeliest."""
    compares: bool = False
    """Whether a quick net on each sweep chooses, since a broadcast input leaves many that fit."""
    is_for_chains: bool = False
    """A net seldom does better on a chain than merging has, so chains come last."""

    name = "a net"

    def _sweeps(self, space: CellularSpace) -> list[Sweep]:
        return space.chains if self.is_for_chains else space.wide_sweeps

    def cost(self, space: CellularSpace) -> float | str:
        if len(sweeps := self._sweeps(space)) <= self.sweep:
            return "no sweep takes each input to the outputs that it moves"
        if sweeps[0].likely_entries > _LARGE_TABLE and self.effort.steps < WIDE.steps:
            return "the table is too large for a small net"
        if self.is_for_chains:
            return _LAST_RESORT
        return self.effort.seconds * (1 + self.sweep + bool(space.chains))

    def problem_count(self, space: CellularSpace) -> int:
        return 16 * int(np.clip(self._sweeps(space)[0].likely_entries, _FEWEST, _MOST))

    def fit(
        self, space: CellularSpace, problems: Sequence[Batch], rng: np.random.Generator
    ) -> TableHypothesis:
        # These import torch.
        from spacetime.learners.stages.relaxation.descent import relax, rounded_loss
        from spacetime.learners.stages.relaxation.projection import project
        from spacetime.nn import seeded

        problem_set, sweeps, seed = (
            space.problem_set,
            self._sweeps(space),
            int(rng.integers(1 << 62)),
        )

        def loss(sweep: Sweep) -> float:
            short, name = _short(sweep, problems, QUICK.cells), f"{seed}, reading {sweep.offsets}"
            with seeded(seed, problem_set.device):
                return rounded_loss(relax(problem_set, sweep, short, QUICK, name), sweep, short)

        compared = sweeps[:_MOST_COMPARED] if self.compares else [sweeps[self.sweep]]
        sweep = min(compared, key=loss) if compared[1:] else compared[0]
        short = _short(sweep, problems, self.effort.cells)
        with seeded(seed, problem_set.device):
            net = relax(problem_set, sweep, short, self.effort, str(seed))
            table = project(net, sweep, short)
        own = [batch for batch in problems if any(batch.sizes == b.sizes for b in short)]
        table = refined(merge_roughly(table, sweep.lay_out(own), rng), own, rng)
        parameters = sum(weights.numel() for weights in net.parameters())
        return TableHypothesis(refined(table, problems, rng), problems, parameters)


def _short(sweep: Sweep, problems: Sequence[Batch], cells: int) -> list[Batch]:
    """Return equal batches of the small sizes, such that one problem of each makes about `cells`.

    If the sizes run out first, the last batch is repeated.
    """
    batches = [batch for batch in problems if all(batch.sizes.values())]
    scales = np.array([max(batch.sizes.values(), default=1) for batch in batches])
    counts = np.array([len(sweep.order(batch.sizes).cells) for batch in batches])
    within = [
        n for n in np.unique(scales) if n <= scales.min() + 2 or counts[scales <= n].sum() <= cells
    ]
    chosen = np.flatnonzero(scales <= max(within)).tolist()
    chosen += chosen[-1:] * ((cells - counts[chosen].sum()) // max(counts[chosen[-1]], 1))
    pool = max(_FEWEST // 4, *(len(batches[k].inputs) for k in chosen))
    return [select(batches[k], np.arange(pool) % len(batches[k].inputs)) for k in chosen]
