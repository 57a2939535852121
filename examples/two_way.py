"""Two-way automata from answers alone: how many seeds are exact on far longer inputs."""

import argparse
from pathlib import Path

import spacetime

FILE = Path(__file__).parent / "functions/two_way.py"
# By name: the task, its settings, the training size if it is not the usual one, and the test sizes.
RUNS = {
    "maze_path": ("maze_path", {}, 9, [201, 1001]),
    "reachable": (f"{FILE}:reachable", {}, None, [120]),
    "fill_holes": (f"{FILE}:fill_holes", {}, None, [120]),
    "distance_mod_3": (f"{FILE}:distance_mod_3", {}, None, [120]),
    "nearest_mark": (f"{FILE}:nearest_mark", {}, None, [320]),
    "subtract": (f"{FILE}:subtract", {}, None, [1000]),
    "sort_2": (f"{FILE}:sort", {"values": 2}, None, [500]),
    "sort_5": (f"{FILE}:sort", {"values": 5}, None, [500]),
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--only", nargs="+", choices=RUNS, default=list(RUNS))
parser.add_argument("--seeds", type=int, default=10)
given = parser.parse_args()

for name in given.only:
    source, settings, size, sizes = RUNS[name]
    task, exact, seconds, methods = spacetime.load_task(source, **settings), 0, [], set()
    for seed in range(given.seeds):
        model = spacetime.train(task, supervision="answers", size=size, seed=seed)
        counts = {n: 2 if n > 1000 else 10 for n in sizes}
        rows = [
            spacetime.evaluate(model, [n], count=k, seed=seed).rows[0] for n, k in counts.items()
        ]
        exact += all(row.exact == row.adversarial.exact == 1 for row in rows)
        seconds.append(model.training.seconds)
        methods.add(model.training.method)
    print(
        f"{name:15} {exact} of {given.seeds} exact at {sizes}, {min(seconds):.0f} to "
        f"{max(seconds):.0f} s, by {' or '.join(sorted(methods))}",
        flush=True,
    )
