"""The sweep of a table rule, as machine code written for its wiring.

The source holds only integers and names made here, never text from a task or a model file.
It is kept in the user's cache if possible, so that numba compiles each wiring once.
"""

import hashlib
import sys
import threading
from collections.abc import Callable, Mapping
from functools import cache
from types import ModuleType
from typing import Any

import numpy as np
from platformdirs import user_cache_path

from spacetime.automata.engines.fronts import Fronts
from spacetime.automata.engines.jit import kernel
from spacetime.automata.engines.sweep import FrontSweep
from spacetime.automata.rules import ExactRule
from spacetime.automata.windows import table_origin, table_shape
from spacetime.core.errors import SpacetimeError
from spacetime.core.notation.expressions import Apply, Const, Expr, Symbol, as_expr
from spacetime.core.notation.functions import maximum
from spacetime.core.notation.indexing import row_number
from spacetime.core.notation.operations import COMPARISONS
from spacetime.core.notation.recurrences import Port, Recurrence
from spacetime.core.system.atomic import prepare_to_write, write_atomically

_TEMPLATE = """\
from numba import uint64


def advance(begin, end, start, first, stop, ring, taps, first_tap, {arguments}):
    for time in range(begin, end):
        now = time % {ring}
        if time >= {ring}:
            for row in range({rows}):
                for place in range(first[time - {ring}], stop[time - {ring}]):
                    ring[now, row, uint64(place + {margin})] = 0
{fronts}
        for place in range(first[time], stop[time]):
            lead = {sign} * (time + start - {slope} * place)
{cell}
        for tap in range(first_tap[time], first_tap[time + 1]):
            taps[3, tap] = ring[now, taps[1, tap], taps[2, tap]]
"""
_SPELLINGS = {
    "where": "({1} if {0} else {2})",
    "//": "({0} // {1} if {1} else 0)",
    "%": "({0} % {1} if {1} else 0)",
    "**": "({0} ** max({1}, 0))",
    "<<": "({0} << max({1}, 0))",
    ">>": "({0} >> max({1}, 0))",
}
_CALLS = {"abs": "abs", "minimum": "min", "maximum": "max"}
_LOADING = threading.Lock()


def compiled_advance(sweep: FrontSweep, rule: ExactRule) -> Callable[[int, int], None]:
    fronts = sweep.fronts
    with _LOADING:
        advance = _load(_KernelWriter(fronts, list(sweep.arrays)).source())
    arguments = (
        *(sweep.start, sweep.first, sweep.stop, sweep.ring, sweep.taps, sweep.first_tap),
        *(sweep.sizes[name] for name in fronts.stages.program.signature.sizes),
        *(values.astype(np.int32) for values in sweep.arrays.values()),
        *(rule.tables[r.name].ravel().astype(sweep.ring.dtype) for r in fronts.stages.core),
    )
    return lambda begin, end: advance(begin, end, *arguments)


class _KernelWriter:
    def __init__(self, fronts: Fronts, arrays: list[str]) -> None:
        self.fronts = fronts
        self.sizes = {n: f"size{k}" for k, n in enumerate(fronts.stages.program.signature.sizes)}
        self.arrays = {name: f"array{k}" for k, name in enumerate(arrays)}
        self.values: dict[str, str] = {}
        self.lines: list[str] = []

    def source(self) -> str:
        fronts, core = self.fronts, self.fronts.stages.core
        for row, register in enumerate(core):
            self._register(row, register)
        tables = [f"table{row}" for row in range(len(core))]
        lags = sorted({-time for time, _ in fronts.moves})
        return _TEMPLATE.format(
            arguments=", ".join([*self.sizes.values(), *self.arrays.values(), *tables]),
            ring=fronts.ring,
            rows=len(core),
            margin=fronts.margin,
            sign=fronts.sign,
            slope=fronts.slope,
            fronts="\n".join(
                f"        back{k} = uint64((time - {k}) % {fronts.ring})" for k in lags
            ),
            cell="\n".join(" " * 12 + line for line in self.lines),
        )

    def _register(self, row: int, register: Recurrence) -> None:
        index = ("lead", "place") if self.fronts.across else ("place", "lead")
        names = self.sizes | dict(zip(register.indices, index, strict=False))
        entry = "0"
        for port, low, length in zip(
            register.ports, table_origin(register), table_shape(register), strict=True
        ):
            entry = (
                f"({entry}) * {length} + {self._name(self._port(register, port, names))} - {low}"
            )
        value = f"table{row}[uint64({self._name(entry)})]"
        if len({str(r.array.shape) for r in self.fronts.stages.core}) > 1:
            ends = zip(index, register.array.shape, strict=False)
            inside = " and ".join(f"{i} < {_spell(length, names)}" for i, length in ends)
            value = f"{value} if {inside} else 0"
        self.lines.append(
            f"ring[uint64(now), {row}, uint64(place + {self.fronts.margin})] = {value}"
        )

    def _name(self, source: str) -> str:
        """Compute it once: registers that share a window then share its table entry too."""
        if source not in self.values:
            self.values[source] = f"value{len(self.values)}"
            self.lines.append(f"{self.values[source]} = {source}")
        return self.values[source]

    def _port(self, register: Recurrence, port: Port, names: Mapping[str, str]) -> str:
        if (read := port.read) is None:
            return _spell(port.source, names)
        tests = [] if port.is_unguarded else [_spell(port.guard, names)]
        if move := self.fronts.move(register, read):
            row, shift = self.fronts.rows[read.array.name], self.fronts.margin + move[1]
            value = f"ring[back{-move[0]}, {row}, uint64(place + {shift})]"
        else:
            tests += [
                f"uint64({_spell(part, names)}) < uint64({_spell(maximum(length, 0), names)})"
                for part, length in zip(read.args, read.array.shape, strict=True)
            ]
            number = _spell(as_expr(row_number(read.args, read.array.shape)), names)
            value = f"{self.arrays[read.array.name]}[uint64({number})]"
        return f"1 * {value} if {' and '.join(tests)} else 0" if tests else f"1 * {value}"


def _spell(expr: Expr, names: Mapping[str, str]) -> str:
    if isinstance(expr, Const):
        return f"({expr.value:d})"
    if isinstance(expr, Symbol):
        return names[expr.name]
    assert isinstance(expr, Apply)
    args = [_spell(arg, names) for arg in expr.args]
    if expr.name in _SPELLINGS:
        return _SPELLINGS[expr.name].format(*args)
    if expr.name in _CALLS:
        return f"{_CALLS[expr.name]}({', '.join(args)})"
    joined = f" {expr.name} ".join(args)
    return f"(1 * ({joined}))" if expr.name in COMPARISONS else f"({joined})"


@cache
def _load(source: str) -> Any:
    name = f"spacetime_sweep_{hashlib.sha256(source.encode()).hexdigest()[:24]}"
    # numba finds a cached function's globals by the name of its module.
    module = sys.modules[name] = ModuleType(name)
    exec(compile(source, _source_file(name, source.encode()), "exec"), vars(module))
    return kernel(nogil=True, error_model="numpy")(module.advance)


def _source_file(name: str, source: bytes) -> str:
    """The path of the source in the user's cache, or a placeholder if it cannot be put there."""
    try:
        path = user_cache_path("spacetime") / f"{name}.py"
        if not path.is_file() or path.read_bytes() != source:
            prepare_to_write(path)
            write_atomically(path, source)
    except (OSError, RuntimeError, SpacetimeError):  # a RuntimeError if there is no home
        return f"<{name}>"
    return str(path)
