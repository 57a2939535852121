"""The sizes at which growth is watched: a few in a row at each doubling, along several rays."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction

from spacetime.core.notation.signatures import Signature

_HELD = 3


@dataclass(frozen=True)
class Ray:
    """Every size as a share of one scale. A share of 0 holds that size fixed."""

    shares: dict[str, Fraction] = field(default_factory=dict)

    def at(self, scale: int) -> dict[str, int]:
        return {
            n: max(int(share * scale), 1) if share else _HELD for n, share in self.shares.items()
        }


def rays(signature: Signature) -> list[Ray]:
    """All sizes equal; then each twice the others, each held fixed, and each growing alone."""
    names, one, zero = signature.sizes, Fraction(1), Fraction(0)
    found = [Ray(dict.fromkeys(names, one))]
    for its, others in ((one, one / 2), (zero, one), (one, zero)) if len(names) > 1 else ():
        for name in names:
            if (ray := Ray({**dict.fromkeys(names, others), name: its})) not in found:
                found.append(ray)
    return found


def doublings() -> Iterator[int]:
    """The last scale of each level."""
    return (2**power for power in range(1, 21))


def level(top: int, width: int) -> range:
    """The last `width` scales up to `top`, without those of the level before."""
    return range(max(top - width, top // 2 if top > 2 else 0) + 1, top + 1)
