import gc
import os
from dataclasses import dataclass
from functools import cache

import pytest
from hypothesis import HealthCheck, settings
from zoo import ROOT, TASKS

import spacetime
from spacetime.cli.main import main

# Workers share the cores, so idle threads must not spin. And torch and sympy make a heap that
# takes long to collect.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
gc.set_threshold(50_000)
# Compiled kernels and fonts are cached in the checkout, and never in the user's own folders.
for name in ("XDG_CACHE_HOME", "NUMBA_CACHE_DIR", "MPLCONFIGDIR"):
    os.environ[name] = str(ROOT / ".tests_cache" / name.lower())

settings.register_profile(
    "quick",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=int(os.environ.get("EXAMPLES", 40)),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


@dataclass
class Result:
    code: int
    out: str
    err: str


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Run the program in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Result(stop.value.code, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def trained():
    @cache
    def train(name, learner="nca", **options):
        return spacetime.train(TASKS[name](), learner=learner, options=options)

    return train
