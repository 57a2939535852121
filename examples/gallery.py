"""One static site: for each task of the atlas, its report and a page that runs its model."""

import argparse
import os
import tomllib
from pathlib import Path

import jinja2

import spacetime

HERE = Path(__file__).parent
# These are learned from answers alone, in seconds. The others are supervised on steps.
FROM_ANSWERS = {"parity", "add", "multiply", "maze", "maze_path", "life", "rule110", "dyck2"}
OTHERS = {
    "shortest path in any maze": {"name": "shortest_path"},
    "Dyck-2": {"name": "dyck2"},
    "parity of each subtree": {"name": "subtree_parity", "file": "lattices/subtree_parity.py"},
    "shortest paths on a graph": {"name": "roads", "file": "functions/graphs.py:shortest_paths"},
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--only", nargs="+", help="bundled names")
parser.add_argument("--out", type=Path, default=Path("build/gallery"))
given = parser.parse_args()

rows = []
for title, entry in (tomllib.loads((HERE / "atlas.toml").read_text("utf-8")) | OTHERS).items():
    name, settings = entry["name"], entry.get("settings", {})
    if given.only and name not in given.only:
        continue
    task = os.path.relpath(HERE / entry["file"]) if "file" in entry else name
    supervision = "answers" if name in FROM_ANSWERS or "file" in entry else "steps"
    is_compiled = supervision == "steps" and not spacetime.load_task(task).program.is_finite
    learner = "exact" if is_compiled else "nca"  # no net can be shown every step on integers
    model = spacetime.train(task, settings=settings, supervision=supervision, learner=learner)
    written = spacetime.export(model, out=given.out, format="html", force=True)
    report = spacetime.analyze(task, settings=settings, html=given.out / f"{name}.html")
    origin = "compiled" if is_compiled else f"from {supervision}"
    row = {"title": title, "report": report, "origin": origin, "status": written.status}
    rows.append(row | {"report_page": f"{name}.html", "model_page": Path(written.page).name})
    print(f"{title}: {report.verdict}; {origin}, {written.status}", flush=True)

index = jinja2.Template((HERE / "gallery.html").read_text("utf-8"), autoescape=True)
(given.out / "index.html").write_text(index.render(rows=rows), "utf-8")
print(f"Wrote {given.out / 'index.html'}, with {len(rows)} task{'s' * (len(rows) != 1)}.")
