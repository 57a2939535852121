"""isl cannot be interrupted, so it must not be able to hold up the program."""

import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import spacetime

BIT_REVERSAL = """
from spacetime import Array, Box, Layout, Task, symbols
n, i = symbols("n i")
x, y = Array("x", 2, n), Array("y", 2, n)
y[i] = x[i] ^ y[i - 1]
cell = i // 64 * 64 + sum(i // 2**k % 2 * 2 ** (5 - k) for k in range(6))
shuffled = Layout("shuffled", Box(n + 64), x[i].at(cell), y[i].at(cell))
task = Task([x], [y], lambda x: [sum(x[: k + 1]) % 2 for k in range(len(x))], encodings=[shuffled])
"""


@pytest.fixture
def path(tmp_path):
    (tmp_path / "t.py").write_text(BIT_REVERSAL)
    return tmp_path / "t.py"


def test_a_proof_that_stalls_gives_way_to_observation(path):
    report = spacetime.analyze(spacetime.load_task(path), budget=2)
    assert (report.partial, report.encodings[0].step.evidence) == (True, "observed")


@pytest.mark.skipif(sys.platform != "linux", reason="it finds the child process in /proc")
@pytest.mark.parametrize("interruption", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_a_proof_that_stalls(path, interruption):
    command = [sys.executable, "-m", "spacetime", "analyze", path, "--budget", "100000"]
    with subprocess.Popen(
        command,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        children, seen = Path(f"/proc/{process.pid}/task/{process.pid}/children"), []
        while not (len(seen) > 5 and len(set(seen[-5:])) == 1 and seen[-1]):
            seen.append(children.read_text().strip())
            time.sleep(0.2)
        process.send_signal(interruption)
        assert "Traceback" not in process.communicate(timeout=60)[1]
    assert not Path(f"/proc/{seen[-1]}").exists()
