"""Try to get a false theorem from the checker, with changed certificates and changed models.

`python tests/claim_mutants.py COUNT` prints the tallies. `claim_oracle` judges what is accepted.
"""

import copy
import json
import random
import subprocess
import sys
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from functools import cache

import numpy as np
from claim_edits import EDITS, EVERY_EDIT, change_statement
from claim_oracle import is_false
from claim_rules import (
    half_of_sum,
    multiply_add,
    residue_upwards,
    square,
    square_plus_any,
    third_of_sum,
)
from zoo import i, in_place, n

import spacetime
from spacetime import Array, Box, Layout, Task
from spacetime.automata.rules import tabulated
from spacetime.proofs.certificates.exporting import parted, rule_to_data
from spacetime.proofs.checker.fields import NotCheckedError, Untrusted
from spacetime.proofs.checker.theorems import check_certificate
from spacetime.proofs.claims.numbers import certify_claim
from spacetime.proofs.claims.parsing import parse_claim
from spacetime.proofs.claims.patterns import certify_pattern
from spacetime.proofs.equality.by_certificate import certify_equal

ENDS = ("refused", "true", "false")
FIRST_REPORTED_SEED = 100_000
"""The tests use the seeds below this."""


def on_a_line(inputs, output, *others):
    layouts = in_place(Box(n), *inputs, output, *others)
    return Task(inputs, [output], None, encodings=layouts, show="number")


def thirds():
    a, q, r = Array("a", 4, n), Array("q", 4, n), Array("r", 3, n)
    q[i], r[i] = divmod(4 * r[i + 1] + a[i], 3)
    return on_a_line([a], q, r)


def residue():
    a, r, state = Array("a", 4, n), Array("r", 4, 1), Array("state", 3, n)
    state[i] = (4 * state[i + 1] + a[i]) % 3
    r[0] = state[0]
    return on_a_line([a], r, state)


def difference():
    a, b, d, borrow = (Array(name, k, n) for name, k in (("a", 3), ("b", 3), ("d", 3), ("c", 2)))
    borrow[i], d[i] = a[i] < b[i] + borrow[i - 1], (a[i] - b[i] - borrow[i - 1]) % 3
    return on_a_line([a, b], d, borrow)


def has_ab(step, *, states=(0, 1, 2)):
    """Looks for an a and then a b, reading forwards if the step is -1."""
    word, y, state = Array("word", "ab", n), Array("y", 2, 1), Array("state", 3, n)
    start, middle, end = states
    moves = {start: [middle, start], middle: [middle, end], end: [end, end]}
    state[i] = spacetime.lookup([moves[k] for k in range(3)], state[i + step], word[i])
    y[0] = state[n - 1 if step < 0 else 0] == end
    places = word[i].at(i), state[i].at(i), y[0].at(n - 1 if step < 0 else 0)
    return Task([word], [y], None, encodings=[Layout("line", Box(n), *places)], show="verdict")


def exact(task, **settings):
    return spacetime.train(task, settings=settings, learner="exact")


def claiming(claim):
    return lambda program: certify_claim(program, parse_claim(claim, program.signature))


def matching(pattern):
    return lambda program: certify_pattern(program, pattern, "ab", has_empty=True)


def equal_to(other):
    return lambda program: certify_equal(program, other(), "the other's", has_empty=True)


