"""Check that an encoding is fair: every symbol placed, polynomial size, few bits a cell."""

import math
from collections.abc import Sequence
from contextlib import nullcontext
from functools import cached_property

from pydantic import BaseModel

from spacetime.analysis.affine.proofs import prove_placements
from spacetime.analysis.geometry import Geometry
from spacetime.analysis.growth import Evidence, observed_growth, over_all_rays, weakest
from spacetime.analysis.magnitudes import seen_exponential, unproved_registers
from spacetime.analysis.probes import doublings, level, rays
from spacetime.core import limits
from spacetime.core.errors import SpacetimeError
from spacetime.core.notation.arrays import Array
from spacetime.core.notation.expressions import Apply
from spacetime.core.space.encodings import Encoding
from spacetime.core.space.lattices import Box
from spacetime.core.system.budget import Budget
from spacetime.core.tasks import Task
from spacetime.core.types import describe_sizes

_SCALE, _ELEMENTS, _MAPPED_CELLS = 256, 5000, 1 << 18


class Check(BaseModel):
    holds: bool | None
    """None if time ran out before it was checked, or if the check could not tell."""
    evidence: Evidence
    detail: str


class Fairness(BaseModel):
    invertible: Check
    polynomial: Check
    uncrowded: Check
    degree: Check | None = None
    """For a neighbourhood map: whether a cell has boundedly many neighbours."""

    @property
    def checks(self) -> tuple[Check, ...]:
        return self.invertible, self.polynomial, self.uncrowded, *filter(None, [self.degree])

    @property
    def faults(self) -> list[str]:
        return [check.detail for check in self.checks if check.holds is False]

    @property
    def is_fair(self) -> bool | None:
        """Whether every check holds, or None if some were not made."""
        is_unknown = not self.faults and any(check.holds is None for check in self.checks)
        return None if is_unknown else not self.faults

    @property
    def evidence(self) -> Evidence:
        return weakest(*(check.evidence for check in self.checks))


def check_fairness(task: Task, encoding: Encoding, budget: Budget | None = None) -> Fairness:
    checker = _Checker(task, encoding, budget)
    with budget.spending(0.5) if budget else nullcontext():
        return Fairness(
            invertible=checker.invertible(),
            polynomial=checker.polynomial(),
            uncrowded=checker.uncrowded(),
            degree=checker.degree() if encoding.spacetime.is_mapped else None,
        )
    unmade = Check(holds=None, evidence="observed", detail="time ran out before it was checked")
    return Fairness(invertible=unmade, polynomial=unmade, uncrowded=unmade)


