import importlib
import signal
import sys

import numba

from spacetime.core.system.budget import Budget


def test_an_alarm_at_any_moment_stays_inside_its_block(monkeypatch):
    monkeypatch.setattr("spacetime.core.system.budget._TICK", 1e-3)
    for turn in range(100):
        budget = Budget(0)
        with budget.spending():
            sum(range(turn * 1200))
        assert signal.getitimer(signal.ITIMER_REAL) == (0, 0)


def test_an_inner_budget_does_not_swallow_an_outer_one():
    outer, inner, is_carried_on = Budget(0.01), Budget(1000), False
    with outer.spending():
        with inner.spending():
            while True:
                pass
        is_carried_on = True
    assert (outer.ran_out, inner.ran_out, is_carried_on) == (True, False, False)


def test_a_call_that_never_returns_is_ended():
    budget = Budget(0.01)
    with budget.spending():
        while True:
            pass
    assert budget.ran_out


def test_an_alarm_waits_for_an_import_to_finish(tmp_path, monkeypatch):
    (tmp_path / "slow_module.py").write_text("import time\ntime.sleep(0.2)\nIS_WHOLE = True\n")
    monkeypatch.syspath_prepend(tmp_path)
    budget = Budget(0.01)
    with budget.spending():
        importlib.import_module("slow_module")
        while True:
            pass
    assert sys.modules.pop("slow_module").IS_WHOLE
    assert budget.ran_out


def test_an_alarm_during_compilation_prints_nothing(capfd, monkeypatch):
    monkeypatch.setattr("spacetime.core.system.budget._TICK", 1e-3)
    monkeypatch.setattr(sys, "unraisablehook", sys.__unraisablehook__)
    budget, doubled = Budget(0.001), numba.njit(lambda x: 2 * x)
    with budget.spending():
        doubled(1)
        while True:
            pass
    assert len(doubled.signatures) == 1
    assert capfd.readouterr().err == ""
    assert budget.ran_out
