"""What the stages share that let information flow both ways between answered cells."""

from spacetime.search import CellularSpace

_MOST_ANSWERS = 64


def two_way_cost(space: CellularSpace, usual: float) -> float | str:
    """Return the cost of such a stage on this space, or the reason why it cannot apply."""
    if not space.is_answered_everywhere:
        return "a two-way rule needs an answer in nearly every cell"
    if space.answer_count > _MOST_ANSWERS:
        return f"a two-way rule can give at most {_MOST_ANSWERS} answers in a cell"
    if space.is_crowded and space.encoding not in space.problem_set.task.encodings:
        return "a two-way rule needs one symbol of each array in a cell"
    # Where a function shows no need for two directions, a chain is likelier to be the rule.
    is_one_way = space.axes == 1 and not space.problem_set.examples and space.chains
    return usual * (3 if is_one_way else 1)
