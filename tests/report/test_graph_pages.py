"""Both pages, for tasks on graphs."""

import json
from math import inf

import numpy as np
import pytest
from playing import ANSWERS, page_of
from zoo import ROOT

import spacetime
from spacetime import GraphLattice, SpacetimeError, where
from spacetime.graphs.families import GraphSampler

FUNCTIONS = ROOT / "examples/functions"
ODD = ["3:0-1,1-0", "3:0-1=2,0-1=3", "3:0-3", "3:0-1=-1", "3", "0:", " 2: 0-1 1-1 "]


def written(is_directed, is_one):
    graph = GraphLattice(directed=is_directed)
    source, load = graph.input("source"), graph.input("load", "values")
    far, heavy = graph.register("far", start=inf), graph.register("heavy")
    graph.define(far, where(source, 0, graph.minimum(far.there + graph.weight)))
    most = graph.maximum(where(far.there < far, graph.node.there, -1), over="out")
    graph.define(heavy, graph.sum(load.there * graph.weight, over="both") + (most > 1) * graph.n)
    return graph.task(graph.sum(heavy, over="nodes") if is_one else where(heavy % 2, far, heavy))


def agree(model, visit, folder):
    signature = model.rule.signature
    sampler = GraphSampler(signature, np.random.default_rng(0))
    texts = [sampler.problem(1 + k % 12).texts(signature) for k in range(100)]
    texts += [[odd, *["0", "1,2,3"][: len(signature.parameters) - 1]] for odd in ODD]

    def answer(inputs):
        try:
            return model.run(*inputs)
        except SpacetimeError:
            return None

    expected = list(map(answer, texts))
    first = next(inputs for inputs, text in zip(texts, expected, strict=True) if text)
    page = page_of(model, visit, folder, *first, width=390)
    assert page.evaluate(ANSWERS, texts) == expected
    assert len(set(expected)) > 2


@pytest.mark.parametrize(("is_directed", "is_one"), [(True, False), (False, False), (True, True)])
def test_the_page_answers_as_run_does(is_directed, is_one, visit, tmp_path):
    agree(spacetime.train(written(is_directed, is_one), learner="exact"), visit, tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", ["graphs.py:connected", "graphs.py:two_core", "more_graphs.py:generations"]
)
def test_so_does_that_of_a_learned_rule(name, visit, tmp_path):
    agree(spacetime.train(f"{FUNCTIONS}/{name}"), visit, tmp_path)


@pytest.mark.slow
def test_both_pages_from_the_command_line(cli, visit):
    task = f"{FUNCTIONS}/graphs.py:hops"
    assert cli("train", task, "--out", "m").code == 0
    flags = ["export", "m", "3:0-1,1-2", "0", "--out", ".", "--task", task, "--json"]
    assert "format html" in cli(*flags).err
    page = visit(json.loads(cli(*flags, "--format", "html").out)["page"])
    assert page.inner_text("#status") == "tested"
    page.fill("#time", "2")
    page.locator("#panels canvas").nth(2).focus()
    page.keyboard.press("ArrowRight")
    assert "[0] = 0 (previous)" in page.inner_text("#detail")
    assert cli("analyze", task, "--model", "m", "--html", "a.html").code == 0
    page = visit("a.html", 390)
    page.get_by_label("One-shot", exact=True).check()
    page.locator(".tree .input.lit").first.click()
    assert "changes result" in page.inner_text(".detail")
