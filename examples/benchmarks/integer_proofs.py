"""Learn each example function from answers, and prove the rule against textbook recurrences."""

import argparse
import os
import runpy
from pathlib import Path

from _recurrences import TASKS
from _timing import SCRATCH, row

import spacetime

FOLDER = Path(__file__).parents[1] / "functions"
FILES = [FOLDER / f"{stem}.py" for stem in ("integers", "counting_lines", "counting_grids")]
SOURCES = {name: f"{path}:{name}" for path in FILES for name in runpy.run_path(str(path))}


def cpu_seconds():
    """Count the children too, since the solver runs in one."""
    return sum(os.times()[:4])


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--only", nargs="+", choices=TASKS, default=list(TASKS), metavar="NAME")
parser.add_argument("--budget", type=float, default=60, help="seconds for learning each")
parser.add_argument("--models", type=Path, default=SCRATCH, help="a folder to keep and reuse them")
asked, proved, learned = parser.parse_args(), 0, 0
for name in asked.only:
    if not (path := asked.models / f"{name}.model").exists():
        try:
            spacetime.save_model(spacetime.train(SOURCES[name], budget=asked.budget), path)
        except spacetime.SpacetimeError as error:
            row(name, f"not learned: {error.cause[:60]}")
            continue
    if not (model := spacetime.load_model(path)).training.exact:
        row(name, "not learned")
        continue
    start = cpu_seconds()
    found = spacetime.verify(model, TASKS[name])
    why = found.counterexample or "; ".join(found.obstacles)
    row(name, f"{found.status} in {cpu_seconds() - start:.1f} CPU seconds", why)
    learned, proved = learned + 1, proved + (found.status == "proved")
print(f"{proved} of {learned} learned rules proved")
