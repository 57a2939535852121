"""Learn a chain by merging states, and judge whether the problems have settled its rule."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from spacetime import Batch, SpacetimeError
from spacetime.learners.nca.answers.data.blanks import blank_guesses
from spacetime.learners.nca.answers.data.cache import ProblemCache
from spacetime.learners.nca.answers.data.sweeps import Sweep
from spacetime.learners.nca.answers.refinement.candidates import Candidate, refit_on_counterexamples
from spacetime.learners.nca.answers.starts.state_merging import merge_states
from spacetime.learners.nca.answers.tables import Table

FEW_STATES = 32
_MOST_STATES, _MOST_ENTRIES, _DOUBT, _ROWS_AN_ENTRY = 512, 20_000, 0.02, 20


def most_states(sweep: Sweep) -> int:
    return min(_MOST_STATES, max(FEW_STATES, _MOST_ENTRIES // sweep.cell_map.symbol_count))


def learn_chain(problems: ProblemCache, sweep: Sweep, states: int) -> Candidate | None:
    """Return the smallest table found. None if an output depends on cells that come after it."""
    found = fit_chain(sweep, _placed(problems, sweep), states)
    if found is None or found.wrong:
        return found
    found = refit_on_counterexamples(
        problems, found, lambda more: fit_chain(sweep, more, states), problems.problem_set.rng(4)
    )
    return found if found.wrong else replace(found, is_in_doubt=_is_in_doubt(found, states))


def rival_chain(problems: ProblemCache, sweep: Sweep) -> Table | None:
    """Return another table that fits the problems, if merging has ties to break another way."""
    if len(sweep.offsets) != 1:
        return None
    found = fit_chain(sweep, _placed(problems, sweep), most_states(sweep), is_rival=True)
    return found.table if found and not found.wrong else None


def _placed(problems: ProblemCache, sweep: Sweep) -> list[Batch]:
    """Return the problems, without any empty input that the layout has no cell for."""
    found = []
    for batch in problems.for_chains:
        with suppress(*() if all(batch.sizes.values()) else [SpacetimeError]):
            sweep.order(batch.sizes)
            found.append(batch)
    return found


def fit_chain(
    sweep: Sweep, batches: Sequence[Batch], states: int, *, is_rival: bool = False
) -> Candidate | None:
    found = []
    for swept in blank_guesses(sweep, batches):
        if table := merge_states(sweep, swept, states, is_rival=is_rival):
            found.append(Candidate(table, table.wrong_share(batches), batches, "merging states"))
            if not found[-1].wrong:
                break
    return min(found, key=lambda candidate: candidate.wrong, default=None)


def _is_in_doubt(found: Candidate, states: int) -> bool:
    """Return whether the shorter problems alone give a rule that fails on the longer.

    A counter's states grow with the size, and so do those of a table that has only memorised.
    """
    scales = [max(batch.sizes.values(), default=0) for batch in found.batches]
    pairs, cut = (
        list(zip(found.batches, scales, strict=True)),
        min(scales) / 4 + max(scales) * 3 / 4,
    )
    shorter, longer = [b for b, n in pairs if n <= cut], [b for b, n in pairs if n > cut]
    if not longer:
        shorter = [_part(batch, slice(len(batch.inputs) // 4 + 1, None)) for batch in found.batches]
        longer = [_part(batch, slice(len(batch.inputs) // 4 + 1)) for batch in found.batches]
    if not (shorter := [batch for batch in shorter if batch.inputs.size]):
        return True
    if (other := fit_chain(found.table.sweep, shorter, states)) is None:
        return True
    if other.wrong or other.table.counts.sum() > found.table.counts.sum():
        return not _is_well_shown(found, shorter)  # merging went astray, which says nothing
    wrong = other.table.wrong_share(longer)
    is_growing = wrong and other.table.counts.sum() < found.table.counts.sum()
    return bool(is_growing) or wrong > _DOUBT


def _is_well_shown(found: Candidate, shorter: Sequence[Batch]) -> bool:
    """Return whether the shorter problems alone use every entry, and far outnumber them."""
    table = found.table
    some, every = (table.visits(table.swept(part)) > 0 for part in (shorter, found.batches))
    count = sum(len(batch.inputs) for batch in shorter)
    return bool((some == every).all()) and count >= _ROWS_AN_ENTRY * every.any(-1).sum()


def _part(batch: Batch, rows: slice) -> Batch:
    return Batch(batch.sizes, batch.inputs[rows], batch.outputs[rows])
