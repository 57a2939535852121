"""Prove that every value stays in its array's range."""

from spacetime.automata.windows import describe_window, every_window, is_readable, values_on
from spacetime.core import limits
from spacetime.core.notation.expressions import Expr
from spacetime.core.notation.programs import Program
from spacetime.core.notation.recurrences import Recurrence
from spacetime.core.types import Bools
from spacetime.proofs.kinds import edge_cases
from spacetime.proofs.reachability import reachable_windows


def overflows(program: Program, sizes: Expr | None = None) -> dict[str, str]:
    """By name, why a recurrence might leave its range. An empty result proves that none does.

    With a condition on the `sizes`, isl is asked which reads can fall outside their arrays.
    """
    doubtful = [r for r in program.recurrences if not is_bounded(r)]
    found = {
        r.name: f"{r.name} has too many windows to show that it stays in its range"
        for r in doubtful
        if r.window_count > limits.WINDOWS
    }
    bad = {r: f for r in doubtful if r.name not in found and (f := _out_of_range(r)).any()}
    if bad:
        reached = reachable_windows(program, {} if sizes is None else edge_cases(program, sizes))
        for r, flags in bad.items():
            if (possible := flags & reached[r.name]).any():
                window = every_window(r)[:, [int(possible.argmax())]]
                found[r.name] = (
                    f"{r.name} may leave its range ({r.array.alphabet}): it is "
                    f"{values_on(r, window)[0]} where {describe_window(r, window[:, 0])}"
                )
    return found


def is_bounded(recurrence: Recurrence) -> bool:
    """Whether interval arithmetic alone keeps the recurrence in its range."""
    spans = (port.alphabet.span for port in recurrence.ports)
    low, high = recurrence.body.bounds(dict(zip(recurrence.slots, spans, strict=True)))
    values = recurrence.array.alphabet.values
    return low in values and high in values and values.step == 1


def _out_of_range(recurrence: Recurrence) -> Bools:
    windows = every_window(recurrence)
    inside = recurrence.array.alphabet.holds(values_on(recurrence, windows))
    return is_readable(recurrence, windows) & ~inside
