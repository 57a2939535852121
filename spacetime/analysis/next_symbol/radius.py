"""Measure the next-symbol radius on each encoding, for each order of writing."""

from collections.abc import Sequence
from itertools import product

import numpy as np
from pydantic import BaseModel

from spacetime.analysis.geometry import Geometry
from spacetime.analysis.growth import Evidence, Growth, observed_growth, over_all_rays
from spacetime.analysis.measures import Measure, StepMeasure
from spacetime.analysis.next_symbol.distances import ORDERS, Distances, Order
from spacetime.analysis.next_symbol.witnesses import PairSearch, WitnessPair
from spacetime.analysis.one_shot.dependencies import Witness
from spacetime.analysis.one_shot.diameter import OneShot
from spacetime.analysis.probes import Ray, doublings, level, rays
from spacetime.core.errors import SpacetimeError, TooLargeError
from spacetime.core.notation.signatures import Signature, symbol_name, unflatten
from spacetime.core.space.encodings import Encoding
from spacetime.core.system.budget import Budget
from spacetime.core.tasks import Task
from spacetime.core.types import describe_sizes

_USUAL, _LARGEST, _MOST_SYMBOLS, _READABLE = 32, 128, 1100, 8
_PREFERENCE = ("bounded", "undetermined", "grows")


class OrderRadius(BaseModel):
    """The next-symbol radius for one order of writing."""

    growth: Growth
    radius: int | None
    """If it is bounded, the widest that a witness needed."""
    values: dict[str, int] = {}
    """By sizes, the widest witness found, which bounds the radius from below."""
    witness: str | None = None


class NextSymbol(BaseModel):
    """The next-symbol radius for the best `order`: `up` from cell 0, or `down` to it."""

    growth: Growth
    evidence: Evidence
    radius: int | None
    order: Order
    orders: dict[Order, OrderRadius]
    up_to: dict[str, int] | None = None


_Levels = list[list[WitnessPair]]


def measure_next_symbol(
    task: Task, encodings: Sequence[Encoding], budget: Budget, one_shot: OneShot | None = None
) -> list[NextSymbol]:
    """Measure the radius on each encoding. A bound must hold on `one_shot`'s witnesses too."""
    ways = list(product(encodings, ORDERS))
    series: list[list[_Levels]] = [[] for _ in ways]
    every = [ray for ray in rays(task.signature) if set(ray.shares.values()) <= {0, 1}]
    holds, witnesses = [False] * len(ways), one_shot.witnesses if one_shot else []
    with budget.spending():
        for ray in every:
            if live := [k for k, own in enumerate(series) if "grows" not in map(_growth, own)]:
                for k in live:
                    series[k].append([])
                _follow(task, ray, [ways[k] for k in live], [series[k][-1] for k in live])
        for k, own in enumerate(series if one_shot is None or one_shot.may_bound else ()):
            if over_all_rays(map(_growth, own)) == "bounded":
                bound = max(pair.radius for levels in own for some in levels for pair in some)
                holds[k] = all(_radius(task, w, *ways[k]) <= bound for w in witnesses)
    found = [_summary(task.signature, own, may_bound=holds[k]) for k, own in enumerate(series)]
    reports = []
    for start in range(0, len(ways), len(ORDERS)):
        orders = dict(zip(ORDERS, found[start:], strict=False))
        order, best = min(
            orders.items(), key=lambda o: (_PREFERENCE.index(o[1].growth), o[1].radius or 0)
        )
        last = [levels[-1][-1].sizes for levels in series[start][:1] if levels]
        reports.append(
            NextSymbol(
                growth=best.growth,
                evidence="observed",
                radius=best.radius,
                order=order,
                orders=orders,
                up_to=dict(last[0]) if last else None,
            )
        )
    return reports


