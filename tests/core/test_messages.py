"""One message serves the command line and Python, and a user's own text is never reworded."""

from pathlib import Path

import pytest

import spacetime
from spacetime import SpacetimeError


def test_a_message_names_the_flag_and_the_argument(cli):
    Path("m").write_text("notes")
    with pytest.raises(SpacetimeError, match=r"--force \(force=True in Python\)") as raised:
        spacetime.train("parity", learner="exact", out="m")
    assert (
        cli("train", "parity", "--learner", "exact", "--out", "m").err == f"error: {raised.value}\n"
    )


def test_a_missing_setting_is_named_both_ways(cli):
    Path("t.py").write_text("def task(width): ...")
    with pytest.raises(SpacetimeError, match=r"--set width=\.\.\. \(settings= in Python\)"):
        spacetime.analyze("t.py")


def test_a_users_text_is_left_alone():
    def task(word: str) -> str:
        raise RuntimeError("call me with --force")

    with pytest.raises(SpacetimeError, match="call me with --force"):
        spacetime.load_task(task)
