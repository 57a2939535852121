"""The model file's metadata.

Format 2 adds digests to format 1, and 3 adds the challenge, integer arrays, templates,
domains, neighbourhood maps and rules on graphs.
"""

from typing import Final, Literal

from pydantic import BaseModel, ConfigDict, JsonValue

from spacetime.core.notation.templates import Template
from spacetime.graphs.problems import GraphSignature
from spacetime.graphs.rules import Edges, Reduction
from spacetime.training.records import Origin, Training

FORMAT: Final = 3
KEY = "spacetime"
NET = "net."
"""The names of the net's tensors start with this."""


class _Record(BaseModel):
    model_config = ConfigDict(extra="forbid")


Term = (
    tuple[Literal["const"], int]
    | tuple[Literal["symbol"], str]
    | tuple[Literal["apply"], str, int]
    | tuple[Literal["read"], str, bool]
    | tuple[Literal["lookup"], str, list[int]]
    | tuple[Literal["over"], Reduction, Edges | Literal["nodes"]]
    | tuple[Literal["wire"], tuple[str | int | tuple[int, ...], ...], int]
)
Postfix = list[Term]
"""An expression, each term after its arguments, so that no file can nest deeply."""


class IntegersRecord(_Record):
    least: Literal[0] | None
    drawn: tuple[int, int, int]


class ArrayRecord(_Record):
    name: str
    values: str | list[str] | tuple[int, int, int] | IntegersRecord
    shape: list[Postfix]


class RecurrenceRecord(_Record):
    array: str
    indices: list[str]
    ports: list[tuple[Postfix, Postfix]]
    body: Postfix
    host: str | None


class ProgramRecord(_Record):
    arrays: list[ArrayRecord]
    registers: list[RecurrenceRecord]
    readouts: list[RecurrenceRecord]
    steps: Postfix | None
    must_settle: bool = False


class DomainRecord(_Record):
    description: str
    verdict: ArrayRecord
    program: ProgramRecord


class LayoutRecord(_Record):
    lengths: list[Postfix]
    wrap: list[bool]
    adjacency: list[tuple[int, ...]] | None
    neighbours: list[list[Postfix]] | None = None
    """For a neighbourhood map, in place of the adjacency: a cell, and then each neighbour."""
    placements: list[tuple[Postfix, list[Postfix]]]


class Example(_Record):
    sizes: dict[str, int]
    inputs: list[int]
    outputs: list[int]


class WordRecord(_Record):
    """The signature of a judge, which takes a word whole."""

    word: ArrayRecord
    answer: ArrayRecord
    show: dict[str, str]


class GraphRuleRecord(_Record):
    signature: GraphSignature
    registers: list[tuple[str, Postfix, Postfix]]
    """Each one's name, step and start."""
    answer: Postfix


class ModelRecord(_Record):
    format: Literal[1, 2, 3]
    digest: str | None = None
    """Of the rest of the metadata, and of every tensor but the net's. Format 1 has none."""
    weights_digest: str | None = None
    origin: Origin
    training: Training
    inputs: list[ArrayRecord]
    outputs: list[ArrayRecord]
    show: dict[str, str]
    template: Template | None = None
    judge: WordRecord | None = None
    """With it, the rest of the record is of the automaton that is run on the word's parts."""
    recurrences: ProgramRecord | None
    domain: DomainRecord | None = None
    placement: LayoutRecord | None = None
    """Where the recurrences lie, if the automaton's registers are not theirs."""
    automaton: ProgramRecord | None = None
    graph_rule: GraphRuleRecord | None = None
    """For a rule on graphs. The inputs and outputs are then those of the adjacency matrix."""
    encoding: str | None
    layout: LayoutRecord | None
    offsets: list[tuple[int, ...]] = []
    links: list[int] = []
    wiring: str | None = None
    """A digest of the positions that the rule takes from Python, if it takes any."""
    projected_from: str | None = None
    """A digest of the weights that the automaton's tables stand for, if they stand for any."""
    structure: JsonValue
    examples: list[Example]