class _Checker:
    def __init__(self, task: Task, encoding: Encoding, budget: Budget | None) -> None:
        self.task, self.signature, self.encoding = task, task.signature, encoding
        proofs = prove_placements(task.signature, encoding, task.arrays, budget)
        self.proofs = dict(zip(task.arrays, proofs, strict=True))

    @cached_property
    def geometries(self) -> list[list[list[Geometry]]]:
        """The encoding at the sizes to observe: by ray, then by doubling, then by size."""
        found = []
        for ray in rays(self.signature):
            levels = []
            for top in doublings():
                sizes = ray.at(top)
                count = max(array.count(sizes) for array in self.task.arrays)
                is_huge = math.prod(self.encoding.shape(sizes)) > limits.MAGNITUDE
                if is_huge or (top > 16 and (top > _SCALE or count > _ELEMENTS)):
                    break
                scales = level(top, 4 if count < 200 else 2)
                levels.append([Geometry(self.signature, self.encoding, ray.at(t)) for t in scales])
            found.append(levels)
        return found

    def first_missing(self, arrays: Sequence[Array]) -> str | None:
        for geometry in (g for levels in self.geometries for row in levels for g in row):
            if name := geometry.first_missing(arrays):
                return f"it leaves out {name} at {describe_sizes(geometry.sizes)}"
        return None

    def invertible(self) -> Check:
        proofs = {a: self.proofs[a].is_whole for a in self.signature.arrays}
        if all(proofs.values()):
            return Check(holds=True, evidence="proved", detail="every symbol is placed")
        fault = self.first_missing([array for array, proof in proofs.items() if not proof])
        if fault is None and (lacking := [a for a, proof in proofs.items() if proof is False]):
            fault = f"it leaves out part of {lacking[0].name} at large sizes"
        evidence: Evidence = "proved" if fault else "observed"
        return Check(holds=not fault, evidence=evidence, detail=fault or "every symbol is placed")

    def polynomial(self) -> Check:
        lattice, good = self.encoding.lattice, "the lattice has polynomial size"
        if isinstance(lattice, Box) and not any(
            isinstance(node, Apply) and node.name in ("**", "<<") and node.args[1].symbols
            for length in lattice.lengths
            for node in length.walk()
        ):
            return Check(holds=True, evidence="proved", detail=good)
        shapes = [self.encoding.shape(self.signature.equal_sizes(2**k)) for k in range(11)]
        small, middle, large = (math.log2(max(math.prod(shape), 1)) for shape in shapes[-3:])
        if len(set(map(len, shapes))) > 1:
            return Check(holds=False, evidence="observed", detail="its number of axes varies")
        if large - middle > 1.5 * (middle - small) + 1:
            return Check(holds=False, evidence="observed", detail="its lattice grows exponentially")
        return Check(holds=True, evidence="observed", detail=good)

    def uncrowded(self) -> Check:
        evidence: list[Evidence] = []
        for array in self.task.arrays:
            proof = self.proofs[array].is_uncrowded
            evidence.append("observed" if proof is None else "proved")
            if not (self._seems_uncrowded(array) if proof is None else proof):
                detail = f"ever more of {array.name} shares one cell as the size grows"
                return Check(holds=False, evidence=evidence[-1], detail=detail)
        detail, program = "a cell holds few symbols", self.task.program
        if program and (doubted := unproved_registers(program)):
            if name := seen_exponential(program, doubted):
                detail = f"the values of {name} grow exponentially, so a cell can hold any input"
                return Check(holds=False, evidence="observed", detail=detail)
            detail = f"the values of {doubted[0]} were not shown to stay polynomial"
            return Check(holds=None, evidence="observed", detail=detail)
        return Check(holds=True, evidence=weakest(*evidence), detail=detail)

    def degree(self) -> Check:
        """Readers count too, since a hub that every cell reads puts all cells two hops apart."""
        spacetime = self.encoding.spacetime

        def degrees(row: list[Geometry]) -> list[int]:
            return [spacetime.at(geometry.sizes).degree for geometry in row]

        small = (
            [row for row in levels if math.prod(row[-1].shape) <= _MAPPED_CELLS]
            for levels in self.geometries
        )
        growth = over_all_rays(observed_growth(list(map(degrees, rows))) for rows in small)
        holds, detail = {
            "bounded": (True, "a cell has few neighbours"),
            "grows": (False, "some cell has ever more neighbours as the size grows"),
            "undetermined": (
                None,
                "a cell's neighbours were not seen to stop multiplying",
            ),
        }[growth]
        return Check(holds=holds, evidence="observed", detail=detail)

    def _seems_uncrowded(self, array: Array) -> bool:
        growths = [
            observed_growth(
                [[int(g.copies(array).per_cell.max(initial=0)) for g in row] for row in levels]
            )
            for levels in self.geometries
        ]
        return over_all_rays(growths) == "bounded"


def require_fair(task: Task, encoding: Encoding) -> None:
    """Raise if the encoding is unfair, so that it would do some of the task's work."""
    if faults := check_fairness(task, encoding).faults:
        raise SpacetimeError(f"{encoding.name} is unfair: {faults[0]}", encoding.line)
