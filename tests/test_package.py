"""What any installation needs: portable paths, and clear advice when an extra is missing."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

import spacetime
from spacetime.core.system.notices import SpacetimeWarning
from spacetime.studies.comparison.planning import PRESETS, Request, request_to_jobs

ROOT = Path(__file__).parents[1]
FORBIDDEN = re.compile(r'^(con|prn|aux|nul|com\d|lpt\d) *(\.|$)|[<>:"\\|?*\x00-\x1f]|[. ]$', re.I)
ADVICE = "the mamba learner needs mambapy: pip install mambapy"


def test_every_path_can_be_unzipped_on_any_system(tmp_path):
    # A repository of its own, since the checkout need not be one.
    subprocess.run(["git", "init", "--quiet", "--bare", tmp_path], check=True)
    listing = ["git", "--git-dir", tmp_path, "--work-tree", ".", "ls-files", "-zo"]
    names = subprocess.check_output([*listing, "--exclude-standard"], cwd=ROOT, text=True)
    paths = [Path(name) for name in names.split("\0") if name]
    assert Path("pyproject.toml") in paths
    assert [path for path in paths if (ROOT / path).is_symlink()] == []
    assert [path for path in paths if any(map(FORBIDDEN.search, path.parts))] == []
    assert len({str(path).casefold() for path in paths}) == len(paths)


@pytest.fixture
def hide_extras(monkeypatch):
    def hide():
        for name in ("mambapy", "mambapy.mamba", "dask", "distributed"):
            monkeypatch.setitem(sys.modules, name, None)
        monkeypatch.delitem(sys.modules, "spacetime.learners.mamba", raising=False)

    return hide


def test_the_program_starts_and_lists_mamba_without_the_extras():
    script = (
        "import sys; sys.modules.update(mambapy=None, dask=None, distributed=None);"
        "from spacetime.cli.main import main; main(['list', '--json'])"
    )
    listed = json.loads(subprocess.check_output([sys.executable, "-c", script], cwd=ROOT))
    assert "mamba" in [learner["name"] for learner in listed["learners"]]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("train parity --learner mamba", ADVICE),
        ("compare parity --learners exact,mamba", ADVICE),
        (
            "compare parity --learners exact --cluster tcp://127.0.0.1:0",
            "a cluster needs Dask: pip install 'dask[distributed]'",
        ),
    ],
)
def test_asking_for_a_missing_extra_gives_the_command(cli, hide_extras, command, message):
    hide_extras()
    result = cli(*command.split(), "--out", "out")
    assert (result.code, result.err.splitlines()[-1]) == (2, f"error: {message}")


def test_a_mamba_model_is_not_called_damaged_without_the_extra(cli, hide_extras):
    options = {"steps": 1, "width": 8, "depth": 1, "batch": 2}
    model = spacetime.train(spacetime.load_task("parity"), learner="mamba", options=options, size=2)
    spacetime.save_model(model, "m.model")
    hide_extras()
    result = cli("run", "m.model", "01")
    assert (result.code, result.err) == (2, f"error: {ADVICE}\n")


def test_a_preset_goes_on_without_the_missing_learner(hide_extras):
    def labels():
        return [job.label for job in request_to_jobs(Request("parity"))[1]]

    assert labels() == PRESETS["cpu"]
    hide_extras()
    with pytest.warns(SpacetimeWarning, match=f"mamba is left out, because {ADVICE}"):
        assert labels() == ["nca", "transformer", "rope"]
