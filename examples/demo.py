"""Learn a plain function's algorithm, print it, prove it, run it on a long input, and judge it."""

import argparse
import random
import sys

import spacetime

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--digits", type=int, default=10_000)
given = parser.parse_args()
sys.set_int_max_str_digits(0)


def add(a: int, b: int) -> int:
    return a + b


print("Given only `def add(a: int, b: int) -> int: return a + b`, and its short answers:\n")
model = spacetime.train(add)
print(spacetime.explain(model).source)
proof = spacetime.verify(model, claim="result == a + b")
if proof.status != "proved":
    raise SystemExit(f"not proved: {proof.obstacles or proof.counterexample}")
print("It is proved equal to a + b, for numbers of every length.")
a, b = (random.randrange(10 ** (given.digits - 1), 10**given.digits) for _ in range(2))
total = model.run(a, b)
if int(total) != a + b:
    raise SystemExit(f"wrong: {a} + {b}")
print(f"At {given.digits:,} digits: {total[:20]}...{total[-20:]}, as Python says.\n")

report = spacetime.analyze(add, model=model, budget=120)
for layout in report.encodings:
    if layout.step:
        print(f"Step diameter on {layout.name}: {layout.step.growth}")
print(f"The verdict on addition's long range ({report.evidence}): {report.verdict}")
