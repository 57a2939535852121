"""The stages of the search for an automaton from answers, each in a module of its own."""

from collections.abc import Sequence

from spacetime import SpacetimeError
from spacetime.learners.stages.annealing import Annealing
from spacetime.learners.stages.decision_trees import DecisionTree
from spacetime.learners.stages.folds.stage import Folds
from spacetime.learners.stages.gathering import Gathering
from spacetime.learners.stages.grids.dynamic_programs import DynamicProgram, Subproblems
from spacetime.learners.stages.grids.fixed_points import FixedPoint, FixedPointOfSubproblems
from spacetime.learners.stages.grids.recursions import Recursion
from spacetime.learners.stages.grids.stencils import Stencil
from spacetime.learners.stages.iteration import Iteration
from spacetime.learners.stages.merging.chains import StateMerging
from spacetime.learners.stages.merging.despite_errors import MergingDespiteErrors
from spacetime.learners.stages.merging.peeling import Peeling
from spacetime.learners.stages.polynomials import Polynomials
from spacetime.learners.stages.queries import Queries, Stack
from spacetime.learners.stages.relaxation.efforts import LONG, MIDDLING, QUICK, WIDE
from spacetime.learners.stages.relaxation.stage import Relaxation
from spacetime.learners.stages.rewriting import Rewriting
from spacetime.learners.stages.settling import Settling
from spacetime.learners.stages.soft_machines.stage import SoftMachines
from spacetime.learners.stages.two_sweeps import TwoSweeps
from spacetime.learners.stages.windows import Windows
from spacetime.search import Stage

STAGES: tuple[Stage, ...] = (
    StateMerging(states=32),
    StateMerging(states=512),
    Peeling(),
    Queries(),
    Stack(),
    Windows(),
    Gathering(),
    Polynomials(),
    *(Settling(diagonals, inputs) for diagonals in (False, True) for inputs in (False, True)),
    Rewriting(),
    Iteration(),
    DecisionTree(),
    TwoSweeps(),
    Folds(asks=True),
    Folds(asks=False),
    Relaxation(QUICK),
    *[Annealing()] * 5,
    Relaxation(QUICK, is_for_chains=True),
    Relaxation(MIDDLING, compares=True),
    *(Relaxation(effort, sweep=k) for k in range(3) for effort in (WIDE, LONG)),
    Stencil(),
    DynamicProgram(),
    Subproblems(),
    FixedPoint(),
    FixedPointOfSubproblems(),
    SoftMachines(is_thorough=False),
    SoftMachines(is_thorough=True),
    MergingDespiteErrors(),
    Recursion(),
)
"""A stage that is listed twice gets two tries, with different random numbers."""


def chosen_stages(given: Sequence[Stage | str]) -> list[Stage]:
    """Return the user's own stages, with the bundled ones that they name. None means all."""
    found: list[Stage] = []
    for stage in given:
        if isinstance(stage, Stage):
            found.append(stage)
        elif named := [s for s in STAGES if isinstance(stage, str) and _key(s.name) == _key(stage)]:
            found += named
        else:
            known = ", ".join(dict.fromkeys(_key(s.name) for s in STAGES))
            raise SpacetimeError(f"{stage!r} is no Stage, and names none. The stages are {known}")
    return found or list(STAGES)


def _key(name: str) -> str:
    return name.lower().replace(",", "").replace(" ", "-").replace("_", "-").removeprefix("a-")
