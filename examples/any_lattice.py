"""Learn on a tree, on hexagons and on graphs, from answers, and test at 100 times the size."""

import argparse
import runpy
import time
from pathlib import Path

import spacetime

HERE = Path(__file__).parent
TASKS = {"lattices": {path.stem: path for path in sorted(HERE.glob("lattices/*.py"))}}
for group in ("graphs", "more_graphs", "untuned_graphs"):
    names = runpy.run_path(str(path := HERE / "functions" / f"{group}.py"))
    own = (
        name for name, value in names.items() if getattr(value, "__module__", "") == "<run_path>"
    )
    TASKS[group] = {name: f"{path}:{name}" for name in own}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--groups", nargs="+", default=list(TASKS), choices=TASKS)
parser.add_argument("--only", nargs="+")
parser.add_argument("--seeds", type=int, default=10)
parser.add_argument("--nodes", type=int, help="the size to test at")
parser.add_argument("--count", type=int, default=7)
given = parser.parse_args()

print(f"{'task':<22}{'right at':<10}{'seeds':<10}slowest training")
for name, source in (pair for group in given.groups for pair in TASKS[group].items()):
    if given.only and name not in given.only:
        continue
    passed, slowest = 0, 0.0
    for seed in range(given.seeds):
        start = time.process_time()
        model = spacetime.train(source, seed=seed, budget=60)
        slowest = max(slowest, time.process_time() - start)
        size = given.nodes or 100 * model.training.sizes["n"]
        if model.status == "exact":
            (row,) = spacetime.evaluate(model, [size], count=given.count, seed=seed).rows
            passed += row.exact == 1 and (not row.adversarial or row.adversarial.exact == 1)
    print(f"{name:<22}{size:<10,}{f'{passed} of {given.seeds}':<10}{slowest:.0f} s", flush=True)
print("Supervised on answers. Times are the processor's. A seed counts if no answer is wrong.")
