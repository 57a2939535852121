"""Test a domain's recurrences against its Python, so that a page refuses just what `run` does."""

import numpy as np

from spacetime.core.conversion import problem_to_line
from spacetime.core.errors import SpacetimeError, defining_line
from spacetime.core.mutation import mutate
from spacetime.core.notation.domains import Domain
from spacetime.core.notation.reference import by_size
from spacetime.core.notation.signatures import Problem
from spacetime.core.sampling import every_problem, mixed_problems
from spacetime.core.tasks import Task

_SIZES, _LISTED, _DRAWN, _MOST_SYMBOLS = (1, 2, 3, 4, 5, 8, 13, 30), 256, 12, 64


def check_domain(task: Task) -> None:
    """Raise if the two differ on a tiny input, on a sampled one, or on one that is nearly that."""
    signature, rng = task.signature, np.random.default_rng(0)
    if not (isinstance(domain := signature.domain, Domain) and domain.test):
        return
    for sizes in map(signature.equal_sizes, _SIZES):
        if signature.symbol_count(sizes) > _MOST_SYMBOLS:
            break
        problems = every_problem(signature, sizes, _LISTED) or []
        for drawn in () if problems else mixed_problems(task, sizes, _DRAWN, rng):
            near = mutate(signature, drawn.sizes, drawn.flat[None], 4, rng)
            problems += [drawn, *Problem.of_rows(signature, drawn.sizes, near)]
        for group in ([problems[k] for k in some] for some in by_size(problems)):
            for problem, verdict in zip(group, domain.verdicts(group), strict=True):
                if verdict != signature.admits(problem):
                    raise SpacetimeError(
                        f"the domain's recurrences {'take' if verdict else 'refuse'} "
                        f"{problem_to_line(signature, problem)}, and its test does not. "
                        "Correct one of them",
                        defining_line(domain.test),
                    )
