"""The numba kernels, in processes that fork, use threads, or cannot write a cache."""

import os
import subprocess
import sys

import pytest
from zoo import ROOT

from spacetime.automata.engines import sweep_kernel
from spacetime.automata.engines.threads import reserve_threads

PROGRAM = """
import multiprocessing
from concurrent.futures import ThreadPoolExecutor
import numpy as np
import numba, spacetime

life = spacetime.train(spacetime.load_task("life"), learner="exact", encoding="torus")
add = spacetime.train(spacetime.load_task("add"), learner="exact")
soup = np.random.default_rng(0).integers(2, size=(600, 600)).tolist()
expected = np.array(life.task.solve(soup))

def check(number):
    assert add.run(10**50 - 1, 10**49 + number, engine="sweep") == str(11 * 10**49 - 1 + number)
    assert np.array_equal(life.predict(soup, engine="compiled"), expected)

with ThreadPoolExecutor(4) as pool:
    list(pool.map(check, range(8)))
child = multiprocessing.get_context("fork").Process(target=check, args=(8,), daemon=True)
child.start()
child.join(200)
print(numba.threading_layer(), child.exitcode)
"""


def python(*arguments, **variables):
    variables = os.environ | {"PYTHONPATH": str(ROOT)} | variables
    done = subprocess.run(
        [sys.executable, *arguments], env=variables, capture_output=True, text=True, timeout=300
    )
    return done.stdout.strip() if done.returncode == 0 else f"{done.returncode}: {done.stderr}"


@pytest.mark.parametrize("layer", ["omp", "workqueue"])
def test_threads_and_then_a_fork(layer):
    found = python("-c", PROGRAM, NUMBA_THREADING_LAYER=layer, NUMBA_NUM_THREADS="2")
    if "No threading layer could be loaded" in found:
        pytest.skip(f"numba has no {layer} here")
    assert found == f"{layer} 0"


def test_one_caller_at_a_time_gets_every_thread(monkeypatch):
    monkeypatch.setattr("numba.get_num_threads", lambda: 8)
    monkeypatch.setattr("multiprocessing.parent_process", lambda: None)
    with reserve_threads() as first, reserve_threads() as second:
        assert (first, second) == (8, 1)
    with reserve_threads() as later:
        assert later == 8


@pytest.fixture
def sweep(trained, monkeypatch, tmp_path):
    """Add by a sweep whose kernel is loaded afresh, with the user's cache in `tmp_path`."""
    monkeypatch.setattr(sweep_kernel, "user_cache_path", lambda name: tmp_path / "cache" / name)

    def run():
        sweep_kernel._load.cache_clear()
        return trained("add", "exact").run(958, 167, engine="sweep")

    yield run
    sweep_kernel._load.cache_clear()


def test_a_sweep_without_a_cache_folder(sweep, tmp_path):
    (tmp_path / "cache").touch()
    assert sweep() == "1125"


def test_a_sweep_keeps_its_kernel(sweep, tmp_path, monkeypatch):
    monkeypatch.setattr("numba.config.CACHE_DIR", "")
    assert sweep() == "1125"
    assert len(list(tmp_path.rglob("*.nbi"))) == 1
    assert sweep() == "1125"


@pytest.mark.parametrize("has_home", [True, False])
def test_a_kernel_runs_from_a_read_only_install(has_home, tmp_path):
    """A file stands where each locked folder would, since permissions do not bind root."""
    (tmp_path / "installed.py").write_text(
        "from spacetime.automata.engines.jit import kernel\n"
        "@kernel()\ndef double(x): return 2 * x\nprint(double(21))"
    )
    (tmp_path / "__pycache__").touch()
    home = tmp_path / "home"
    if not has_home:
        home.touch()
    variables = {"HOME": str(home), "XDG_CACHE_HOME": str(home), "NUMBA_CACHE_DIR": ""}
    assert python(tmp_path / "installed.py", **variables) == "42"
    assert len(list(tmp_path.rglob("*.nbi"))) == has_home
