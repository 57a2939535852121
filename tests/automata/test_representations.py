"""Every task through solve, the recurrences, the compiled rule, the net and its projection."""

import numpy as np
import pytest
from zoo import TASKS

import spacetime
from spacetime.core.notation.reference import run_recurrences
from spacetime.core.notation.signatures import flatten
from spacetime.core.sampling import mixed_problems


@pytest.mark.parametrize("name", TASKS)
def test_all_agree_with_solve(name, trained, tmp_path):
    exact, learned = trained(name, "exact"), trained(name)
    assert learned.training.exact
    spacetime.save_model(learned, tmp_path / "m")
    loaded, task, rng = spacetime.load_model(tmp_path / "m"), exact.task, np.random.default_rng(0)
    sweeps = [] if task.program.uses_previous else ["sweep"]
    for scales in [(1, 1, 1), (2, 5, 3), (13, 6, 4)]:
        problems = mixed_problems(
            task, dict(zip(task.signature.sizes, scales, strict=False)), 6, rng
        )
        problems = [p for p in problems if p.sizes == problems[-1].sizes]
        found = {"recurrences": run_recurrences(task.program, problems)}
        for engine in ["ticks", "unrolled", *sweeps]:
            found["net", engine] = loaded.answers(problems, engine=engine, net=True)
        for engine in ["ticks", "unrolled", *sweeps, *["compiled"] * (name != "flood_then_count")]:
            found["exact", engine] = exact.answers(problems, engine=engine)
            found["projected", engine] = loaded.answers(problems, engine=engine)
        truth = [flatten(task.answer(problem)).tolist() for problem in problems]
        for way, answers in found.items():
            assert [flatten(answer).tolist() for answer in answers] == truth, way
