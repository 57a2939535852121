"""The cells of a neural cellular automaton: one small net, run by ticks or by a sweep."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from functools import lru_cache
from itertools import pairwise
from typing import Literal, get_args

import numpy as np
import torch
from torch import Tensor, nn

from spacetime.core.errors import SpacetimeError
from spacetime.core.notation.dataflow import levels
from spacetime.core.types import Cell, Ints, Sizes
from spacetime.nn.cell_maps import CellMap
from spacetime.nn.checks import require_positive
from spacetime.nn.lattice_learner import LatticeBody
from spacetime.search.links import link, link_number

_SINE_GAIN, _KEPT_SIZES, _TINY = 3.0, 128, 1e-8


@dataclass
class Ingredients:
    """What a cell is made of. The defaults are the mirage paper's, as far as its text says."""

    channels: int = 4
    hidden: int = 4
    embedding: int = 8
    perception: Literal["depthwise", "dense"] = "depthwise"
    """A filter for each channel, inputs too; or else one layer over all the neighbours' states."""
    activation: Literal["relu", "sine"] = "relu"
    squashing: Literal["tanh", "sigmoid"] = "tanh"
    projection: Literal["none", "round"] = "none"
    """`round` takes each channel to the nearer end of its range: in training, for half a batch."""
    chaos: float = 0.3
    """The chance that training shakes a batch's state once, by Gaussian `noise`."""
    noise: float = 0.1
    jitter: float = 0.0
    """Gaussian noise that training adds to every update, before the squashing."""
    sparsity: float = 0.0
    """The weight of a penalty on each neighbour that is read, so that needless ones drop out."""

    def validate(self) -> None:
        require_positive(self, embedding=4096, channels=4096, hidden=4096)
        if not 0 <= self.chaos <= 1:
            raise SpacetimeError(f"chaos is a chance from 0 to 1, not {self.chaos}")
        for name in ("noise", "jitter", "sparsity"):
            if not 0 <= (value := getattr(self, name)) < math.inf:
                raise SpacetimeError(f"{name} must be finite and at least 0, not {value}")
        for field in fields(Ingredients):
            name, choices = field.name, get_args(field.type)
            if choices and (value := getattr(self, name)) not in choices:
                raise SpacetimeError(f"{name} is {' or '.join(choices)}, not {value!r}")


class _Sine(nn.Module):
    def forward(self, x: Tensor) -> Tensor:
        return x.sin()


def whole_window(cell_map: CellMap) -> list[Cell]:
    """Return the cell itself, and each neighbour that the adjacency gives it."""
    spacetime, here = cell_map.encoding.spacetime, (0,) * cell_map.axes
    if spacetime.is_mapped:
        count = spacetime.at(cell_map.signature.equal_sizes(2)).mapped.shape[1]
        return [here, *(link(number, cell_map.axes) for number in range(count))]
    if (offsets := spacetime.adjacency.offsets(cell_map.axes)) is None:
        name = cell_map.encoding.name
        raise SpacetimeError(f"the adjacency of {name} is global, and an automaton needs a window")
    return sorted({here, *map(tuple, offsets)})


