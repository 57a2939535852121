"""Lines of tokens, padded into the tensors that a decoder is trained on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from spacetime.core import limits
from spacetime.core.errors import SpacetimeError
from spacetime.core.types import Ints
from spacetime.decoding.masks import AdaptiveMask, additive
from spacetime.decoding.tokens import PADDING, visibility

IGNORED = -100
"""The label of a token that adds nothing to the loss."""
_MASK_TYPES = (torch.float16, torch.bfloat16, torch.float32, torch.float64)


@dataclass(frozen=True)
class Group:
    """Problems of one size, which share their positions and their mask."""

    ids: Ints
    labels: Ints
    positions: Ints
    seen_pairs: Ints | None
    """As `TokenLine.seen_pairs` returns them, or None under a causal mask."""


def record_to_group(record: Mapping[str, Any], *, is_local: bool) -> Group:
    for key in ("input_ids", "labels", "position_ids", *(["sees"] if is_local else [])):
        if key not in record:
            raise SpacetimeError(
                f"a record lacks {key!r}. Pass the records whole: Hugging Face's Trainer needs"
                " remove_unused_columns=False"
            )
    seen_pairs = None
    if is_local:
        pairs = [(query, token) for query, seen in enumerate(record["sees"]) for token in seen]
        seen_pairs = np.array(pairs, np.int64).reshape(-1, 2).T
    ids, labels = np.asarray(record["input_ids"])[None], np.asarray(record["labels"])[None]
    return Group(ids, labels, np.asarray(record["position_ids"]), seen_pairs)


def padded_batch(
    groups: Sequence[Group], dtype: torch.dtype | None, device: torch.device | str | None
) -> dict[str, Tensor]:
    """Return the groups' problems in one batch. With no `dtype`, the mask adapts to the net."""
    if dtype not in (None, *_MASK_TYPES):
        raise SpacetimeError(f"dtype is the net's type, such as torch.bfloat16, not {dtype!r}")
    if not groups:
        raise SpacetimeError("a batch needs at least one record")
    mask_type = dtype or torch.float32
    length, count = max(len(g.positions) for g in groups), sum(len(g.ids) for g in groups)
    limits.require(length, limits.MASKED_TOKENS, "tokens in a problem of this size")
    mask_bytes = (mask_type.itemsize + 1) * count * length**2
    limits.require(mask_bytes, limits.MEMORY, "bytes in this batch's mask")
    ids, positions, labels = (np.full((count, length), fill) for fill in (PADDING, 0, IGNORED))
    masks, start = [], 0
    for group in groups:
        rows, used = slice(start, start := start + len(group.ids)), len(group.positions)
        ids[rows, :used], labels[rows, :used] = group.ids, group.labels
        positions[rows, :used], allowed = group.positions, np.eye(length, dtype=bool)
        allowed[:used, :used] = visibility(used, group.seen_pairs)
        masks.append(additive(allowed, mask_type, device).expand(len(group.ids), 1, -1, -1))
    mask = torch.cat(masks)
    return {
        "input_ids": torch.tensor(ids, device=device),
        "position_ids": torch.tensor(positions, device=device),
        "attention_mask": mask if dtype else mask.as_subclass(AdaptiveMask),
        "labels": torch.tensor(labels, device=device),
    }
