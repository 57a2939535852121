"""From two recipes that work towards the paper's text, changing one ingredient at a time."""

import torch
from runs import is_chosen, kept, spread
from torch.nn.functional import cross_entropy, mse_loss, pad

import spacetime
from spacetime.nn import Automaton, Schedule, optimize, seeded

PRESETS = {
    "tiny": {"seeds": 1, "steps": 2, "size": 2, "long": 3},
    "cpu": {"seeds": 5, "steps": 4000, "size": 6, "long": 48},
    "paper": {"seeds": 5, "steps": 20_000, "size": 6, "long": 256},
}
TEXT = {"base": 10, "supervision": "answers", "readout": "linear", "curriculum": 0, "rate": 0.001}
_BITS = {"base": 2, "perception": "dense", "squashing": "sigmoid", "projection": "round"}
_BITS |= {"embedding": 4, "chaos": 0, "rate": 0.02}
PUBLISHED = TEXT | _BITS | {"supervision": "steps", "readout": "state", "channels": 2, "hidden": 12}
OURS = TEXT | _BITS | {"ticks": "sweep", "activation": "sine", "channels": 3, "hidden": 15}
OURS |= {"jitter": 1, "sparsity": 0.002, "curriculum": 0.7}
ROWS = {
    "**published**: on steps": PUBLISHED,
    "published, no rounding": PUBLISHED | {"projection": "none"},
    "published, a linear readout": PUBLISHED | {"readout": "linear"},
    "published, 4 hidden units": PUBLISHED | {"hidden": 4},
    "published, chaos training": PUBLISHED | {"chaos": 0.3},
    "published, on answers": PUBLISHED | {"supervision": "answers"},
    "**ours**: on answers": OURS,
    "ours, chaos training": OURS | {"chaos": 0.3},
    "ours, no jitter": OURS | {"jitter": 0},
    "ours, no sparsity": OURS | {"sparsity": 0},
    "ours, no curriculum": OURS | {"curriculum": 0},
    "ours, no rounding": OURS | {"projection": "none"},
    "ours, ReLU for the sine": OURS | {"activation": "relu"},
    "ours, 4 hidden units": OURS | {"hidden": 4},
    "ours, depthwise filters": OURS | {"perception": "depthwise"},
    "ours, ticks for the sweep": OURS | {"ticks": None},
    "ours, base 10, with 8 channels": OURS | {"base": 10, "channels": 8, "hidden": 32},
    "the text, base 2": TEXT | {"base": 2},
    "**the text**": TEXT,
}


def step_loss(net, a, b, chaos, is_read_from_state):
    """The error of one tick from a random state, against a step of long multiplication."""
    state = torch.randint(2, (len(a), a.shape[1] + 1, b.shape[1], 2), device=a.device)
    digit, carry = pad(state, (0, 0, 1, 1, 1, 1)).unbind(-1)
    total = pad(a, (0, 1))[:, :, None] * b[:, None] + digit[:, 2:, :-2] + carry[:, :-2, 1:-1]
    wanted = torch.stack([total % 2, total // 2], -1).float()
    shaken = state + 0.1 * (torch.rand(()) < chaos) * torch.randn_like(wanted)
    loss = mse_loss(net.tick(shaken, a, b), wanted)
    if is_read_from_state:
        return loss
    logits = net.head(wanted).flatten(0, 2)[:, :2]
    return loss + cross_entropy(logits, (total % 2).flatten())


def read_the_first_channel(net):
    net.head.requires_grad_(False).weight.zero_()[1::2, 0] = 8
    net.head.bias.zero_()[1::2] = -4


def share_right(net, size, base, device):
    """The share of exact products among 200 random ones, or 16 long ones, and the largest."""
    inputs, labels = net.problems(size, 200 if size <= 6 else 16, seed=10**6)
    for digits in inputs:
        digits[0] = base - 1
    labels[0] = torch.tensor(net.task.solve(*(digits[0].tolist() for digits in inputs)))
    with torch.no_grad():
        return (net(*inputs).argmax(-1) == labels.to(device)).all(1).float().mean().item()


def trained(recipe, steps, size, long, seed, device):
    own = dict(recipe)
    base, supervision, readout, curriculum, rate = (own.pop(key) for key in TEXT)
    is_text = rate == TEXT["rate"]
    steps = steps // 4 + 1 if supervision == "steps" else steps

    def loss(step):
        top = min(2 + int((size - 1) * step / (curriculum * steps)), size) if curriculum else size
        inputs, labels = net.problems(
            top, 64 if is_text else 32, seed * steps + step, is_mixed=True
        )
        if supervision == "steps":
            a, b = (digits.to(device) for digits in inputs)
            return step_loss(net, a, b, own["chaos"], readout == "state")
        mean = cross_entropy(net(*inputs).transpose(1, 2), labels)
        return mean * labels.shape[1] if is_text else mean + net.penalty()

    with seeded(seed, device):
        net = Automaton(spacetime.load_task("multiply", base=base), "grid", **own).to(device)
        if readout == "state":
            read_the_first_channel(net)
        falling = Schedule(steps, rate, floor=0.1, hold=0.6, clip=1, beta2=0.99)
        optimize(net, loss, Schedule(steps, rate, floor=1) if is_text else falling)
    short, far = (share_right(net.eval(), n, base, device) for n in (size, long))
    count = sum(weight.numel() for weight in net.parameters() if weight.requires_grad)
    return {"parameters": count, "short": short, "long": far}


def table(given):
    plan = PRESETS[given.preset]
    size, long, seeds = plan["size"], plan["long"], plan["seeds"]
    yield ["Recipe", "Parameters", f"Exact at {size}", "Seeds that fit", f"Seeds exact at {long}"]
    for label, recipe in ROWS.items():
        if is_chosen(given, label):
            runs = kept(given, trained, recipe, plan["steps"], size, long, seeds=seeds)
            fits, lasts = sum(r["short"] >= 0.99 for r in runs), sum(r["long"] == 1 for r in runs)
            shares = spread([run["short"] for run in runs])
            yield [
                label,
                runs[0]["parameters"],
                shares,
                f"{fits} of {seeds}",
                f"{lasts} of {seeds}",
            ]
