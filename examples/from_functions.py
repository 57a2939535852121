"""Learn from plain functions, or from rows sampled from them, and try each model at length."""

import argparse
import json
import runpy
import tempfile
import time
from pathlib import Path

import spacetime


def functions(file):
    found = runpy.run_path(str(Path(__file__).with_name("functions") / file), run_name="own")
    return {name: f for name, f in found.items() if getattr(f, "__module__", None) == "own"}


BASICS = functions("basics.py")
LINES = {name: function for name, function in BASICS.items() if name != "multiply"}
# Each group: its functions, its seeds, and its budget in seconds.
GROUPS = {
    "lines": (LINES, 10, 60),
    "rows": (LINES, 3, 120),
    "multiply": ({"multiply": BASICS["multiply"]}, 10, 300),
    "survey": (functions("survey.py"), 1, 120),
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--groups", nargs="+", choices=GROUPS, default=list(GROUPS))
parser.add_argument("--only", nargs="+", help="names of functions")
parser.add_argument("--seeds", type=int, nargs="+")
given = parser.parse_args()


def train(group, function, seed, budget):
    if group != "rows":
        return spacetime.train(function, seed=seed, budget=budget)
    rows = spacetime.sample(function, size=12, count=20_000, seed=seed)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "rows.jsonl")
        path.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
        return spacetime.train(path, seed=seed, budget=budget)


def outcome(model, function):
    if not model.training.exact:
        return "not exact"
    (row,) = spacetime.evaluate(model, [1000], count=20, task=function).rows
    is_right = row.exact == row.adversarial.exact == 1
    if is_right and row.non_members and (not row.members or row.members.count < 10):
        # Chance draws few members of this language, so `verify` searches for a wrong answer too.
        is_right = spacetime.verify(model).status != "refuted"
    return "exact" if is_right else "refuted"


print("function             seed  seconds  parameters  at 1,000   explained    layout")
for group in given.groups:
    chosen, seeds, budget = GROUPS[group]
    outcomes = []
    for name in given.only or chosen:
        for seed in given.seeds or range(seeds):
            start = time.monotonic()
            try:
                model = train(group, chosen[name], seed, budget)
            except spacetime.SpacetimeError as error:
                outcomes.append("refused")
                print(f"{name:<20} {seed:>4}  refused: {error.cause}", flush=True)
                continue
            seconds, facts = time.monotonic() - start, model.training
            outcomes.append(outcome(model, chosen[name]))
            form = "-"
            if outcomes[-1] == "exact":
                form = "closed form" if spacetime.explain(model).closed_form else "table"
            print(
                f"{name:<20} {seed:>4}  {seconds:>7.0f}  {facts.parameters:>10}"
                f"  {outcomes[-1]:<9}  {form:<11}  {facts.encoding}",
                flush=True,
            )
    print(f"{group}: {outcomes.count('exact')} of {len(outcomes)} exact, supervised on answers.")
