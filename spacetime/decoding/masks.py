"""Attention masks as tensors, in the number type of the net that reads them."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from spacetime.core.types import Bools

_ATTENTIONS = (functional.scaled_dot_product_attention, functional.multi_head_attention_forward)


def additive(allowed: Bools, dtype: torch.dtype, device: torch.device | str | None) -> Tensor:
    """Return a mask to add to the scores. Eager attention would add a Boolean one as 0s and 1s."""
    hidden = torch.tensor(~allowed, device=device)
    return torch.zeros_like(hidden, dtype=dtype).masked_fill_(hidden, torch.finfo(dtype).min)


class AdaptiveMask(Tensor):
    """An additive mask that takes the type of the queries when it reaches torch's attention.

    torch accepts a float32 mask with queries of any type, but some of its kernels then misread
    the mask in silence. Hugging Face hands a four-dimensional mask to them uncast.
    """

    def __deepcopy__(self, memo: dict[int, Any]) -> Tensor:
        return self.clone()

    @classmethod
    def __torch_function__(
        cls,
        function: Callable[..., Any],
        types: Any,
        args: Any = (),
        kwargs: dict[str, Any] | None = None,
    ) -> Any:
        kwargs = kwargs or {}
        others = [
            value
            for value in (*args, *kwargs.values())
            if isinstance(value, Tensor) and not isinstance(value, cls)
        ]
        if not others:  # a slice, a copy or a move of the mask is still the mask
            return super().__torch_function__(function, types, args, kwargs)  # type: ignore[no-untyped-call]

        def plain(value: Any) -> Any:
            if not isinstance(value, cls):
                return value
            mask = value.as_subclass(Tensor)
            is_cast = function in _ATTENTIONS and mask.is_floating_point()
            return mask.to(others[0].dtype) if is_cast else mask

        cast = tuple(map(plain, args)), {k: plain(value) for k, value in kwargs.items()}
        # Tensor's own handler calls the function without coming back here.
        return Tensor.__torch_function__(function, (), *cast)  # type: ignore[no-untyped-call]


# `torch.load` refuses a saved batch whose mask is of a class that it has not been told of.
torch.serialization.add_safe_globals([AdaptiveMask])
