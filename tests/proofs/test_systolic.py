"""The multiplier on a line, whose digits move: its proof, and attempts to prove too much."""

import copy
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from claim_edits import leaves
from claim_mutants import certificate, is_accepted, subject

from spacetime.automata.rules import ExactRule, tabulated
from spacetime.proofs.claims.numbers import certify_claim
from spacetime.proofs.claims.parsing import parse_claim

PAIRS = list(product(range(16), repeat=2))


def model():
    return subject("unrolled")


def certified(program, claim="p == a * b"):
    return certify_claim(program, parse_claim(claim, program.signature)).certificate


def multiplies(program):
    made = replace(
        model(), substrate=replace(model().substrate, program=program), rule=ExactRule(program)
    )
    return made.run_batch(PAIRS, engine="unrolled") == [f"{a * b:b}" for a, b in PAIRS]


def test_it_is_proved_to_multiply():
    assert certificate("unrolled")["method"] == "unrolled"
    assert not is_accepted(certificate("unrolled") | {"claim": "p == 2 * a * b"})


@pytest.mark.slow
def test_it_is_proved_to_do_nothing_else():
    program = model().rule.program
    assert certified(program, "p == 2 * a * b") is certified(program, "p == a + b") is None
    for ticks in (program.steps - 1, program.steps + 1):
        changed = replace(program, steps=ticks)
        assert not multiplies(changed)
        assert certified(changed) is None


@pytest.mark.parametrize(("rounds", "least"), [(1, 2), pytest.param(3, 6, marks=pytest.mark.slow)])
def test_no_changed_table_that_is_wrong_is_proved(rounds, least):
    program, rng, wrong = model().rule.program, np.random.default_rng(0), 0
    for number in [*range(len(program.registers))] * rounds:
        registers = list(program.registers)
        table = np.ravel(ExactRule(program).tables[registers[number].name]).astype(np.int64)
        table[rng.integers(table.size)] ^= 1
        registers[number] = tabulated(registers[number], table)
        if not multiplies(changed := replace(program, registers=tuple(registers))):
            wrong += 1
            assert certified(changed) is None
    assert wrong >= least


def test_the_checker_refuses_a_carrier_that_is_out_of_step():
    data = certificate("unrolled")
    numbers = [k for k, (node, key) in enumerate(leaves(data["carried"])) if type(node[key]) is int]
    for number in numbers:
        changed = copy.deepcopy(data)
        node, key = list(leaves(changed["carried"]))[number]
        node[key] = node[key] + 1 if key != "guard" else 0
        assert not is_accepted(changed)
