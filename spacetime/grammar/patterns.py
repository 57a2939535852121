"""A regular expression as a nondeterministic automaton, from the parse tree that `re` makes.

`re` also decides which characters a class holds and where an anchor matches, so flags and Unicode
mean here what they mean there.
"""

import importlib
import re
import string
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from spacetime.core import limits
from spacetime.core.errors import SpacetimeError, TooLargeError, shorten

NODES = 20_000
FINAL = 0
"""The node at which a match ends."""

# These have no type stubs.
_parser: Any = importlib.import_module("re._parser")
_compiler: Any = importlib.import_module("re._compiler")

_UNSUPPORTED = {
    "ASSERT": "a lookbehind, (?<=...)",
    "ASSERT_NOT": "a negative lookbehind, (?<!...)",
    "ATOMIC_GROUP": "an atomic group, (?>...)",
    "GROUPREF": "a backreference, such as \\1",
    "GROUPREF_EXISTS": "a conditional, (?(1)...)",
    "POSSESSIVE_REPEAT": "a possessive repeat, such as *+",
}
_CATEGORIES = {
    "DIGIT": string.digits,
    "SPACE": string.whitespace,
    "WORD": string.ascii_letters + string.digits + "_",
}
_SURROGATES = range(0xD800, 0xE000)


@dataclass(frozen=True)
class Character:
    """Reads one character that `test` matches."""

    test: re.Pattern[str]
    then: int


@dataclass(frozen=True)
class Anchor:
    """Reads nothing. `test` must match between the last character and the next."""

    test: re.Pattern[str]
    then: int


@dataclass(frozen=True)
class Lookahead:
    """Reads nothing. The rest of the word must match from the node `inner`, or must not."""

    is_positive: bool
    inner: int
    then: int


@dataclass(frozen=True)
class Choice:
    """Reads nothing, and goes on to any of its options."""

    options: list[int]


Node = Character | Anchor | Lookahead | Choice


