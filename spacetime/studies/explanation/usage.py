"""The windows on which each register of a learned rule matters, found by running it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from spacetime.automata.rules import ExactRule
from spacetime.core.mutation import mutate, uniform_rows
from spacetime.core.notation.dataflow import Dataflow
from spacetime.core.notation.recurrences import Recurrence
from spacetime.core.notation.signatures import Signature
from spacetime.core.types import Bools, Ints, Sizes

_VALUES, _MOST_PROBLEMS = 400_000, 2000


@dataclass(frozen=True)
class Usage:
    """A register's distinct windows (ports, windows), and its value on each."""

    windows: Ints
    values: Ints


def trial_sizes(signature: Signature) -> list[Sizes]:
    is_wide = any(len(array.shape) > 1 for array in signature.inputs)
    found: list[Sizes] = [
        signature.equal_sizes(n) for n in (1, 2, 3, 4, 5, 8, 13, 9 if is_wide else 40)
    ]
    for name in signature.sizes if len(signature.sizes) > 1 else ():
        found += [signature.equal_sizes(a) | {name: b} for a, b in ((1, 4), (7, 2), (3, 6))]
    return found


def live_windows(rule: ExactRule) -> dict[str, Usage]:
    """Return, by register, the windows seen at elements that some output depends on."""
    program, seen = rule.program, defaultdict[str, list[Ints]](list)
    for sizes in trial_sizes(program.signature):
        for name, windows in _run(rule, Dataflow(program, sizes)):
            seen[name].append(windows)
    found = {}
    for register in program.registers:
        windows = np.hstack([np.zeros((len(register.ports), 0), np.int64), *seen[register.name]])
        keys = np.random.default_rng(0).integers(1 << 40, size=len(windows)) @ windows
        windows = windows[:, np.unique(keys, return_index=True)[1]]
        windows = windows[:, np.lexsort(windows[::-1])] if len(windows) else windows
        found[register.name] = Usage(windows, rule.decide_alone(register, windows))
    return found


def _run(rule: ExactRule, dataflow: Dataflow) -> Iterator[tuple[str, Ints]]:
    signature, sizes, is_live = rule.program.signature, dataflow.sizes, _live_nodes(dataflow)
    rng, seen = np.random.default_rng(0), []
    count = min(_VALUES // dataflow.count + 8, _MOST_PROBLEMS)
    inputs = uniform_rows(signature, sizes, count, rng)
    inputs = np.vstack([inputs, mutate(signature, sizes, inputs, count, rng)])

    def decide(recurrence: Recurrence, window: Ints, nodes: Ints) -> Ints:
        if recurrence.name not in rule.registers:
            return np.broadcast_to(recurrence.compute(window), window.shape[1:])
        live = window[:, is_live[nodes]]
        seen.append((recurrence.name, live.reshape(len(window), live[0:1].size)))
        return rule.decide_alone(recurrence, window)

    dataflow.run(inputs.T, decide)
    return iter(seen)


def _live_nodes(dataflow: Dataflow) -> Bools:
    is_live = np.zeros(dataflow.count, bool)
    is_live[dataflow.nodes(*dataflow.program.signature.outputs)] = True
    for _, nodes, sources in dataflow.schedule[::-1]:
        is_live[sources[:, is_live[nodes]]] = True
    return is_live


def needed_ports(usage: Usage) -> list[int]:
    """Return a set of ports that decides the value, and from which none can be dropped."""
    kept = list(range(len(usage.windows)))
    for port in kept[::-1]:
        others = usage.windows[[k for k in kept if k != port]]
        cases = np.unique(np.vstack([others, 0 * usage.values]), axis=1).shape[1]
        if cases == np.unique(np.vstack([others, usage.values]), axis=1).shape[1]:
            kept.remove(port)
    return kept
