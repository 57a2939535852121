"""A stock Llama decoder on `Format`'s tokens. It needs `pip install transformers`.

`lengths` trains with the layout's positions and mask, and with the positions alone. `comparison`
plots those beside plain positions and the automaton. `predictions` tests the next-symbol radius.
"""

import argparse
import time
from pathlib import Path

import torch
from transformers import LlamaConfig, LlamaForCausalLM

import spacetime
from spacetime.nn import Format, Schedule, optimize, seeded

BASICS, WORDS = (Path(__file__).parent / f"functions/{name}.py" for name in ("basics", "words"))
# By name: the task, the training size, the steps, and the sizes to test at.
LENGTHS = {
    "add": ("add", 8, 2000, [200, 1000]),
    "reverse": ("reverse", 8, 300, [200]),
    "prefix_parity": (f"{WORDS}:prefix_parity", 8, 300, [200]),
    "divide_by_7": (f"{BASICS}:divide_by_7", 8, 1200, [200]),
    "running_sum": (f"{BASICS}:running_sum", 8, 600, [200]),
    "multiply": ("multiply", 3, 3000, [30]),
}
# The task, its settings, the layout, and the prediction: whether a decoder that writes the answer
# alone will generalise. It is that the radius is bounded.
PREDICTIONS = [
    ("add", {"base": 2}, "stacked", True),
    ("add", {"base": 2}, "sequence", False),
    ("reverse", {"alphabet": "ab"}, "folded", True),
    ("reverse", {"alphabet": "ab"}, "sequence", False),
    ("duplicate", {}, "coil", True),
    ("duplicate", {}, "sequence", False),
    ("odds_first", {}, "pairs", True),
    ("odds_first", {}, "sequence", False),
    (f"{WORDS}:prefix_parity", {}, "line", True),
    (f"{WORDS}:two_ahead", {}, "line", True),
    (f"{WORDS}:majority_so_far", {}, "line", False),
    ("sort", {"values": 2}, "line", False),
]

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("experiment", choices=["lengths", "comparison", "predictions"])
parser.add_argument("--only", nargs="+", default=list(LENGTHS), choices=LENGTHS)
parser.add_argument("--masks", nargs="+", default=["local", "causal"])
parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
parser.add_argument("--steps", type=int, help="in place of each run's own")
parser.add_argument("--count", type=int, default=100, help="problems at each size")
parser.add_argument("--out", default="results")
given = parser.parse_args()


def trained(form, size, steps, seed, layers=1, batch=64):
    shape = {"hidden_size": 64, "intermediate_size": 256, "num_attention_heads": 4}
    config = LlamaConfig(
        vocab_size=form.vocabulary_size, num_hidden_layers=layers, initializer_range=0.08, **shape
    )
    steps = given.steps or steps
    with seeded(seed):
        net = LlamaForCausalLM(config)
        optimize(
            net,
            lambda step: net(**form.batch(size, batch, seed * steps + step), use_cache=False).loss,
            Schedule(steps, 4e-3, warm_up=steps // 10, decay=0.05, clip=1, beta2=0.98),
        )
    return form.wrap(net)


def exact(model, sizes, count=None):
    rows = spacetime.evaluate(model, sizes, count=count or given.count).rows
    return [row.exact for row in rows]


def lengths():
    for mask in given.masks:
        for name in given.only:
            task, size, steps, sizes = LENGTHS[name]
            form = Format(task, mask=mask)
            sizes = [size, *sizes] if mask == "local" else [size, 2 * size, 4 * size]
            for seed in given.seeds:
                start = time.process_time()
                model = trained(form, size, steps, seed)
                seconds = time.process_time() - start
                scores = zip(sizes, exact(model, sizes), strict=True)
                shown = ", ".join(f"{share:.0%} at {n}" for n, share in scores)
                print(
                    f"{name}, {mask}, {form.supervision}, seed {seed}, {seconds:.0f} s: {shown}",
                    flush=True,
                )


def comparison():
    ways = [("plain", "causal"), ("layout", "causal"), ("layout", "local")]
    forms = [Format("add", positions=positions, mask=mask) for positions, mask in ways]
    rivals = [*(trained(form, 4, 3000, 0, layers=2) for form in forms), "nca:supervision=answers"]
    sizes = [2, 4, 6, 8, 16, 50, 200]
    print(spacetime.compare("add", rivals, size=4, sizes=sizes, count=given.count, out=given.out))


def predictions():
    print(
        "| Task | Layout | Predicted | " + " | ".join(f"{mask} mask" for mask in given.masks) + " |"
    )
    for task, settings, layout, predicted in PREDICTIONS:
        row = [task.rpartition(":")[2], layout, "generalises" if predicted else "fails"]
        for mask in given.masks:
            form = Format(task, settings=settings, encoding=layout, mask=mask, scratchpad=False)
            models = (trained(form, 6, 300, seed, 2, 32) for seed in given.seeds)
            fits, longs = torch.tensor([exact(model, [6, 30]) for model in models]).T
            span = f"{longs.min():.0%} to {longs.max():.0%}"
            row.append(f"{(fits >= 0.99).sum()} fit, {(longs >= 0.99).sum()} generalise ({span})")
        print(f"| {' | '.join(row)} |", flush=True)


{"lengths": lengths, "comparison": comparison, "predictions": predictions}[given.experiment]()
