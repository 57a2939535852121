"""A sweep whose state is rounded has finitely many windows, so it is a rule that can be proved."""

import copy
from itertools import product
from typing import Any, final

import numpy as np
import torch

from spacetime.automata.rules import Rule, Weights
from spacetime.automata.substrates import Substrate
from spacetime.core import limits
from spacetime.core.errors import SpacetimeError
from spacetime.core.notation.recurrences import Port, Recurrence
from spacetime.core.types import Bools, Floats, Ints
from spacetime.nn.automaton import Automaton
from spacetime.nn.weights import module_weights
from spacetime.supervision.problem_sets import ProblemSet

_MARGIN = 1e-9
"""Far more than float64 can be out by, in a net of this size."""


@final
class RoundedRule(Rule):
    """An `Automaton` as a rule. The register `state` holds a cell's channels, as bits.

    The net must sweep, be `dense`, squash by `sigmoid` and `round`, so that outside the lattice is
    the state 0. `substrate` returns the automaton whose registers it computes.
    """

    def __init__(self, net: Automaton) -> None:
        if not self.suits(net):
            raise SpacetimeError("only a dense sweep of rounded sigmoids has a finite rule")
        self._weights, self._net = module_weights(net), copy.deepcopy(net).cpu().double().eval()
        self._slots = len(net.cell_map.inputs)

    @staticmethod
    def suits(net: Automaton) -> bool:
        """Return whether the net is of that kind, and has few enough windows to list."""
        body, recipe = net.body, net.body.recipe
        kind = body.ticks, recipe.perception, recipe.squashing, recipe.projection
        windows = np.prod([len(array.alphabet) + 1.0 for array in net.cell_map.inputs])
        windows *= 2.0 ** min(recipe.channels * len(body.window), 64)
        return kind == (None, "dense", "sigmoid", "round") and bool(windows <= limits.WINDOWS / 4)

    def weights(self) -> Weights:
        return self._weights

    def structure(self) -> Any:
        return {"offsets": list(map(list, self._net.body.window))}

    def _bits(self, states: Ints) -> torch.Tensor:
        bits = states[..., None] >> np.arange(self._net.body.width) & 1
        return torch.tensor(bits).double()

    @torch.no_grad()
    def _scores(self, register: Recurrence, window: Ints) -> Floats:
        """Return each channel's update for `state`, and each value's logit for an answer."""
        net = self._net
        if register.name.startswith("answer"):
            slot = int(register.name.strip("_").split()[-1]) - 1
            logits = net.head(self._bits(window[0])).unflatten(-1, (-1, net.codes))
            return np.asarray(logits[:, slot, : len(register.array.alphabet)])
        tokens = torch.tensor(window[: self._slots].T[:, None].astype(np.int64))
        around = self._bits(window[self._slots :].T.astype(np.int64))[:, :, None]
        return np.asarray(net.body.update(around, net.body.embedded(tokens))[:, 0])

    def decide(self, register: Recurrence, window: Ints) -> Ints:
        if register.name.startswith("token"):
            return np.broadcast_to(register.compute(window), window.shape[1:])
        scores = self._scores(register, window)
        if register.name.startswith("answer"):
            return register.array.alphabet.decoded(scores.argmax(1))
        return np.asarray((scores > 0) @ (1 << np.arange(scores.shape[1])))

    def is_certain(self, register: Recurrence, window: Ints) -> Bools:
        if register.name.startswith("token"):
            return np.ones(window.shape[1], bool)
        scores = self._scores(register, window)
        if register.name.startswith("answer"):
            return np.asarray((scores > scores.max(1, keepdims=True) - _MARGIN).sum(1) == 1)
        return np.asarray((np.abs(scores) > _MARGIN).all(1))

    def substrate(self, problem_set: ProblemSet) -> Substrate:
        from spacetime.search import AutomatonWriter, CellularSpace  # imports numba

        body, encoding = self._net.body, self._net.cell_map.encoding
        writer = AutomatonWriter(space := CellularSpace(problem_set, encoding))

        def tabulate(array: Any, reads: list[Any]) -> None:
            ports = [Port(read) for read in reads]
            windows = np.array(list(product(*(port.alphabet.values for port in ports)))).T
            blank = Recurrence(array, (), tuple(ports), reads[0])
            writer.tabulate(
                array, ports, windows, array.alphabet.codes(self.decide(blank, windows))
            )

        tokens = []
        for number, slot in enumerate(space.input_slots, 1):
            values = slot.array.alphabet.values
            token = slot.guard * ((slot.read - values.start) // values.step + 1)
            tokens.append(writer.register(f"token {number}", len(values) + 1, token)[writer.cell])
        state, holders = writer.register("state", 1 << body.width), []
        tabulate(state, [*tokens, *(writer.beside(state, offset) for offset in body.window)])
        for number, slot in enumerate(space.output_slots, 1):
            holders.append(writer.register(f"answer {number}", slot.array.alphabet))
            tabulate(holders[-1], [state[writer.cell]])
        return writer.read_from(holders)
