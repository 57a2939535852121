import signal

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
