"""The mirage paper's experiments. Each finished run is kept, so the command resumes."""

import argparse
from pathlib import Path

import ablation
import multiplier
import rivals
import torch

TABLES = {"multiplier": multiplier, "ablation": ablation, "rivals": rivals}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--preset", choices=["tiny", "cpu", "paper"], default="cpu")
parser.add_argument("--tables", nargs="+", choices=TABLES, default=list(TABLES))
parser.add_argument(
    "--only", nargs="+", default=[""], help="run the rows that have one of these words"
)
parser.add_argument("--device", default="cpu")
parser.add_argument("--workers", type=int, help="how many seeds train at once")
parser.add_argument("--out", type=Path, default=Path("build/paper"))
given = parser.parse_args()

if given.device.startswith("cuda") and not torch.cuda.is_available():
    parser.error("there is no GPU here. On the CPU, run: make paper PRESET=cpu DEVICE=cpu")
given.out = given.out / given.preset
given.out.mkdir(parents=True, exist_ok=True)
for name in given.tables:
    header, *rows = TABLES[name].table(given)
    lines = [f"| {' | '.join(map(str, row))} |" for row in (header, ["---"] * len(header), *rows)]
    (given.out / f"{name}.md").write_text("\n".join(lines) + "\n")
    print(*lines, f"Wrote {given.out / name}.md\n", sep="\n", flush=True)
