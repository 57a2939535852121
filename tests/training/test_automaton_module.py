"""`nn.Automaton` in a loop of one's own, and the learners that are built on it."""

import copy
import subprocess
import sys

import numpy as np
import pytest
import torch
from zoo import ROOT

import spacetime
from spacetime import SpacetimeError
from spacetime.nn import Automaton, RoundedRule, seeded

ROUNDED = {"perception": "dense", "squashing": "sigmoid", "projection": "round", "channels": 2}
BINARY = spacetime.load_task("multiply", base=2)


def test_the_default_is_the_papers_net():
    """One tick is held to torch's own convolution, with the same weights."""
    net = Automaton("multiply").eval()
    (a, b), _ = net.problems(size=3, count=2)
    tokens = net.cell_map.tokens({"n": 3, "m": 3}, torch.cat([a, b], 1).numpy())
    state, filters = torch.randn(2, 4, 3, 4), net.body.depthwise
    seen = torch.cat([state, net.body.embedded(tokens)], -1).movedim(-1, 1)
    kernels = filters.weight.view(-1, 1, 3, 3)
    seen = torch.nn.functional.conv2d(seen, kernels, filters.bias, padding=1, groups=len(kernels))
    expected = (state + net.body.pointwise(seen.movedim(1, -1))).tanh()
    assert torch.allclose(net.tick(state, a, b), expected, atol=1e-6)
    assert sum(weight.numel() for weight in net.parameters()) == 322


@pytest.mark.parametrize(
    ("task", "how"),
    [
        (ROOT / "examples/lattices/subtree_parity.py", {"encoding": "tree"}),
        (ROOT / "examples/lattices/subtree_parity.py", {"encoding": "tree", "ticks": "sweep"}),
        (ROOT / "examples/lattices/hexagon_flood.py", {"ticks": 3}),
        ("life", {"encoding": "torus"}),
        ("reverse", {"encoding": "folded", "ticks": lambda sizes: sizes["n"]}),
        ("add", {"ticks": "sweep", **ROUNDED}),
    ],
)
def test_every_weight_gets_a_gradient_on_any_layout(task, how):
    net = Automaton(task, hidden=16, **how)
    inputs, labels = net.problems(size=4, count=6)
    torch.nn.functional.cross_entropy(net(*inputs).transpose(1, 2), labels).backward()
    assert all(weight.grad.abs().sum() > 0 for weight in net.parameters())
    assert torch.equal(copy.deepcopy(net).eval()(*inputs), net.eval()(*inputs))


def test_in_two_ticks_a_cell_hears_only_from_two_cells_away():
    net = Automaton("rule110", "line", ticks=2, hidden=32).eval()
    (row,), _ = net.problems(size=9, count=1)
    changed = row.clone()
    changed[0, 0] ^= 1
    assert (net(row) != net(changed)).any(-1)[0].tolist() == [True] * 3 + [False] * 6


@pytest.mark.parametrize("seed", range(3))
def test_a_rounded_sweep_and_its_rule_give_one_answer(seed):
    with seeded(seed):
        net = Automaton(BINARY, "grid", ticks="sweep", activation="sine", **ROUNDED).eval()
    assert net.body.window == [(-1, -1), (-1, 0), (0, -1), (1, -1)]
    source, rule = spacetime.ProblemSet(BINARY.black_box(), 6), RoundedRule(net)

    class Given(spacetime.ProblemLearner):
        def fit_problems(self, problem_set):
            return spacetime.LearnedAutomaton(rule.substrate(source), rule, 0, 1, is_exact=False)

    (a, b), _ = net.problems(size=9, count=20)
    found = spacetime.train(BINARY, learner=Given(), size=2).predict_batch(a, b, inexact=True)
    assert found == net(a, b).argmax(-1).tolist()


@pytest.mark.parametrize(
    ("how", "expected"),
    [
        ({"chanels": 2}, "unknown keyword 'chanels'"),
        ({"projection": "floor"}, "projection is none or round"),
        ({"ticks": 0}, "ticks is a count"),
        ({"ticks": "sweep", "offsets": [(-2, 0)]}, r"lacks \(-2, 0\)"),
        ({"ticks": "sweep", "encoding": "sequence"}, "no sweep"),
    ],
)
def test_a_bad_keyword_is_named(how, expected):
    with pytest.raises(SpacetimeError, match=expected):
        Automaton(BINARY, **how)


def test_bad_inputs_are_named():
    net = Automaton(BINARY)
    with pytest.raises(SpacetimeError, match=r"expected a \['problems', n\]"):
        net(torch.zeros(4, dtype=int), torch.zeros(4, dtype=int))
    with pytest.raises(SpacetimeError, match="a needs integers"):
        net(torch.full((1, 2), 7), torch.zeros(1, 2, dtype=int))


def test_a_file_with_filters_in_the_shape_of_their_window_still_loads():
    net = spacetime.load_model(ROOT / "tests/fixtures/format-3-relaxed.model").net
    scores = net.scores({"n": 2, "m": 2}, np.array([[1, 0, 1, 1]]))
    assert scores[0, 2] == pytest.approx([0.01000235, -0.08641568], abs=1e-6)


def test_a_rounded_model_keeps_its_net(tmp_path):
    how = {"learner": "rounded", "options": {"steps": 3, "channels": 2}, "size": 2}
    model = spacetime.train(BINARY, out=tmp_path / "m", **how)
    loaded = spacetime.load_model(tmp_path / "m")
    assert loaded.run(45, 27, net=True, inexact=True) == model.run(45, 27, inexact=True)


def test_a_learner_that_holds_out_never_sees_such_a_product_at_any_size():
    source = spacetime.ProblemSet(BINARY, 3)

    def pairs(batch):
        a, b = np.split(batch.inputs, [batch.sizes["n"]], 1)
        return set(zip(*(x @ 2 ** np.arange(x.shape[1]) for x in (a, b)), strict=True))

    held_out = pairs(source.seen({"n": 3, "m": 3}, 200, source.rng(1), held_out=True))
    seen = set().union(*(pairs(source.batch(k, 64, holds_out=True)) for k in range(60)))
    assert held_out
    assert not held_out & seen
    assert len(held_out | seen) == 64


@pytest.mark.slow
def test_gradient_descent_alone_finds_a_multiplier_that_is_proved():
    model = spacetime.train(BINARY, learner="rounded")
    assert model.training.parameters <= 321
    assert int(model.run(3**2500, 7**1400), 2) == 3**2500 * 7**1400
    assert spacetime.verify(model).status == "proved"


@pytest.mark.slow
def test_make_paper_writes_its_tables_and_resumes(tmp_path):
    command = [sys.executable, ROOT / "examples/paper", "--preset", "tiny", "--out", tmp_path]
    first = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    assert {path.stem for path in tmp_path.glob("tiny/*.md")} == {
        "ablation",
        "multiplier",
        "rivals",
    }
    times = {path: path.stat().st_mtime_ns for path in tmp_path.glob("tiny/**/runs/*")}
    assert subprocess.run(command, check=True, capture_output=True, text=True).stdout == first
    assert {path: path.stat().st_mtime_ns for path in times} == times
