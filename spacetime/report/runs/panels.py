"""Which arrays of an automaton are drawn, under what names, and with what text for each value."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from spacetime.analysis.geometry import Geometry
from spacetime.automata.history import Layer
from spacetime.automata.substrates import Substrate
from spacetime.core.notation.arrays import Array
from spacetime.core.scratchpads import spelling
from spacetime.report.illustration import telling_arrays
from spacetime.report.text import printable
from spacetime.studies.explanation.algorithms import Algorithm, copied_register
from spacetime.studies.explanation.source import SourceWriter

_NAMED = 5
_INKS = {".": 0.0, "#": 1.0}
"""In a picture that is drawn in text, these are paper and ink."""


@dataclass(frozen=True)
class Panel:
    """An array, as `explain` names it and numbers its states."""

    name: str
    label: str
    variable: str
    role: Literal["input", "working", "output"]
    style: str
    texts: list[str]
    """For each value, in the alphabet's order."""
    shades: list[float]
    """For each value, from 0 to 1."""
    statement: str | None
    is_telling: bool
    meaning: str


def substrate_to_panels(
    substrate: Substrate,
    algorithm: Algorithm | None,
    recorded: Sequence[Layer] = (),
    legend: Mapping[str, str] | None = None,
) -> list[Panel]:
    """Return a panel for each input, working array and output.

    The parts of a wide register get none, nor does an array that the algorithm merges or drops. An
    array of integers is drawn with the values that it took in the `recorded` run, if there is one.
    A working array that the `legend` does not explain is described by what it reads.
    """
    program, signature = substrate.program, substrate.program.signature
    writer = algorithm and SourceWriter(algorithm.task)
    statements, variables = (writer.statements(), writer.arrays) if writer else ({}, {})
    names = algorithm.names if algorithm else {}

    steps = (algorithm and algorithm.task.program) or program
    sources = {r.name: dict.fromkeys(x.array.name for x in r.reads) for r in steps.registers}

    def meaning(array: Array, label: str, role: str) -> str:
        read = ["itself" if name == label else name for name in sources.get(label, ())]
        usual = (
            f"made from {', '.join(read)}" if role == "working" and 0 < len(read) <= _NAMED else ""
        )
        return printable((legend or {}).get(array.name, usual))

    def panel(array: Array, role: Literal["input", "working", "output"], shown: bool) -> Panel:
        is_unlisted = not (array.alphabet.is_finite or recorded)
        if not array.alphabet.is_finite:
            layers = (layer.array for layer in recorded if layer.array.name == array.name)
            array = next(layers, Array(array.name, 1))
        label, style = (
            names.get(array.name, array.name),
            signature.styles.get(array.name, "symbols"),
        )
        texts, ranks = list(map(printable, spelling(array))), list(range(len(array.alphabet)))
        if algorithm and (numbering := algorithm.numberings.get(array.name)):
            ranks = [numbering.get(value, 0) for value in array.alphabet.values]
            texts = list(map(str, ranks))
        if style == "verdict":
            texts = ["reject", "accept"]
        if style == "blanks":
            texts[-1], ranks = "", [*ranks[1:], 0]
        shades = [round(rank / max(*ranks, 1), 3) for rank in ranks]
        if len(array.shape) > 1 and _INKS.keys() <= set(texts):
            shades = [
                _INKS.get(text, 0.6 * shade) for text, shade in zip(texts, shades, strict=True)
            ]
        title, variable = printable(label), printable(variables.get(label, label))
        return Panel(
            array.name,
            title,
            variable,
            role,
            style,
            [] if is_unlisted else texts,
            shades,
            statements.get(label),
            shown,
            meaning(array, label, role),
        )

    outputs = {array.name for array in signature.outputs}
    working = [
        r.array
        for r in program.registers
        if r.host is None
        and (label := names.get(r.name, r.name)) not in outputs
        and (not algorithm or label in statements)
    ]
    copied = {source.name for source in map(copied_register, program.readouts) if source}
    telling = set(telling_arrays(program, [array.name for array in working])) - copied
    return [
        *(panel(array, "input", True) for array in signature.inputs),
        *(panel(array, "working", array.name in telling) for array in working),
        *(panel(array, "output", True) for array in signature.outputs),
    ]


def lies_on_chart(substrate: Substrate) -> bool:
    """Return whether the automaton judges a word on a square whose cell (i, j) is a span."""
    signature = substrate.program.signature
    if not (substrate.encoding and signature.is_recognition and len(signature.inputs) == 1):
        return False
    geometry = Geometry(signature, substrate.encoding, signature.equal_sizes(3))
    word, verdict = (geometry.copies(array).cells for array in signature.arrays)
    is_diagonal = np.array_equal(word, [[0, 0], [1, 1], [2, 2]])
    return geometry.shape == (4, 4) and is_diagonal and verdict.tolist() == [[0, 3]]
