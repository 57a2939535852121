"""The shared local rule, as one torch module."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from typing import Any, Self

import numpy as np
import torch
from pydantic import BaseModel
from torch import Tensor, nn

from spacetime import Bools, Ints, Neighbour, Recurrence, Rule, SpacetimeError, Substrate
from spacetime.learners.nca.nets import Net, Shape
from spacetime.nn import load_module, module_weights

_FEATURES = 1 << 21


class Hint(BaseModel):
    """A register decided earlier from the same window, as a carry is before its digit."""

    register_name: str
    ports: list[int]


class Unit(BaseModel):
    net: int
    hints: list[Hint]
    context: list[Neighbour]


class Structure(BaseModel):
    shapes: list[Shape]
    units: dict[str, Unit]


class NeuralRule(nn.Module, Rule):
    """Registers with the same table share a net. Weights are floats, and are run as doubles."""

    def __init__(self, registers: Sequence[Recurrence]) -> None:
        super().__init__()
        self.registers = {register.name: register for register in registers}
        self.nets = nn.ModuleList()
        self._nets: list[Any] = []  # the same nets, since indexing a ModuleList is slow
        self.units: dict[str, Unit] = {}
        self.context: dict[str, list[Neighbour]] = {}

    def attach(self, name: str, net: Net, hints: list[Hint], context: list[Neighbour]) -> None:
        if net not in self.nets:
            self.nets.append(net.double().requires_grad_(False))
        self.units[name] = Unit(net=list(self.nets).index(net), hints=hints, context=context)
        self.context[name] = context
        self._nets = list(self.nets)

    def shape(self, name: str, hints: list[Hint], context: list[Neighbour]) -> dict[str, Any]:
        """The inputs and outputs that a net for this register must have."""
        spans = [port.alphabet.span for port in self.registers[name].ports]
        spans += [self.registers[hint.register_name].array.alphabet.span for hint in hints]
        return {
            "exact": tuple(spans),
            "context": tuple(self.registers[n.register].array.alphabet.span for n in context),
            "codes": len(self.registers[name].array.alphabet),
        }

    def with_hints(self, hints: list[Hint], ports: Tensor, context: Tensor) -> Tensor:
        found = [self(h.register_name, torch.cat([ports[h.ports], context]))[None] for h in hints]
        return torch.cat([ports, *found, context])

    def forward(self, name: str, window: Tensor) -> Tensor:
        unit, register = self.units[name], self.registers[name]
        if unit.hints:
            count = len(register.ports)
            window = self.with_hints(unit.hints, window[:count], window[count:])
        codes: Tensor = self._nets[unit.net].forward(window)
        values = register.array.alphabet.values
        return codes if values == range(len(values)) else values.start + values.step * codes

    def _in_chunks(self, name: str, function: Callable[[Tensor], Tensor], window: Tensor) -> Tensor:
        shape = self._nets[self.units[name].net].shape
        cells = _FEATURES // (4 * shape.width + len(window) + shape.codes)
        if window.shape[1] <= cells:
            return function(window)
        return torch.cat([function(chunk) for chunk in torch.split(window, cells, 1)])

    @torch.inference_mode()
    def decide(self, register: Recurrence, window: Ints) -> Ints:
        return self._decide(
            register, torch.from_numpy(np.array(window, np.int64, copy=None))
        ).numpy()

    def _decide(self, register: Recurrence, window: Tensor) -> Tensor:
        return self._in_chunks(register.name, lambda w: self.forward(register.name, w), window)

    def on(self, device: str) -> Callable[[Recurrence, Tensor], Tensor]:
        if device == "cpu":
            return self._decide
        # The proof bounds the rounding of doubles, so floats would not do.
        if torch.device(device).type == "mps":
            raise SpacetimeError(
                f"this net runs in float64, which the device {device!r} lacks. "
                "Use the device cpu, or run its projected rule, without --net (net=True in Python)"
            )
        return deepcopy(self).to(device)._decide

    def is_certain(self, register: Recurrence, window: Ints) -> Bools:
        name, ports = register.name, torch.tensor(window, dtype=torch.int64)
        return self._in_chunks(name, lambda chunk: self._is_certain(name, chunk), ports).numpy()

    def _is_certain(self, name: str, ports: Tensor) -> Tensor:
        unit = self.units[name]
        net, blank = self._nets[unit.net], ports.new_zeros(len(unit.context), ports.shape[1])
        exact = self.with_hints(unit.hints, ports, blank)[: len(net.shape.exact)]
        certain: Tensor = net.is_certain(net.enclosure(exact))
        for hint in unit.hints:
            certain &= self._is_certain(hint.register_name, ports[hint.ports])
        return certain

    def weights(self) -> dict[str, Any]:
        return {name: w.astype(np.float32) for name, w in module_weights(self.nets).items()}

    def structure(self) -> Any:
        shapes = [net.shape for net in self._nets]
        return Structure(shapes=shapes, units=self.units).model_dump(mode="json")

    @classmethod
    def restored(cls, substrate: Substrate, structure: Any, weights: dict[str, Any]) -> Self:
        described, rule = Structure.model_validate(structure), cls(substrate.registers)
        nets = load_module(lambda: nn.ModuleList(s.build() for s in described.shapes), weights)
        rule.nets.extend(nets.double().requires_grad_(False))
        rule._nets = list(nets)
        for name in rule.registers:
            unit = described.units[name]
            wanted = rule.shape(name, unit.hints, unit.context)
            if (net := rule._nets[unit.net]).shape.model_dump(include=set(wanted)) != wanted:
                raise SpacetimeError(f"the net for {name} does not fit what it reads")
            rule.attach(name, net, unit.hints, unit.context)
        return rule
