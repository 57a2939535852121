"""How Jupyter shows the result of `explain`."""

from spacetime.report.pages import card, display
from spacetime.studies.explanation.guessing import Explanation


def _headline(found: Explanation) -> str:
    return "a task file, " + ("in closed form" if found.closed_form else "with tables")


display(Explanation, _headline, lambda found: card(_headline(found), ("code", found.source)))
