"""Load a million examples, and a tenth as many, beside parsing the same lines alone."""

import random
import sys

from _timing import SCRATCH, row, timed

LOAD = "import sys, spacetime; spacetime.load_task(sys.argv[1], show='number')"
PARSE = "import sys, json; [json.loads(line) for line in open(sys.argv[1])]"
FORMS = {"jsonl": '{{"a": {}, "b": {}, "sum": {}}}\n', "csv": "{},{},{}\n"}

for count in (100_000, 1_000_000):
    rng = random.Random(count)
    pairs = [[rng.randrange(10 ** rng.randint(1, 20)) for _ in "ab"] for _ in range(count)]
    for suffix, form in FORMS.items():
        path = SCRATCH / f"rows.{suffix}"
        path.write_text("".join(form.format(a, b, a + b) for a, b in pairs))
        run = timed(sys.executable, "-c", LOAD, path, cores=1)
        cost = f"{run.seconds:.1f} s, {run.megabytes:.0f} MB"
        row(f"{count:,} rows of {suffix}", cost, "20 s, 1 GB" if count > 100_000 else "")
    seconds = timed(sys.executable, "-c", PARSE, SCRATCH / "rows.jsonl", cores=1).seconds
    row("  for reference: json.loads on each line", f"{seconds:.1f} s")
