"""Read untrusted JSON. Each value is taken as a stated type, and each fault names its place."""

from __future__ import annotations

import json
from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass

LARGEST_INTEGER = 2**63
LONGEST_NAME = 200


class NotCheckedError(Exception):
    """Why a certificate proves nothing."""


def require(condition: object, fault: str) -> None:
    if not condition:
        raise NotCheckedError(fault)


def quoted(text: str) -> str:
    """Return untrusted text in a form that a message can hold."""
    return ascii(text if len(text) <= 60 else text[:57] + "...")


@dataclass(frozen=True)
class Untrusted:
    """A JSON value, and the `place` where it stands, such as `inputs[2].values`."""

    content: object
    place: str = ""

    @classmethod
    def of_json(cls, text: bytes | str, place: str = "") -> Untrusted:
        try:
            return cls(json.loads(text, object_pairs_hook=_without_repeats), place)
        except (ValueError, RecursionError) as error:
            raise cls(None, place).fault(f"is not JSON that can be read ({error})") from None

    def fault(self, what: str) -> NotCheckedError:
        return NotCheckedError(f"{self.place or 'the certificate'} {what}")

    def require(self, condition: object, what: str) -> None:
        if not condition:
            raise self.fault(what)

    def require_distinct(self, keys: Sequence[Hashable], what: str) -> None:
        self.require(len(set(keys)) == len(keys), f"repeats {what}")

    def integer(self, least: int = -LARGEST_INTEGER, most: int = LARGEST_INTEGER) -> int:
        if type(self.content) is not int:
            raise self.fault("must be an integer")
        self.require(least <= self.content <= most, f"must be from {least} to {most}")
        return self.content

    def flag(self) -> bool:
        if not isinstance(self.content, bool):
            raise self.fault("must be true or false")
        return self.content

    def text(self, longest: int = LONGEST_NAME) -> str:
        if not isinstance(self.content, str):
            raise self.fault("must be a string")
        self.require(len(self.content) <= longest, f"has more than {longest:,} characters")
        return self.content

    def choice(self, allowed: Collection[str], what: str) -> str:
        self.require(self.text() in allowed, f"must be {what}, and is {quoted(self.text())}")
        return self.text()

    def items(self, count: int | None = None, each: str = "") -> list[Untrusted]:
        """Return a list's entries. `each` says what there are `count` of."""
        if not isinstance(self.content, list):
            raise self.fault("must be a list")
        if count is not None and len(self.content) != count:
            reason = f", one for each {each}" if each else ""
            raise self.fault(f"has length {len(self.content)}, and needs {count}{reason}")
        return [Untrusted(item, f"{self.place}[{k}]") for k, item in enumerate(self.content)]

    def integers(self, count: int | None = None, each: str = "") -> tuple[int, ...]:
        return tuple(item.integer() for item in self.items(count, each))

    def names(self) -> list[str]:
        return list(self._object())

    def allow_only(self, *keys: str) -> None:
        for key in self._object():
            self.require(key in keys, f"has the unknown field {quoted(key)}")

    def __contains__(self, key: str) -> bool:
        return key in self._object()

    def __getitem__(self, key: str) -> Untrusted:
        self.require(key in self, f"lacks the field {quoted(key)}")
        step = f".{key}" if key.isascii() and key.isidentifier() else f"[{quoted(key)}]"
        return Untrusted(self._object()[key], (self.place + step).removeprefix("."))

    def _object(self) -> dict[str, object]:
        if not isinstance(self.content, dict):
            raise self.fault("must be an object")
        return self.content


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    """Refuse a repeated key, since a person would read its first value and Python its last."""
    if len(found := dict(pairs)) < len(pairs):
        raise ValueError("an object repeats a key")
    return found
