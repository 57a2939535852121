"""An edit distance that is learned from answers, beside the same loop written by hand in numba.

Each runs on one core, in a process of its own. Times are the median of five warm calls.
"""

import random
import sys
from pathlib import Path

from _timing import SCRATCH, SPACETIME, row, timed

FUNCTION = f"{Path(__file__).parent.parent / 'functions' / 'integers.py'}:edit_distance"
MODEL = SCRATCH / "edit_distance.model"
LEARNED = """
import sys, spacetime
distance = spacetime.load_model(sys.argv[2]).run
"""
BY_HAND = """
import sys, numba, numpy as np

@numba.njit
def fill(a, b):
    row = np.arange(len(b) + 1)
    for i in range(len(a)):
        diagonal, left = row[0], i + 1
        row[0] = left
        for j in range(len(b)):
            above = row[j + 1]
            left = min(diagonal + (a[i] != b[j]), above + 1, left + 1)
            row[j + 1], diagonal = left, above
    return row[-1]

def distance(a, b):
    return fill(np.frombuffer(a.encode(), np.uint8), np.frombuffer(b.encode(), np.uint8))
"""
TIMING = """
import time
a, b = open(sys.argv[1]).read().split()
times = []
for _ in range(6):
    start = time.process_time()
    found = distance(a, b)
    times.append(time.process_time() - start)
print(found, sorted(times[1:])[2])
"""


def measure(source, words):
    result = timed(sys.executable, "-c", source + TIMING, words, MODEL, cores=1)
    found, seconds = result.out.split()
    return found, float(seconds), result.megabytes


timed(*SPACETIME, "train", FUNCTION, "--out", MODEL)
for length in (10_000, 20_000):
    rng, words = random.Random(length), SCRATCH / f"{length}.txt"
    words.write_text(" ".join("".join(rng.choices("acgt", k=length)) for _ in range(2)))
    measure(LEARNED, words)  # compiling takes memory too, so the kernel is cached first
    ours, seconds, megabytes = measure(LEARNED, words)
    theirs, peer_seconds, peer_megabytes = measure(BY_HAND, words)
    if ours != theirs:
        raise SystemExit(f"wrong at {length} letters: {ours}, where the loop gives {theirs}")
    row(f"two words of {length:,}: Model.run", f"{seconds:.3f} s, {megabytes:.0f} MB")
    row("the loop by hand", f"{peer_seconds:.3f} s, {peer_megabytes:.0f} MB")
    row("ours over the loop", f"{seconds / peer_seconds:.2f} times", "1.5 times")
