"""Rewrite a program as a task whose definitions read as a person would write them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from spacetime.automata.substrates import Substrate
from spacetime.core.notation.arrays import Array, Read
from spacetime.core.notation.dataflow import locate, positions_of
from spacetime.core.notation.expressions import Apply, Const, Expr, Symbol
from spacetime.core.notation.functions import where
from spacetime.core.notation.indexing import tidy, tidy_comparisons
from spacetime.core.notation.programs import Program
from spacetime.core.notation.recurrences import Port, Recurrence
from spacetime.core.space.layouts import Layout
from spacetime.core.space.neighbour_maps import as_formulas
from spacetime.core.space.wires import wires_of
from spacetime.core.system.names import python_name
from spacetime.core.tasks import Task
from spacetime.studies.explanation.formulas import Bodies
from spacetime.studies.explanation.renaming import Numbering
from spacetime.studies.explanation.usage import trial_sizes

_OPPOSITES = {"<": ">=", ">=": "<", ">": "<=", "<=": ">", "==": "!=", "!=": "=="}


@dataclass(frozen=True)
class Algorithm:
    task: Task
    """Its arrays have the definitions, and its one encoding, if any, places them."""
    names: Mapping[str, str]
    """What each of the program's registers is called in it."""
    numberings: Mapping[str, Numbering]
    """By the program's name for a register, what each of its states is called in it."""


def index_names(program: Program) -> list[str]:
    return [name for name in "ijkpqruvw" if name not in program.signature.sizes][:3]


def program_to_algorithm(program: Program, substrate: Substrate) -> Algorithm:
    """Return recurrences as they were written. Their guards follow from their bodies."""
    return _assembled(program, substrate, {}, {}, keeps_guards=False)


def tables_to_algorithm(substrate: Substrate) -> Algorithm:
    """Return the automaton's own tables, with nothing left out."""
    return _assembled(substrate.program, substrate, {}, {}, keeps_guards=True)


def bodies_to_algorithm(substrate: Substrate, found: Bodies, *, is_bold: bool) -> Algorithm:
    """Return a learned automaton with these bodies, less the guards that seem needless.

    With `is_bold`, any special case for the empty input is dropped too.
    """
    program = substrate.program
    registers = [
        replace(
            r, body=found.bodies[r.name], ports=tuple(_unguarded(program, r, p) for p in r.ports)
        )
        for r in program.registers
    ]
    readouts = [_without_empty_case(r) if is_bold else r for r in program.readouts]
    program = replace(program, registers=tuple(registers), readouts=tuple(readouts))
    return _assembled(program, substrate, _names(program), found.numberings, keeps_guards=True)


def port_label(program: Program, register: Recurrence, port: Port, names: Mapping[str, str]) -> str:
    """Return a read as the algorithm writes it, such as `carry[i - 1]`."""
    indices, port = index_names(program), _unguarded(program, register, port)
    plain = dict(zip(register.indices, map(Symbol, indices), strict=False))
    source, guard = (
        tidy_comparisons(e.substitute(plain), indices) for e in (port.source, port.guard)
    )
    if isinstance(source, Read):
        name = names.get(source.array.name, source.array.name)
        source = Symbol(f"{name}[{', '.join(str(tidy(part)) for part in source.args)}]")
    return str(Port(source, guard))


def _unguarded(program: Program, register: Recurrence, port: Port) -> Port:
    """Return the port without its guard, if that only keeps a read within its array."""
    for sizes in trial_sizes(program.signature) if port.read is not None else ():
        position = positions_of(register, sizes)
        if np.any(
            locate(port, position, sizes)[1] != locate(Port(port.source), position, sizes)[1]
        ):
            return port
    return Port(port.source)


def _without_empty_case(readout: Recurrence) -> Recurrence:
    body = readout.body
    if isinstance(body, Apply) and body.name == "where" and isinstance(body.args[1], Const):
        return replace(
            readout, body=body.args[2], ports=tuple(Port(p.source) for p in readout.ports)
        )
    return readout


def _names(program: Program) -> dict[str, str]:
    """Return a name for each register, by its role. One copied to an output takes that name."""
    bodies = {r.name: r.body for r in program.registers}
    parts = {n: (b.name, str(b.args)) for n, b in bodies.items() if isinstance(b, Apply)}
    shown = {read.array.name for readout in program.readouts for read in readout.reads}
    output = "verdict" if program.signature.is_recognition else "symbol"
    wanted = {name: output if name in shown else "state" for name in bodies}
    for high, (operation, args) in parts.items():
        for low in (n for n, part in parts.items() if (operation, part) == ("//", ("%", args))):
            is_division = high in shown and low not in shown
            wanted[high], wanted[low] = (
                ("quotient", "remainder") if is_division else ("carry", "digit")
            )
    names, taken = {}, {*program.signature.sizes, *(a.name for a in program.signature.arrays)}
    for readout in program.readouts:
        if (source := copied_register(readout)) and source.name not in names:
            names[source.name] = readout.name
    wanted = {name: word for name, word in wanted.items() if name not in names}
    for name, word in wanted.items():
        twins = [other for other in wanted if wanted[other] == word]
        numbered = f"{word}_{twins.index(name) + 1}" if twins[1:] or word in taken else word
        taken.add(names.setdefault(name, python_name(numbered, taken)))
    return names


