"""SHA-256 of JSON data and tensors. Saved files hold these, so the recipe must never change."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any

import numpy as np


def canonical_json(data: object) -> str:
    return json.dumps(data, sort_keys=True, separators=(",", ":"))


def digest(data: object, tensors: Mapping[str, np.ndarray[Any, Any]]) -> str:
    """Return a digest of the data, and of each tensor's name, type, shape and bytes."""
    names = sorted(tensors)
    outline = [(name, tensors[name].dtype.name, tensors[name].shape) for name in names]
    found = hashlib.sha256(canonical_json([data, outline]).encode())
    for tensor in (tensors[name] for name in names):
        found.update(tensor.astype(tensor.dtype.newbyteorder("<"), copy=False).tobytes())
    return found.hexdigest()
