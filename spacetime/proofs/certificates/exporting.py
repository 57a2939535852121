"""A program as the plain data that the checker reads."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from spacetime.core.notation.arrays import Array, Read
from spacetime.core.notation.expressions import Apply, Const, Expr, Lookup, Symbol
from spacetime.core.notation.indexing import linear_form, tidy
from spacetime.core.notation.programs import Program
from spacetime.core.notation.recurrences import Port, Recurrence, slot


def expr_to_data(expr: Expr) -> Any:
    args = list(map(expr_to_data, expr.args))
    if isinstance(expr, Const | Symbol):
        return expr.value if isinstance(expr, Const) else expr.name
    if isinstance(expr, Lookup):
        shifted = [
            ["-", arg, low] if low else arg for arg, low in zip(args, expr.origin, strict=True)
        ]
        return ["entry", {"table": expr.table.tolist()}, *shifted]
    assert isinstance(expr, Apply)
    return [expr.name, *args]


def array_to_data(array: Array) -> dict[str, Any]:
    values, shape = array.alphabet.values, [expr_to_data(tidy(n)) for n in array.shape]
    return {
        "name": array.name,
        "values": [values.start, values[-1] + 1, values.step],
        "shape": shape,
    }


def port_to_data(port: Port) -> dict[str, Any]:
    read = port.read
    return {
        "array": read.array.name if read is not None else None,
        "index": [expr_to_data(tidy(k)) for k in (read.args if read is not None else ())],
        "guard": expr_to_data(port.source if read is None else port.guard),
        "previous": read is not None and read.previous,
    }


def recurrence_to_data(recurrence: Recurrence) -> dict[str, Any]:
    ports = list(map(port_to_data, numbered(recurrence).ports))
    return array_to_data(recurrence.array) | {"ports": ports, "body": expr_to_data(recurrence.body)}


def axis(number: int) -> Symbol:
    return Symbol(f"#{number}")


def numbered(recurrence: Recurrence) -> Recurrence:
    """Return the recurrence with its indices named as the checker names them."""
    names = {name: axis(k) for k, name in enumerate(recurrence.indices)}
    ports = (Port(p.source.substitute(names), p.guard.substitute(names)) for p in recurrence.ports)
    return replace(recurrence, indices=tuple(map(str, names.values())), ports=tuple(ports))


def parted(program: Program, prefix: str = "") -> tuple[list[Recurrence], list[Recurrence]]:
    """Return the registers and the outputs, in the form that a sweep needs.

    There an output only reads the registers of one cell. An output y that does more, or that is
    itself read, becomes a copy of a new register y'. All names but the inputs' get the prefix.
    """
    own = {r.name: numbered(r) for r in program.recurrences}
    read = {x.array.name for r in own.values() for x in r.reads}
    widest = max((r.array.shape for r in own.values()), key=lambda s: len(str(s)) + 99 * len(s))
    inputs = {array.name for array in program.signature.inputs}

    def is_register(r: Recurrence) -> bool:
        reads_inputs = any(x.array.name in inputs for x in r.reads)
        is_gathered = len({str(x.args) for x in r.reads}) > 1 and _is_local(r)
        return r.name in read or (
            (reads_inputs or is_gathered) and str(r.array.shape) == str(widest)
        )

    names = {array.name for array in program.signature.outputs}
    arrays = {
        name: Array(
            f"{prefix}{name}'" if name in names else prefix + name,
            r.array.alphabet.values,
            *r.array.shape,
        )
        for name, r in own.items()
        if name not in names or is_register(r)
    }

    def renamed(r: Recurrence, array: Array) -> Recurrence:
        ports = (
            p
            if p.read is None or p.read.array.name not in arrays
            else Port(
                Read(arrays[p.read.array.name], p.read.args, previous=p.read.previous), p.guard
            )
            for p in r.ports
        )
        return replace(r, array=array, ports=tuple(ports))

    outputs = []
    for output in program.signature.outputs:
        r, array = (
            own[output.name],
            Array(prefix + output.name, output.alphabet.values, *output.shape),
        )
        if output.name in arrays:
            r = replace(r, ports=(Port(output[tuple(map(Symbol, r.indices))]),), body=slot(0))
        outputs.append(renamed(r, array))
    return [renamed(own[name], array) for name, array in arrays.items()], outputs


def _is_local(recurrence: Recurrence) -> bool:
    """Whether every read of a numbered recurrence is at a fixed offset."""
    reads = recurrence.reads
    forms = (linear_form(k - axis(number), {}) for x in reads for number, k in enumerate(x.args))
    return all(form is not None and not form[1] for form in forms)


def rule_to_data(
    program: Program, registers: Sequence[Recurrence], outputs: Sequence[Recurrence]
) -> dict[str, Any]:
    steps = program.steps if program.uses_previous and program.steps is not None else Const(1)
    return {
        "inputs": list(map(array_to_data, program.signature.inputs)),
        "registers": list(map(recurrence_to_data, registers)),
        "outputs": list(map(recurrence_to_data, outputs)),
        "ticks": expr_to_data(steps),
    }
