"""The neural cellular automaton of a task and a layout, as an ordinary torch module."""

import importlib
from collections.abc import Callable, Sequence
from dataclasses import fields
from functools import partial
from itertools import permutations, product
from typing import Any, Literal

import numpy as np
import torch
from torch import Tensor

from spacetime.analysis.fairness import require_fair
from spacetime.core.errors import SpacetimeError
from spacetime.core.notation.expressions import Expr
from spacetime.core.notation.signatures import unflatten
from spacetime.core.space.encodings import Encoding
from spacetime.core.tasks import Task
from spacetime.core.types import Cell, Ints, Sizes
from spacetime.layouts.proposals import with_layouts
from spacetime.nn.automaton_cells import AutomatonCells, Ingredients, whole_window
from spacetime.nn.cell_maps import CellMap
from spacetime.nn.lattice_learner import LatticeNet, encoding_with_most_axes
from spacetime.supervision.problem_sets import ProblemSet, usual_size


class Automaton(LatticeNet):
    """A neural cellular automaton on one of a task's layouts: inputs in, logits out.

    Call it with a tensor of integers for each input, with the problems first. It returns logits
    (problems, output symbols, values). `problems` draws such inputs, with the labels for a loss.

    `encoding` is a layout or its name: by default, the fair one with the most axes. `ticks` is a
    count, or a function of the sizes. By default it is the task's `steps`; or else, with s the sum
    of the sizes, 2s, and in training any count from s. With `"sweep"`, each cell is computed once,
    row by row, from its neighbours that came earlier, or from those at the given `offsets`.

    The other keywords, with the mirage paper's values:

    | Keyword | Default | Meaning |
    | --- | --- | --- |
    | `channels`, `hidden`, `embedding` | 4, 4, 8 | the widths of the state, the net and an input |
    | `perception` | `"depthwise"` | a filter for each channel; or `"dense"`, one layer for all |
    | `activation` | `"relu"` | or `"sine"` |
    | `squashing` | `"tanh"` | or `"sigmoid"`: what keeps the state in range |
    | `projection` | `"none"` | `"round"` makes each channel a bit; in training, for half a batch |
    | `chaos`, `noise` | 0.3, 0.1 | the chance that training shakes the state once, and how hard |
    | `jitter` | 0 | noise that training adds to every update |
    | `sparsity` | 0 | the weight of `penalty()`, which makes needless neighbours drop out |

    >>> net = Automaton("parity", channels=2)
    >>> inputs, labels = net.problems(size=5, count=8)
    >>> tuple(net(*inputs).shape), tuple(labels.shape)
    ((8, 1, 2), (8, 1))
    """

    body: AutomatonCells

    def __init__(
        self,
        task: Any,
        encoding: Encoding | str | None = None,
        *,
        ticks: int | Callable[[Sizes], int] | Literal["sweep"] | None = None,
        offsets: Sequence[Sequence[int]] | None = None,
        **ingredients: Any,
    ) -> None:
        if not isinstance(task, Task):  # finding a task by its name lies above this layer
            task = importlib.import_module("spacetime").load_task(task)
        if strangers := set(ingredients) - {field.name for field in fields(Ingredients)}:
            known = ", ".join(["ticks", "offsets", *(field.name for field in fields(Ingredients))])
            raise SpacetimeError(f"unknown keyword {min(strangers)!r}; an Automaton takes {known}")
        (recipe := Ingredients(**ingredients)).validate()
        task = task.for_tokens("an Automaton")
        if isinstance(encoding, str):
            encoding = with_layouts(task, encoding).encoding(encoding)
        require_fair(task, encoding := encoding or encoding_with_most_axes(task))
        cell_map = CellMap(task.signature, encoding)
        window = whole_window(cell_map)
        if offsets is not None:
            if outside := {*map(tuple, offsets)}.difference(window):
                raise SpacetimeError(f"the adjacency of {encoding.name} lacks {min(outside)}")
            window = list(map(tuple, offsets))
        elif ticks == "sweep":
            window = _earlier_neighbours(task, encoding, window)
        counts = None if ticks == "sweep" else _tick_counts(ticks, task.steps)
        super().__init__(cell_map, AutomatonCells(cell_map, recipe, window, counts))
        self.task: Task = task

    def structure(self) -> Any:
        """Return the history of training, and the neighbours that a cell reads."""
        return super().structure() | {"offsets": list(map(list, self.body.window))}

    def _rows(self, inputs: Sequence[Any]) -> tuple[Sizes, Ints]:
        signature = self.cell_map.signature
        arrays = [np.asarray(x.cpu() if isinstance(x, Tensor) else x) for x in inputs]
        is_whole = len(arrays) == len(signature.inputs) and all(x.ndim for x in arrays)
        sizes = signature.sizes_of([x.shape[1:] for x in arrays]) if is_whole else None
        if sizes is None or len({len(x) for x in arrays}) > 1:
            wanted = ", ".join(f"{a.name} {['problems', *a.shape]}" for a in signature.inputs)
            raise SpacetimeError(f"expected {wanted}, and found {[list(x.shape) for x in arrays]}")
        for array, values in zip(signature.inputs, arrays, strict=True):
            if values.dtype.kind not in "iub" or not array.alphabet.holds(values).all():
                raise SpacetimeError(f"{array.name} needs integers: {array.alphabet.values}")
        pairs = zip(signature.inputs, arrays, strict=True)
        return sizes, np.hstack([x.reshape(len(x), a.count(sizes)) for a, x in pairs], dtype=int)

    def forward(self, *inputs: Any) -> Tensor:
        """Return the logits (problems, output symbols, values)."""
        return self.logits(*self._rows(inputs))

    def tick(self, state: Tensor, *inputs: Any) -> Tensor:
        """Return a state (problems, *lattice, channels) one tick on, for a loss on single steps."""
        sizes, rows = self._rows(inputs)
        return self.body.tick(state, self.cell_map.tokens(sizes, rows).to(state.device), sizes)

    def penalty(self) -> Tensor | float:
        """Return the term that `sparsity` asks for, to be added to the loss."""
        return self.body.penalty()

    def problems(
        self, size: int, count: int, seed: int = 0, *, is_mixed: bool = False
    ) -> tuple[tuple[Tensor, ...], Tensor]:
        """Return inputs of this size, and each output symbol's label: (problems, output symbols).

        If `is_mixed`, the seed chooses sizes up to that one, and every fourth seed the largest.
        """
        signature, source = self.task.signature, ProblemSet(self.task, size)
        batch = source.batch(seed, count) if is_mixed else None
        batch = batch or source.draw(signature.equal_sizes(size), count, source.rng(seed))
        inputs = unflatten(batch.inputs, signature.inputs, batch.sizes)
        labels = torch.tensor(signature.output_codes(batch.sizes, batch.outputs))
        return tuple(map(torch.tensor, inputs)), labels.to(self.head.weight.device)


