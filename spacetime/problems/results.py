"""Read a function's results as integers, as digits, or as symbols from a finite alphabet."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from spacetime.core.errors import SpacetimeError
from spacetime.core.examples import scale
from spacetime.core.notation.alphabets import Alphabet
from spacetime.core.notation.arrays import Array
from spacetime.problems.columns import BadValueError, Column, guess_kind
from spacetime.problems.growth import growth_of_trials, height
from spacetime.problems.parameters import symbol_list
from spacetime.problems.signatures import Values, fit_output
from spacetime.problems.trials import Trials

_ONE_DIGIT, _FEW_VALUES = 9, 32


def fit_result(
    name: str, place: int, trials: Trials, usual: Mapping[str, Any]
) -> tuple[Array, str]:
    """Return the array and the style that suit the results in this place of the returned tuple."""
    every = trials.answered + trials.magnified
    results = [trial.results[place] for trial in every]
    kind, values = guess_kind(results, len(results)), None
    is_list = kind in ("list", "grid")
    is_numeric = not usual["output_symbols"] if is_list else kind in ("number", "signed", "value")
    if is_numeric and _holds_integers(name, results, trials, usual["answers"], is_list=is_list):
        kind, values = kind if is_list else "value", Alphabet.integers()
    (column := Column(name, kind, usual["base"])).add(results)
    sizes = {size: np.array([trial.sizes[size] for trial in every]) for size in every[0].sizes}
    return fit_output(column, sizes, _listed_values(column, usual) if values is None else values)


def _holds_integers(
    name: str, results: list[Any], trials: Trials, asked: str, *, is_list: bool
) -> bool:
    """Return whether numeric results are read as integers. `asked` is the setting `answers`."""
    heights, count = [height(result) or 0 for result in results], len(trials.answered)
    scales = [scale(trial.sizes) for trial in trials.answered]
    growth = growth_of_trials(scales, heights[:count], _FEW_VALUES if is_list else _ONE_DIGIT)
    follows_values = max(heights) > max(_FEW_VALUES, *heights[:count])
    has_digits = not (is_list or trials.magnified or math.inf in heights)
    highest = heights.index(max(heights))
    if growth == "numeral":
        if has_digits and asked != "integers":
            return False
        cause = f"{name} grows exponentially with the input, so no cell could hold it. Take a "
        cause += "remainder. Only a lone int, from finitely many input values, is read as digits"
        raise BadValueError(cause, highest)
    is_unbounded = growth == "count" or follows_values
    if asked == "symbols":
        if is_unbounded and not has_digits:
            cause = f"{name} has ever more values, so no finite alphabet has them all"
            raise SpacetimeError(f"{cause}. Take a remainder, or cap it with min")
        return False
    # Beside inputs that are integers, no finite automaton could give a number's digits.
    return is_unbounded or asked == "integers" or bool(trials.magnified and not is_list)


def _listed_values(column: Column, usual: Mapping[str, Any]) -> Values | None:
    """Return the alphabet that is set for the output, if one is."""
    if not usual["output_symbols"] or column.kind in ("number", "signed", "verdict"):
        return None
    listed = symbol_list(usual["output_symbols"], are_words=column.kind != "word")
    if column.is_text:
        return listed
    try:
        return range(min(0, *map(int, listed)), max(map(int, listed)) + 1)
    except ValueError:
        raise SpacetimeError(f"output_symbols must be integers, as {column.name} has") from None
