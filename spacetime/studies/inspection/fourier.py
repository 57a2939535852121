"""How well a few sinusoids fit vectors that have one entry for each digit."""

from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel

from spacetime.core.types import Floats


class FourierFit(BaseModel):
    """The share of variance that sinusoids of these frequencies explain."""

    frequencies: list[int]
    r2: float
    """The median over the vectors."""
    chance: float
    """The same for vectors of noise. A full basis fits anything, so there it is 1."""


class Fourier(BaseModel):
    """The fits of a few frequencies, and of all, to one set of vectors."""

    name: str
    vectors: int
    few: FourierFit
    full: FourierFit
    power: list[float]
    """The mean share of the variance at each frequency from 1."""


def fit_fourier(name: str, rows: Floats) -> Fourier | None:
    """Return the fits. The few frequencies are 0, 1, 2 and half the base."""
    base, rows = rows.shape[1], rows.astype(float)
    if not len(rows := rows[np.ptp(rows, axis=1) > 1e-12]):
        return None
    every = np.arange(base // 2 + 1)
    functions = np.where((every == 0) | (2 * every == base), 1, 2)
    power = np.abs(np.fft.rfft(rows)) ** 2 * functions * (every > 0)
    shares = power / power.sum(1, keepdims=True)

    def fit(frequencies: Sequence[int]) -> FourierFit:
        from scipy.special import betaincinv  # slow to import

        used = int(functions[frequencies].sum())
        chance = 1.0 if used == base else float(betaincinv((used - 1) / 2, (base - used) / 2, 0.5))
        r2 = min(float(np.median(shares[:, frequencies].sum(1))), 1.0)
        return FourierFit(frequencies=list(frequencies), r2=r2, chance=chance)

    return Fourier(
        name=name,
        vectors=len(rows),
        few=fit([k for k in every.tolist() if k <= 2 or 2 * k == base]),
        full=fit(every.tolist()),
        power=shares.mean(0)[1:].tolist(),
    )
