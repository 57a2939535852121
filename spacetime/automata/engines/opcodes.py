"""What `circuits` writes and `machine` runs."""

from enum import IntEnum
from typing import NamedTuple

BLOCK = 256
"""Words that an instruction handles at once. A block in which nothing changes is skipped."""


class Op(IntEnum):
    CHOOSE = 0  # c where a is 1, and b where it is 0
    SHIFT = 1  # c, with the cells of a that lie k further on added under the mask b
    STORE = 2  # a under the mask b, noting whether that differs from c
    GATHER = 3  # a becomes bit k of each cell's table index
    LOOKUP = 4  # each index becomes its entry, in the table that starts at k
    SCATTER = 5  # bit k of each entry


class Bank(IntEnum):
    WIRE = 0
    FIXED = 1
    LAST = 2
    NOW = 3


class Address(NamedTuple):
    space: Bank
    number: int
