"""A user's name for something, as a variable in generated code."""

import keyword
import re
from collections.abc import Container

_NOTATION = (
    "Array Box Global Layout Task VonNeumann lookup maximum minimum symbols task where i j k"
)
_RESERVED = {*_NOTATION.split(), "abs", "divmod", "range"}


def python_name(name: str, taken: Container[str] = ()) -> str:
    """Return an identifier like this name, which hides nothing that a task file needs."""
    plain = re.sub(r"[^A-Za-z0-9_]+", "_", name).strip("_") or "x"
    plain = f"x{plain}" if plain[0].isdigit() else plain
    while keyword.iskeyword(plain) or plain in _RESERVED or plain in taken:
        plain += "_"
    return plain
