"""The atlas: the verdicts, the best layout, and models trained on steps and on answers alone."""

import argparse
import statistics
import time
import tomllib
from pathlib import Path

import spacetime

ATLAS = tomllib.loads(Path(__file__).with_name("atlas.toml").read_text("utf-8"))
LARGEST_SIDE = 100

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--only", nargs="+", help="bundled names")
parser.add_argument("--lengths", type=int, nargs="+", default=[41, 42, 100, 251, 500])
parser.add_argument("--count", type=int, default=20, help="problems at each length")
parser.add_argument("--seconds", type=float, default=100, help="to learn from answers; 0 skips it")
parser.add_argument("--answers-only", action="store_true", help="print the last column alone")
given = parser.parse_args()


def judged(model, operands):
    # Two operands share a length between them.
    sizes = [-(-length // operands) for length in given.lengths]
    if any(len(array.shape) > 1 for array in model.signature.inputs):
        sizes = [size for size in sizes if size <= LARGEST_SIDE] or sizes[:1]
    rows = spacetime.evaluate(model, sizes, count=given.count).rows
    exact, per_symbol = (
        statistics.mean(getattr(r, k) for r in rows) for k in ("exact", "per_symbol")
    )
    symbols = f" ({per_symbol:.1%} a symbol)" if exact < 1 else ""
    return f"{exact:.0%}{symbols}, {spacetime.verify(model).status}"


def from_answers(task, operands):
    signature = task.signature
    size = max(n for n in range(41) if signature.symbol_count(signature.equal_sizes(n)) <= 40)
    try:
        model = spacetime.train(task, supervision="answers", size=size, budget=given.seconds)
    except spacetime.SpacetimeError as error:
        return f"refused: {error.cause}"
    return judged(model, operands) if model.training.exact else "did not fit"


print("| Task | Verdict | One-shot | Step | Layout | Parameters | On steps | On answers alone |")
print("| --- " * 8 + "|")
start = time.process_time()
for title, entry in ATLAS.items():
    if given.only and entry["name"] not in given.only:
        continue
    task = spacetime.load_task(entry["name"], **entry.get("settings", {}))
    operands = len(task.signature.inputs)
    if given.answers_only:
        print(f"| {title} | {from_answers(task, operands)} |", flush=True)
        continue
    report = spacetime.analyze(task)
    local = [e for e in report.encodings if e.fair and e.step and e.step.growth == "bounded"]
    best = min(local, key=lambda e: (e.step.largest.diameter, e.price.cells))
    # No net can be shown every step on integers, so such recurrences are compiled instead.
    learner = {} if task.program.is_finite else {"learner": "exact"}
    model = spacetime.train(task, encoding=best.name, **learner)
    row = [title, report.verdict, report.verdicts.one_shot, report.verdicts.step, best.name]
    row += [f"{model.training.parameters:,}", judged(model, operands)]
    row.append(from_answers(task, operands) if given.seconds else "not run")
    print(f"| {' | '.join(row)} |", flush=True)
print(f"\nExact match at lengths {given.lengths}, seed 0. {time.process_time() - start:.0f} s.")
