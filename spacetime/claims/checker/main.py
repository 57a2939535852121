"""Print the theorem, or exit with an error."""

import json
import sys
from pathlib import Path
from typing import Any


def main(method: Any) -> None:
    try:
        rule = method(given := json.loads(Path(sys.argv[1]).read_bytes()))
        bounds = " and ".join(f"{name} >= {least}" for name, least in given["sizes"].items())
        print(f"For {bounds}, on every input to the rule in this certificate: {rule.prove()}.")
        sizes, inputs = dict[Any, int](), dict[Any, int]()
        for array, text in zip(given["inputs"], sys.argv[2:], strict=False):
            rows, axes = [[int(d) for d in row.split(",") if d] for row in text.split("/")], len(array["shape"])
            sizes |= dict(zip(array["shape"], (len(rows), len(rows[0]))[-axes:], strict=True))
            inputs |= {(array["name"], *(y, x)[-axes:]): d for y, row in enumerate(rows) for x, d in enumerate(row)}
        print(rule.run(sizes, inputs) if sizes else f"It was made from the model with SHA-256 {given['model']!r}.")
    except Exception as error:
        sys.exit(f"NOT CHECKED: {error!r}")
