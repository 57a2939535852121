"""Generate the substrate from a task's recurrences and a local encoding, or say why not."""

from itertools import product

from spacetime.analysis.fairness import check_fairness
from spacetime.analysis.geometry import Geometry, Wiring
from spacetime.analysis.measures import StepMeasure, show_cell
from spacetime.analysis.step.diameter import measure_step
from spacetime.automata.splitting import split_wide_registers
from spacetime.automata.substrates import Neighbour, Substrate
from spacetime.core.errors import SpacetimeError
from spacetime.core.notation.dataflow import Dataflow
from spacetime.core.notation.programs import Program
from spacetime.core.space.encodings import Encoding
from spacetime.core.tasks import Task
from spacetime.core.types import describe_sizes

_PROBE = 8


def task_to_substrate(task: Task, encoding_name: str | None = None) -> Substrate:
    """Return the substrate on the named encoding, or else on the first that is fair and local."""
    if task.program is None:
        raise SpacetimeError(
            f"{task.name} is a black box, so it has no steps to supervise. "
            'Use --supervision answers (supervision="answers" in Python), '
            "or define its outputs by recurrences"
        )
    if not task.encodings:
        raise SpacetimeError(f"{task.name} has no layout to build an automaton on")
    encodings = task.encodings if encoding_name is None else [task.encoding(encoding_name)]
    refusals = []
    for encoding in encodings:
        step = None
        if faults := check_fairness(task, encoding).faults:
            reason: str | None = f"is unfair: {faults[0]}"
        else:
            step = measure_step(task.program, encoding)
            reason = _not_local(task.program, encoding, step)
        if step and not reason:
            offsets = tuple(step.offsets or ())
            return Substrate(split_wide_registers(task.program), encoding.name, encoding, offsets)
        refusals.append(f"{encoding.name} {reason}")
    raise SpacetimeError(f"no automaton can be built: {'; '.join(refusals)}", encodings[-1].line)


def _not_local(program: Program, encoding: Encoding, step: StepMeasure) -> str | None:
    if step.growth == "grows" and step.largest:
        return (
            f"is not local, for its step diameter grows with size ({step.largest.diameter} at "
            f"{describe_sizes(step.largest.sizes)}, where {step.largest.witness})"
        )
    for value in step.values:
        if name := Geometry(program.signature, encoding, value.sizes).first_missing(program.arrays):
            return f"does not place {name} at {describe_sizes(value.sizes)}"
    if step.growth != "bounded":
        return "was not shown to be local, for its step diameter is undetermined"
    if step.out_of_reach and encoding.spacetime.is_mapped:
        return "has a step that reads a cell which its adjacency does not give as a neighbour"
    if step.out_of_reach:
        more = ["..."] if len(step.out_of_reach) > 12 else []
        offsets = ", ".join([*map(show_cell, step.out_of_reach[:12]), *more])
        return (
            f"needs the offsets {offsets}, which its "
            f"adjacency lacks (adjacency=Moore({step.radius}) has them)"
        )
    return None


def unread_neighbours(substrate: Substrate) -> dict[str, list[Neighbour]]:
    """For each register, the rest of the adjacency's window: all that it does not read."""
    program, encoding = substrate.program, substrate.encoding
    assert encoding is not None
    sizes = program.signature.equal_sizes(_PROBE)
    wiring = Wiring(Dataflow(program, sizes), Geometry(program.signature, encoding, sizes))
    axes = len(wiring.geometry.shape)
    offsets = encoding.spacetime.adjacency.offsets(axes)
    if offsets is None:
        raise SpacetimeError(f"{encoding.name} has a global adjacency, so it has no full window")
    window = [
        Neighbour(register.name, slot, offset)
        for register, offset in product(program.registers, sorted({(0,) * axes, *offsets}))
        for slot in range(wiring.copies[register.name].per_cell.max(initial=0))
    ]
    unread = {}
    for register in program.registers:
        own, *members = wiring.members(register)
        read = set()
        for port, nodes, sources in zip(
            register.ports, members, wiring.sources[register.name], strict=True
        ):
            moves = wiring.geometry.offset(wiring.cells[own], wiring.cells[nodes])[sources > 0]
            if port.read is not None and len(moves) and (moves == moves[0]).all():
                read.add(Neighbour(port.read.array.name, 0, tuple(moves[0].tolist())))
        unread[register.name] = [neighbour for neighbour in window if neighbour not in read]
    return unread
