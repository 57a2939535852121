"""Read a learned automaton's outputs from the registers that hold them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from spacetime.core.errors import SpacetimeError
from spacetime.core.notation.arrays import Array
from spacetime.core.notation.expressions import Expr, Symbol, as_expr
from spacetime.core.notation.functions import where
from spacetime.core.notation.recurrences import Recurrence, definition_to_recurrence
from spacetime.core.notation.signatures import Answer, Problem, unflatten
from spacetime.core.tasks import Task
from spacetime.search.slots import coordinate_names
from spacetime.search.spaces import CellularSpace


def empty_answer(task: Task) -> Answer | None:
    """Return the answer to the empty input, which may have no cell to be read from."""
    signature = task.signature
    sizes = signature.equal_sizes(0)
    if len(sizes) > 1 or signature.symbol_count(sizes) or "number" in signature.styles.values():
        return None
    try:
        return task.answer(Problem(sizes, unflatten(np.zeros(0, int), signature.inputs, sizes)))
    except SpacetimeError:  # a task need not define it
        return None


def read_from(
    space: CellularSpace, holders: Sequence[Array], empty: Answer | None
) -> tuple[Recurrence, ...]:
    """Return a readout for each output, given the register that holds each output slot."""
    signature, found = space.signature, []
    for number, output in enumerate(signature.outputs):
        value: Expr | None = None
        for held, holder in zip(space.output_slots, holders, strict=True):
            if held.array is output and held.cell:
                read = holder[held.cell.index]
                value = read if value is None else where(held.cell.guard, read, value)
        value = as_expr(0 if value is None else value)
        if empty and empty[number].size == 1:
            value = where(Symbol(signature.sizes[0]) == 0, empty[number].item(), value)
        draft = Array(output.name, output.alphabet, *output.shape)
        draft[tuple(map(Symbol, coordinate_names(len(output.shape))))] = value
        found.append(replace(definition_to_recurrence(draft), array=output, line=None))
    return tuple(found)