def _follow(
    task: Task, ray: Ray, ways: Sequence[tuple[Encoding, Order]], series: Sequence[_Levels]
) -> None:
    """Add a level of witnesses to each series for each doubling, until all are decided."""
    signature, search = task.signature, PairSearch(task)
    for top in doublings():
        growths = set(map(_growth, series))
        is_enough = top > _USUAL * (1 + ("bounded" in growths)) and "undetermined" not in growths
        symbols = max(array.count(ray.at(top)) for array in signature.arrays)
        if is_enough or top > _LARGEST or symbols > _MOST_SYMBOLS:
            return
        found = []
        for sizes in map(ray.at, level(top, 2 if symbols <= _USUAL else 1)):
            try:
                geometries = {e: Geometry(signature, e, sizes) for e, _ in ways}
                if any(g.first_missing(signature.arrays) for g in geometries.values()):
                    return
                found.append(
                    search.widest(sizes, [Distances.of(geometries[e], o) for e, o in ways])
                )
            except SpacetimeError as error:
                # Only this measure may go so far, so a limit of solve's ends it and not the report.
                if top <= _USUAL and not isinstance(error, TooLargeError):
                    raise
                return
        for levels, pairs in zip(series, zip(*found, strict=True), strict=True):
            levels.append(list(pairs))


def _radius(task: Task, witness: Witness, encoding: Encoding, order: Order) -> int:
    """Return how far a decoder must look to tell the two inputs of a witness apart."""
    sizes, inputs = witness.problem.sizes, np.stack([witness.problem.flat, witness.changed])
    outputs = task.answers(sizes, inputs)
    view = Distances.of(Geometry(task.signature, encoding, sizes), order)
    return int(view.needed(inputs[:1] != inputs[1:], outputs[:1] != outputs[1:]).max(initial=0))


def _growth(levels: _Levels) -> Growth:
    radii = [[pair.radius for pair in pairs] for pairs in levels]
    growth = observed_growth(radii)
    # A radius that the search can no longer find may be growing unseen.
    is_lost = growth == "bounded" and max(map(max, radii[-2:])) < max(map(max, radii))
    return "undetermined" if is_lost else growth


def _summary(signature: Signature, series: Sequence[_Levels], *, may_bound: bool) -> OrderRadius:
    growth = over_all_rays(map(_growth, series))
    growth = growth if may_bound or growth == "grows" else "undetermined"
    pairs = [pair for levels in series for some in levels for pair in some]
    short = [pair for pair in pairs if pair.radius and max(pair.sizes.values()) <= _READABLE]
    shown = max(short, key=lambda pair: pair.radius, default=None)
    return OrderRadius(
        growth=growth,
        radius=max(pair.radius for pair in pairs) if growth == "bounded" else None,
        values={describe_sizes(pair.sizes): pair.radius for pair in pairs},
        witness=_described(signature, shown) if shown else None,
    )


def _described(signature: Signature, pair: WitnessPair) -> str:
    first, second = (
        signature.describe(
            signature.inputs, unflatten(row, signature.inputs, pair.sizes), is_witness=True
        )
        for row in pair.inputs
    )
    name = symbol_name(signature.outputs, pair.output, pair.sizes)
    return (
        f"{first} and {second} differ in {name}, but in no input or earlier output less than "
        f"{pair.radius} from it"
    )


def note_proofs(task: Task, found: NextSymbol, one_shot: Measure, step: StepMeasure | None) -> None:
    """Mark a bounded radius as proved, if a proved one-shot or step bound implies it."""
    program, outputs = task.program, {array.name for array in task.signature.outputs}
    is_proved = (one_shot.growth, one_shot.evidence) == ("bounded", "proved")
    if program and step and (step.growth, step.evidence) == ("bounded", "proved"):
        reads = [r for register in program.recurrences for r in register.reads]
        is_direct = not program.uses_previous and all(
            r.name in outputs for r in program.recurrences
        )
        is_alone = len(outputs) == 1 and len(task.signature.outputs[0].shape) == 1
        here = (0,) * len((step.offsets or [()])[0])
        is_ordered = all(
            o <= here if found.order == "up" else o >= here for o in step.offsets or ()
        )
        is_direct &= not task.signature.has_blanks  # closing them up moves the outputs
        is_proved |= is_direct and is_alone and is_ordered and not program.markers and bool(reads)
    if is_proved and found.growth == "bounded":
        found.evidence = "proved"
