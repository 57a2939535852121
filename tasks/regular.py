"""Any regular language (--set pattern=...), by a finite automaton that walks along a line."""

from collections.abc import Collection, Hashable, Sequence

from spacetime import Array, Box, Layout, Task, lookup, symbols, where
from spacetime.encodings.sequence import sequence
from spacetime.grammar.regular import Regular, Transitions, pattern_to_regular, table_to_regular


def regular(pattern: str, *, alphabet: Sequence[str] = ()) -> Task:
    """Does the whole word match this regular expression, in Python's syntax?"""
    made = _walk(pattern_to_regular(pattern, alphabet))
    made.language = pattern
    return made


def machine(
    table: Transitions,
    accept: Collection[Hashable],
    *,
    start: Hashable = None,
    alphabet: Sequence[str] = (),
) -> Task:
    """From `table[state][symbol]`. It starts in the first state, and a missing move rejects."""
    return _walk(table_to_regular(table, accept, start, alphabet))


def task(
    pattern: str = "(ab)*",
    alphabet: str | list[str] = "",
    table: list[dict[str, int]] | None = None,
    accept: Sequence[int] = (),
) -> Task:
    if table is None:
        return regular(pattern, alphabet=alphabet)
    rows = dict(enumerate(table)) if isinstance(table, list | tuple) else table
    return machine(rows, accept, alphabet=alphabet)


def _walk(language: Regular) -> Task:
    n, i = symbols("n i")
    word, member = Array("word", language.alphabet, n), Array("member", 2, 1)
    state = Array("state", len(language.moves), n + 1)
    state[i] = where(i == 0, 0, lookup(language.moves, state[i - 1], word[i - 1]))
    member[0] = lookup(language.accepting, state[n])

    line = Layout("line", Box(n + 1), word[i].at(i + 1), state[i].at(i), member[0].at(n))
    made = Task(
        [word],
        [member],
        language.accepts,
        encodings=[line, sequence([word], [member])],
        sample=language.sample,
        has_member=language.has_member,
        show="verdict",
    )
    table = [dict(zip(language.alphabet, row, strict=True)) for row in language.moves.tolist()]
    accept = language.accepting.nonzero()[0].tolist()
    made.recipe = "regular", {"table": table, "accept": accept, "alphabet": list(language.alphabet)}
    return made
