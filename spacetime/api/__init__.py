"""A function for each command. The top level exports them, and the command line calls them."""

from spacetime.report import notebooks  # noqa: F401  (it tells Jupyter how to show the results)
