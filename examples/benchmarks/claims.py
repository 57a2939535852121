"""Proofs against arithmetic: the time to prove each claim, and to check its certificate."""

import sys
from pathlib import Path

from _timing import SCRATCH, SPACETIME, row, timed

BASICS = Path(__file__).parents[1] / "functions/basics.py"
BINARY = ["--set", "base=2"]
CLAIMS = {
    "decimal multiplier, from steps": (["multiply"], "p == a * b"),
    "binary multiplier, from steps": (["multiply", *BINARY], "p == a * b"),
    "decimal multiplier, from a * b": ([f"{BASICS}:multiply"], "result == a * b"),
    "binary multiplier, from a * b": ([f"{BASICS}:multiply", *BINARY], "result == a * b"),
    "multiplier on a line, from steps": (["multiply_line"], "p == a * b"),
    "addition, from a + b": ([f"{BASICS}:add"], "result == a + b"),
    "division by 7, from a // 7": ([f"{BASICS}:divide_by_7"], "result == a // 7"),
}

model, proof = SCRATCH / "claimed.model", SCRATCH / "proof"
for name, (task, claim) in CLAIMS.items():
    timed(*SPACETIME, "train", *task, "--out", model)
    proved = timed(*SPACETIME, "verify", model, "--claim", claim, "--certificate", proof, cores=1)
    if not proved.out.startswith("proved"):
        raise SystemExit(f"{name}: {proved.out}")
    checked = timed(sys.executable, proof / "check.py", proof / "certificate.json", cores=1)
    row(name, f"proved in {proved.seconds:.1f} s, checked in {checked.seconds:.1f} s", "10 s, 2 s")
