"""Mutate tasks and models, and hold whatever is `proved` to an interpreter of this file's own.

`python tests/mutants.py 1000 3000` counts the false proofs among the mutants with those seeds.
"""

import random
import re
import sys
import warnings
from collections import Counter
from dataclasses import dataclass, replace
from itertools import product

import spacetime
from spacetime import Array, Box, Layout, Moore, SpacetimeError, Task
from spacetime.automata.rules import ExactRule, tabulated
from spacetime.core.conversion import to_problem
from spacetime.proofs.equality.choice import prove_equal
from spacetime.proofs.equality.goal import Equality


@dataclass(frozen=True)
class Algorithm:
    """Over an input x of n symbols. Each line is `name: low..high, length = formula`."""

    symbols: int
    lines: tuple[str, ...]
    steps: str | None = None

    def arrays(self):
        pattern = r"(\w+): (-?\d+)\.\.(-?\d+), (.+?) = (.+)"
        for name, low, high, length, formula in (re.match(pattern, s).groups() for s in self.lines):
            yield name, range(int(low), int(high) + 1), length, formula


def algorithm(symbols, *lines, steps=None):
    return Algorithm(symbols, lines, steps)


ALGORITHMS = [
    algorithm(2, "c: 0..20, n = minimum(c[i-1] + x[i], 20)", "y: 0..1, n = c[i] >= 20"),
    algorithm(
        3,
        "c: 0..45, n = where(x[i] == c[i-1] % 3, minimum(c[i-1] + 1, 45), x[i] == 0)",
        "y: 0..1, n = c[i] >= 42",
    ),
    algorithm(2, "s: 0..1, n+1 = where(i == 0, 1, s[i-1] & x[i-1])", "y: 0..1, 1 = s[n]"),
    algorithm(2, "s: 0..6, n = (2 * s[i-1] + x[i]) % 7", "y: 0..1, 1 = s[n-1] == 0"),
    algorithm(3, "y: 1..4, n = where(i == 0, 1, (y[i-1] + x[i]) % 4 + 1)"),
    algorithm(
        2,
        "h: -12..12, n = maximum(minimum(h[i-1] + 2 * x[i] - 1, 12), -12)",
        "y: 0..2, n = where(h[i] > 9, 2, h[i] < -9)",
    ),
    algorithm(2, "y: 0..1, n = where((i > 350) & (i % 2 == 1), x[i], x[i] ^ y[i-1])"),
    algorithm(3, "b: 0..2, n = (b[i+1] + x[i]) % 3", "y: 0..2, n = where(i < n - 1, b[i], x[i])"),
    algorithm(
        2,
        "a: 0..9, n = minimum(a[i-1] + x[i], 9)",
        "b: 0..9, n = minimum(b[i-1] + x[i] * x[i-1], 9)",
        "y: 0..9, n = a[i] - b[i]",
    ),
    algorithm(2, "y: 0..1, n = x[i] | y.previous[i-1] | y.previous[i+1]", steps="n + 0"),
    algorithm(2, "y: 0..1, n = x[i] | y.previous[i-1] | y.previous[i]", steps="minimum(n, 900)"),
    algorithm(2, "y: 0..9, n = minimum(y.previous[i-1] + x[i], 9) * x[i]", steps="9"),
]
SWAPS = [("==", ">="), (">=", ">"), ("+", "-"), ("-", "+"), ("&", "|"), ("|", "^"), ("<", "<=")]


def mutated(original, rng):
    """With one range, constant, operator, cap or count of steps changed."""
    lines, steps, kind = list(original.lines), original.steps, rng.random()
    if steps and kind < 0.5:
        return replace(original, steps=rng.choice(["n - 1", "n + 1", "n // 2 + 40", "12", "330"]))
    k = rng.randrange(len(lines))
    head, formula = lines[k].split(" = ", 1)
    if kind < 0.3:
        head = renumbered(head, rng, head.index(","))
    elif kind < 0.6:
        formula = renumbered(formula, rng, len(formula))
    elif kind < 0.7:
        formula = re.sub(r"minimum\(([^(),]*), \d+\)", r"(\1)", formula)
    elif kind < 0.85:
        guard = rng.choice(["i == {}", "i > {}", "n == {}", "n - i > {}", "i // 20 > {}"])
        place = rng.choice([0, 1, 9, 13, 45, 333, 700])
        formula = f"where({guard.format(place)}, {rng.choice(['0', '1', 'x[i]', '50'])}, {formula})"
    else:
        old, new = rng.choice([s for s in SWAPS if f" {s[0]} " in formula] or SWAPS)
        formula = formula.replace(f" {old} ", f" {new} ", 1)
    lines[k] = f"{head} = {formula}"
    return replace(original, lines=tuple(lines))


def renumbered(text, rng, end):
    if not (numbers := list(re.finditer(r"\d+", text[:end]))):
        return text
    found = rng.choice(numbers)
    value = max(int(found[0]) + rng.choice([-3, -2, -1, -1, 1, 1, 2, 7]), 0)
    return f"{text[: found.start()]}{value}{text[found.end() :]}"


class Row(dict):
    """An array for the interpreter: 0 wherever it has no element."""

    def __missing__(self, index):
        return 0


