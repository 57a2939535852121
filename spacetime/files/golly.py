"""Export to Golly: a rule, a starting pattern, and a legend for reading the answer back."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel

from spacetime.analysis.geometry import Wiring
from spacetime.analysis.probes import rays
from spacetime.automata.golly.formats import (
    check_axes,
    corner,
    on_the_plane,
    pattern_text,
    rule_name,
    rule_text,
)
from spacetime.automata.golly.states import CellStates, StateField
from spacetime.automata.substrates import wire
from spacetime.core import limits
from spacetime.core.conversion import problem_to_line
from spacetime.core.errors import SpacetimeError
from spacetime.core.notation.dataflow import CONSTANTS
from spacetime.core.notation.signatures import Problem
from spacetime.core.sampling import uniform_problem
from spacetime.core.space.lattices import Box
from spacetime.core.system.atomic import prepare_to_write, write_atomically
from spacetime.core.system.notices import warn
from spacetime.core.system.overwriting import FileKind, check_replaceable, first_bytes, is_file
from spacetime.core.types import Cell
from spacetime.files.attaching import attach_task
from spacetime.training.models import Model, require_rule
from spacetime.training.scoring import fresh_problems

_SIZE, _PROBES, _MOST_CELLS = 8, (1, 2, 3, 4, 5, 8), 1 << 21


def _is_legend(path: Path) -> bool:
    legend = json.loads(path.read_bytes())
    return isinstance(legend, dict) and {"generations", "states", "outputs"} <= legend.keys()


_KINDS = {
    "rule": FileKind("a rule", lambda path: first_bytes(path).startswith(b"@RULE spacetime-")),
    "rle": FileKind("a pattern", lambda path: b", rule = spacetime-" in first_bytes(path)),
    "json": FileKind("a legend", _is_legend),
}


class Export(BaseModel):
    """The result of `export`: three paths, and the answer that the pattern reaches."""

    rule: str
    pattern: str
    legend: str
    states: int
    generations: int
    input: str
    answer: str


def write_golly(
    model: Model, folder: str | Path, problem: Problem | None = None, *, force: bool = False
) -> Export:
    name = rule_name(model.origin.name)
    paths = [Path(folder) / f"{name}.{suffix}" for suffix in _KINDS]
    for path, kind in zip(paths, _KINDS.values(), strict=True):
        check_replaceable(path, kind, force=force)
    substrate, rule = require_rule(model, "it has none to export")
    signature, program = model.signature, substrate.program
    if not program.is_finite:
        raise SpacetimeError(
            "a cell in Golly has at most 256 states, and this rule has integer arrays. "
            "Export it with --format html"
        )
    problem = problem or _random_problem(model)
    limits.require(program.element_count(problem.sizes), _MOST_CELLS, "elements in a pattern")
    wiring = wire(substrate, problem.sizes)
    shape, lattice = wiring.geometry.shape, wiring.geometry.encoding.lattice
    check_axes(len(shape))
    if wiring.geometry.encoding.spacetime.is_mapped:
        raise SpacetimeError("Golly needs neighbours at constant offsets, and not a map")
    if not isinstance(lattice, Box):
        raise SpacetimeError("Golly's grids are boxes, and this lattice is not a Box")
    # Other sizes too, so that one rule serves every pattern.
    others = [wire(substrate, ray.at(scale)) for ray in rays(signature) for scale in _PROBES]
    # A loop of one or two cells would need kinds of cell of its own.
    others = [w for w in others if np.all(np.array(w.geometry.shape)[list(lattice.wrap)] > 2)]
    cells = CellStates([*others, wiring], rule)
    steps = program.step_count(problem.sizes)
    generations = steps * cells.phases if program.uses_previous else wiring.depth
    start = cells.start(wiring, problem.flat)
    legend = {"generations": generations, **_legend(cells, wiring, corner(start))}
    contents = {
        "rule": rule_text(name, cells),
        "rle": pattern_text(name, start, shape, lattice.wrap),
        "json": json.dumps(legend) + "\n",
    }
    answer = signature.answer_text(model.answers([problem])[0])  # it may raise, so before any file
    for path in paths:
        prepare_to_write(path)
    if not force and is_file(paths[0]) and paths[0].read_bytes() != contents["rule"].encode():
        warn(f"{paths[0]} held another rule, which is replaced")
    for path, text in zip(paths, contents.values(), strict=True):
        write_atomically(path, text.encode())
    return Export(
        **dict(zip(("rule", "pattern", "legend"), map(str, paths), strict=True)),
        states=cells.count,
        generations=generations,
        input=problem_to_line(signature, problem),
        answer=answer,
    )


def _random_problem(model: Model) -> Problem:
    """Return a problem in the task's domain. Few uniform ones may be, so the task draws it."""
    sizes, rng = model.signature.equal_sizes(_SIZE), np.random.default_rng(0)
    if model.signature.domain is None:
        return uniform_problem(model.signature, sizes, rng)
    attach_task(model)
    problems, _ = fresh_problems(model, sizes, 1, rng)
    return problems[0]


def _legend(cells: CellStates, wiring: Wiring, origin: Cell) -> dict[str, Any]:
    """Return each state's fields, and each output symbol's cell, counted from `origin`."""
    places, readouts = cells.places(wiring), {r.name: r for r in cells.program.readouts}

    def label(field: StateField) -> str:
        name = f"{field.array}.previous" if field.latched else field.array
        return f"{name}:{field.slot}" if field.slot else name

    def source(node: int) -> dict[str, Any]:
        cell, field = places[node]
        row, column = on_the_plane(cell)
        return {"row": row - origin[0], "column": column - origin[1], "field": label(field)}

    outputs = {}
    for array in cells.program.signature.outputs:
        nodes = np.r_[wiring.spans[array.name]]
        if readout := readouts.get(array.name):
            # A readout only selects, so run on nodes' numbers, set far above any constant, it
            # tells which node it selects.
            sources = wiring.sources[array.name].astype(np.int64)
            chosen = readout.compute(sources + 2 * limits.VALUES * (sources >= CONSTANTS))
            nodes = np.broadcast_to(chosen, nodes.shape) - 2 * limits.VALUES
        outputs[array.name] = [
            source(node) if node >= 0 else {"value": node + 2 * limits.VALUES}
            for node in nodes.tolist()
        ]
    states = [
        dict(zip(map(label, kind.fields), values[1:], strict=True))
        for kind, values in cells.states()
    ]
    return {"states": [{}, *states], "outputs": outputs}
