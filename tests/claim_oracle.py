"""Judge a certificate's theorem by running its rule on many inputs.

Nothing here comes from the checker or from the package. The interpreter is this file's own, a claim
is judged by Python's integers, and a pattern by `re`. It validates nothing, so that it can also
judge a malformed certificate that should never have been accepted.
"""

import math
import operator
import random
import re
from functools import cache, reduce
from itertools import product

WAYS = {"+": "add", "-": "sub", "*": "mul", "&": "and_", "|": "or_", "^": "xor"}
WAYS |= {"<": "lt", "<=": "le", ">": "gt", ">=": "ge", "==": "eq", "!=": "ne"}
OPERATIONS = {name: getattr(operator, way) for name, way in WAYS.items()} | {
    "minimum": min,
    "maximum": max,
    "//": lambda a, b: b and a // b,
    "%": lambda a, b: b and a % b,
    "**": lambda a, b: a ** max(b, 0),
    "<<": lambda a, b: a << max(b, 0),
    ">>": lambda a, b: a >> max(b, 0),
}
MOST_AT_ONE_SIZE, LONGER = 150, 25


class OutOfRangeError(Exception):
    """The rule has no answer, which every theorem denies."""


def evaluated(expr, names):
    if not isinstance(expr, list):
        return names[expr] if isinstance(expr, str) else expr
    name, *args = (expr[0], *(evaluated(arg, names) for arg in expr[1:]))
    if name == "entry":
        return reduce(lambda t, k: t[k] if t and 0 <= k < len(t) else 0, args[1:], args[0]["table"])
    if name == "where":
        return args[1] if args[0] else args[2]
    return abs(args[0]) if name == "abs" else int(reduce(OPERATIONS[name], args))


def indices(array, sizes):
    return list(product(*(range(evaluated(length, sizes)) for length in array["shape"])))


def run(data, sizes, words, bodies=None):
    """Return the values of each output, given those of each input, both in row order."""
    steps = {step["name"]: step for step in data["registers"] + data["outputs"]}
    bodies = dict(zip(steps, bodies or [step["body"] for step in steps.values()], strict=True))
    given = {
        a["name"]: dict(zip(indices(a, sizes), words[a["name"]], strict=True))
        for a in data["inputs"]
    }
    exists = {name: set(indices(step, sizes)) for name, step in steps.items()}

    @cache
    def element(name, index, tick):
        if tick < 0:
            return 0
        if name in given:
            return given[name].get(index, 0)
        if index not in exists[name]:
            return 0
        place, window = sizes | {f"#{axis}": k for axis, k in enumerate(index)}, {}
        for k, port in enumerate(steps[name]["ports"]):
            window[f"w{k}"] = int(bool(evaluated(port["guard"], place)))
            if window[f"w{k}"] and port["array"] is not None:
                there = tuple(evaluated(part, place) for part in port["index"])
                window[f"w{k}"] = element(port["array"], there, tick - port["previous"])
        if (found := evaluated(bodies[name], window)) not in range(*steps[name]["values"]):
            raise OutOfRangeError
        return found

    last = evaluated(data["ticks"], sizes) - 1
    return {
        a["name"]: [element(a["name"], index, last) for index in indices(a, sizes)]
        for a in data["outputs"]
    }


def problems(data, rng):
    """Yield the inputs of each size up to 3, or a sample where they are many, and longer ones."""
    least = data["sizes"]
    scales = list(product(*(range(low, 4) for low in least.values())))
    scales += [(0,) * len(least)] if data.get("empty") else []
    longer = [tuple(rng.randint(4, 8) for _ in least) for _ in range(LONGER)]
    for some in scales + longer:
        sizes = dict(zip(least, some, strict=True))
        # An input with no values would leave nothing to try, and so make any theorem look true.
        cells = [
            (a["name"], range(*a["values"]) or [0])
            for a in data["inputs"]
            for _ in indices(a, sizes)
        ]
        choices, count = [values for _, values in cells], MOST_AT_ONE_SIZE if some in scales else 1
        rows = product(*choices)
        if math.prod(map(len, choices)) > count:
            rows = ([rng.choice(values) for values in choices] for _ in range(count))
        for row in rows:
            words = {a["name"]: [] for a in data["inputs"]}
            for (name, _), digit in zip(cells, row, strict=True):
                words[name].append(digit)
            yield sizes, words


def holds(data, sizes, words):
    if data["method"] == "windows":
        try:
            return run(data, sizes, words) == run(data, sizes, words, data["bodies"])
        except RecursionError:  # the theorem leaves out a wiring with a cycle
            return True
    outputs = run(data, sizes, words)
    answers = list(outputs.values())
    if data["method"] == "equality":
        return answers[::2] == answers[1::2]
    if data["method"] == "pattern":
        (word,) = data["inputs"]
        letters = dict(zip(range(*word["values"]), data["letters"], strict=True))
        text = "".join(letters[value] for value in words[word["name"]])
        return answers == [[int(bool(re.fullmatch(data["pattern"], text)))]]
    numbers = {
        name: sum(digit * data["base"] ** k for k, digit in enumerate(digits))
        for name, digits in (words | outputs).items()
    }
    return eval(data["claim"], sizes | numbers)


def is_false(data):
    """Whether the theorem fails on some input that is tried, or the rule has no answer there."""
    try:
        return not all(holds(data, *problem) for problem in problems(data, random.Random(0)))
    except (OutOfRangeError, RecursionError):
        return True
