"""The paper's headline: a net of at most 321 parameters, from answers by gradient descent alone."""

from runs import is_chosen, kept, spread

import spacetime

PRESETS = {
    "tiny": {"seeds": 1, "long": 8, "count": 2, "options": {"steps": 2}, "size": 2},
    "cpu": {"seeds": 10, "long": 4096, "count": 2, "options": {}, "size": 6},
    "paper": {"seeds": 10, "long": 4096, "count": 100, "options": {}, "size": 6},
}
DECIMAL = {"channels": 8, "hidden": 64, "embedding": 16, "rate": 0.01, "steps": 20_000}


def trained(base, options, size, long, count, seed, device):
    task = spacetime.load_task("multiply", base=base)
    model = spacetime.train(
        task, learner="rounded", options=options, size=size, seed=seed, device=device
    )
    found = {"parameters": model.training.parameters, "training": model.training.seconds}
    found |= {"short": model.training.accuracy, "long": False, "proved": False}
    if model.status == "exact":
        (row,) = spacetime.evaluate(model, [long], count=count).rows
        found["long"] = row.exact == row.adversarial.exact == 1
        found["proved"] = spacetime.verify(model, claim="p == a * b").status == "proved"
    return found


def table(given):
    plan = PRESETS[given.preset]
    size, long = plan["size"], plan["long"]
    yield ["Base", "Parameters", f"Exact at {size}", f"Exact at {long:,}", "Proved", "Slowest"]
    for base, options in ((2, {}), (10, DECIMAL)):
        if not is_chosen(given, f"base {base}"):
            continue
        seeds = 1 if (base, given.preset) == (10, "cpu") else plan["seeds"]
        how = base, options | plan["options"], size, long, plan["count"]
        runs = kept(given, trained, *how, seeds=seeds)
        yield [
            base,
            f"{runs[0]['parameters']:,}",
            spread([run["short"] for run in runs]),
            *(f"{sum(run[key] for run in runs)} of {seeds}" for key in ("long", "proved")),
            f"{max(run['training'] for run in runs):.0f} s",
        ]
