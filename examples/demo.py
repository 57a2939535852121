"""Learn the algorithm of a plain function, print it, prove it, and run it on a long input."""

import argparse
import random
import sys

import spacetime

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--digits", type=int, default=10_000)
given = parser.parse_args()
sys.set_int_max_str_digits(0)


def divide_by_7(a: int) -> int:
    return a // 7


print("Given only `def divide_by_7(a: int) -> int: return a // 7`, and answers up to 16 digits:\n")
model = spacetime.train(divide_by_7)
print(spacetime.explain(model).source)
proof = spacetime.verify(model, claim="result == a // 7")
if proof.status != "proved":
    raise SystemExit(f"not proved: {proof.obstacles or proof.counterexample}")
print("It is proved equal to a // 7, for numbers of every length.")
times = spacetime.train("multiply", learner="exact")
if spacetime.verify(times, claim="p == a * b").status == "proved":
    print("The bundled multiplier is proved equal to a * b in the same way.")
number = random.randrange(10 ** (given.digits - 1), 10**given.digits)
quotient = model.run(number)
if int(quotient) != number // 7:
    raise SystemExit(f"wrong: {number} // 7")
print(f"At {given.digits:,} digits: {quotient[:20]}...{quotient[-20:]}, as Python says.")
