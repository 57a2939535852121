"""Learn rules from answers alone, over several seeds, then prove them and try them at length."""

import argparse
import time
from pathlib import Path

import spacetime


def own(names):
    folder = Path(__file__).with_name("hidden_states")
    return {name: (folder / f"{name}.py", {}) for name in names.split()}


def bundled(*names):
    return {name: (name, {}) for name in names}


# Each group: its tasks, its seeds, the sizes to try, and the problems at each.
GROUPS = {
    "lines": (bundled("parity", "add", *(f"tomita{k}" for k in range(1, 8))), 10, [500], 20),
    "binary": ({"multiply base=2": ("multiply", {"base": 2})}, 10, [4096], 4),
    "decimal": (bundled("multiply"), 10, [4096], 4),
    "untuned": (own("scaling checksum skyline streak vending"), 10, [500], 20),
    "tuned": (own("remainder division dihedral motif lift"), 3, [500], 20),
    "grammars": (
        bundled("dyck1", "dyck2", "anbn", "arithmetic", "palindromes"),
        10,
        [499, 500],
        40,
    ),
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--groups", nargs="+", choices=GROUPS, default=list(GROUPS))
parser.add_argument("--only", nargs="+", help="names of tasks")
parser.add_argument("--seeds", type=int)
given = parser.parse_args()

print("task             seed  attempts  before   after  seconds  proof    exact at length")
for tasks, seeds, sizes, count in map(GROUPS.get, given.groups):
    for name in given.only or tasks:
        source, settings = tasks[name]
        task = spacetime.load_task(source, **settings)
        for seed in range(given.seeds or seeds):
            start = time.process_time()
            model = spacetime.train(task, supervision="answers", seed=seed)
            seconds, facts = time.process_time() - start, model.training
            before, helped = facts.parameters_before_distilling, len(facts.counterexamples)
            rows = spacetime.evaluate(model, sizes, count=count).rows
            print(
                f"{name:<16} {seed:>4}  {facts.attempts:>8}  {before:>6}"
                f"  {facts.parameters:>6}  {seconds:>7.0f}  {spacetime.verify(model).status:<7} ",
                ", ".join(f"{row.exact:.1%} of {row.count} at {row.size}" for row in rows),
                f"after {helped} counterexamples" if helped else "",
                flush=True,
            )
print("Supervised on answers. Parameters are before and after distilling; seconds are of one core.")
