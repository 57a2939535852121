"""What the name of a field says of its role. Names are compared as `plain_name` writes them."""

import re

_OUTPUT = "output|out|answer|completion|label|result|response|target|tgt|expected"
OUTPUT = re.compile(
    rf"({_OUTPUT}|class|solution|verdict|outcome|gold|ground_truth)s?(_?\d+)?"
    rf"|({_OUTPUT})_(text|word|string|str|seq|sequence|tokens|ids|bits|digits|value)s?"
    r"|\w+_(output|answer|label|result)s?|y_true"
)
INPUT = re.compile(
    r"(input|in|prompt|question|problem|instruction|query|source|src|text|word|string|seq|sequence"
    r"|sentence|expression|token)s?(_?\d+)?|(input|in|source|src|prompt|question)_\w+|\w+_input"
)
WHOLE_PROBLEM = re.compile(r"(prompt|question|problem)s?(_text)?")
"""An input that needs no other beside it."""
GOAL = re.compile("target")
"""An output that may be an input instead, as in `numbers,target,found`."""

IDENTIFIER = re.compile(r"|#|unnamed_\d+|u?u?id|\w+_id")
POSITION = re.compile(r"i|idx|index|level_0|(row|line)(_?(no|nr|num|number|index|idx))?|no|nr")
"""A row's number, unless its values show that it is data."""
LENGTH = re.compile(r"(\w+_)?(len|length)")
REMARK = re.compile(r"split|fold|(note|comment|remark)s?|timestamp|created_at|attention_mask")
CIRCUMSTANCE = re.compile(
    r"status|category|difficulty|annotator|author|version|date|seed|task|dataset|meta|metadata"
)
"""Bookkeeping where another field is named as the output. Otherwise it may be the answer."""

_ALL = OUTPUT, INPUT, IDENTIFIER, POSITION, LENGTH, REMARK, CIRCUMSTANCE


def plain_name(name: str) -> str:
    """Return the name in lower case, with `_` between its words, as in `target_text`."""
    return "_".join(re.findall(r"[^\W_]+|#", re.sub("(?<=[a-z])(?=[A-Z])", " ", name))).lower()


def is_named(name: str, *roles: re.Pattern[str]) -> bool:
    return any(role.fullmatch(plain_name(name)) for role in roles)


def is_usual(name: str) -> bool:
    """Return whether files often have a field of this name. `no` and `i` are often data."""
    return (
        not name.strip()
        or (len(plain_name(name)) > 2 and is_named(name, *_ALL))
        or name
        in (
            "id",
            "ID",
            "in",
            "#",
        )
    )


def stem(name: str) -> str:
    """Return the name without the number that ends it."""
    return plain_name(name).rstrip("0123456789").rstrip("_")


def default_names(count: int) -> list[str]:
    """Return names for fields that have none. The last is the output."""
    inputs = ["x"] if count == 2 else [f"x{k}" for k in range(1, count)]
    return [*inputs, "y"][:count]
