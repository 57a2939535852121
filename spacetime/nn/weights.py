"""A torch module's weights, to and from a model file."""

from collections.abc import Callable
from typing import TypeVar

import torch
from torch import Tensor, nn

from spacetime.automata.rules import Weights
from spacetime.core import limits
from spacetime.core.errors import SpacetimeError

_Module = TypeVar("_Module", bound=nn.Module)


def count_parameters(build: Callable[[], nn.Module]) -> int:
    """Return how many parameters the module would have, without allocating them.

    >>> import torch
    >>> count_parameters(lambda: torch.nn.Linear(10**6, 10**6))
    1000001000000
    """
    with torch.device("meta"):
        return sum(weight.numel() for weight in build().parameters())


def build_module(build: Callable[[], _Module]) -> _Module:
    """Return `build()`, or refuse before allocating if it is past the limit on parameters."""
    limits.require(count_parameters(build), limits.PARAMETERS, "parameters")
    return build()


def module_weights(module: nn.Module) -> Weights:
    """Return the module's parameters and persistent buffers, as numpy arrays by name."""
    persistent = module.state_dict()
    buffers = {name: tensor for name, tensor in module.named_buffers() if name in persistent}
    tensors = dict(module.named_parameters()) | buffers
    # numpy has no bfloat16.
    wide = {name: t.float() if t.dtype == torch.bfloat16 else t for name, t in tensors.items()}
    return {name: tensor.detach().cpu().contiguous().numpy() for name, tensor in wide.items()}


def load_module(build: Callable[[], _Module], weights: Weights) -> _Module:
    """Return `build()` with these weights, in evaluation mode. Their shapes are checked first.

    >>> import torch
    >>> net = torch.nn.Linear(3, 2)
    >>> twin = load_module(lambda: torch.nn.Linear(3, 2), module_weights(net))
    >>> torch.equal(twin.weight, net.weight)
    True
    """
    with torch.device("meta"):
        expected = {name: tuple(weight.shape) for name, weight in build().named_parameters()}
    if expected != {name: weight.shape for name, weight in weights.items() if name in expected}:
        raise SpacetimeError("the weights do not have the net's shapes")
    with torch.random.fork_rng(devices=[]):
        module = build()
    module.load_state_dict({name: torch.tensor(weights[name]) for name in expected}, strict=False)
    for name in weights.keys() - expected:  # format 1 has no buffers
        _load_buffer(module, name, torch.tensor(weights[name]))
    return module.eval()


def _load_buffer(module: nn.Module, name: str, saved: Tensor) -> None:
    try:
        fresh: Tensor | None = module.get_buffer(name)
    except AttributeError:
        raise SpacetimeError(f"the net has no parameter or buffer {name}") from None
    if fresh is not None and fresh.shape == saved.shape:
        fresh.copy_(saved)
    else:  # a buffer may get its shape in training
        path, _, leaf = name.rpartition(".")
        setattr(module.get_submodule(path), leaf, saved)
