"""Each instrument, on a planted case whose answer is known."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest
import torch
from zoo import in_place, n

import spacetime
from spacetime import Array, Box, Predictor, ProblemLearner, Task, load_task
from spacetime.nn import TorchPredictor, TransformerBlock
from spacetime.nn.attention import recording_attention
from spacetime.nn.predictors import history, record, start_history
from spacetime.studies.inspection.fourier import fit_fourier
from spacetime.studies.inspection.measuring import inspect_model
from spacetime.studies.inspection.probes import fit_probe
from spacetime.studies.inspection.trees import attention_tree

DIGITS, RNG = np.arange(10), np.random.default_rng(0)


class Bare(TorchPredictor):
    predict = None


def wave(k):
    return np.cos(2 * np.pi * k * DIGITS / 10 + RNG.random((50, 1))) + 3


@pytest.mark.parametrize(("k", "r2"), [(1, 1), (2, 1), (5, 1), (3, 0), (4, 0)])
def test_a_planted_frequency(k, r2):
    fit = fit_fourier("", wave(k))
    assert (fit.few.frequencies, int(np.argmax(fit.power)) + 1) == ([0, 1, 2, 5], k)
    assert (fit.few.r2, fit.full.r2, fit.full.chance) == pytest.approx((r2, 1, 1), abs=1e-9)


def test_noise_scores_the_chance_level_as_least_squares_does():
    rows, position_angles = (
        RNG.normal(size=(4000, 10)),
        2 * np.pi * np.outer(DIGITS, [0, 1, 2, 5]) / 10,
    )
    basis = np.hstack([np.cos(position_angles), np.sin(position_angles[:, 1:3])])
    expected = np.median(1 - np.linalg.lstsq(basis, rows.T)[1] / (10 * rows.var(1)))
    fit = fit_fourier("", rows).few
    assert (fit.r2, fit.chance) == (pytest.approx(expected), pytest.approx(expected, abs=0.02))


def test_a_probe_finds_what_is_there_and_does_not_memorise():
    states = RNG.normal(size=(200, 2, 100))
    probe = fit_probe("", "", states, np.stack([5 * states[:, 0, 3] + 9, RNG.normal(size=200)], 1))
    assert probe.errors[0] < 0.01 < probe.baselines[1] < probe.errors[1]


def test_a_planted_tree():
    maps = np.full((2, 2, 9, 9), 1 / 9)
    for layer, head, reader, source in ((1, 0, 8, 5), (0, 0, 5, 1), (0, 1, 5, 2), (0, 0, 6, 3)):
        maps[layer, head, reader] = np.eye(9)[source]
    edges = [(e.layer, e.head, e.reader, e.source) for e in attention_tree(maps, 8)]
    assert edges == [(2, 1, 8, 5), (1, 1, 5, 1), (1, 2, 5, 2)]


def test_a_planted_head_shows_in_the_map():
    net = Bare()
    net.block = TransformerBlock(4, 1)
    with torch.no_grad(), recording_attention(net) as maps:
        net.block.project.weight.copy_(
            5 * torch.cat([torch.eye(4).roll(-1, 0), *[torch.eye(4)] * 2])
        )
        net.block(torch.eye(4)[None])
    assert maps[0][0].argmax(1).tolist() == [3, 0, 1, 2]


def test_planted_losses_and_gradients():
    start_history(net := Bare(), 2)
    net.weight = torch.nn.Parameter(torch.tensor([1.0, 2.0]))
    record(
        net, 7, 7, lambda: torch.stack([net.weight @ torch.tensor([3.0, 4.0]), net.weight[1] ** 3])
    )
    found = {name: values.tolist() for name, values in history(net).items()}
    assert found == {"step": [7], "loss": [[11, 8]], "gradient": [[5, 12]]}


class Forgetful(Predictor):
    """It copies, where it should add the first symbol to each of the others."""

    def predict(self, sizes, inputs, device="cpu"):
        return inputs

    def scores(self, sizes, inputs, outputs):
        return 6.0 * np.eye(3)[inputs]


def test_a_planted_blind_spot():
    class Planted(ProblemLearner):
        def fit_problems(self, problem_set):
            return Forgetful()

    x, y = Array("x", 3, n), Array("y", 3, n)
    task = Task([x], [y], lambda x: [*x[:-1], (x[0] + x[-1]) % 3], encodings=in_place(Box(n), x, y))
    found = inspect_model(spacetime.train(task, learner=Planted(), size=3)).sensitivity
    assert np.array(found.true).astype(int).tolist() == [[1, 0, 0], [0, 1, 0], [1, 0, 1]]
    assert (found.moves[0], found.moves[2][0]) == ([6, 0, 0], 0)
    assert found.missed == [("y[2]", "x[0]"), ("y[2]", "x[2]")]


def test_an_automaton_shows_its_rule_and_neighbours(cli, trained):
    spacetime.save_model(trained("binary_multiply", "exact"), "m")
    found = json.loads(cli("inspect", "m", "--out", "d", "--size", 3, "--count", 50, "--json").out)
    used = {tuple(o) for r in found["rule"] for read in r["reads"] for o in read["offsets"]}
    assert (used, found["sensitivity"]["missed"]) == ({(0, 0), (1, -1), (-1, 0)}, [])
    _, *rows = csv.reader(Path("d/rule-1-c.csv").read_text().splitlines())
    numbers = [list(map(int, row)) for row in rows]
    assert [(a * b + s + c) // 2 for a, b, s, c, _ in numbers] == [row[-1] for row in numbers]
    assert len(rows) == 16


@pytest.mark.parametrize("learner", ["cot", "rope"])
def test_a_net_leaves_every_plot(cli, learner):
    options = {"steps": 4, "width": 16, "heads": 2, "depth": 1}
    spacetime.save_model(
        spacetime.train(load_task("multiply"), learner=learner, options=options, size=2), "m"
    )
    assert "misses" in cli("inspect", "m", "--out", "d", "--count", 24).out
    names = {"sensitivity", "fourier", "probes", "history", "trees"}
    assert {path.stem for path in Path("d").glob("*.csv")} >= names - {"trees"}
    assert {path.stem for path in Path("d").glob("*.png")} == names | {"attention"}
