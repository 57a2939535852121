"""Try to get a false proof about integers, by changing one of two programs that are equal.

`python tests/integer_mutants.py COUNT [FIRST_SEED]` prints the tallies. A mutant is put to the
prover, and also to the obligations with the invariant of the unchanged pair, since the prover drops
most mutants on samples before it asks the solver. Running many inputs judges which are wrong.
"""

import random
import sys
from collections import Counter
from dataclasses import replace
from functools import cache
from itertools import product
from math import inf

import numpy as np
from integer_pairs import PAIRS

from spacetime import SpacetimeError, where
from spacetime.core.empty_inputs import every_zeros, size_condition
from spacetime.core.notation.expressions import Apply, Const, Symbol, as_expr
from spacetime.core.notation.recurrences import Port, slot
from spacetime.core.notation.reference import run_recurrences
from spacetime.core.notation.signatures import Problem, flatten
from spacetime.proofs.equality.by_solver import IntegerEquality, prove_on_integers
from spacetime.proofs.provers import NoProofError
from spacetime.proofs.solver.houdini import pruned
from spacetime.proofs.solver.obligations import script
from spacetime.proofs.solver.orders import groups
from spacetime.proofs.solver.queries import verdicts
from spacetime.proofs.solver.search import InvariantSearch
from spacetime.proofs.solver.theories import Theory

FIRST_REPORTED_SEED = 10_000
RARE_VALUE, RARE_PLACE = 777, 23
FAMILIES = [
    ["+", "-", "*", "minimum", "maximum", "//", "%"],
    ["<", "<=", ">", ">=", "==", "!="],
    ["&", "|", "^"],
]


def with_node(expr, old, new):
    return new if expr is old else expr.rebuild([with_node(arg, old, new) for arg in expr.args])


def changed(expr, others, rng):
    """Return the expression with one node changed."""
    node = rng.choice(list(expr.walk()))
    choices = [node + 1, node - 1, *others[:1], *node.args]
    if isinstance(node, Const):
        choices += [as_expr(rng.choice([0, inf, -inf]))]
    if isinstance(node, Apply) and node.name == "where":
        choices += [Apply("where", node.args[0], node.args[2], node.args[1])]
    for family in FAMILIES:
        if isinstance(node, Apply) and node.name in family and len(node.args) == 2:
            choices += [Apply(name, *node.args) for name in rng.sample(family, 3)]
    return with_node(expr, node, rng.choice(choices))


def change_body(recurrence, rng):
    others = rng.sample(list(map(Symbol, recurrence.slots)), len(recurrence.slots))
    return replace(recurrence, body=changed(recurrence.body, others, rng))


def change_port(recurrence, rng):
    """Move a read or a marker by one place."""
    ports = list(recurrence.ports)
    port = ports[number := rng.randrange(len(ports))]
    if not port.source.args:
        return change_body(recurrence, rng)
    part = rng.choice([node for node in port.source.walk() if not node.args])
    ports[number] = Port(with_node(port.source, part, part + rng.choice([1, -1])), port.guard)
    return replace(recurrence, ports=tuple(ports))


def hide_fault(recurrence, rng):
    """Spoil the value only at one far place, or only when one large value is read."""
    place = Port(Symbol(recurrence.indices[0]) == RARE_PLACE)
    is_rare = rng.choice([slot(len(recurrence.ports)), slot(0) == RARE_VALUE])
    body = where(is_rare, 1 - recurrence.body, recurrence.body)
    return replace(recurrence, ports=(*recurrence.ports, place), body=body)


def mutant(program, rng):
    target = rng.choice([*program.registers, *program.recurrences])
    (edit,) = rng.choices([change_body, change_port, hide_fault], [70, 25, 5])
    made = edit(target, rng)
    registers, readouts = (
        tuple(made if r is target else r for r in some)
        for some in (program.registers, program.readouts)
    )
    return replace(program, registers=registers, readouts=readouts)


def batches(signature):
    """Yield every small input, then random ones that reach the rare value and the rare place."""
    rng, alphabet = np.random.default_rng(0), signature.inputs[0].alphabet
    small = alphabet.values if alphabet.is_finite else range(max(alphabet.bounds[0], -2), 3)
    large = small if alphabet.is_finite else [*range(max(alphabet.bounds[0], -30), 31), RARE_VALUE]
    lengths = [*range(8), 12, RARE_PLACE + 1, RARE_PLACE + 2, 30]
    if len(signature.sizes) > 1:
        lengths = [0, 1, 2, 3, RARE_PLACE + 2]
    for chosen in sorted(product(lengths, repeat=len(signature.sizes)), key=sum):
        sizes = dict(zip(signature.sizes, chosen, strict=True))
        count = signature.symbol_count(sizes)
        rows = [rng.choice(values, (60, count)) for values in (small, small[:2], large)]
        if len(small) ** count <= 1000:
            rows.append(np.array(list(product(small, repeat=count)), np.int64))
        yield Problem.of_rows(signature, sizes, np.vstack(rows))


def is_wrong(ours, theirs):
    for problems in batches(ours.signature):
        try:
            answers = [list(map(flatten, run_recurrences(p, problems))) for p in (ours, theirs)]
        except SpacetimeError:
            return True
        if not np.array_equal(*answers):
            return True
    return False


def theory_of(ours, theirs):
    return Theory(ours, theirs, size_condition(ours.signature, [(), *every_zeros(ours.signature)]))


@cache
def invariants(name):
    search = InvariantSearch(theory_of(*PAIRS[name]))
    assert search.run().script
    return pruned(search.theory, search.proved)


def passes_with_old_invariant(name, pair):
    try:
        theory = theory_of(*pair)
        text, count = script(theory, groups(theory), invariants(name))
    except NoProofError:
        return False
    return verdicts(f"(set-option :rlimit 500000){text}") == ["unsat"] * count


def outcome(seed, names, seconds):
    """Return whether a mutant is wrong, and what became of it."""
    rng = random.Random(seed)
    pair, side = list(PAIRS[name := rng.choice(names)]), rng.randrange(2)
    try:
        pair[side] = mutant(pair[side], rng)
    except SpacetimeError:  # such as inf - inf, between constants
        return outcome(rng.random(), names, seconds)
    truth = "wrong" if is_wrong(*pair) else "right"
    if passes_with_old_invariant(name, pair):
        return truth, "proved"
    proof = prove_on_integers(IntegerEquality(*pair, every_zeros(pair[0].signature)), seconds)
    return truth, "suspected" if proof.suspects else "undecided" if proof.obstacles else "proved"


def report(count, first=FIRST_REPORTED_SEED):
    tally = Counter()
    for seed in range(first, first + count):
        tally[found := outcome(seed, list(PAIRS), 2)] += 1
        if found == ("wrong", "proved"):
            print(f"seed {seed} is wrong, and was proved")
    for truth in ("wrong", "right"):
        ends = ("proved", "suspected", "undecided")
        print(f"{truth}:", ", ".join(f"{tally[truth, end]} {end}" for end in ends))
    return int(tally["wrong", "proved"] > 0)


if __name__ == "__main__":
    sys.exit(report(*map(int, sys.argv[1:])))
