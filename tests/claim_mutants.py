"""Change one value of a model or of a certificate, and judge each proof by Python's integers.

`python tests/claim_mutants.py COUNT` prints the tallies. The interpreter here is this file's own.
"""

import copy
import operator
import sys
from collections import Counter
from dataclasses import replace
from functools import cache, reduce
from itertools import product

import numpy as np

import spacetime
from spacetime.automata.rules import tabulated
from spacetime.claims.certificates import METHODS, certify_claim
from spacetime.claims.exporting import NoCertificateError, parted, rule_to_data
from spacetime.claims.parsing import parse_claim


def third(a: int, base: int = 4) -> int:
    return a // 3


def remainder(a: int, base: int = 3) -> int:
    return a % 5


def triple(a: int, base: int = 2) -> int:
    return 3 * a + 1


@cache
def subjects():
    """Programs with their claims: two from steps, and three from answers."""
    found = [
        (spacetime.train(name, settings={"base": base}, learner="exact"), claim)
        for name, base, claim in [("multiply", 2, "p == a * b"), ("add", 3, "total == a + b")]
    ]
    claims = {third: "a // 3", remainder: "a % 5", triple: "3 * a + 1"}
    found += [
        (spacetime.train(f, options={"distil": False}, size=8), f"result == {c}")
        for f, c in claims.items()
    ]
    return [(m.rule.program, parse_claim(claim, m.signature)) for m, claim in found]


WAYS = {"+": "add", "-": "sub", "*": "mul", "//": "floordiv", "%": "mod", "&": "and_", "|": "or_"}
WAYS |= {"^": "xor", "<": "lt", "<=": "le", ">": "gt", ">=": "ge", "==": "eq", "!=": "ne"}


def evaluated(expr, names):
    if not isinstance(expr, list):
        return names[expr] if isinstance(expr, str) else expr
    name, *args = (expr[0], *(evaluated(arg, names) for arg in expr[1:]))
    if name == "entry":
        return reduce(lambda t, k: t[k] if t and 0 <= k < len(t) else 0, args[1:], args[0]["table"])
    if name == "where":
        return args[1] if args[0] else args[2]
    return reduce({"minimum": min, "maximum": max}.get(name) or getattr(operator, WAYS[name]), args)


def numbers(data, sizes, words):
    """Return every array that is a number, by name."""
    steps = {step["name"]: step for step in data["registers"] + data["outputs"]}
    arrays = {array["name"]: array for array in data["inputs"]} | steps

    @cache
    def element(name, *index):
        lengths = [evaluated(length, sizes) for length in arrays[name]["shape"]]
        if not all(0 <= k < n for k, n in zip(index, lengths, strict=True)):
            return 0
        if name in words:
            return words[name][index[0]]
        place, window = sizes | {f"#{axis}": k for axis, k in enumerate(index)}, {}
        for k, port in enumerate(steps[name]["ports"]):
            window[f"w{k}"] = int(bool(evaluated(port["guard"], place)))
            if window[f"w{k}"] and port["array"]:
                window[f"w{k}"] = element(
                    port["array"], *(evaluated(e, place) for e in port["index"])
                )
        return evaluated(steps[name]["body"], window)

    return {
        a["name"]: sum(
            element(a["name"], k) * data["base"] ** k
            for k in range(evaluated(a["shape"][0], sizes))
        )
        for a in data["inputs"] + data["outputs"]
    }


def is_false(data, rng):
    """Whether some short input, or a random longer one, breaks the claim."""
    small = product(*(range(least, 4) for least in data["sizes"].values()))
    for scales in (*small, *rng.integers(4, 9, (40, len(data["sizes"]))).tolist()):
        sizes = dict(zip(data["sizes"], scales, strict=True))
        shapes = {
            a["name"]: (range(*a["values"]), evaluated(a["shape"][0], sizes))
            for a in data["inputs"]
        }
        every = [
            list(product(values, repeat=max(n, 0)))
            if max(scales) < 4
            else [rng.choice(values, n).tolist()]
            for values, n in shapes.values()
        ]
        for words in product(*every):
            if not eval(data["claim"], numbers(data, sizes, dict(zip(shapes, words, strict=True)))):
                return True
    return False


def model_mutant(seed):
    """Return whether a model with one entry changed is proved, and whether it is wrong."""
    rng, (program, claim) = np.random.default_rng(seed), subjects()[seed % len(subjects())]
    registers = list(program.registers)
    register = registers[number := rng.integers(len(registers))]
    table, count = register.body.table.astype(np.int64).ravel(), len(register.array.alphabet)
    entry = rng.integers(table.size)
    table[entry] = (table[entry] + rng.integers(1, count)) % count
    registers[number] = tabulated(register, table)
    changed = replace(program, registers=tuple(registers))
    try:
        is_proved = bool(certify_claim(changed, claim))
    except NoCertificateError:
        is_proved = False
    data = certificate(seed % len(subjects())) | rule_to_data(changed, *parted(changed))
    return is_proved, is_false(data, rng)


@cache
def certificate(number):
    return certify_claim(*subjects()[number]).data


def leaves(node):
    for key, child in node.items() if isinstance(node, dict) else enumerate(node):
        yield from leaves(child) if isinstance(child, dict | list) else [(node, key)]


def certificate_mutant(seed):
    """Return whether a certificate with one value changed is accepted, and whether it is false."""
    rng, data = np.random.default_rng(seed), copy.deepcopy(certificate(seed % len(subjects())))
    parts = [(data, key) for key in data if key != "method"]
    node, key = parts[rng.integers(len(parts))]  # so that the tables do not take every turn
    if isinstance(node[key], dict | list) and (below := list(leaves(node[key]))):
        node, key = below[rng.integers(len(below))]
    old = node[key]
    if key == "claim":
        node[key] = rng.choice(
            [old.replace("==", "+ 1 =="), old.replace("a", "2 * a", 1), old.replace("3", "2")]
        ).item()
    elif isinstance(old, int):
        node[key] = (not old) if isinstance(old, bool) else old + int(rng.choice([-2, -1, 1, 2]))
    else:
        others = [n[k] for n, k in leaves(data) if isinstance(n[k], str) and n[k] != old]
        node[key] = rng.choice(sorted({*others, "1", "-"} - {old})).item()
    try:
        METHODS[data["method"]](data).prove()
    except Exception:
        return False, None
    return True, is_false(data, rng)


if __name__ == "__main__":
    for trial in (model_mutant, certificate_mutant):
        tally = Counter(map(trial, range(1000, 1000 + int(sys.argv[1]))))
        print(trial.__name__, "by (proved, false):", dict(tally), flush=True)
