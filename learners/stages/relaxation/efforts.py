"""The sizes of net that relaxation tries."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Effort:
    """The size of the net, and of its training."""

    width: int
    steps: int
    rate: float
    cells: int
    """In one problem of every size trained on, together."""
    batch: int
    seconds: float
    """About how long it takes."""
    lasso: float = 0.0


QUICK = Effort(width=32, steps=300, rate=2e-2, cells=64, batch=32, seconds=10)
MIDDLING = Effort(width=64, steps=900, rate=1e-2, cells=128, batch=24, seconds=40)
WIDE = Effort(width=128, steps=3000, rate=5e-3, cells=128, batch=20, seconds=60, lasso=3e-3)
LONG = Effort(width=64, steps=3000, rate=1e-2, cells=256, batch=20, seconds=70)
