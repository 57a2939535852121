"""One static site: for each task of the atlas, its report and a page that runs its model."""

import argparse
import tomllib
from pathlib import Path

import jinja2

import spacetime

HERE = Path(__file__).parent
# These are learned from answers alone, in seconds. The others are supervised on steps.
FROM_ANSWERS = {"parity", "add", "multiply", "maze", "maze_path", "life", "rule110", "dyck2"}
OTHERS = {"Dyck-2": {"name": "dyck2"}}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--only", nargs="+", help="bundled names")
parser.add_argument("--out", type=Path, default=Path("build/gallery"))
given = parser.parse_args()

rows = []
for title, entry in (tomllib.loads((HERE / "atlas.toml").read_text("utf-8")) | OTHERS).items():
    name, settings = entry["name"], entry.get("settings", {})
    if given.only and name not in given.only:
        continue
    supervision = "answers" if name in FROM_ANSWERS else "steps"
    model = spacetime.train(name, settings=settings, supervision=supervision)
    written = spacetime.export(model, out=given.out, format="html")
    report = spacetime.analyze(name, settings=settings, html=given.out / f"{name}.html")
    row = {"title": title, "report": report, "supervision": supervision, "status": written.status}
    rows.append(row | {"report_page": f"{name}.html", "model_page": Path(written.page).name})
    print(f"{title}: {report.verdict}; from {supervision}, {written.status}", flush=True)

index = jinja2.Template((HERE / "gallery.html").read_text("utf-8"), autoescape=True)
(given.out / "index.html").write_text(index.render(rows=rows), "utf-8")
print(f"Wrote {given.out / 'index.html'}, with {len(rows)} task{'s' * (len(rows) != 1)}.")
