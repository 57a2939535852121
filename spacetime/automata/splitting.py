"""Split a wide recurrence into parts in the same cell, so that every window can be listed.

A sum of 25 bits has 33 million windows. As three partial sums it has a few thousand.
"""

from collections.abc import Sequence
from dataclasses import replace

from spacetime.automata.windows import every_window, is_readable, values_on
from spacetime.core import limits
from spacetime.core.notation.arrays import Array
from spacetime.core.notation.expressions import Apply, Expr, Symbol, apply
from spacetime.core.notation.operations import ASSOCIATIVE
from spacetime.core.notation.programs import Program
from spacetime.core.notation.recurrences import Port, Recurrence, slot

_WHOLE, _PART = 1 << 16, 1 << 12
"""The most windows in a recurrence that is left whole, and that a part aims for."""


def split_wide_registers(program: Program) -> Program:
    registers: list[Recurrence] = []
    parts: dict[str, Recurrence] = {}
    for register in program.registers:
        if program.is_finite and register.window_count > _WHOLE:
            known = len(parts)
            narrowed = _Splitter(register, parts).narrowed()
            registers += [*list(parts.values())[known:], narrowed]
        else:
            registers.append(register)
    return replace(program, registers=tuple(registers))


class _Splitter:
    def __init__(self, register: Recurrence, parts: dict[str, Recurrence]) -> None:
        self.register, self.parts = register, parts
        self.ports = dict(zip(register.slots, register.ports, strict=True))

    def narrowed(self) -> Recurrence:
        return self._recurrence(self._shrink(self.register.body))

    def _recurrence(self, body: Expr) -> Recurrence:
        numbered = {name: slot(number) for number, name in enumerate(body.symbols)}
        ports = tuple(self.ports[name] for name in numbered)
        return replace(self.register, ports=ports, body=body.substitute(numbered))

    def _windows(self, *exprs: Expr) -> int:
        ports = tuple(self.ports[name] for name in {name for e in exprs for name in e.symbols})
        return replace(self.register, ports=ports).window_count

    def _shrink(self, expr: Expr) -> Expr:
        if self._windows(expr) <= _PART or isinstance(expr, Symbol):
            return expr
        args = [self._shrink(arg) for arg in expr.args]
        if isinstance(expr, Apply) and expr.name in ASSOCIATIVE:
            total = args[0]
            for arg in args[1:]:
                total = apply(expr.name, *self._fitted([total, arg]))
            return total
        return expr.rebuild(self._fitted(args))

    def _fitted(self, args: Sequence[Expr]) -> list[Expr]:
        """Make parts of the widest arguments, until all can be read together."""
        fitted = list(args)
        for k in sorted(range(len(args)), key=lambda k: -self._windows(args[k])):
            if self._windows(*fitted) > _PART and len(args[k].symbols) > 1:
                fitted[k] = self._part(args[k])
        return fitted

    def _part(self, body: Expr) -> Expr:
        part, host = self._recurrence(body), self.register.array
        key = f"{host.name}{part.indices} = {part.body} of {list(map(str, part.ports))}"
        if key not in self.parts:
            if part.window_count > limits.WINDOWS:
                return body
            windows = every_window(part)
            values = values_on(part, windows[:, is_readable(part, windows)])
            low, high = int(values.min()), int(values.max())
            if max(high, 0) - min(low, 0) >= min(limits.VALUES, part.window_count):
                return body
            array = Array(f"{host.name}#{len(self.parts) + 1}", range(low, high + 1), *host.shape)
            self.parts[key] = replace(part, array=array, host=host)
        name = self.parts[key].name
        self.ports[name] = Port(self.parts[key].array[tuple(map(Symbol, part.indices))])
        return Symbol(name)
