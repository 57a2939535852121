"""A learner honours what it is asked for, or refuses it."""

import operator
from itertools import accumulate
from pathlib import Path

import pytest
from zoo import i, in_place, j, m, n

import spacetime
from spacetime import Array, Box, Global, Moore, SpacetimeError, Task, VonNeumann

ONE_STEP = {"options": {"steps": 1}, "size": 2}


def copying(box, **options):
    x, y = (Array(name, 2, *box.lengths) for name in "xy")
    return Task([x], [y], lambda x: x, encodings=in_place(box, x, y, **options))


@pytest.mark.parametrize(
    ("learner", "task", "cause"),
    [
        ("relaxed", copying(Box(n), adjacency=Global()), "the adjacency of plain is global"),
        ("neural-gpu", copying(Box(n), adjacency=Moore(2)), "the adjacency of plain"),
        ("neural-gpu", copying(Box(n, wrap=True)), "the wrap of plain"),
        ("neural-gpu", copying(Box(n, m)), "one axis, and plain has 2"),
        ("sft", copying(Box(n)), "cannot honour the encoding plain"),
    ],
)
def test_an_encoding_that_cannot_be_honoured(learner, task, cause):
    with pytest.raises(SpacetimeError, match=cause):
        spacetime.train(task, learner=learner, encoding="plain", **ONE_STEP)


@pytest.mark.parametrize("adjacency", [Moore(), VonNeumann(), [-1, 1]])
def test_the_neural_gpu_takes_its_own_window_by_any_name(adjacency):
    model = spacetime.train(
        copying(Box(n), adjacency=adjacency), learner="neural-gpu", encoding="plain", **ONE_STEP
    )
    assert model.encoding_name == "plain"


def test_relaxed_refuses_a_task_that_states_its_steps():
    x, y = Array("x", 2, n, m), Array("y", 2, n, m)
    y[i, j] = x[i, j] | y.previous[i, j]
    task = Task([x], [y], lambda x: x, encodings=in_place(Box(n, m), x, y), steps=n + 1)
    with pytest.raises(SpacetimeError, match=r"cannot honour steps=n ?\+ ?1"):
        spacetime.train(task, learner="relaxed", **ONE_STEP)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--option attempts=6", "attempts goes with supervision on answers"),
        ("--option offsets=[(-1,)]", "offsets goes with supervision on answers"),
        ("--supervision answers --option max_parameters=0", "max_parameters must be at least 1"),
        ("--learner relaxed --option noise=-1", "noise must be"),
        ("--learner icot --option stage=-1", "stage must be"),
        ("--learner aux --option weight=-1", "weight must be"),
        ("--learner cot --option data=lines --size 3", "size 2, so cot cannot train on size 3"),
    ],
)
def test_an_option_that_cannot_be_honoured(cli, flags, cause):
    Path("lines").write_text("2 1 * 9 9||1 1 0 #### 1 1 1\n")
    result = cli("train", "add", "--out", "m", *flags.split())
    assert (result.code, cause in result.err, Path("m").exists()) == (2, True, False)


def on_a_ring(solve):
    x, y = Array("x", 2, n), Array("y", 2, n)
    return Task([x], [y], solve, encodings=in_place(Box(n, wrap=True), x, y))


def test_from_answers_a_task_that_needs_the_wrap_reads_across_it():
    model = spacetime.train(on_a_ring(lambda x: x[1:] + x[:1]), size=4, encoding="plain")
    assert model.run("1" + "0" * 30) == "0" * 30 + "1"


def test_from_answers_nothing_leaks_round_a_ring():
    def solve(x):
        return list(accumulate(x, operator.or_))

    model, word = spacetime.train(on_a_ring(solve), size=4), [0] * 20 + [1, 0, 1]
    assert model.predict(word, engine="ticks") == solve(word)
