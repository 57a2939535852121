"""A grammar's trellis against the parser, and the proof that is built on it."""

from dataclasses import replace
from functools import cache
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import spacetime
from spacetime.automata.rules import ExactRule, entries, tabulated
from spacetime.grammar.membership import Parser
from spacetime.grammar.reading import text_to_grammar
from spacetime.proofs.claims.grammars import grammar_to_trellises, prove_grammar
from spacetime.studies.explanation.usage import live_windows
from spacetime.tasks.context_free import recognition

slow = pytest.mark.slow
PARTS = ["S", "A", "'x'", "'(' S ')'", "'(' A 'x' ')'", "'(' ')'", "'('"]
bodies = st.lists(st.lists(st.sampled_from(PARTS), max_size=3), min_size=1, max_size=3)
alternatives = bodies.map(lambda some: " | ".join(" ".join(body) or "''" for body in some))


def answer(trellis, word):
    row = trellis.leaves[list(word)]
    while len(row) > 1:
        row = trellis.moves[row[:-1, 0], row[1:, 1]]
    return trellis.answers[row[0, 0]]


def words(symbols, longest):
    return [w for n in range(1, longest + 1) for w in product(range(symbols), repeat=n)]


@given(alternatives, alternatives)
def test_every_trellis_accepts_what_the_parser_does(first, second):
    grammar = text_to_grammar(f"S -> {first}\nA -> {second}", ("(", ")", "x"))
    parser, every = Parser(grammar), words(3, 5)
    for trellis in grammar_to_trellises(grammar):
        assert [answer(trellis, w) for w in every] == [parser.accepts(list(w)) for w in every]


@pytest.mark.parametrize("name", ["dyck1", "dyck2", "anbn", "palindromes", "arithmetic"])
def test_each_bundled_grammar_has_a_trellis(name):
    grammar = spacetime.load_task(name).grammar
    trellis, parser = next(grammar_to_trellises(grammar)), Parser(grammar)
    every = words(count := len(grammar.alphabet), 9 if count == 2 else 4)
    assert [answer(trellis, w) for w in every] == [parser.accepts(list(w)) for w in every]


@cache
def learned(name, seed=0):
    return spacetime.train(name, supervision="answers", options={"distil": False}, seed=seed)


@pytest.mark.parametrize("name", ["dyck1", pytest.param("dyck2", marks=slow)])
def test_brackets_are_learned_from_one_bit_a_word_and_proved(name):
    found = spacetime.verify(model := learned(name))
    assert (found.status, "trellis" in found.covered[0]) == ("proved", True)
    assert model.run_batch(["(" * 70 + ")" * 70, "(" * 70 + ")" * 69 + "("]) == ["accept", "reject"]


@pytest.mark.parametrize(
    "text",
    [
        "S -> '(' S ')' | ''",
        "S -> '(' S ')' S | '(' ')'",
        "S -> ')' S '(' S | ''",
        # Dyck-1, but at most 6 deep: the shortest word on which they differ has 14 symbols.
        "\n".join(f"D{k} -> '(' D{k + 1} ')' D{k} | ''" for k in range(6)) + "\nD6 -> ''",
    ],
)
def test_a_model_is_not_proved_against_another_language(text):
    grammar = text_to_grammar(text, ("(", ")"))
    assert prove_grammar(learned("dyck1").rule.program, grammar).obstacles


def test_another_grammar_of_the_same_language_is_proved():
    other = recognition("S -> '(' S ')' S | ''")
    assert spacetime.verify(learned("dyck1"), other).status == "proved"


@pytest.mark.parametrize(("count", "longest"), [(20, 6), pytest.param(200, 9, marks=slow)])
def test_no_changed_table_that_is_wrong_is_proved(count, longest):
    model, rng = learned("dyck1"), np.random.default_rng(0)
    texts = ["".join("()"[s] for s in word) for word in words(2, longest)]
    truth, program, outcomes = model.run_batch(texts), model.rule.program, set()
    usages = live_windows(model.rule)
    for _ in range(count):
        registers = list(program.registers)
        register = registers[number := rng.integers(len(registers))]
        table, values = register.body.table.astype(np.int64).ravel(), len(register.array.alphabet)
        entry = rng.choice(entries(register, usages[register.name].windows))
        table[entry] = (table[entry] + rng.integers(1, values)) % values
        registers[number] = tabulated(register, table)
        changed = replace(program, registers=tuple(registers))
        outcomes.add(is_proved := not prove_grammar(changed, model.task.grammar).obstacles)
        if not is_proved:
            continue
        substrate = replace(model.substrate, program=changed)
        mutant = replace(model, substrate=substrate, rule=ExactRule(changed))
        assert mutant.run_batch(texts, engine="unrolled") == truth
    assert False in outcomes
