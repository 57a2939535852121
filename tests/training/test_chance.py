"""`evaluate`'s chance is the score of the commonest answer among the rows of one length."""

import random
from collections import Counter, defaultdict

import pytest

import spacetime

CASES = {
    "parity": (1, lambda word: "accept" if word.count("1") % 2 else "reject"),
    "multiply": (2, lambda a, b: str(int(a) * int(b))),  # 0 is padded to several widths
}


@pytest.mark.parametrize("name", CASES)
def test_chance_is_the_share_of_the_commonest_answer(name, trained, tmp_path):
    (count, solve), rng, model = CASES[name], random.Random(0), trained(name, "exact")

    def draw():
        return rng.choice(["0", "1" + "".join(rng.choices("01", k=rng.randrange(5)))])

    problems = {tuple(draw() for _ in range(count)) for _ in range(80)} | {("1" * 9,) * count}
    names = [array.name for array in model.signature.arrays]
    lines, answers = [",".join(names)], defaultdict(Counter)
    for problem in sorted(problems):
        lines.append(",".join([*problem, solve(*problem)]))
        answers[max(map(len, problem))][solve(*problem)] += 1
    (path := tmp_path / "rows.csv").write_text("\n".join(lines))
    spacetime.save_model(model, tmp_path / "m")
    rows = spacetime.evaluate(tmp_path / "m", task=path).rows
    expected = {size: max(some.values()) / some.total() for size, some in answers.items()}
    assert {row.size: row.chance for row in rows} == pytest.approx(expected)
