"""Fit one formula to the inner cells of a table, and others to the edges where that one fails."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import groupby
from operator import or_

import numpy as np

from spacetime import Bools, Expr, Floats, where
from spacetime.learners.stages.grids.cells import CellRows
from spacetime.search.formulas.enumeration import CONSTANTS
from spacetime.search.formulas.fitting import fit_formula, is_function
from spacetime.search.formulas.operations import Formula, formula

_COMMON_STEPS, _COMMON_SHARE, _SHORT = 3, 0.1, 5


@dataclass(frozen=True)
class Cases:
    """A formula for each of some edges, and one for the rest. The first edge that applies wins.

    An edge is the name of a column that is 1 in its cells.
    """

    inner: Formula
    edges: tuple[tuple[str, Formula], ...] = ()

    @property
    def names(self) -> frozenset[str]:
        """The columns that its formulas read."""
        return self.inner.names.union(*(own.names for _, own in self.edges))

    def compute(self, columns: Mapping[str, Floats]) -> Floats:
        with np.errstate(all="ignore"):
            value = self.inner.compute(columns)
            for edge, own in reversed(self.edges):
                value = np.where(columns[edge], own.compute(columns), value)
        return np.asarray(value)

    def write(self, meanings: Mapping[str, Expr]) -> Expr:
        value = self.inner.write(meanings)
        for own, alike in groupby(reversed(self.edges), key=lambda case: case[1]):
            tests = [meanings[edge] for edge, _ in alike]
            value = where(reduce(or_, reversed(tests)), own.write(meanings), value)
        return value


def on_edges(cells: CellRows, edges: Sequence[str]) -> Bools:
    return reduce(or_, (cells.columns[e] > 0 for e in edges), np.zeros(len(cells.wanted), bool))


def with_edges(
    cells: CellRows,
    inner: Formula,
    edges: Sequence[str],
    names: Sequence[str],
    terms: Sequence[Formula] = (),
) -> Cases | None:
    """Return the inner formula with a case for each of these edges on which it is wrong."""
    found = Cases(inner)
    for number, edge in reversed(list(enumerate(edges))):
        whole = cells.only(on_edges(cells, [edge]))
        own = whole.only(~on_edges(whole, edges[:number]))
        if (found.compute(own.columns) == own.wanted).all():
            continue
        if (fitted := smallest_formula(own, names, terms)) is None:
            return None
        if (fitted.compute(whole.columns) != whole.wanted).any():
            # A formula that is right in the corner too saves a case.
            wider = smallest_formula(whole, names, terms)
            fitted = wider if wider and wider.size <= fitted.size else fitted
        found = replace(found, edges=((edge, fitted), *found.edges))
    return found


def smallest_formula(
    cells: CellRows, names: Sequence[str], terms: Sequence[Formula] = ()
) -> Formula | None:
    """Return the smallest formula found over the named columns, or None.

    Each of the `terms` is tried as if it were one more column, so that the search reaches deeper.
    """
    columns = {n: cells.columns[n] for n in names if len(np.unique(cells.columns[n])) > 1}
    if not len(cells.wanted) or not is_function(list(columns.values()), cells.wanted):
        return None
    if len(values := np.unique(cells.wanted)) == 1:
        return formula(values.item())
    amounts = {name: column for name, column in columns.items() if name not in cells.letters}
    constants = _constants(amounts, cells.wanted)
    found = [
        linear_formula(amounts, cells.wanted),
        fit_formula(columns, cells.wanted, constants=constants, letters=cells.letters),
    ]
    # The fit counts every term as one name, so the small terms get a try without the large.
    for most in sorted({term.size for term in terms}):
        allowed = (term for term in terms if term.size <= most and term.names <= set(columns))
        usable = {f"term {number}": term for number, term in enumerate(allowed)}
        if usable and not any(some and some.size <= _SHORT for some in found):
            with np.errstate(all="ignore"):
                more = columns | {name: term.compute(columns) for name, term in usable.items()}
            deeper = fit_formula(more, cells.wanted, constants=constants, letters=cells.letters)
            found.append(deeper.substitute(usable) if deeper else None)
    best = min(filter(None, found), key=lambda some: (some.size, _reads(some)), default=None)
    if best is None:
        return None
    with np.errstate(all="ignore"):
        plain = _plainly(best)
        return plain if np.all(plain.compute(columns) == cells.wanted) else best


def _reads(found: Formula) -> int:
    """Return how often the formula names a column. Of two of one size, the plainer names fewer."""
    return sum(map(_reads, found.args)) if found.args else len(found.names)


def _plainly(found: Formula) -> Formula:
    """Return the formula as people write one: `a != b`, `2 * x`, and a known value as a number."""
    args = [_plainly(arg) for arg in found.args]
    if found.head in ("==", "!=", "gap") and all(arg.names and not arg.args for arg in args):
        args.sort(key=str)
    if found.head == "+" and args[0] == args[1]:
        return formula("*", 2, args[0])
    if found.head == "+" and not args[0].names:
        args.reverse()
    if found.head == "where":
        name, value = args[0].args if args[0].head == "==" else (args[0], formula(1))
        if name.names and not name.args and not value.names:
            args[1] = args[1].substitute({str(name.head): value})
    return Formula(found.head, tuple(args))


def linear_formula(columns: Mapping[str, Floats], wanted: Floats) -> Formula | None:
    """Return a sum of whole multiples of the columns and of 1, however many it takes, or None."""
    leaves = [*map(formula, columns), formula(1)]
    matrix = np.column_stack([*columns.values(), np.ones(len(wanted))])
    if not (np.isfinite(matrix).all() and np.isfinite(wanted).all()):
        return None
    weights = np.linalg.lstsq(matrix, wanted)[0].round()
    if (matrix @ weights != wanted).any():
        return None
    total = None
    for leaf, weight in sorted(zip(leaves, weights.tolist(), strict=True), key=lambda p: p[1] < 0):
        term = leaf if abs(weight) == 1 else formula("*", abs(weight), leaf)
        term = term if leaf.names else formula(abs(weight))
        if weight > 0:
            total = formula("+", total, term) if total else term
        elif weight < 0:
            total = formula("-", total or 0, term)
    return total


def _constants(columns: Mapping[str, Floats], wanted: Floats) -> list[float]:
    """Return the usual constants, any infinite answer, and the commonest steps from a column."""
    with np.errstate(all="ignore"):
        steps = np.abs(wanted - np.array([0 * wanted, *columns.values()]))
    steps = steps[np.isfinite(steps) & (steps > max(CONSTANTS))]
    values, counts = np.unique(steps, return_counts=True)
    order = np.argsort(-counts, kind="stable")[:_COMMON_STEPS]
    common = values[order[counts[order] > _COMMON_SHARE * len(wanted)]]
    return [*CONSTANTS, *np.unique(wanted[np.isinf(wanted)]).tolist(), *common.tolist()]
