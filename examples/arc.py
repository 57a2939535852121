"""1D-ARC: learn each type from its training pairs, pooled, and score it on its test pairs.

The data is Xu et al.'s, from github.com/khalil-research/1D-ARC. Give its `dataset` folder.
"""

import argparse
import time
from pathlib import Path

import spacetime

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folder", type=Path, help="with a folder of JSON files for each type")
parser.add_argument("--budget", type=float, default=60, help="seconds for each type")
given = parser.parse_args()

right, count, start = 0.0, 0, time.perf_counter()
for folder in sorted(path for path in given.folder.iterdir() if path.is_dir()):
    try:
        model = spacetime.train(folder, budget=given.budget)
    except spacetime.SpacetimeError as error:
        print(f"{folder.name:18} refused: {error.cause}", flush=True)
        count += len(list(folder.glob("*.json")))
        continue
    rows, training = spacetime.evaluate(model).rows, model.training
    own, total = sum(row.exact * row.count for row in rows), sum(row.count for row in rows)
    right, count = right + own, count + total
    print(
        f"{folder.name:18} {own:3.0f} of {total}, {training.seconds:3.0f} s, {training.method}",
        flush=True,
    )
print(f"{right / count:.1%} of {count} test pairs, in {time.perf_counter() - start:.0f} s.")