def copied_register(readout: Recurrence) -> Array | None:
    """Return the register that the readout copies whole, element for element."""
    if not isinstance(readout.body, Symbol):
        return None
    read, output = readout.ports[readout.slots.index(readout.body.name)].read, readout.array
    if read is None or [str(tidy(part)) for part in read.args] != list(readout.indices):
        return None
    is_alike = str(list(map(tidy, read.array.shape))) == str(list(map(tidy, output.shape)))
    ours, theirs = read.array.alphabet, output.alphabet
    is_alike &= ours.bounds == theirs.bounds and (not ours.is_finite or ours.drawn == theirs.drawn)
    return read.array if is_alike else None


def _cases_outside(value: Expr, *, is_wanted: bool) -> Expr:
    """Return `x[where(c, p, q), where(~c, r, s)]` as `where(c, x[p, s], x[q, r])`."""
    choices = [arg for arg in value.args if isinstance(arg, Apply) and arg.name == "where"]
    if not (is_wanted and isinstance(value, Read) and choices):
        return value
    test, arms = choices[0].args[0], []
    opposite = Apply(_OPPOSITES.get(getattr(test, "name", ""), "abs"), *test.args)
    for arg in value.args:
        own = str(arg.args[0]) if any(arg is choice for choice in choices) else None
        pairs = {str(test): arg.args[1:], str(opposite): arg.args[:0:-1]}
        arms.append(pairs.get(own or "", (arg, arg)))
    return where(test, *(value.rebuild(index) for index in zip(*arms, strict=True)))


def _assembled(
    program: Program,
    substrate: Substrate,
    names: Mapping[str, str],
    numberings: Mapping[str, Numbering],
    *,
    keeps_guards: bool,
) -> Algorithm:
    signature = program.signature.bare()
    arrays = {array.name: array for array in signature.arrays}
    for old in (r.array for r in program.recurrences if r.name not in arrays):
        name, values = names.get(old.name, old.name), old.alphabet
        own = Array(name, len(numberings.get(old.name, ())) or values, *map(tidy, old.shape))
        arrays[old.name] = arrays.get(name, own)

    def rebuilt(expr: Expr) -> Expr:
        if isinstance(expr, Read):
            return Read(
                arrays[expr.array.name], tuple(map(tidy, expr.args)), previous=expr.previous
            )
        return expr.rebuild(list(map(rebuilt, expr.args)))

    for recurrence in program.recurrences:
        if (array := arrays[recurrence.name]).definition is not None:
            continue
        plain = dict(zip(recurrence.indices, map(Symbol, index_names(program)), strict=False))
        lone = {k: Const(0) for k, n in zip(plain, array.shape, strict=True) if str(n) == "1"}
        is_guarded = keeps_guards and recurrence in program.registers
        sources = {
            name: where(port.guard, port.source, 0) if is_guarded else port.source
            for name, port in zip(recurrence.slots, recurrence.ports, strict=True)
        }
        value = recurrence.body.substitute(sources).substitute(plain | lone)
        array[tuple(plain.values())] = _cases_outside(
            tidy_comparisons(rebuilt(value), index_names(program)), is_wanted=bool(names)
        )
    task = Task(
        signature.inputs, signature.outputs, None, steps=program.steps, show=signature.styles
    )
    if isinstance(layout := substrate.encoding, Layout):
        kept = [p for p in layout.placements if p.read.array.name in arrays]
        merged = {a.name for a in signature.outputs} & set(names.values())
        placements = (
            arrays[p.read.array.name][tuple(map(tidy, p.read.args))].at(*map(tidy, p.cell))
            for p in kept
            if names.get(p.read.array.name) not in merged
            and arrays[p.read.array.name] in task.arrays
        )
        formulas = as_formulas(layout.spacetime, signature.sizes)
        task.encodings = (Layout(layout.name, layout.spacetime, *placements, adjacency=formulas),)
    elif wires := wires_of(program):
        task.encodings = (wires.placing(*(arrays[r.name] for r in program.registers)),)
    return Algorithm(task, {r.name: arrays[r.name].name for r in program.registers}, numberings)
