"""Fit each register with ever larger nets, and keep the first that gets every window right."""

import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import torch

from spacetime import Neighbour, Recurrence, SpacetimeError, TransitionSet, symbols
from spacetime.learners.nca.fitting import LabelledWindows, fit_net
from spacetime.learners.nca.nets import Net, Shape
from spacetime.learners.nca.rule import Hint, NeuralRule
from spacetime.nn import Schedule, count_parameters, seeded


@dataclass(frozen=True)
class _NetSize:
    kind: str
    width: int
    schedule: Schedule
    tries: int = 1


_NET_SIZES = (
    _NetSize("scalar", 2, Schedule(2000, 3e-2), tries=4),
    _NetSize("one-hot", 16, Schedule(1500, 2e-2, 0.1)),
    _NetSize("one-hot", 64, Schedule(2500, 1e-2, 0.05)),
    _NetSize("one-hot", 256, Schedule(3000, 3e-3, 0.05)),
    _NetSize("table", 0, Schedule(10, 1.0, 1.0)),
)
_NEAR_MISS = 0.2
"""The share of wrong windows under which a size is worth another try, as it is with a hint."""
_MOST_HINTS = 2


def grow_rule(
    transitions: TransitionSet,
    context: dict[str, list[Neighbour]],
    max_parameters: int | None,
    *,
    is_least: bool = False,
) -> NeuralRule:
    """Return the nets. If the rule `is_least`, none has more parameters than a table would."""
    rule, fitted = NeuralRule(transitions.registers), dict[Any, Net]()
    # A remainder is easy once the quotient is known, so it comes later.
    registers = sorted(transitions.registers, key=lambda register: str(register.body).count("%"))
    with seeded(transitions.seed, transitions.device):
        for number, register in enumerate(registers):
            transitions.progress("registers", number, len(registers))
            name, values = register.name, register.array.alphabet.values
            ports, results = map(torch.tensor, transitions.windows(register))
            hints, seen = list(_hints(rule, register, ports))[:_MOST_HINTS], context.get(name, [])
            blank = ports.new_zeros(len(seen), ports.shape[1])
            exact = rule.with_hints(hints, ports, blank)[: len(ports) + len(hints)]
            examples = LabelledWindows(exact, (results - values.start) // values.step)
            fields = rule.shape(name, hints, seen)
            key = str(fields), exact.numpy().tobytes(), examples.codes.numpy().tobytes()
            if key not in fitted:
                # A table needs no hints, and each would multiply its size.
                table = Shape(kind="table", width=0, **rule.shape(name, [], seen))
                most = max_parameters or sys.maxsize
                most = min(most, count_parameters(table.build)) if is_least and not seen else most
                report = partial(transitions.progress, f"fitting {name}")
                fitted[key] = _grow(fields, table, examples, most, transitions.device, report)
            rule.attach(name, fitted[key], [] if fitted[key].shape.kind == "table" else hints, seen)
    transitions.progress("registers", len(registers), len(registers))
    return rule


def _grow(
    fields: dict[str, Any],
    table: Shape,
    examples: LabelledWindows,
    max_parameters: int,
    device: str,
    report: Callable[[int, int], None],
) -> Net:
    best: tuple[int, Net] | None = None
    is_hinted = len(fields["exact"]) > len(table.exact)
    for candidate in _NET_SIZES if fields["exact"] else _NET_SIZES[-1:]:
        shape = Shape.model_validate({"kind": candidate.kind, "width": candidate.width, **fields})
        if candidate.kind == "table":
            shape, examples = (
                table,
                LabelledWindows(examples.exact[: len(table.exact)], examples.codes),
            )
        if count_parameters(shape.build) > max_parameters:
            continue
        for _ in range(candidate.tries):
            wrong = fit_net(net := shape.build(), examples, candidate.schedule, device, report)
            if not wrong:
                return net
            best = (wrong, net) if best is None or wrong < best[0] else best
            is_promising = is_hinted or wrong < _NEAR_MISS * len(examples.codes)
            if not is_promising or len(examples.codes) < 256:
                break
    if best is None:
        raise SpacetimeError(f"no net is as small as max_parameters={max_parameters}")
    return best[1]


def _hints(rule: NeuralRule, register: Recurrence, ports: torch.Tensor) -> Iterator[Hint]:
    """The fitted registers that read the same window, and are certain all over it."""
    own = _port_names(register)
    for name in rule.units:
        theirs = _port_names(other := rule.registers[name])
        if own and sorted(own) == sorted(theirs) and not rule.units[name].hints:
            order = [own.index(port) for port in theirs]
            if rule.is_certain(other, ports[order].numpy()).all():
                yield Hint(register_name=name, ports=order)


def _port_names(register: Recurrence) -> list[str]:
    plain = {name: symbols(f"_{axis}") for axis, name in enumerate(register.indices)}
    return [f"{p.source.substitute(plain)} if {p.guard.substitute(plain)}" for p in register.ports]
