"""From a plain function to its algorithm: learn it, print it, and try it far past training."""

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
number = random.randrange(10 ** (given.digits - 1), 10**given.digits)
quotient = model.run(number)
if int(quotient) != number // 7:
    raise SystemExit(f"wrong: {number} // 7")
print(f"At {given.digits:,} digits: {quotient[:20]}...{quotient[-20:]}, as Python says.")