class Pattern:
    """A parsed regular expression. A match is a path through `nodes`, from `start` to `FINAL`."""

    def __init__(self, text: str) -> None:
        if not isinstance(text, str):
            raise SpacetimeError(f"a regular expression is a string, not {shorten(repr(text))}")
        limits.require(len(text), limits.GRAMMAR_SYMBOLS, "characters in a regular expression")
        self.description = f"the regular expression {shorten(text)!r}"
        self.nodes: list[Node] = [Choice([])]
        self._tests: dict[tuple[str, int], re.Pattern[str]] = {}
        self._named: list[tuple[str, Any, int]] = []
        self.anything = self._add(Choice([FINAL]))
        """The node from which every word matches."""
        self.nodes[self.anything] = Choice(
            [FINAL, self._add(Character(re.compile("(?s)."), self.anything))]
        )
        self._ending = self._add(Choice([FINAL, self._add(Character(re.compile("\n"), FINAL))]))
        try:
            tree = _parser.parse(text)
            self.start = self._sequence(tree, tree.state.flags, FINAL)
        except re.error as error:
            column = f", column {error.colno}" if error.colno else ""
            raise SpacetimeError(f"in {self.description}{column}: {error.msg}") from None
        except (OverflowError, ValueError) as error:
            raise SpacetimeError(f"in {self.description}: {error}") from None
        except RecursionError:
            raise self.too_deep() from None

    def too_deep(self) -> TooLargeError:
        return TooLargeError(f"{self.description} is nested too deeply")

    def too_large(self) -> TooLargeError:
        cause = f"{self.description} needs too many states; the limit is {limits.STATES:,}"
        return TooLargeError(cause)

    def own_alphabet(self) -> tuple[str, ...]:
        """The characters that the pattern names, sorted. A newline counts only as a literal."""
        found, has_newline = set[str](), False
        for kind, value, flags in self._named:
            items = [(op.name, item) for op, item in value] if kind == "IN" else [(kind, value)]
            has_newline |= ("LITERAL", ord("\n")) in items and items[0][0] != "NEGATE"
            named = {character for item in items for character in self._characters(*item)}
            if flags & re.IGNORECASE:
                named |= {c for o in named for c in (o.lower(), o.upper()) if len(c) == 1}
            found |= named
        ordered = sorted(found - {"\n"})
        return (*ordered, "\n") if has_newline else tuple(ordered)

    def _characters(self, kind: str, value: Any) -> Iterable[str]:
        if kind == "CATEGORY":
            return _CATEGORIES[value.name.rpartition("_")[2]]
        if kind not in ("RANGE", "LITERAL", "NOT_LITERAL"):
            return ()
        low, high = value if kind == "RANGE" else (value, value)
        limits.require(high - low + 1, limits.VALUES, f"symbols in {self.description}")
        return (chr(code) for code in range(low, high + 1) if code not in _SURROGATES)

    def _add(self, node: Node) -> int:
        if len(self.nodes) >= NODES:
            raise self.too_large()
        self.nodes.append(node)
        return len(self.nodes) - 1

    def _sequence(self, tree: Any, flags: int, then: int) -> int:
        """The node from which the tree is matched, before going on to `then`."""
        for operation, value in reversed(list(tree)):
            then = self._item(operation, value, flags, then)
        return then

    def _item(self, operation: Any, value: Any, flags: int, then: int) -> int:
        match operation.name:
            case "LITERAL" | "NOT_LITERAL" | "ANY" | "IN":
                return self._add(Character(self._test(operation, value, flags), then))
            case "AT" if value.name == "AT_END" and not flags & re.MULTILINE:
                # `$` also matches before a last newline, so it looks two characters ahead.
                return self._add(Lookahead(True, self._ending, then))
            case "AT":
                return self._add(Anchor(self._test(operation, value, flags), then))
            case "BRANCH":
                return self._add(Choice([self._sequence(way, flags, then) for way in value[1]]))
            case "FAILURE":
                return self._add(Choice([]))
            case "SUBPATTERN":
                _, added, removed, inner = value
                kept = flags & ~_parser.TYPE_FLAGS if added & _parser.TYPE_FLAGS else flags
                return self._sequence(inner, (kept | added) & ~removed, then)
            case "MAX_REPEAT" | "MIN_REPEAT":  # laziness changes the groups, and not the language
                return self._repeat(value, flags, then)
            case "ASSERT" | "ASSERT_NOT" if value[0] > 0:
                inner = self._sequence(value[1], flags, self.anything)
                return self._add(Lookahead(operation.name == "ASSERT", inner, then))
        feature = _UNSUPPORTED.get(operation.name, operation.name.lower())
        raise SpacetimeError(f"{self.description} has {feature}, which is not supported")

    def _repeat(self, value: Any, flags: int, then: int) -> int:
        least, most, inner = value
        is_bounded = most != _parser.MAXREPEAT
        if (most if is_bounded else least) > limits.STATES:
            raise self.too_large()
        node = then
        if is_bounded:
            for _ in range(most - least):
                node = self._add(Choice([self._sequence(inner, flags, node), then]))
            if not most:  # never matched, but its characters are in the alphabet
                self._sequence(inner, flags, then)
        else:
            loop = self._add(choice := Choice([then]))
            choice.options.append(body := self._sequence(inner, flags, loop))
            node, least = (body, least - 1) if least else (loop, 0)
        for _ in range(least):
            # A node for each copy, so that repeats of an empty group meet the limit too.
            node = self._add(Choice([self._sequence(inner, flags, node)]))
        return node

    def _test(self, operation: Any, value: Any, flags: int) -> re.Pattern[str]:
        """One item of the tree, compiled by `re`."""
        if (key := (repr((operation, value)), flags)) not in self._tests:
            alone = _parser.SubPattern(_parser.State(), [(operation, value)])
            self._tests[key] = _compiler.compile(alone, flags)
            self._named.append((operation.name, value, flags))
        return self._tests[key]
