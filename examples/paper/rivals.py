"""The paper's rivals, each at a size that it might fit, and how far past that it stays right."""

from collections import defaultdict
from functools import cache

from runs import is_chosen, spread

import spacetime

PAPER = {"transformer": "2", "rope": "3", "mamba": "3", "transformer2d": "10"}
"""The reach that the paper reports on multiplication, in multiples of the training size."""
_POOL = 4000
CPU = {
    "multiply": {
        "transformer": (1, "depth=4:steps=8000:rate=0.002:decay=0.1"),
        "rope": (1, "depth=4:steps=20000:rate=0.002:decay=0.1"),
        "mamba": (1, "width=32:steps=4000:decay=0.1"),
        "transformer2d": (3, "depth=3:width=48:steps=8000:rate=0.003:decay=0.1"),
    },
    "dyck2": {
        "transformer": (3, "depth=3:width=48:steps=20000:rate=0.002:decay=0.1"),
        "rope": (3, "depth=3:width=48:steps=6000:rate=0.002:decay=0.1"),
        "mamba": (3, "depth=2:width=32:steps=7000:decay=0.1"),
        "transformer2d": (1, "width=32:steps=9000:rate=0.003:decay=0.1"),
    },
}
"""By task and learner: the number of seeds, and the options."""
PRESETS = {
    "tiny": {"base": 2, "sizes": {"multiply": [3, 4], "dyck2": [6, 8]}, "count": 8},
    "cpu": {"base": 2, "sizes": {"multiply": [6, 7, 12, 18], "dyck2": [10, 12, 20, 30]}},
    "paper": {
        "base": 10,
        "sizes": {"multiply": [6, 7, 12, 18, 60], "dyck2": [16, 18, 32, 48, 160]},
    },
}


def plan_for(preset, name):
    if preset == "tiny":
        return {"rope": (1, "depth=1:width=8:steps=2")}
    large = (3, "depth=8:width=128:steps=200000:batch=256:rate=0.001:decay=0.1")
    return CPU[name] if preset == "cpu" else dict.fromkeys(PAPER, large)


def pooled(task):
    """Return the task, with a sampler that reuses its words, since drawing one costs a parse."""
    drawn, sample, solve = defaultdict(list), task.sample, task.solve

    def reusing(rng, n):
        if len(drawn[n]) < _POOL:
            drawn[n].append(sample(rng, n))
            return drawn[n][-1]
        return drawn[n][rng.integers(_POOL)]

    known = cache(lambda word: solve(list(word)))
    task.sample, task.solve = reusing, lambda word: known(tuple(word))
    return task


def table(given):
    preset = PRESETS[given.preset]
    yield ["Task", "Learner", "Budget", "Held out", "Seeds that fit", "Next size", "Reach", "Paper"]
    for name, (size, *longer) in preset["sizes"].items():
        settings = {"base": preset["base"]} if name == "multiply" else {}
        plans = {"nca:supervision=answers": (1 if given.preset == "tiny" else 3, "distil=false")}
        for learner, (seeds, options) in (plan_for(given.preset, name) | plans).items():
            if not is_chosen(given, f"{name} {learner} "):
                continue
            task = spacetime.load_task(name, **settings)
            (found,) = spacetime.compare(
                pooled(task) if task.grammar and learner in PAPER else task,
                [f"{learner}:{options}" + ":hold_out=true" * (learner in PAPER)],
                out=given.out / name / learner.partition(":")[0],
                seeds=seeds,
                size=size,
                sizes=longer,
                count=preset.get("count", 1000),
                workers=given.workers,
                device=given.device,
            ).learners
            first, second = ([row.lowest, row.highest] for row in found.rows[:2])
            reach = f"{found.longest / size:g}" if found.longest else "none"
            yield [
                name,
                f"`{found.learner.partition(':')[0]}`",
                f"{found.budget}, {found.seconds:.0f} s",
                f"{spread(first)} at {size}",
                f"{found.fitted} of {seeds}",
                f"{spread(second)} at {longer[0]}",
                f"{reach} or more" if found.longest == longer[-1] else reach,
                PAPER.get(learner, "683") * (name == "multiply"),
            ]