class AutomatonCells(LatticeBody):
    """Each cell reads its `window`. With `ticks`, all do so together, for between the two counts
    that it gives. Without, each is computed once, after those that it reads.

    Inside, a tensor has the cells first and then the problems. Outside the lattice all is 0.
    """

    def __init__(
        self,
        cell_map: CellMap,
        recipe: Ingredients,
        window: Sequence[Cell],
        ticks: Callable[[Sizes], tuple[int, int]] | None,
    ) -> None:
        super().__init__()
        self.cell_map, self.recipe, self.window, self.ticks = cell_map, recipe, window, ticks
        self.width, each = recipe.channels, -(-recipe.embedding // len(cell_map.inputs))
        self.tables = nn.ParameterList(torch.randn(len(a.alphabet), each) for a in cell_map.inputs)
        seen = each * len(cell_map.inputs) + self.width
        self.depthwise: nn.Conv1d | None = None
        if recipe.perception == "depthwise":
            # A sweep reads no state in the cell itself, but it does read the inputs there.
            places = len(window) + ((0,) * cell_map.axes not in window)
            self.depthwise = nn.Conv1d(seen, seen, places, groups=seen)
        else:
            seen += self.width * (len(window) - 1)
        activation = _Sine() if recipe.activation == "sine" else nn.ReLU()
        first, last = nn.Linear(seen, recipe.hidden), nn.Linear(recipe.hidden, self.width)
        self.pointwise = nn.Sequential(first, activation, last)
        if recipe.activation == "sine":  # near 0 a sine is a line, so the weights start wider
            with torch.no_grad():
                for layer in (first, last):
                    layer.weight.mul_(_SINE_GAIN)
        self._near = lru_cache(_KEPT_SIZES)(self._find_near)
        self._waves = lru_cache(_KEPT_SIZES)(self._find_waves)

    def __getstate__(self) -> dict[str, object]:
        return {k: v for k, v in vars(self).items() if k not in ("_near", "_waves")}

    def __setstate__(self, state: dict[str, object]) -> None:
        super().__setstate__(state)  # type: ignore[no-untyped-call]
        self._near = lru_cache(_KEPT_SIZES)(self._find_near)
        self._waves = lru_cache(_KEPT_SIZES)(self._find_waves)

    def _find_near(self, items: tuple[tuple[str, int], ...]) -> Ints:
        """Return each cell's window (cells, window), counting from 1, with 0 for none."""
        graph = self.cell_map.encoding.spacetime.at(dict(items))
        columns = [
            graph.at_offset(o) if (k := link_number(o)) is None else graph.mapped[:, k]
            for o in self.window
        ]
        return np.array(columns, np.int64).reshape(len(columns), graph.count).T + 1

    def _find_waves(
        self, items: tuple[tuple[str, int], ...]
    ) -> tuple[Ints, list[tuple[int, Ints]]]:
        """Return the cells in order, and for each wave the first that it reads and its windows."""
        near = self._near(items) - 1
        wave = levels(len(near), near[near >= 0], np.nonzero(near >= 0)[0])
        if (wave < 0).any():
            raise SpacetimeError(
                "a sweep cannot read these neighbours, which lead round in a cycle"
            )
        order, ends = np.argsort(wave, kind="stable"), np.append(0, np.bincount(wave).cumsum())
        places, found = np.append(order.argsort(), -1)[near[order]], []
        for begin, end in pairwise(ends):
            read = places[begin:end]
            first = int(np.searchsorted(ends, read[read >= 0].min(initial=begin), "right")) - 1
            found.append((first, np.where(read < 0, 0, read - ends[first] + 1)))
        return order, found

    def embedded(self, tokens: Tensor) -> Tensor:
        """Return a vector for the tokens (..., slots) of each cell."""
        padded = (nn.functional.pad(table, (0, 0, 1, 0)) for table in self.tables)
        parts = [nn.functional.embedding(tokens[..., k], table) for k, table in enumerate(padded)]
        return torch.cat(parts, -1)

    def _given(self, tokens: Tensor, sizes: Sizes) -> Tensor:
        """Return what the inputs add to each cell's perception, which is the same at every tick."""
        given = self.embedded(tokens.flatten(1, -2).transpose(0, 1))
        if self.depthwise is None:
            return given
        filters = self.depthwise.weight[self.width :, 0].T[:, None]
        near = np.column_stack([self._near(tuple(sizes.items())), 1 + np.arange(len(given))])
        return (_gathered([given], near[:, : len(filters)]) * filters).sum(1)

    def update(self, around: Tensor, given: Tensor) -> Tensor:
        """Return the change in some cells, given the states (cells, window, problems, channels)."""
        if self.depthwise is None:
            seen = torch.cat([around.transpose(1, 2).flatten(2), given], -1)
        else:
            filters = self.depthwise.weight[: self.width, 0, : len(self.window)]
            filtered = (around * filters.T[:, None]).sum(1)
            seen = torch.cat([filtered, given], -1) + self.get_parameter("depthwise.bias")
        change: Tensor = self.pointwise(seen)
        if self.training and self.recipe.jitter:
            return change + self.recipe.jitter * torch.randn_like(change)
        return change

    def penalty(self) -> Tensor | float:
        """Return `sparsity` times the sum of the roots of the neighbours' weights' norms.

        Long inputs put states side by side that short ones never do, so a net that leans on a
        needless neighbour fits its training and fails later.
        """
        if not self.recipe.sparsity:
            return 0.0
        count = len(self.window)
        if self.depthwise is None:
            read = self.get_parameter("pointwise.0.weight")[:, : count * self.width]
            squares = read.square().sum(0).view(count, -1).sum(1)
        else:
            squares = self.depthwise.weight[: self.width, 0, :count].square().sum(0)
        return self.recipe.sparsity * (squares + _TINY).pow(0.25).sum()

    def _squashed(self, value: Tensor) -> Tensor:
        is_tanh = self.recipe.squashing == "tanh"
        soft = value.tanh() if is_tanh else value.sigmoid()
        if self.recipe.projection == "none":
            return soft
        hard = torch.where(value > 0, 1.0, -1.0 if is_tanh else 0.0)
        if not self.training:
            return hard
        # The gradient passes straight through the rounding, and every other problem stays soft.
        is_rounded = torch.arange(value.shape[1], device=value.device)[:, None] % 2 == 0
        return soft + (is_rounded * (hard - soft)).detach()

    def _shaken_at(self, count: int) -> int:
        is_shaken = self.training and self.recipe.chaos and torch.rand(()) < self.recipe.chaos
        return int(torch.randint(max(count, 1), ())) if is_shaken else -1

    def _ticked(self, state: Tensor, given: Tensor, sizes: Sizes) -> Tensor:
        around = _gathered([state], self._near(tuple(sizes.items())))
        return self._squashed(state + self.update(around, given))

    def tick(self, state: Tensor, tokens: Tensor, sizes: Sizes) -> Tensor:
        """Return the state (problems, *lattice, channels) one tick on."""
        found = self._ticked(
            state.flatten(1, -2).transpose(0, 1), self._given(tokens, sizes), sizes
        )
        return found.transpose(0, 1).reshape(state.shape)

    def forward(self, tokens: Tensor, sizes: Sizes) -> Tensor:
        given = self._given(tokens, sizes)
        state = self._by_sweep(given, sizes) if self.ticks is None else self._by_ticks(given, sizes)
        return state.transpose(0, 1).reshape(*tokens.shape[:-1], self.width)

    def _by_ticks(self, given: Tensor, sizes: Sizes) -> Tensor:
        assert self.ticks is not None
        state, (least, ticks) = given.new_zeros(*given.shape[:-1], self.width), self.ticks(sizes)
        ticks = int(torch.randint(least, ticks + 1, ())) if self.training else ticks
        shaken = self._shaken_at(ticks)
        for tick in range(ticks):
            if tick == shaken:
                state = state + self.recipe.noise * torch.randn_like(state)
            state = self._ticked(state, given, sizes)
        return state

    def _by_sweep(self, given: Tensor, sizes: Sizes) -> Tensor:
        order, waves = self._waves(tuple(sizes.items()))
        parts = torch.split(given[order], [len(windows) for _, windows in waves])
        states = [given.new_zeros(0, given.shape[1], self.width)]
        shaken = self._shaken_at(len(waves))
        for number, ((first, windows), own) in enumerate(zip(waves, parts, strict=True)):
            around = _gathered([states[0], *states[first + 1 :]], windows)
            if number == shaken:
                around = around + self.recipe.noise * torch.randn_like(around)
            states.append(self._squashed(self.update(around, own)))
        return torch.cat(states)[order.argsort()]

    def memory(self, cells: int) -> int:
        widest = len(self.window) * (self.width + self.recipe.embedding) + self.recipe.hidden
        return 16 * cells * widest


def _gathered(parts: Sequence[Tensor], windows: Ints) -> Tensor:
    """Return the values in each cell's window: (cells, window, problems, features)."""
    values = torch.cat([parts[0].new_zeros(1, *parts[0].shape[1:]), *parts])
    index = torch.from_numpy(windows).to(values.device)
    return torch.unflatten(values.index_select(0, index.flatten()), 0, index.shape)
