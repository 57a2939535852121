"""The report for a task on graphs: the adjacency matrix in a line, against the graph itself.

Entry (a, b) of the matrix is cell a * n + b, and node v's answer is read at cell v. On the graph,
a distance is the number of hops, whichever way the edges point.
"""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from spacetime.analysis.fairness import Check, Fairness
from spacetime.analysis.formulas import summary
from spacetime.analysis.growth import Growth, observed_growth
from spacetime.analysis.measures import Measure, StepMeasure, Value
from spacetime.analysis.mirage import Measured, judge, overall
from spacetime.analysis.one_shot.diameter import FanIn
from spacetime.analysis.price import Price
from spacetime.analysis.reports import EncodingReport, Judgements, Report, Verdicts
from spacetime.core.errors import SpacetimeError, shorten
from spacetime.core.system.budget import Budget
from spacetime.core.system.calls import limiting_calls
from spacetime.core.tasks import Task
from spacetime.graphs.challenge import Oracle
from spacetime.graphs.families import GraphSampler
from spacetime.graphs.models import ENCODING, GraphModel
from spacetime.graphs.problems import Graph, GraphProblem
from spacetime.graphs.rules import GraphRule
from spacetime.graphs.tasks import GraphTask
from spacetime.graphs.training import graph_task_to_model
from spacetime.graphs.verification import verify_on_graphs
from spacetime.supervision.learners import Learner
from spacetime.training.models import Model
from spacetime.training.records import Challenge

BASELINE = "matrix"
_SIZES, _PRICED, _RANDOM_GRAPHS = (2, 4, 8, 16, 32, 64), 16, 3
_LEARNING_SHARE = 0.7
FAIRNESS = (
    "Here the lattice comes with the input, so it depends on the values, as no other layout may. "
    "It is fair because it is the input and nothing more: the same for every function, with a cell "
    "for each node and each edge, and from it the matrix can be read back. A node may have any "
    "number of neighbours, but a step reads them only through a minimum, a maximum or a sum, which "
    "a tree of cells with three neighbours each can take."
)
_ONE_ANSWER = (
    "The one answer is such a reduction over all the nodes. No edge joins two components, so for "
    "that each node also hears from the next by number."
)


@dataclass
class _Dependence:
    """The widest dependence that was seen at one size, on each layout, and the largest fan-in."""

    size: int
    widest: dict[str, tuple[int, str]] = field(default_factory=dict)
    fan_in: int = 0

    def value(self, layout: str) -> Value:
        far, witness = self.widest.get(layout, (0, None))
        return Value(sizes={"n": self.size}, diameter=far, radius=far, exact=False, witness=witness)


def _bases(task: GraphTask, size: int) -> Iterator[GraphProblem]:
    sampler, nodes = GraphSampler(task.signature, np.random.default_rng(size)), np.arange(size)
    path, star = np.column_stack([nodes[:-1], nodes[1:]]), np.column_stack([0 * nodes, nodes])[1:]
    shapes = path, path[:, ::-1], np.vstack([path, [size - 1, 0]]), star, star[:, ::-1]
    for pairs in shapes:
        problem = sampler.on_pairs(size, pairs)
        marks = dict(zip(task.signature.names("node"), (0, size - 1), strict=False))
        yield replace(problem, given={**problem.given, **marks})
    yield from (sampler.problem(size, "tree with shortcuts") for _ in range(_RANDOM_GRAPHS))


def _dependence(task: GraphTask, size: int) -> _Dependence:
    """Take each edge of a few graphs away in turn, and see whose answers change."""
    from scipy.sparse.csgraph import dijkstra

    oracle, found = Oracle(task), _Dependence(size)
    for base in oracle.answered(list(_bases(task, size))):
        graph, moved = base.problem.graph, np.zeros(len(base.answer), int)
        hops, edges = dijkstra(graph.to_sparse(), directed=False, unweighted=True), graph.edges
        for number, (a, b, _) in enumerate(edges):
            fewer = edges[:number] + edges[number + 1 :]
            other = replace(
                base.problem, graph=Graph.of_edges(size, fewer, is_directed=graph.is_directed)
            )
            for changed in oracle.answered([other]):
                moved += (is_moved := changed.answer != base.answer)
                cells = [a * size + b, b * size + a][: 2 - graph.is_directed]
                for node in np.flatnonzero(is_moved).tolist():
                    on_graph = int(min(hops[node, a], hops[node, b], size))
                    where = f"in {base.problem.line(task.signature)}"
                    witness = f"the edge {a}-{b} changes the answer at node {node}, {where}"
                    for layout, far in (
                        (BASELINE, min(abs(c - node) for c in cells)),
                        (ENCODING, on_graph),
                    ):
                        if far > found.widest.get(layout, (-1, ""))[0]:
                            found.widest[layout] = far, witness
        found.fan_in = max(found.fan_in, int(moved.max(initial=0)))
    return found


def _one_shot(seen: Sequence[_Dependence], shown: Sequence[_Dependence], layout: str) -> Measure:
    values = [each.value(layout) for each in seen]
    growth = observed_growth([[value.diameter] for value in values])
    listed = [each.value(layout) for each in shown] or values
    return Measure(growth=growth, evidence="observed", values=listed, **summary(values))