SUBJECTS = {
    "product": (lambda: exact("multiply", base=2), claiming("p == a * b")),
    "sum": (lambda: exact("add", base=3), claiming("total == a + b")),
    "quotient": (lambda: exact(thirds()), claiming("q == a // 3")),
    "remainder": (lambda: exact(residue()), claiming("r == a % 3")),
    "overflow": (lambda: exact(difference()), claiming("d == (a - b) % 3 ** n")),
    "forwards": (lambda: exact(has_ab(-1)), matching(".*ab.*")),
    "backwards": (lambda: exact(has_ab(1)), matching(".*ba.*")),
    "windows": (lambda: exact("parity"), equal_to(lambda: spacetime.load_task("parity").program)),
    "equality": (
        lambda: exact(has_ab(-1)),
        equal_to(lambda: has_ab(-1, states=(0, 2, 1)).program),
    ),
    "square": (lambda: exact(square(2)), claiming("p == a * a")),
    "product and sum": (lambda: exact(multiply_add(2)), claiming("p == a * b + c")),
    "two sweeps": (lambda: exact(third_of_sum(2)), claiming("q == (a + b) // 3")),
    "sweeps apart": (lambda: exact(half_of_sum(3)), claiming("q == (a + b) // 2")),
    "ceiling": (lambda: exact(residue_upwards(4, 6)), claiming("r == a % 6")),
    "bounded": (lambda: exact(square_plus_any(2)), claiming("p == a * a + b")),
    "unrolled": (lambda: exact("multiply_line", base=2), claiming("p == a * b")),
}
"""For each, how to make a model, and how to certify its program."""
QUICK = tuple(name for name in SUBJECTS if name not in ("unrolled", "bounded"))


@cache
def subject(name):
    return SUBJECTS[name][0]()


@cache
def certificate(name):
    return SUBJECTS[name][1](subject(name).rule.program).certificate.data


def check(folder, *arguments):
    """Run a certificate's own checker, in a Python that has only the standard library."""
    command = [sys.executable, "-I", "-S", f"{folder}/check.py", f"{folder}/certificate.json"]
    return subprocess.run([*command, *arguments], capture_output=True, text=True, check=False)


def is_accepted(data):
    """Any other exception is a fault in the checker, and is left to fail the test."""
    try:
        return bool(str(check_certificate(Untrusted(data))))
    except NotCheckedError:
        return False


def edited(original, rng):
    """Return the kind of the first edit, and a copy with from one to three edits."""
    kind = rng.choice(list(EDITS))
    for attempt in range(1000):
        kind = kind if attempt < 20 else rng.choice(list(EDITS))
        more = rng.choice([[], [], [change_statement], rng.sample(EVERY_EDIT, 2)])
        data = copy.deepcopy(original)
        # An edit may need a field that this method lacks, or that the last edit spoiled.
        with suppress(LookupError, TypeError, ValueError, AttributeError):
            for edit in (rng.choice(EDITS[kind]), *more):
                edit(data, rng)
            if (text := json.dumps(data)) != json.dumps(original):
                return kind, json.loads(text)
    raise AssertionError("no edit applies")


def certificate_mutant(seed, names=QUICK):
    """Return what was edited, and what became of the certificate."""
    kind, data = edited(certificate(names[seed % len(names)]), random.Random(seed))
    if not is_accepted(data):
        return kind, "refused"
    return kind, "false" if is_false(data) else "true"


def model_mutant(seed, names=QUICK):
    """Return what became of the statement, for a model with one entry of a table changed."""
    rng, name = np.random.default_rng(seed), names[seed % len(names)]
    program = subject(name).rule.program
    registers = list(program.registers)
    register = registers[number := rng.integers(len(registers))]
    table, count = register.body.table.astype(np.int64).ravel(), len(register.array.alphabet)
    entry = rng.integers(table.size)
    table[entry] = (table[entry] + rng.integers(1, count)) % count
    registers[number] = tabulated(register, table)
    changed = replace(program, registers=tuple(registers))
    if (proof := SUBJECTS[name][1](changed)).obstacles:
        return "a model's table", "refused"
    data = proof.certificate.data
    if "claim" in data or "pattern" in data:  # it must be the changed rule that was proved
        assert data | rule_to_data(changed, *parted(changed)) == data
    return "a model's table", "false" if is_false(data) else "true"


def report(count):
    """Print the tallies of `count` certificates and a quarter as many models. False ones fail."""
    seeds = range(FIRST_REPORTED_SEED, FIRST_REPORTED_SEED + count)
    tally = Counter(certificate_mutant(seed, list(SUBJECTS)) for seed in seeds)
    tally.update(map(model_mutant, seeds[: count // 4]))
    for kind in [*EDITS, "a model's table"]:
        print(f"{kind}:", ", ".join(f"{tally[kind, end]} {end}" for end in ENDS))
    return int(any(end == "false" for _, end in tally))


if __name__ == "__main__":
    sys.exit(report(int(sys.argv[1])))
