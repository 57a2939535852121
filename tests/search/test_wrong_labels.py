"""Files with wrong labels, and clean files with a rare pattern that must not be taken for them."""

import json
import math
import random

import numpy as np
import pytest
from scipy.stats import hypergeom

import spacetime
from spacetime import Batch, SpacetimeError, load_task
from spacetime.challenge.exceptions import log_chance, pattern_of_exceptions, repeated_exception
from spacetime.problems.voting import vote
from spacetime.search import exception_bits


def words(count, letters="abc", longest=16, seed=0):
    rng = random.Random(seed)
    return ["".join(rng.choices(letters, k=rng.randint(1, longest))) for _ in range(count)]


def is_even(word):
    return word.count("a") % 2 == 0


def write(path, rows):
    """Row k is on line k + 2, under the header."""
    path.write_text("word,label\n" + "".join(f"{word},{label}\n" for word, label in rows))
    return str(path)


def flipped(given, rule, wrong):
    return [(word, rule(word) != (k in wrong)) for k, word in enumerate(given)]


def test_exceptions_cost_what_counting_says():
    assert exception_bits(3, 20, 2.5) == pytest.approx(math.log2(21 * math.comb(20, 3)) + 7.5)


@pytest.mark.parametrize("case", [(1000, 50, 100, 20), (5000, 25, 30, 25), (400, 3, 40, 2)])
def test_the_chance_of_a_pattern_is_bounded_closely(case):
    rows, wrong, chosen, chosen_wrong = case
    true = hypergeom.logsf(chosen_wrong - 1, rows, wrong, chosen)
    assert (
        true - 1e-6 <= log_chance(rows, wrong, np.array(chosen), np.array(chosen_wrong)) < true + 1
    )


def test_the_commonest_answer_wins_and_a_tie_has_no_winner():
    inputs, outputs = np.array([[1, 1, 1, 2, 2, 3], [5, 6, 6, 7, 8, 9]])[..., None]
    found = vote(Batch({"n": 1}, inputs, outputs))
    assert sorted(outputs[found.winners, 0]) == [6, 9]
    assert found.outvoted == 2


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    path = tmp_path_factory.mktemp("rows") / "even.csv"
    task = load_task(write(path, flipped(words(10_000), is_even, ())))
    letters = task.signature.inputs[0].alphabet.letters
    batches = task.examples.training
    return task, [["".join(letters[k] for k in row) for row in b.inputs] for b in batches]


def pattern(clean, is_wrong):
    task, spelt = clean
    marks = [np.array([is_wrong(word) for word in some]) for some in spelt]
    return pattern_of_exceptions(task.signature, task.examples.training, marks)


@pytest.mark.parametrize("share", [0.001, 0.01, 0.1])
def test_labels_that_are_wrong_at_random_show_no_pattern(clean, share):
    rng = random.Random(1)
    assert pattern(clean, lambda word: rng.random() < share) is None


@pytest.mark.parametrize(
    ("is_wrong", "described"),
    [
        (lambda word: "abcabc" in word, "have 'abcabc' in word"),
        (lambda word: word.startswith("ccbba"), "begin word with 'ccbba'"),
        (lambda word: word.count("b") > 8, "have 9 or more of 'b' in word"),
        (lambda word: int(word, 16) % 101 == 0 and not is_even(word), "one of its two answers"),
        (lambda word: int(word, 16) % 37 == 0 and len(word) > 13, "a size of 14 or more"),
    ],
)
def test_a_second_rule_shows_a_pattern(clean, is_wrong, described):
    assert described in pattern(clean, is_wrong)


def test_a_few_exceptions_that_all_go_one_way_show_a_pattern(clean):
    rng = random.Random(2)
    chosen = set(rng.sample([word for some in clean[1] for word in some if is_even(word)], 6))
    assert "one of its two answers" in pattern(clean, chosen.__contains__)


