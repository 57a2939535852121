"""Messages are written with the command line's flags. In Python, they name arguments instead."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

_SAME = (
    "budget cluster count device encoding engine html learner learners out preset seed seeds size "
    "sizes supervision task workers"
)
_ARGUMENTS = {name: f"{name}=" for name in _SAME.split()}
_ARGUMENTS |= {name: f"{name}=True" for name in ("force", "inexact", "net")}
_ARGUMENTS |= {"option": "options=", "set": "settings="}
_TAKE_WORDS = ("device", "encoding", "engine", "learner", "preset", "supervision")
_QUOTED = r"""(?<!\w)(?:'[^']*'|"[^"]*"|`[^`]*`)"""
# Only after one of these words is it a flag of ours. Anywhere else it may be part of a path.
_BEFORE = r"\b(?:another|give|honour|larger|or|smaller|to|try|[Uu]se|with|without) |\(|\w[.;] "
_PROSE = r"(?:and|goes|needs|or|would)\b"
_FLAG = re.compile(
    rf"{_QUOTED}|(?P<before>{_BEFORE}|^(?=--\w+ (?:\w+=|{_PROSE})))"
    rf"--(?P<flag>{'|'.join(_ARGUMENTS)})(?=[.,;)]?(?:\s|$))"
    rf"(?: (?!{_PROSE})(?P<value>[\w-]+)(?P<pair>=(?:\.\.\.|[^\s:]*))?)?"
)

_names_flags = False


def names_flags() -> bool:
    """Return whether messages are for the command line."""
    return _names_flags


@contextmanager
def naming_flags(enabled: bool = True) -> Iterator[None]:
    """Leave the flags in the messages that any thread makes while the block runs."""
    global _names_flags
    before, _names_flags = _names_flags, enabled
    try:
        yield
    finally:
        _names_flags = before


def worded(message: str) -> str:
    """Return the message for its reader: in Python, `with --size 3` becomes `with size=3`."""
    return message if _names_flags or "--" not in message else _FLAG.sub(_as_argument, message)


def _as_argument(match: re.Match[str]) -> str:
    if not match["flag"]:
        return match[0]
    argument, value, pair = _ARGUMENTS[match["flag"]], match["value"], match["pair"] or ""
    if value and pair and match["flag"] in ("set", "option"):
        argument = value + pair
    elif value and value.isdigit():
        argument += value + pair
    elif value and match["flag"] in _TAKE_WORDS:
        argument += f'"{value}"{pair}'
    elif value:
        argument += f" {value}{pair}"
    return match["before"] + argument
