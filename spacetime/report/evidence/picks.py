"""What each measure lights up in a diagram when an element is picked, with the witnesses."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from spacetime.analysis.geometry import Geometry, Wiring
from spacetime.analysis.next_symbol.distances import FAR, Distances, Order, output_cells
from spacetime.analysis.one_shot.dependencies import WitnessedPairs
from spacetime.analysis.one_shot.spread import Diameters
from spacetime.analysis.step.diameter import step_value
from spacetime.core.notation.dataflow import CONSTANTS, Dataflow
from spacetime.core.notation.signatures import symbol_name
from spacetime.core.space.encodings import Encoding
from spacetime.core.tasks import Task
from spacetime.report.decoders import ORDERS
from spacetime.report.evidence.diagrams import Diagram, Label
from spacetime.report.evidence.next_symbols import Listed, Radius, output_radii
from spacetime.report.evidence.witnesses import Shown, shown_pair
from spacetime.report.illustration import telling_arrays
from spacetime.report.text import plural

_NAMED = 9


@dataclass
class Pick:
    text: str
    rank: tuple[int, ...]
    """The highest is shown at first."""
    marks: list[tuple[int, str]] = field(default_factory=list)
    """The labels that light up, by number, and how."""
    witness: list[Shown] = field(default_factory=list)


class Picker:
    """Draws one layout, and works out the picks of each measure, by the picked element's name."""

    def __init__(self, task: Task, layout: Encoding, found: WitnessedPairs, seconds: float) -> None:
        self.task, self.sizes, self.found, self.seconds = task, found.sizes, found, seconds
        self.geometry = Geometry(self.task.signature, layout, self.sizes)
        self.diagram, self.labels = Diagram.blank(layout, self.sizes), dict[str, list[Label]]()
        self.inputs, self.outputs = (
            [symbol_name(arrays, k, self.sizes) for k in range(count)]
            for arrays, count in zip(
                (self.task.signature.inputs, self.task.signature.outputs),
                found.found.shape[::-1],
                strict=True,
            )
        )

    def picks(
        self, order: Order | None, listed: Listed, *, has_steps: bool
    ) -> dict[str, dict[str, Pick]]:
        if not self.diagram.cells:
            return {}
        signature = self.task.signature
        self._draw(signature.inputs, "input")
        is_placed = has_steps and not self.geometry.first_missing(self.task.arrays)
        if is_placed:
            self._draw_working()
        self._draw(signature.outputs, "output")
        if has_steps and not is_placed:
            assert self.task.program is not None
            least = step_value(self.task.program, self.geometry.encoding, self.sizes)[0].diameter
            self.diagram.notes["step"] = (
                "It has no cells for the working values. Wherever they go, some step has a "
                f"diameter of at least {least} at this size."
            )
        if self.geometry.first_missing(signature.arrays):
            self.diagram.notes["one_shot"] = "It leaves out some input or output."
            return {}
        return {
            "one_shot": self._one_shot(),
            "step": self._step() if is_placed else {},
            "next_symbol": self._next_symbol(order, listed)
            if order and self.found.found.size
            else {},
        }

    def _draw(self, arrays: Sequence[Any], role: str) -> None:
        for array in arrays:
            copies = self.geometry.copies(array)
            self.labels[array.name] = self.diagram.add_copies(array, copies, role, self.sizes)

    def _draw_working(self) -> None:
        """Label the working arrays. Those that `telling_arrays` omits share one label in a cell."""
        assert self.task.program is not None
        own = {array.name for array in self.task.signature.arrays}
        working = [array for array in self.task.arrays if array.name not in own]
        telling = telling_arrays(self.task.program, [array.name for array in working])
        self._draw([array for array in working if array.name in telling], "working")
        others, shared = [a for a in working if a.name not in telling], dict[int, Label]()
        if others:
            self.diagram.notes["step"] = f"+{len(others)} stands for a cell's other working values."
        for array in others:
            copies = self.geometry.copies(array)
            cells = copies.number(copies.cells).tolist()
            for cell, place in zip(cells, copies.cells.tolist(), strict=True):
                if cell not in shared:
                    key = f"the other working values of cell {tuple(place)}"
                    shared[cell] = self.diagram.add(cell, f"+{len(others)}", "", "working", key)
            self.labels[array.name] = [shared[cell] for cell in cells]

    def _nearest(self, output: int) -> list[int]:
        """Return the label of each input's nearest copy. A tie goes to the straightest line."""
        cell, found = output_cells(self.geometry)[output], list[int]()
        for array in self.task.signature.inputs:
            copies = self.geometry.copies(array)
            walk = np.abs(self.geometry.offset(cell, copies.cells)).sum(-1)
            order = np.lexsort((walk, self.geometry.distance(cell, copies.cells), copies.elements))
            first = order[np.unique(copies.elements[order], return_index=True)[1]]
            found += [self.labels[array.name][k].number for k in first]
        return found

    def _one_shot(self) -> dict[str, Pick]:
        found, diameters, picks = self.found, Diameters(self.geometry), {}
        for output, name in enumerate(self.outputs):
            seen = found.found[output]
            unknown = found.possible[output] & ~seen & (not found.is_complete)
            diameter = diameters.widest(found.found, np.array([output])).diameter
            count = plural(int(seen.sum()), "input symbol")
            text = f"{name} depends on {count}, with a diameter of {diameter}"
            text += f", and perhaps on {unknown.sum()} more." if unknown.any() else "."
            kinds = np.where(seen, "lit", np.where(unknown, "unknown", "")).tolist()
            marks = [pair for pair in zip(self._nearest(output), kinds, strict=True) if pair[1]]
            picks[name] = Pick(text, (diameter, int(seen.sum()), output), marks)
        return picks

    def _step(self) -> dict[str, Pick]:
        assert self.task.program is not None
        wiring = Wiring(Dataflow(self.task.program, self.sizes), self.geometry)
        labels = [label for name in wiring.spans for label in self.labels[name]]
        reads, radii = dict[Label, dict[Label, None]](), dict[Label, int]()
        for recurrence in self.task.program.recurrences:
            members = wiring.members(recurrence)
            is_read = (wiring.sources[recurrence.name] >= CONSTANTS).T
            far = self.geometry.distance(wiring.cells[members[0]], wiring.cells[members]).max(0)
            for (own, *sources), live, radius in zip(
                members.T - CONSTANTS, is_read, far, strict=True
            ):
                label = labels[own]
                reads.setdefault(label, {}).update(
                    (labels[k], None) for k in np.array(sources)[live]
                )
                radii[label] = max(radii.get(label, 0), int(radius))
        picks = {}
        for label, some in reads.items():
            names = ", ".join(read.key for read in some if read.index) or "only its position"
            if len(some) > _NAMED or not all(read.index for read in some):
                names = "the lit values"
            reach = (
                f", at most {plural(radii[label], 'cell')} away"
                if radii[label]
                else ", in its own cell"
            )
            text = f"The step for {label.key} reads {names}{reach if some else ''}."
            if self.task.signature.styles.get(label.name) == "blanks":
                text = (
                    f"The step in this cell of {label.name} reads {names}{reach if some else ''}, "
                    "and writes a symbol or a blank."
                )
            middle = -abs(2 * label.number - self.diagram.count)
            rank = (radii[label], bool(label.index), len(some), middle)
            picks[label.key] = Pick(text, rank, [(read.number, "lit") for read in some])
        return picks

    def _next_symbol(self, order: Order, listed: Listed) -> dict[str, Pick]:
        view, picks = Distances.of(self.geometry, order), {}
        written = [
            x.number for array in self.task.signature.outputs for x in self.labels[array.name]
        ]
        for output, radius in enumerate(
            output_radii(self.task, self.found, view, listed, self.seconds)
        ):
            name, distances = (
                self.outputs[output],
                np.r_[view.to_inputs[output], view.to_outputs[output]],
            )
            conditions = [distances <= radius.least, distances <= radius.most, distances == FAR]
            kinds = np.select(conditions, ["lit", "unknown", "later"], "").tolist()
            labelled = zip(self._nearest(output) + written, kinds, strict=True)
            marks = [(k, kind) for k, kind in labelled if kind and k != written[output]]
            picks[name] = pick = Pick(
                f"Writing {ORDERS[order]}, {name} {_reach(radius)}", (radius.least, output), marks
            )
            if radius.least:
                pick.text += " These agree on all that is nearer:"
                pick.witness = shown_pair(self.task, self.sizes, radius.witness)
        return picks


def _reach(radius: Radius) -> str:
    least = plural(radius.least, "cell")
    if radius.least < radius.most:
        known = f"must look at least {least} away, and" if radius.least else "may have to look"
        return f"{known}{' perhaps' * bool(radius.least)} as far as {radius.most}."
    return (
        f"must look {least} away, and no farther." if radius.least else "needs only its own cell."
    )
