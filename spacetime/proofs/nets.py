"""Carry a proof about a rule's tables over to the net from which they were projected."""

from spacetime.automata.rules import ExactRule, Rule
from spacetime.automata.windows import every_window
from spacetime.core.notation.recurrences import Recurrence
from spacetime.core.types import Ints


def net_gives(net: Rule | None, register: Recurrence, windows: Ints, values: Ints) -> bool:
    """Whether the net, if there is one, is certain to give these values on these windows."""
    if net is None:
        return True
    is_same = net.decide_alone(register, windows) == values
    return bool((is_same & net.is_certain(register, windows)).all())


def net_is_its_tables(net: Rule, tables: ExactRule) -> bool:
    pairs = ((register, every_window(register)) for register in tables.program.registers)
    return all(net_gives(net, r, windows, tables.decide_alone(r, windows)) for r, windows in pairs)