def test_wrong_labels_are_listed_by_line_and_the_model_runs(cli, tmp_path):
    given, wrong = words(3000, longest=12), {17, 1234, 2900}
    path = write(tmp_path / "even.csv", flipped(given, is_even, wrong))
    only = "--stage", "merging-states", "--option", "distil=false"
    made = cli("train", path, "--out", "m", "--json", *only)
    report = json.loads(made.out)
    assert report["suspects"] == [k + 2 for k in sorted(wrong)]
    expected = ["accept" if is_even(given[k]) else "reject" for k in sorted(wrong)]
    assert report["corrections"] == expected
    assert report["exact"] is False
    ran = cli("run", "m", "ab" * 500)
    assert ran.out == "accept\n"
    assert "disagrees with 3 of its file's rows" in " ".join(ran.err.split())


def test_a_few_contradictions_are_suspects(tmp_path):
    rows = flipped(words(600, "ab", 8), is_even, ())
    path = write(tmp_path / "even.csv", [*rows, ("a", True)])
    assert spacetime.train(path).training.suspects == [602]


def test_an_input_that_is_always_an_exception_is_not_a_wrong_label():
    copies = np.array([1] * 3000 + [2] * 200 + [40])
    wrong = np.array([1] * 30 + [0] * 2970 + [1] * 4 + [0] * 196 + [0])
    assert repeated_exception(copies, wrong) is None
    assert repeated_exception(3 * copies, 3 * wrong) is None
    assert "40 rows" in repeated_exception(copies, np.append(wrong[:-1], 40))


def test_many_contradictions_are_an_error(tmp_path):
    rng = random.Random(0)
    path = write(tmp_path / "coin.csv", [(w, rng.random() < 0.5) for w in words(600, "ab", 4)])
    with pytest.raises(SpacetimeError, match="too many for wrong labels"):
        load_task(path)


@pytest.mark.parametrize("stages", [["merging-states"], pytest.param([], marks=pytest.mark.slow)])
def test_a_rare_true_pattern_is_learned_and_not_thrown_away(tmp_path, stages):
    def rule(word):
        return is_even(word) != word.startswith("ccbba")

    given = words(10_000)
    assert 0.002 < sum(word.startswith("ccbba") for word in given) / len(given) < 0.006
    model = spacetime.train(write(tmp_path / "two.csv", flipped(given, rule, ())), stages=stages)
    assert model.training.suspects == []
    assert model.status == "exact" or stages
    for word in ("ccbba" + "ab" * 50, "ccbbb" + "ab" * 50) if model.status == "exact" else ():
        assert model.predict(word) == [rule(word)]


@pytest.mark.parametrize(("prefix", "wrong"), [("babca", ()), ("acbb", range(9, 10_000, 50))])
def test_a_rare_prefix_gets_states_of_its_own(tmp_path, prefix, wrong):
    def rule(word):
        return is_even(word) != word.startswith(prefix)

    rows = flipped(words(10_000, seed=1), rule, set(wrong))
    model = spacetime.train(write(tmp_path / "two.csv", rows), stages=["merging-despite-errors"])
    assert len(model.training.suspects) == len(wrong)
    for word in (
        start + rest for start in ("", prefix, "c" + prefix) for rest in words(20, seed=2)
    ):
        assert model.predict(word) == [rule(word)]


def test_a_rare_pattern_that_is_not_learned_leaves_the_model_inexact(tmp_path):
    given = words(6000)
    rows = flipped(given, lambda word: is_even(word) or int(word, 16) % 101 == 0, ())
    model = spacetime.train(write(tmp_path / "two.csv", rows), stages=["merging-states"])
    assert model.training.suspects == []
    with pytest.raises(SpacetimeError, match="NOT EXACT"):
        model.run("ab")


@pytest.mark.slow
def test_a_count_is_learned_despite_wrong_labels(tmp_path):
    given, wrong = words(5000, "01", 40, seed=3), set(range(7, 5000, 20))
    rows = flipped(given, lambda word: 2 * word.count("1") > len(word), wrong)
    model = spacetime.train(write(tmp_path / "majority.csv", rows))
    assert model.training.suspects == [k + 2 for k in sorted(wrong)]
    assert model.run("1" * 501 + "0" * 500) == "accept"
    assert model.run("1" * 500 + "0" * 500) == "reject"
