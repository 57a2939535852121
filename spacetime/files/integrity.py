"""Tell a model file that is as it was saved from one that has changed."""

import hashlib
from typing import Any

import numpy as np

from spacetime.automata.rules import ExactRule, Weights
from spacetime.automata.windows import labelled_windows
from spacetime.core import limits
from spacetime.core.notation.programs import Program
from spacetime.core.notation.recurrences import Recurrence
from spacetime.core.system.digests import digest
from spacetime.files.schema import NET


def with_digests(metadata: dict[str, Any], tensors: Weights) -> dict[str, Any]:
    """Return the metadata with a digest of the net's weights, and one of everything else."""
    metadata = metadata | {"weights_digest": weights_digest(tensors)}
    return metadata | {"digest": contents_digest(metadata, tensors)}


def weights_digest(tensors: Weights) -> str:
    return digest(None, {name: t for name, t in tensors.items() if name.startswith(NET)})


def contents_digest(metadata: dict[str, Any], tensors: Weights) -> str:
    """Return a digest of all but the weights' values.

    It is of the JSON as stored and not of the parsed records, which gain fields over time.
    """
    stored = {key: value for key, value in metadata.items() if key != "digest"}
    weights = {name: t.dtype.kind for name, t in tensors.items() if name.startswith(NET)}
    return digest([stored, weights], {n: t for n, t in tensors.items() if n not in weights})


def projection_digest(weights: Weights) -> str:
    """Return the value of `projected_from`, which is the only digest in format 1."""
    contents = (name.encode() + weights[name].tobytes() for name in sorted(weights))
    return hashlib.sha256(b"".join(contents)).hexdigest()


def wrong_table(rule: ExactRule, recurrences: Program) -> Recurrence | None:
    """Return a register whose table differs from its recurrence, if there is one.

    Registers that were split into narrower ones are passed over.
    """
    for register in recurrences.registers:
        own = rule.registers.get(register.name)
        if own and _reads(own) == _reads(register) and register.window_count <= limits.WINDOWS:
            windows, values = labelled_windows(register)
            if not np.array_equal(rule.decide_alone(own, windows), values):
                return own
    return None


def _reads(register: Recurrence) -> list[tuple[str, str]]:
    return [(str(port.source), str(port.guard)) for port in register.ports]
