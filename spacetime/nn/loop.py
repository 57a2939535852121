"""The one training loop."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from spacetime.supervision.checkpoints import Checkpoint


@dataclass(frozen=True)
class Schedule:
    """The settings of AdamW, and its learning rate at each step.

    The rate holds for the share `hold` of the steps, then falls along a cosine to the share `floor`
    of itself. It rises from 0 for `warm_up` steps after each start or reset. `decay` is the weight
    decay, and `clip` the largest norm of the gradient.

    >>> Schedule(steps=100, rate=0.2).rate_at(step=50, age=50)
    0.1
    """

    steps: int
    rate: float
    floor: float = 0.0
    hold: float = 0.0
    warm_up: int = 0
    decay: float = 0.0
    clip: float | None = None
    beta2: float = 0.999

    def rate_at(self, step: int, age: int) -> float:
        """Return the learning rate, where `age` counts the steps since the last start or reset."""
        late = max(step / self.steps - self.hold, 0) / (1 - self.hold)
        rise, fall = min((age + 1) / max(self.warm_up, 1), 1), (1 + math.cos(math.pi * late)) / 2
        return self.rate * rise * (self.floor + (1 - self.floor) * fall)


def optimize(
    net: nn.Module,
    loss: Callable[[int], Tensor],
    schedule: Schedule,
    is_done: Callable[[int], object] = lambda step: False,
    *,
    resets: Callable[[int], bool] = lambda age: False,
    checkpoint: Checkpoint | None = None,
    name: str = "descent",
) -> None:
    """Train the net in place, lowering `loss(step)` for one step after another.

    `is_done` is called after each step, with the number done, and a true result ends the run.
    `resets`, given the steps since the last reset, says whether the optimiser starts afresh.
    A checkpoint keeps the net's buffers too, so whatever else changes over a run belongs in them.
    Runs that share a checkpoint need different names.

    >>> import torch
    >>> net = torch.nn.Linear(1, 1, bias=False)
    >>> optimize(net, lambda step: (net.weight - 3).square().sum(), Schedule(200, 0.3))
    >>> round(net.weight.item(), 1)
    3.0
    """
    weights = [weight for weight in net.parameters() if weight.requires_grad]
    optimizer = torch.optim.AdamW(
        weights, betas=(0.9, schedule.beta2), weight_decay=schedule.decay, fused=True
    )
    first = age = 0
    if checkpoint and checkpoint.notes.get("optimize", [None])[0] == name:
        _, first, age = checkpoint.notes["optimize"]
        _restore(net, optimizer, checkpoint)
    for step in range(first, schedule.steps):
        if resets(age):
            age = 0
            optimizer.state.clear()
        gradients = torch.autograd.grad(loss(step), weights, materialize_grads=True)
        if schedule.clip:
            scale = (schedule.clip / nn.utils.get_total_norm(gradients)).clamp(max=1)
            gradients = tuple(gradient * scale for gradient in gradients)
        for weight, gradient in zip(weights, gradients, strict=True):
            weight.grad = gradient.contiguous()
        optimizer.param_groups[0]["lr"] = schedule.rate_at(step, age)
        optimizer.step()
        age += 1
        if is_done(step + 1):
            break
        if checkpoint and checkpoint.is_due:
            checkpoint.notes["optimize"] = [name, step + 1, age]
            _save(net, optimizer, checkpoint)
    optimizer.zero_grad()


def _tensors(net: nn.Module) -> dict[str, Tensor]:
    return {f"net.{k}": t for k, t in (*net.named_parameters(), *net.named_buffers())}


def _save(net: nn.Module, optimizer: torch.optim.Optimizer, checkpoint: Checkpoint) -> None:
    tensors = _tensors(net) | _generator_states(next(net.parameters()).device)
    for number, state in optimizer.state_dict()["state"].items():
        tensors |= {f"adam.{number}.{key}": tensor for key, tensor in state.items()}
    kept = {k: t for k, t in checkpoint.tensors.items() if not k.startswith(("net.", "adam."))}
    checkpoint.tensors = kept | {k: t.detach().cpu().numpy().copy() for k, t in tensors.items()}
    checkpoint.save()


@torch.no_grad()
def _restore(net: nn.Module, optimizer: torch.optim.Optimizer, checkpoint: Checkpoint) -> None:
    saved = {name: torch.tensor(tensor) for name, tensor in checkpoint.tensors.items()}
    for name, tensor in _tensors(net).items():
        tensor.copy_(saved[name])
    whole = optimizer.state_dict()
    for _, number, key in (name.split(".") for name in saved if name.startswith("adam.")):
        whole["state"].setdefault(int(number), {})[key] = saved[f"adam.{number}.{key}"]
    optimizer.load_state_dict(whole)
    _set_generator_states(next(net.parameters()).device, saved)


def _generator_states(device: torch.device) -> dict[str, Tensor]:
    states = {"random.cpu": torch.get_rng_state()}
    if device.type != "cpu":
        states[f"random.{device.type}"] = torch.get_device_module(device).get_rng_state(device)
    return states


def _set_generator_states(device: torch.device, saved: dict[str, Tensor]) -> None:
    torch.set_rng_state(saved["random.cpu"])
    if device.type != "cpu" and (state := saved.get(f"random.{device.type}")) is not None:
        torch.get_device_module(device).set_rng_state(state, device)


@contextmanager
def seeded(seed: int, device: str = "cpu") -> Iterator[None]:
    """Seed torch on every device and keep it to one thread, so that a run can be repeated.

    Afterwards the threads are restored, and so are the generators of the CPU and of `device`.

    >>> import torch
    >>> with seeded(7):
    ...     first = torch.rand(1)
    >>> with seeded(7):
    ...     torch.equal(torch.rand(1), first)
    True
    """
    threads, kind = torch.get_num_threads(), torch.device(device).type
    # Reading a generator starts its device, so a run on the CPU leaves an idle GPU alone.
    is_started = kind != "cpu" or torch.cuda.is_initialized()  # type: ignore[no-untyped-call]
    kind = "cuda" if kind == "cpu" else kind
    devices = range(torch.get_device_module(kind).device_count() if is_started else 0)
    with torch.random.fork_rng(devices, device_type=kind):
        torch.manual_seed(seed)
        torch.set_num_threads(1)
        try:
            yield
        finally:
            torch.set_num_threads(threads)


def autocast_bf16(device: str) -> torch.autocast:
    """Return a context that multiplies in bfloat16, on a CPU that has instructions for it."""
    is_fast = device == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return torch.autocast("cpu", torch.bfloat16, enabled=is_fast)
