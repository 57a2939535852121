"""Any context-free grammar (--set grammar=..., or a .cfg file), by systolic CYK.

Cell (i, j) stands for the symbols from i up to j. What it finds rides belts along its row and its
column, first fast and then slow, so that the two parts of every split reach a longer span together.
The scheme is Kosaraju's (1975), and Guibas, Kung and Thompson's (1979).
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, reduce
from operator import or_
from typing import Any

from spacetime import Array, Box, Expr, Layout, Task, VonNeumann, lookup, symbols, where
from spacetime.core import limits
from spacetime.encodings.sequence import sequence
from spacetime.grammar.context_free import ContextFree
from spacetime.grammar.languages import checked_alphabet
from spacetime.grammar.normal_form import NormalForm
from spacetime.grammar.reading import text_to_grammar

n, i, j = symbols("n i j")
HERE, LEFT, BELOW = (i, j), (i, j - 1), (i + 1, j)
_WIDEST = 6
"""Analysis and training take time for each register, so their number is checked first."""


def recognition(
    text: str, *, alphabet: Sequence[str] = (), hard: Callable[..., Iterable[Any]] | None = None
) -> Task:
    """Does the grammar, in NLTK's notation, derive the word? `alphabet` adds symbols to its own."""
    alphabet = checked_alphabet(alphabet)
    language = ContextFree(grammar := text_to_grammar(text, alphabet))
    limits.require(
        _register_count(language.form), limits.CHART_REGISTERS, "registers in a grammar's chart"
    )
    word, member = Array("word", language.alphabet, n), Array("member", 2, 1)
    chart = _Chart(language.form, word)
    member[0] = chart.found[language.form.start][0, n]
    square = Layout(
        "chart",
        Box(n + 1, n + 1),
        word[i].at(i, i),
        *(register[HERE].at(*HERE) for register in chart.registers),
        member[0].at(0, n),
        adjacency=VonNeumann(),
    )
    made = Task(
        [word],
        [member],
        language.accepts,
        encodings=[sequence([word], [member]), square],
        sample=language.sample,
        hard=hard,
        has_member=language.has_member,
        steps=2 * n + 1,
        show="verdict",
    )
    for name, found in chart.found.items():
        made.legend[found.name] = f"1 where {name} derives the span"
    made.grammar, made.language = grammar, text.strip()
    made.recipe = "context_free", {"grammar": text, "alphabet": list(alphabet)}
    return made


def task(grammar: str = "S -> S S | 'a' S 'b' | ''", alphabet: str | list[str] = "") -> Task:
    return recognition(grammar, alphabet=alphabet)


def _register_count(form: NormalForm) -> int:
    """The chart's registers, but for its clock and the few that split a wide `or`."""
    joins = {pair for pairs in form.pairs.values() for pair in pairs}
    belts = len({left for left, _ in joins}) + len({right for _, right in joins})
    return len(form.pairs) + sum(map(bool, form.terminals.values())) + len(joins) + 3 * belts


class _Chart:
    def __init__(self, form: NormalForm, word: Array) -> None:
        self.registers: list[Array] = []
        self.go, self.turn = self._signals()
        self.found = {name: self._bit(f"found {name}") for name in form.pairs}
        row = cache(lambda name: self._belts(name, "row", LEFT))
        column = cache(lambda name: self._belts(name, "column", BELOW))

        @cache
        def joined(left: str, right: str) -> Expr:
            (fast_left, slow_left), (fast_right, slow_right) = row(left), column(right)
            meeting = fast_left & slow_right | slow_left & fast_right
            return self._bit(f"join {left} {right}", meeting)[HERE]

        for name, found in self.found.items():
            ways = [found.previous[HERE], *(joined(*pair) for pair in form.pairs[name])]
            if terminals := set(form.terminals[name]):
                is_terminal = [symbol in terminals for symbol in range(len(word.alphabet))]
                leaf = self._bit(f"leaf {name}", (i == j) & lookup(is_terminal, word[i]))
                ways.append(leaf.previous[LEFT])
            if name == form.start and form.has_empty_word:
                ways.append(i == j)
            while len(ways) > _WIDEST:  # so that every window stays small
                some = self._bit(f"some {name} {len(ways)}", reduce(or_, ways[:_WIDEST]))
                ways = [*ways[_WIDEST:], some[HERE]]
            found[HERE] = reduce(or_, ways)

    def _bit(self, name: str, value: Expr | None = None) -> Array:
        self.registers.append(register := Array(name, 2, n + 1, n + 1))
        if value is not None:
            register[HERE] = value
        return register

    def _delayed(self, register: Array, source: tuple[Expr, Expr] = HERE) -> Array:
        return self._bit(f"{register.name}'", register.previous[source])

    def _signals(self) -> tuple[Expr, Expr]:
        """A cell's only clock. Both leave the diagonal at the first tick, and run along the row."""
        lit = self._bit("lit", i == j)
        first = self._delayed(self._bit("spark", (i == j) & ~lit.previous[HERE]), LEFT)
        go, turn = self._bit("go"), self._bit("turn")
        # `go` moves a cell in two ticks, and `turn` two cells in three.
        go[HERE] = first[HERE] | self._delayed(go).previous[LEFT]
        turn[HERE] = first.previous[LEFT] | self._delayed(self._delayed(turn), LEFT).previous[LEFT]
        return go[HERE], turn[HERE]

    def _belts(self, name: str, way: str, source: tuple[Expr, Expr]) -> tuple[Expr, Expr]:
        """What the fast belt brings, and what the slow one holds. `go` loads, and `turn` slows."""
        fast, slow = self._bit(f"fast {way} {name}"), self._bit(f"slow {way} {name}")
        arriving = fast.previous[source]
        slow[HERE] = where(self.turn, arriving, self._delayed(slow).previous[source])
        fast[HERE] = where(self.go, self.found[name][HERE], arriving & ~self.turn)
        return arriving, slow[HERE]
