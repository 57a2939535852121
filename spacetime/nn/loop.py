"""The one training loop."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.optim.adam import adam

from spacetime.supervision.checkpoints import Checkpoint


@dataclass(frozen=True)
class Schedule:
    """AdamW. The rate holds for the share `hold` of the steps, then falls along a cosine to the
    share `floor` of itself. It rises from 0 for `warm_up` steps after each start or reset.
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
        late = max(step / self.steps - self.hold, 0) / (1 - self.hold)
        rise, fall = min((age + 1) / max(self.warm_up, 1), 1), (1 + math.cos(math.pi * late)) / 2
        return self.rate * rise * (self.floor + (1 - self.floor) * fall)


def optimize(
    net: nn.Module,
    loss: Callable[[int], Tensor],
    schedule: Schedule,
    is_done: Callable[[int], bool],
    *,
    resets: Callable[[int], bool] = lambda age: False,
    checkpoint: Checkpoint | None = None,
    name: str = "descent",
) -> None:
    """Lower the loss of one step's batch after another. `is_done` is asked after every step.

    `resets`, given the steps since the last reset, says whether the optimiser starts afresh.
    A checkpoint keeps the net's buffers too, so whatever else changes over a run belongs in them.
    """
    # Adam as a function, because its class imports torch's compiler, which takes seconds.
    weights: list[Tensor] = list(net.parameters())
    means, squares = ([torch.zeros_like(weight) for weight in weights] for _ in range(2))
    counts = [torch.zeros((), device=weight.device) for weight in weights]
    state, first, age = [*weights, *net.buffers(), *means, *squares, *counts], 0, 0
    if checkpoint and checkpoint.notes.get("descent", [None])[0] == name:
        _, first, age = checkpoint.notes["descent"]
        _restore(state, checkpoint)
    for step in range(first, schedule.steps):
        if resets(age):
            age = 0
            torch._foreach_zero_([*means, *squares, *counts])
        gradients = torch.autograd.grad(loss(step), weights, materialize_grads=True)
        with torch.no_grad():
            if schedule.clip:
                norm = nn.utils.get_total_norm(gradients, foreach=True)
                torch._foreach_mul_(gradients, (schedule.clip / norm).clamp(max=1))
            adam(
                *(weights, [g.contiguous() for g in gradients], means, squares, [], counts),
                fused=True,
                decoupled_weight_decay=True,
                amsgrad=False,
                beta1=0.9,
                beta2=schedule.beta2,
                lr=schedule.rate_at(step, age),
                weight_decay=schedule.decay,
                eps=1e-8,
                maximize=False,
            )
        age += 1
        if is_done(step + 1):
            return
        if checkpoint and checkpoint.is_due:
            checkpoint.notes["descent"] = [name, step + 1, age]
            _keep(state, checkpoint)


def _keep(state: list[Tensor], checkpoint: Checkpoint) -> None:
    for number, tensor in enumerate([torch.get_rng_state(), *state]):
        checkpoint.tensors[f"descent.{number}"] = tensor.detach().cpu().contiguous().numpy().copy()
    if (device := state[0].device).type != "cpu":
        generator = torch.get_device_module(device).get_rng_state(device)
        checkpoint.tensors[f"descent.{device.type}"] = generator.numpy().copy()
    checkpoint.save()


@torch.no_grad()
def _restore(state: list[Tensor], checkpoint: Checkpoint) -> None:
    torch.set_rng_state(torch.tensor(checkpoint.tensors["descent.0"]))
    device = state[0].device
    if (generator := checkpoint.tensors.get(f"descent.{device.type}")) is not None:
        torch.get_device_module(device).set_rng_state(torch.tensor(generator), device)
    for number, tensor in enumerate(state, 1):
        tensor.copy_(torch.tensor(checkpoint.tensors[f"descent.{number}"]))


@contextmanager
def reproducibly(seed: int, device: str = "cpu") -> Iterator[None]:
    """Seed torch on every device and keep it to one thread, so that sums come out the same.

    Afterwards the threads are restored, and so are the generators of the CPU and of `device`.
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