def interpreter(given):
    """A function from a word to its answer, and to whether every value stayed in range."""
    arrays = [
        (name, values, compile(length, "", "eval"), compile(f"lambda i: {formula}", "", "eval"))
        for name, values, length, formula in given.arrays()
    ]
    is_backward = [f"{name}[i+1]" in formula for name, _, _, formula in given.arrays()]

    def run(word):
        names = {"n": len(word), "x": Row(enumerate(word)), "minimum": min, "maximum": max}
        names |= {"where": lambda c, a, b: a if c else b} | {a[0]: Row() for a in arrays}
        is_in_range = True
        for _ in range(eval(given.steps, names) if given.steps else 1):
            before = [names[name] for name, *_ in arrays]
            for (name, values, length, formula), back in zip(arrays, is_backward, strict=True):
                row, step = Row(), eval(formula, names)
                row.previous, names[name] = Row(names[name]), row
                for i in range(eval(length, names))[:: -1 if back else 1]:
                    row[i] = int(step(i))
                is_in_range &= all(value in values for value in set(row.values()))
            if before == [names[name] for name, *_ in arrays]:
                break
        return [names["y"][i] for i in range(eval(arrays[-1][2], names))], is_in_range

    return run


def to_task(given, truth):
    n, i = spacetime.symbols("n i")
    names = {name: getattr(spacetime, name) for name in ("where", "minimum", "maximum")}
    names |= {"n": n, "i": i, "x": Array("x", given.symbols, n)}
    for name, values, length, _ in given.arrays():
        names[name] = Array(name, values, eval(length, names))
    placed = [names["x"][i].at(i)]
    for name, _, length, formula in given.arrays():
        names[name][0 if length == "1" else i] = eval(formula, names)
        placed.append(names[name][0].at(n) if length == "1" else names[name][i].at(i))
    line = Layout("line", Box(n + 1), *placed, adjacency=Moore(9))
    steps = given.steps and eval(given.steps, names)
    return Task([names["x"]], [names["y"]], lambda x: truth(x)[0], encodings=[line], steps=steps)


def with_wrong_entry(model, rng):
    program = model.substrate.program
    registers, k = list(program.registers), rng.randrange(len(program.registers))
    table = model.rule.tables[registers[k].name].astype(int).ravel()
    table[rng.randrange(len(table))] = rng.choice(registers[k].array.alphabet.values)
    registers[k] = tabulated(registers[k], table)
    program = replace(program, registers=tuple(registers))
    return replace(
        model, rule=ExactRule(program), substrate=replace(model.substrate, program=program)
    )


def words(symbols, longest):
    """Every short word, and long ones that repeat, or have one odd symbol at either end."""
    for length in range({2: 9, 3: 6}[symbols]):
        yield list(product(range(symbols), repeat=length))
    units = [u for k in (1, 2, 3) for u in product(range(symbols), repeat=k)]
    for length in (9, 13, 45, 61, 333, longest):
        odd = [[a] + [b] * (length - 1) for a, b in product(range(symbols), repeat=2) if a != b]
        some = units if length < 100 else [*units[:symbols], tuple(range(symbols))]
        yield [*((u * length)[:length] for u in some), *odd, *(word[::-1] for word in odd)]


def outcome(seed):
    """`refused`, `not proved`, `proved` or `FALSE PROOF`."""
    rng = random.Random(seed)
    original = rng.choice(ALGORITHMS)
    mutant, kind = mutated(original, rng), rng.choice(["solve", "both", "both", "entry", "rival"])
    # The model is trained on `taught`, and verified against `claimed` and the solve of `meant`.
    taught, claimed, meant = {
        "solve": (mutant, mutant, original),
        "both": (mutant, mutant, mutant),
        "entry": (original, original, original),
        "rival": (mutant, original, original),
    }[kind]
    truth, recurrences = interpreter(meant), interpreter(claimed)
    try:
        with warnings.catch_warnings(action="ignore"):
            transitions = to_task(taught, truth if kind == "solve" else interpreter(taught))
            model, task = spacetime.train(transitions, learner="exact"), to_task(claimed, truth)
        model = with_wrong_entry(model, rng) if kind == "entry" else model
        # Without a proof `verify` only searches, which takes long and cannot end in `proved`.
        if prove_equal(Equality(task.program, task.encodings[0], model.substrate)).obstacles:
            return "not proved"
        if spacetime.verify(model, task).status != "proved":
            return "not proved"
    except SpacetimeError:
        return "refused"
    for batch in words(original.symbols, 420 if original.steps else 1100):
        try:
            answers = model.answers([to_problem(model.signature, [list(word)]) for word in batch])
        except SpacetimeError:
            return "FALSE PROOF"
        for word, (answer,) in zip(batch, answers, strict=True):
            expected = (answer.tolist(), True)
            if recurrences(word) != expected or (
                meant != claimed and truth(word)[0] != expected[0]
            ):
                return "FALSE PROOF"
    return "proved"


if __name__ == "__main__":
    counts = Counter({"FALSE PROOF": 0})
    for seed in range(*map(int, sys.argv[1:])):
        counts[found := outcome(seed)] += 1
        if found == "FALSE PROOF" or seed % 100 == 99:
            print(f"seed {seed}: {found}; so far {dict(counts)}", flush=True)
    print(dict(counts))
