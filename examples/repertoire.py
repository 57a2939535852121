"""Learn every bundled task and example from answers, and print the method, status and time."""

import argparse
import runpy
import time
import tomllib
from pathlib import Path

import spacetime

HERE = Path(__file__).parent
GRAMMARS = ["dyck1", "dyck2", "anbn", "arithmetic", "palindromes"]
LONGEST_INPUT = 40


def functions(name):
    path = HERE / "functions" / f"{name}.py"
    found = runpy.run_path(str(path), run_name="own")
    own = (k for k, f in found.items() if getattr(f, "__module__", None) == "own" and k[0] != "_")
    return {function: (f"{path}:{function}", {}) for function in own}


def atlas():
    entries = tomllib.loads((HERE / "atlas.toml").read_text("utf-8"))
    return {entry["name"]: (entry["name"], entry.get("settings", {})) for entry in entries.values()}


def languages():
    return {name: (name, {}) for name in [*(f"tomita{k}" for k in range(1, 8)), *GRAMMARS]}


def hidden_states():
    return {path.stem: (path, {}) for path in sorted(HERE.glob("hidden_states/*.py"))}


GROUPS = {
    "atlas": atlas,
    "languages": languages,
    "hidden_states": hidden_states,
    **{path.stem: lambda name=path.stem: functions(name) for path in HERE.glob("functions/*.py")},
}


def learn(group, source, settings, seed, budget):
    """Return a row of the table. The status of an exact model is what `verify` says of it."""
    start = time.process_time()
    try:
        task = spacetime.load_task(source, **settings)
        signature, size = task.signature, None
        if group == "atlas":
            counts = {n: signature.symbol_count(signature.equal_sizes(n)) for n in range(41)}
            size = max(n for n, count in counts.items() if count <= LONGEST_INPUT)
        model = spacetime.train(task, supervision="answers", size=size, seed=seed, budget=budget)
    except spacetime.SpacetimeError as error:
        return "-", "-", "refused", time.process_time() - start, error.cause[:80]
    facts, seconds = model.training, time.process_time() - start
    status = "exact" if facts.exact else "not exact"
    if facts.exact and (task.program or task.grammar):
        status = spacetime.verify(model).status
    return facts.encoding, facts.method, status, seconds, f"{facts.parameters} parameters"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--groups", nargs="+", choices=GROUPS, default=sorted(GROUPS))
    parser.add_argument("--only", nargs="+", help="names of tasks and functions")
    parser.add_argument("--skip", nargs="+", default=[], help="names of tasks and functions")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])
    parser.add_argument("--budget", type=float, default=120)
    given = parser.parse_args()
    print(f"{'task':<38}seed  {'layout':<28}{'method':<34}{'status':<10} CPU seconds")
    for group in given.groups:
        for name, (source, settings) in GROUPS[group]().items():
            if name in given.skip or (given.only and name not in given.only):
                continue
            for seed in given.seeds:
                layout, method, status, seconds, note = learn(
                    group, source, settings, seed, given.budget
                )
                print(
                    f"{f'{group}/{name}':<38}{seed:>4}  {layout:<28}{method or '-':<34}"
                    f"{status:<10}{seconds:>6.1f}  {note}",
                    flush=True,
                )