def _steps(layout: str, sizes: Sequence[int]) -> StepMeasure:
    """Return the measure for a rule that reads a node's edges, which follows from that alone."""

    def value(size: int) -> Value:
        if layout == ENCODING:
            return Value(sizes={"n": size}, diameter=2, radius=1, exact=True)
        witness = f"one step reads all the edges of a node, which are {size} entries of the matrix"
        far = size - 1
        return Value(
            sizes={"n": size}, diameter=far, radius=size // 2, exact=False, witness=witness
        )

    is_local = layout == ENCODING
    return StepMeasure(
        growth="bounded" if is_local else "grows",
        evidence="proved",
        values=list(map(value, sizes or _SIZES)),
        **summary(list(map(value, _SIZES))),
        placed=is_local,
        bound=2 if is_local else None,
        radius=1 if is_local else None,
        fits_adjacency=is_local,
    )


def _row(
    layout: str, one_shot: Measure, rule: GraphRule | None, sizes: Sequence[int]
) -> EncodingReport:
    def check(detail: str) -> Check:
        return Check(holds=True, evidence="proved", detail=detail)

    fairness = Fairness(
        invertible=check("every edge is placed"),
        polynomial=check("the lattice has polynomial size"),
        uncrowded=check("a cell holds few integers"),
    )
    is_graph = layout == ENCODING
    price = Price(
        sizes={"n": _PRICED},
        cells=_PRICED if is_graph else _PRICED**2,
        steps=None,
        bits_per_cell=0,
        integers_per_cell=1 + is_graph * len(rule.registers if rule else ()),
        markers=[],
    )
    return EncodingReport(
        name=layout,
        fair=True,
        fairness=fairness,
        one_shot=one_shot,
        step=_steps(layout, sizes) if rule and rule.reads_edges else None,
        price=price,
        solves_task=False,
    )


def analyze_with_rule(
    task: Task, model: Model | None, learner: Learner, sizes: Sequence[int], seconds: float
) -> Report:
    """Report with the rule of the model, or else with one that the learner finds now."""
    start, failures = time.monotonic(), []
    if model is None:
        model = graph_task_to_model(task, learner, budget=_LEARNING_SHARE * seconds)
    elif not (isinstance(model, GraphModel) and model.training.exact):
        raise SpacetimeError("only an exact rule on the graph is evidence. Train one, by default")
    elif wrong := verify_on_graphs(model).counterexample:
        raise SpacetimeError(
            f"the model is not one of {task.name}: it is wrong on {shorten(wrong)}"
        )
    found = model.training.challenge or Challenge()
    if not model.training.exact:
        failures.append("The search for a rule on the graph failed: it found no exact one.")
    tested = f"as tested on {found.count:,} graphs of up to {found.largest.get('n', 0):,} nodes"
    left = max(seconds - (time.monotonic() - start), seconds / 10)
    report = _report(task, None if failures else model.rule, tested, sizes, left)
    report.failures[:0] = failures
    return report


def _report(
    task: Task, rule: GraphRule | None, tested: str, sizes: Sequence[int], seconds: float
) -> Report:
    """Report on the task, with an exact rule for its algorithm if there is one."""
    own, clock = task.graph, Budget(seconds)
    seen, shown = list[_Dependence](), list[_Dependence]()
    with limiting_calls(), clock.spending():
        seen.extend(_dependence(own, size) for size in _SIZES)
        shown.extend(_dependence(own, max(size, 2)) for size in sizes)
    matrix, graph = (_one_shot(seen, shown, layout) for layout in (BASELINE, ENCODING))
    is_by_node, moves = own.signature.answer == "by node", any(each.fan_in for each in seen)
    # Few graphs are tried, so a bound needs a rule that shows why there is one.
    is_shallow = rule and is_by_node and not any(r.is_recursive for r in rule.registers)
    for measure in (matrix, graph):
        measure.partial = len(seen) < len(_SIZES)
        if measure.growth == "bounded" and not (measure is graph and is_shallow and moves):
            measure.growth = "undetermined"
    rows = [_row(BASELINE, matrix, rule, sizes), _row(ENCODING, graph, rule, sizes)]
    # A node may have any degree, so a fan-in that grows is no sign of a long range.
    growth: Growth = graph.growth if graph.growth == "grows" else "undetermined"
    fan_in = (
        FanIn(growth=growth, count=seen[-1].fan_in, sizes={"n": seen[-1].size}) if seen else None
    )
    by_one_shot, by_step = (
        judge([Measured(e.name, e.one_shot, e.fairness, e is rows[0]) for e in rows], fan_in),
        None,
    )
    if measured := [Measured(e.name, e.step, e.fairness, e is rows[0]) for e in rows if e.step]:
        by_step = judge(measured)
        by_step.evidence = "observed"  # the proofs are of the rule alone
        if matrix.growth != "grows" or matrix.partial:
            by_step.verdict, by_step.evidence = "undetermined", None
    verdict, evidence = overall([*filter(None, (by_step, by_one_shot))], is_open=False)
    return Report(
        task=task.name,
        verdict=verdict,
        evidence=evidence,
        verdicts=Verdicts(one_shot=by_one_shot.verdict, step=by_step.verdict if by_step else None),
        judgements=Judgements(one_shot=by_one_shot, step=by_step),
        encodings=rows,
        fan_in=fan_in,
        partial=clock.ran_out,
        failures=[] if moves else ["No edge was seen to change the answer."],
        notes=[FAIRNESS, *[_ONE_ANSWER] * (not is_by_node)],
        assumptions=[f"the rule agrees with the function, {tested}"] if rule else [],
        subject=task,
        is_learned=rule is not None,
        searches_layout=True,
        graph_rule=rule,
    )
