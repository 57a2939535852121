"""The bundled tasks. Each module that defines `task` is found by its name."""

READERS = {".cfg": ("context_free", "grammar"), ".pcfg": ("context_free", "grammar")}
"""For a file that is not Python: the task that reads it, and the keyword for its text."""
