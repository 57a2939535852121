"""Turn a pattern into a finite automaton that accepts what `re.fullmatch` matches.

`re` parses the pattern, and judges single letters and anchors. The rest is by derivatives: a state
says what the rest of the word must still match.
"""

from __future__ import annotations

import importlib
import re
import warnings
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, TypeAlias, TypeVar

from spacetime.proofs.checker.fields import NotCheckedError, require

MOST_STATES, MOST_WAYS = 20_000, 100_000

# These have no type stubs.
_re_parser: Any = importlib.import_module("re._parser")
_re_compiler: Any = importlib.import_module("re._compiler")

StateKey = TypeVar("StateKey", bound=Hashable)


@dataclass(frozen=True)
class OneLetter:
    test: re.Pattern[str]


@dataclass(frozen=True)
class Boundary:
    """Reads nothing. `test` must match between the last letter and the next."""

    test: re.Pattern[str]


@dataclass(frozen=True)
class Either:
    options: tuple[Rest, ...]


@dataclass(frozen=True)
class Repeated:
    inner: Rest
    least: int
    most: int | None


@dataclass(frozen=True)
class Ahead:
    """Reads nothing. The rest of the word must match `inner`, or must not."""

    inner: Rest
    is_positive: bool


Rest: TypeAlias = tuple[OneLetter | Boundary | Either | Repeated | Ahead, ...]
Demand: TypeAlias = frozenset[tuple[Rest, bool]]
"""Patterns that the rest of the word must all match, or, with False, must not."""
Demands: TypeAlias = frozenset[Demand]
"""At least one of them must be met."""

MET: Demands = frozenset([frozenset()])
ANY_REST: Rest = (Repeated((OneLetter(re.compile("(?s).")),), 0, None),)
LAST_NEWLINE: Rest = (Repeated((OneLetter(re.compile("\n")),), 0, 1),)


@dataclass(frozen=True)
class Acceptor:
    """`moves[state][letter]` is the next state. It starts in state 0."""

    moves: list[list[int]]
    accepting: list[bool]

    def backwards(self) -> Acceptor:
        """Return the acceptor of the words reversed. A state says from where the rest accepts."""
        return _explored(
            tuple(self.accepting),
            lambda accepts: zip(*([accepts[to] for to in row] for row in self.moves), strict=True),
            lambda accepts: accepts[0],
        )


def pattern_to_acceptor(pattern: str, letters: Sequence[str]) -> Acceptor:
    try:
        with warnings.catch_warnings(action="ignore"):  # they are about later versions of Python
            tree = _re_parser.parse(pattern)
    except (re.error, OverflowError, ValueError):
        raise NotCheckedError("the pattern is not a regular expression") from None
    whole, derived = _parsed_rest(tree, tree.state.flags), cache(_derived)
    # All that an anchor can ask of the last letter. Letters that agree on it share their states.
    kinds = {c: (c == "\n", *(bool(re.match(w, c)) for w in (r"\w", r"(?a)\w"))) for c in letters}
    stand_ins = {kind: letter for letter, kind in kinds.items()}

    def after(state: tuple[str, Demands], letter: str) -> Demands:
        last, found = state[0], set[Demand]()
        for demand in state[1]:
            ways = MET
            for rest, is_positive in demand:
                own = derived(rest, last, letter)
                ways = _both(ways, own if is_positive else _negated(own))
            found |= ways
        return frozenset(found)

    start: tuple[str, Demands] = ("", frozenset([frozenset([(whole, True)])]))
    return _explored(
        start,
        lambda state: [(stand_ins[kinds[letter]], after(state, letter)) for letter in letters],
        lambda state: bool(after(state, "")),
    )


def _explored(
    start: StateKey,
    following: Callable[[StateKey], Iterable[StateKey]],
    accepts: Callable[[StateKey], bool],
) -> Acceptor:
    states, numbers, moves = [start], {start: 0}, list[list[int]]()
    for state in states:
        moves.append([])
        for target in following(state):
            moves[-1].append(numbers.setdefault(target, len(states)))
            if moves[-1][-1] == len(states):
                states.append(target)
        require(len(states) <= MOST_STATES, f"the pattern needs more than {MOST_STATES:,} states")
    return Acceptor(moves, list(map(accepts, states)))


def _derived(whole: Rest, last: str, letter: str) -> Demands:
    """Return what must follow `letter` for a match from here. An empty letter is the word's end."""
    pending: list[tuple[Rest, Demand]] = [(whole, frozenset())]
    found, seen = set[Demand](), set[tuple[Rest, Demand]]()
    while pending:
        if (way := pending.pop()) in seen:
            continue
        seen.add(way)
        require(len(seen) <= MOST_WAYS, "the pattern is too intricate")
        rest, owed = way
        tail = rest[1:]
        match rest[0] if rest else None:
            case None if not letter:
                found.add(owed)
            case OneLetter(test) if test.match(letter):
                found.add(owed | {(tail, True)})
            case Boundary(test) if test.match(last + letter, len(last)):
                pending.append((tail, owed))
            case Either(options):
                pending += [(option + tail, owed) for option in options]
            case Repeated(inner, least, most) as repeat:
                if least == 0:
                    pending.append((tail, owed))
                if most != 0:
                    fewer = replace(repeat, least=max(least - 1, 0), most=most and most - 1)
                    pending.append(((*inner, fewer, *tail), owed))
            case Ahead(inner, is_positive):
                own = _derived(inner, last, letter)
                pending += [(tail, owed | more) for more in (own if is_positive else _negated(own))]
    return frozenset(found)


def _both(first: Demands, second: Demands) -> Demands:
    require(len(first) * len(second) <= MOST_WAYS, "the pattern is too intricate")
    return frozenset(one | other for one in first for other in second)


def _negated(demands: Demands) -> Demands:
    found = MET
    for demand in demands:
        found = _both(found, frozenset(frozenset([(rest, not sign)]) for rest, sign in demand))
    return found


def _parsed_rest(tree: Any, flags: int) -> Rest:
    return tuple(item for code, given in tree for item in _parsed_item(code, given, flags))


def _parsed_item(code: Any, given: Any, flags: int) -> Rest:
    def alone() -> re.Pattern[str]:
        tree = _re_parser.SubPattern(_re_parser.State(), [(code, given)])
        compiled: re.Pattern[str] = _re_compiler.compile(tree, flags)
        return compiled

    match code.name:
        case "LITERAL" | "NOT_LITERAL" | "ANY" | "IN":
            return (OneLetter(alone()),)
        case "AT" if given.name == "AT_END" and not flags & re.MULTILINE:
            return (Ahead(LAST_NEWLINE, True),)  # `$` looks further than the next letter
        case "AT":
            return (Boundary(alone()),)
        case "BRANCH":
            return (Either(tuple(_parsed_rest(option, flags) for option in given[1])),)
        case "FAILURE":
            return (Either(()),)
        case "SUBPATTERN":
            _, added, removed, inner = given
            kept = flags & ~_re_parser.TYPE_FLAGS if added & _re_parser.TYPE_FLAGS else flags
            return _parsed_rest(inner, (kept | added) & ~removed)
        case "MAX_REPEAT" | "MIN_REPEAT":
            least, most, inner = given
            is_endless = most == _re_parser.MAXREPEAT
            return (Repeated(_parsed_rest(inner, flags), least, None if is_endless else most),)
        case "ASSERT" | "ASSERT_NOT" if given[0] > 0:
            return (Ahead(_parsed_rest(given[1], flags) + ANY_REST, code.name == "ASSERT"),)
    raise NotCheckedError(f"the pattern has a feature that is not supported ({code.name.lower()})")
