"""The step diameter: how far apart the cells are that one step of the algorithm touches."""

import time
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from functools import cache

from spacetime.analysis.affine.isolation import ProofTimeoutError
from spacetime.analysis.affine.proofs import StepProof, prove_step
from spacetime.analysis.formulas import summary
from spacetime.analysis.geometry import Geometry, Wiring
from spacetime.analysis.growth import Growth, observed_growth, over_all_rays
from spacetime.analysis.measures import StepMeasure, Value
from spacetime.analysis.probes import Ray, doublings, level, rays
from spacetime.analysis.spans import widest_step
from spacetime.analysis.step.unplaced import lower_bound
from spacetime.core.errors import TooLargeError
from spacetime.core.notation.dataflow import Dataflow
from spacetime.core.notation.programs import Program
from spacetime.core.space.encodings import Encoding
from spacetime.core.system.budget import Budget
from spacetime.core.types import Cell, Sizes

_SHOWN, _USUAL, _LARGEST = (32, 5_000), (128, 10_000), (512, 500_000)
"""The largest scale and count of elements: with a proof, as a rule, and while undecided."""
_SHARE, _PATIENCE = 0.5, 3.0


def step_value(program: Program, encoding: Encoding, sizes: Sizes) -> tuple[Value, Wiring | None]:
    """Return the diameter at these sizes, and the wiring if every array is placed."""
    dataflow, geometry = Dataflow(program, sizes), Geometry(program.signature, encoding, sizes)
    if geometry.first_missing(program.arrays):
        return lower_bound(dataflow, geometry), None
    wiring = Wiring(dataflow, geometry)
    steps = [wiring.members(recurrence) for recurrence in program.recurrences]
    value = widest_step(geometry, steps, wiring.cells, lambda n: dataflow.name(wiring.elements[n]))
    return value, wiring


def measure_step(
    program: Program, encoding: Encoding, shown: Sequence[int] = (), budget: Budget | None = None
) -> StepMeasure:
    signature, (proof, is_hurried) = program.signature, _proof(program, encoding, budget)
    offsets, out_of_reach = set[Cell](), set[Cell]()
    values: list[Value] = []

    @cache
    def measure(scales: tuple[int, ...]) -> Value:
        sizes = dict(zip(signature.sizes, scales, strict=True))
        value, wiring = step_value(program, encoding, sizes)
        values.append(value)
        if wiring and len(offsets) + len(out_of_reach) < 1000:
            offsets.update(() if encoding.spacetime.is_mapped else wiring.offsets)
            out_of_reach.update(wiring.out_of_reach())
        return value

    growths: list[Growth] = []
    listed, is_finished = list[Value]() if shown else values, False
    with budget.spending(_SHARE) if budget else nullcontext():
        for ray in rays(signature)[: 1 if proof else None]:
            growths.append(_growth_along(program, ray, measure, is_proved=proof is not None))
            if growths[-1] == "grows":
                break
        is_finished = True
        for size in shown:
            listed.append(measure(tuple(signature.equal_sizes(size).values())))
    least = Geometry(signature, encoding, signature.equal_sizes(2))
    growth = over_all_rays(growths)
    placed = all(value.exact for value in values) and not least.first_missing(program.arrays)
    if not is_finished or (growth == "bounded" and not placed):
        growth = "undetermined"
    if proof:
        growth = "grows" if proof.diameter is None else "bounded"
        large = signature.equal_sizes(1000 * (proof.radius + 1))
        out_of_reach |= encoding.spacetime.out_of_reach(proof.offsets, large)
    is_bounded = growth == "bounded"
    return StepMeasure(
        growth=growth,
        evidence="proved" if proof else "observed",
        values=listed,
        **summary(values),
        bound=proof.diameter if proof else None,
        partial=not proof and (is_hurried or not is_finished),
        placed=placed,
        radius=(proof.radius if proof else max(v.radius for v in values)) if is_bounded else None,
        offsets=sorted(proof.offsets if proof else offsets) if is_bounded else None,
        out_of_reach=sorted(out_of_reach) if is_bounded else [],
        fits_adjacency=_fits(encoding, growth, out_of_reach, placed=placed, sizes=values),
        note=None if placed else "a lower bound over all placements of the arrays left out",
    )


def _proof(
    program: Program, encoding: Encoding, budget: Budget | None
) -> tuple[StepProof | None, bool]:
    """Return the proof or None, and whether isl was stopped so soon that more time might help."""
    start = time.monotonic()
    try:
        return prove_step(program, encoding, budget), False
    except ProofTimeoutError:
        return None, time.monotonic() - start < _PATIENCE


def _fits(
    encoding: Encoding, growth: Growth, out_of_reach: set[Cell], *, placed: bool, sizes: list[Value]
) -> bool | None:
    if not sizes:
        return None
    spacetime, axes = encoding.spacetime, len(encoding.shape(sizes[0].sizes))
    if not spacetime.is_mapped and spacetime.adjacency.offsets(axes) is None:
        return True
    if growth == "grows" or out_of_reach:
        return False
    return True if placed and growth == "bounded" else None


def _growth_along(
    program: Program, ray: Ray, measure: Callable[[tuple[int, ...]], Value], *, is_proved: bool
) -> Growth:
    levels: list[list[int]] = []
    for top in doublings():
        is_decided = observed_growth(levels) != "undetermined"
        scale, elements = _SHOWN if is_proved else _USUAL if is_decided else _LARGEST
        count = program.element_count(ray.at(top))
        if top > 8 and (top > scale or count > elements):
            break
        try:
            scales = level(top, 4 if count <= 2000 else 2)
            levels.append([measure(tuple(ray.at(t).values())).diameter for t in scales])
        except TooLargeError:
            break
    return observed_growth(levels)