def _tick_counts(ticks: object, steps: Expr | None) -> Callable[[Sizes], tuple[int, int]]:
    if not (ticks is None or callable(ticks) or (isinstance(ticks, int) and ticks > 0)):
        raise SpacetimeError(
            f'ticks is a count from 1, a function of the sizes or "sweep": {ticks!r}'
        )
    return partial(_between, steps.evaluate if ticks is None and steps is not None else ticks)


def _between(ticks: Any, sizes: Sizes) -> tuple[int, int]:
    if ticks is None:
        return (least := max(sum(sizes.values()), 1)), 2 * least
    return (count := int(ticks(sizes) if callable(ticks) else ticks)), count


def _earlier_neighbours(task: Task, encoding: Encoding, window: Sequence[Cell]) -> list[Cell]:
    """Return the neighbours that come earlier, in the order of rows that best fits the task.

    In that order each input must come before every output that it was seen to change.
    """
    from spacetime.layouts.dependencies import measure_dependencies
    from spacetime.search import CellularSpace, Sweep  # imports numba

    size = usual_size(task.signature)
    source = ProblemSet(task, size, layouts=[encoding])
    space = CellularSpace(source, encoding, measure_dependencies(task, size, source.rng(2)))
    sweeps = [*space.chains, *space.wide_sweeps] if space.links else []
    orders = product(permutations(range(space.axes)), product((1, -1), repeat=space.axes))
    for axes, signs in () if space.links or any(space.wrap) else orders:
        here = [0] * space.axes
        sweeps.append(Sweep(space, [o for o in window if [o[k] * signs[k] for k in axes] < here]))
    if not (fitting := [s for s in sweeps if s.offsets and s.needless_connections is not None]):
        raise SpacetimeError(
            f"on {encoding.name}, no sweep takes each input to the outputs that it changes. "
            "Leave out ticks, so that the cells run together"
        )
    return list(min(fitting, key=lambda sweep: sweep.needless_connections or 0).offsets)
