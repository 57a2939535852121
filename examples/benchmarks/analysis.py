"""The whole `analyze` command on every bundled task, as a ratio to `import torch`."""

import json
import sys

from _timing import SPACETIME, row, timed

WATCHED = """
import sys
from spacetime.cli.main import main
try:
    main(sys.argv[1:])
finally:
    print("torch" in sys.modules)
"""


def import_torch():
    return timed(sys.executable, "-c", "import torch", cores=1).seconds


import_torch()  # so that its files are in the disk cache
for task in json.loads(timed(*SPACETIME, "list", "--json").out)["tasks"]:
    # Timed beside each task, since a machine's speed drifts.
    name, reference = task["name"], import_torch()
    run = timed(sys.executable, "-c", WATCHED, "analyze", name, cores=1)
    torch = "with torch" if run.out.endswith("True\n") else "no torch"
    row(
        f"analyze {name}, over import torch ({reference:.1f} s)",
        f"{run.seconds / reference:.2f} times, {run.seconds:.1f} s, {torch}",
        f"{1.5 if name == 'multiply' else 3} times, no torch",
    )
