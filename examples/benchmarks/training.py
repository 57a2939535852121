"""The decimal multiplier over ten seeds, on one core: training, accuracy and proof."""

import json
from pathlib import Path

from _timing import SCRATCH, SPACETIME, row, timed

for window, most in (("reads", 80), ("full", 321)):
    trainings, proofs, sizes, exact, proved = [], [], set(), 0, 0
    for seed in range(10):
        model, options = SCRATCH / "model", ("--option", f"window={window}", "--seed", seed)
        training = timed(
            *SPACETIME, "train", "multiply", "--out", model, *options, "--json", cores=1
        )
        proof = timed(*SPACETIME, "verify", model, "--json", cores=1)
        scores = timed(*SPACETIME, "evaluate", model, "--sizes", "16,64,256", "--json")
        rows = json.loads(scores.out)["rows"]
        exact += all(r["exact"] == r["adversarial"]["exact"] == 1 for r in rows)
        proved += json.loads(proof.out)["status"] == "proved"
        sizes.add(json.loads(training.out)["parameters"])
        trainings.append(training.seconds)
        proofs.append(proof.seconds)
    row(f"window={window}: parameters", ", ".join(map(str, sorted(sizes))), str(most))
    row(f"window={window}: train", f"{min(trainings):.1f} to {max(trainings):.1f} s", "15 s")
    row(f"window={window}: verify", f"{min(proofs):.1f} to {max(proofs):.1f} s", "10 s")
    row(f"window={window}: seeds exact at 16, 64 and 256; proved", f"{exact}; {proved}", "10; 10")

function, times = f"{Path(__file__).parents[1] / 'functions' / 'basics.py'}:multiply", []
for seed in range(3):
    training = timed(
        *SPACETIME, "train", function, "--out", model, "--seed", seed, "--json", cores=1
    )
    assert json.loads(training.out)["exact"]
    times.append(training.seconds)
row("from the answers of a * b: train", f"{min(times):.1f} to {max(times):.1f} s", "")
