"""What is reported of one diameter on one encoding."""

from pydantic import BaseModel

from spacetime.analysis.growth import Evidence, Growth


class Value(BaseModel):
    sizes: dict[str, int]
    diameter: int
    radius: int
    exact: bool
    """If not, these are lower bounds."""
    witness: str | None = None


class Measure(BaseModel):
    growth: Growth
    evidence: Evidence
    values: list[Value]
    formula: str | None = None
    """Fitted at equal sizes, for display only."""
    radius_formula: str | None = None
    largest: Value | None = None
    """The greatest diameter measured."""
    example: Value | None = None
    """A size small enough for its witness to be read."""
    up_to: dict[str, int] | None = None
    """The last sizes measured."""
    bound: int | None = None
    """Where proved, the greatest diameter at any size."""
    from_recurrences: bool = False
    """Whether a one-shot bound is that of the recurrences' dataflow, and not of `solve` itself."""
    partial: bool = False
    """Whether time ran out, so that more of it could change `growth`. No verdict rests on it."""
    note: str | None = None


class StepMeasure(Measure):
    placed: bool
    """Whether the encoding places every array. If not, values bound all placements from below."""
    radius: int | None = None
    offsets: list[tuple[int, ...]] | None = None
    """For a bounded diameter, every offset that a step reads."""
    out_of_reach: list[tuple[int, ...]] = []
    fits_adjacency: bool | None = None


def largest(values: list[Value]) -> Value | None:
    return max(reversed(values), key=lambda value: value.diameter, default=None)


def example(values: list[Value]) -> Value | None:
    shown = [value for value in values if value.witness]
    small = [value for value in shown if max(value.sizes.values()) <= 6 and value.diameter > 1]
    return largest(small) or min(shown, key=lambda v: v.diameter < 2, default=None)


def show_cell(cell: object) -> str:
    return str(cell).replace("[", "(").replace("]", ")").replace(",)", ")")
