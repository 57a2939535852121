"""Each measure against size, with what is only a bound marked as one."""

from collections.abc import Sequence
from dataclasses import dataclass

from spacetime.analysis.measures import Measure
from spacetime.analysis.reports import EncodingReport, Report
from spacetime.core.notation.programs import Program
from spacetime.core.space.encodings import Encoding
from spacetime.core.space.layouts import Layout
from spacetime.core.tasks import Task
from spacetime.core.types import describe_sizes

_MOST_POINTS, _LARGEST = 16, 512


@dataclass(frozen=True)
class Curve:
    layout: str
    growth: str
    points: list[tuple[int, int, bool]]
    """The size, the value, and whether that is exact or a lower bound."""
    ceiling: int | None = None
    """A bound from above, at every size."""

    @property
    def top(self) -> int:
        """The end of its own axis, with room above a curve that is flat."""
        highest = max([1, self.ceiling or 0, *(value for _, value, _ in self.points)])
        return 2 * highest if self.growth == "bounded" else highest

    @property
    def right(self) -> int:
        return max((size for size, _, _ in self.points), default=0)


@dataclass(frozen=True)
class GrowthPlot:
    title: str
    curves: list[Curve]
    why_empty: str


def report_to_plots(report: Report, task: Task) -> dict[str, GrowthPlot]:
    def curve(own: EncodingReport, measure: Measure, ceiling: int | None) -> Curve:
        equal = (v for v in measure.values if len(set(v.sizes.values())) == 1)
        points = [(max(v.sizes.values()), v.diameter, v.exact) for v in equal]
        kept = points if measure is own.step else _with_members(task, points)
        return Curve(own.name, measure.growth, _thinned(kept), ceiling)

    layouts, short = (
        report.encodings,
        "No size was measured: the time ran out, or all are too large.",
    )
    one_shot = [curve(e, e.one_shot, _ceiling(task, e)) for e in layouts]
    step = [curve(e, e.step, e.step.bound) for e in layouts if e.step]
    no_step = "There is no step to measure, since no algorithm was given or learned."
    no_radius = "It is not measured on graphs." if task.graph else ""
    if task.has_member:
        short = "No size was measured at which the language has a member."
    return {
        "one_shot": GrowthPlot("One-shot diameter", one_shot, short),
        "step": GrowthPlot("Step diameter", step, short if step else no_step),
        "next_symbol": GrowthPlot("Next-symbol radius", _radii(task, layouts), no_radius or short),
    }


def _with_members(task: Task, points: list[tuple[int, int, bool]]) -> list[tuple[int, int, bool]]:
    """Return the points at sizes where the language has a member. Others show no dependence."""
    return [point for point in points if not task.rejects_all(task.signature.equal_sizes(point[0]))]


def _thinned(points: list[tuple[int, int, bool]]) -> list[tuple[int, int, bool]]:
    """Return the points in order, without those too close to the next to be told apart."""
    kept: list[tuple[int, int, bool]] = []
    for point in sorted(set(points), reverse=True):
        if not kept or (kept[-1][0] - point[0]) * 2 * _MOST_POINTS >= kept[0][0]:
            kept.append(point)
    return kept[::-1]


def _radii(task: Task, layouts: Sequence[EncodingReport]) -> list[Curve]:
    sizes = {describe_sizes(task.signature.equal_sizes(n)): n for n in range(_LARGEST)}
    curves = []
    for layout in layouts:
        if found := layout.next_symbol:
            values = found.orders[found.order].values.items()
            points = [(sizes[text], radius, False) for text, radius in values if text in sizes]
            curves.append(Curve(layout.name, found.growth, _thinned(_with_members(task, points))))
    return curves


def _ceiling(task: Task, own: EncodingReport) -> int | None:
    radius = own.step.radius if own.step else None
    if own.one_shot.from_recurrences and task.program and radius is not None:
        return 2 * _reach(task.program, task.encoding(own.name), radius)
    return own.one_shot.bound


def _reach(program: Program, layout: Encoding, radius: int) -> int:
    """Return how many cells an input can travel, in a program with a fixed number of steps."""

    def cells(array: object) -> list[str]:
        placements = layout.placements if isinstance(layout, Layout) else ()
        return [f"{p.read.args} {p.cell}" for p in placements if p.read.array is array]

    last: dict[str, int] = {}
    for _ in range(program.step_count(program.signature.equal_sizes(1))):
        now = {array.name: 0 for array in program.signature.inputs}
        for r in program.recurrences:
            for read in r.reads:
                if (came := (last if read.previous else now).get(read.array.name)) is not None:
                    is_own = tuple(map(str, read.args)) == r.indices and len(cells(r.array)) == 1
                    move = 0 if is_own and cells(read.array) == cells(r.array) else radius
                    now[r.name] = max(now.get(r.name, 0), came + move)
        if now == last:
            break
        last = now
    return max(last.values(), default=0)
