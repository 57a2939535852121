"""Long products, each checked against Python's own arithmetic. A sweep uses one core."""

import random
import sys
from decimal import Context, Decimal

from _timing import SCRATCH, SPACETIME, row, timed

MODEL = SCRATCH / "multiply.model"
WARM = """
import sys, time, spacetime
model, (a, b) = spacetime.load_model(sys.argv[1]), open(sys.argv[2]).read().split()
times = []
for _ in range(6):
    start = time.perf_counter()
    product = model.run(a, b)
    times.append(time.perf_counter() - start)
print(product, sorted(times)[2])
"""
REFERENCE = """
total = 0
for number in range(100_000_000):
    total ^= number
"""


def problem(digits):
    rng, path = random.Random(digits), SCRATCH / f"{digits}.txt"
    a, b = ("7" + "".join(rng.choices("0123456789", k=digits - 1)) for _ in range(2))
    path.write_text(f"{a} {b}")
    return path, str(Context(prec=2 * digits).multiply(Decimal(a), Decimal(b)))


def run(digits, *flags, **how):
    path, product = problem(digits)
    result = timed(*SPACETIME, "run", MODEL, "--input", path, *flags, cores=1, **how)
    if result.out.strip() != product:
        raise SystemExit(f"wrong at {digits} digits")
    return result


def cost(result):
    return f"{result.seconds:.1f} s, {result.megabytes:.0f} MB"


timed(*SPACETIME, "train", "multiply", "--out", MODEL)
row("4,096 digits: the run command, cold", cost(run(4096)))
row("4,096 digits: the run command, warm", cost(run(4096)), "2 s")
path, product = problem(4096)
found, seconds = timed(sys.executable, "-c", WARM, MODEL, path, cores=1).out.split()
if found != product:
    raise SystemExit("wrong at 4,096 digits")
row("4,096 digits: Model.run, warm", f"{float(seconds):.3f} s", "0.1 s")
row("4,096 digits: the run command, through the net", cost(run(4096, "--net")), "10 s")
row("10,000 digits", cost(run(10_000)))
longest, reference = run(100_000), timed(sys.executable, "-c", REFERENCE, cores=1).seconds
row("100,000 digits", cost(longest), "15 s, 215 MB")
row("for reference: 100 million turns of a Python loop", f"{reference:.1f} s")
row("100,000 digits, over that loop", f"{longest.seconds / reference:.2f} times")
