"""No edit to a certificate makes the checker print a false theorem."""

import copy
import json
import random

import pytest
from claim_edits import EDITS, cancel_output
from claim_mutants import certificate, certificate_mutant, is_accepted, model_mutant
from claim_oracle import is_false
from zoo import ROOT

from spacetime.proofs.checker.fields import NotCheckedError, Untrusted
from spacetime.proofs.checker.main import main
from spacetime.proofs.checker.theorems import check_certificate

FORGED = ROOT / "tests/fixtures/forged"


@pytest.mark.parametrize(
    ("name", "fault"),
    [
        ("two_pivots", "slopes has length 1, and needs 2"),
        ("negative_remainder", "outputs[0].values must be a range that rises"),
        ("empty_range", "inputs[2].values is an empty range"),
        ("windows_text", "which is not a name"),
        ("pattern_accept_all", "speaks of a pattern, but the certificate states none"),
    ],
)
def test_a_forged_certificate_is_refused_with_its_fault(name, fault, capsys):
    assert main([str(FORGED / f"{name}.json")]) == 1
    printed = capsys.readouterr()
    assert printed.out == ""
    assert fault in printed.err


@pytest.mark.parametrize("name", ["two_pivots", "negative_remainder", "empty_range"])
def test_the_oracle_sees_that_a_forged_theorem_is_false(name):
    assert is_false(json.loads((FORGED / f"{name}.json").read_text()))


def test_a_quotient_has_one_pivot_even_if_each_axis_has_its_slope():
    data = json.loads((FORGED / "two_pivots.json").read_text()) | {"slopes": [1, 0]}
    with pytest.raises(NotCheckedError, match="one line of cells"):
        check_certificate(Untrusted(data))


def test_a_remainder_is_not_negative_even_if_its_range_rises():
    data = json.loads((FORGED / "negative_remainder.json").read_text())
    data["outputs"][0]["values"] = [-6, 1, 1]
    assert not is_accepted(data)


def test_a_constant_is_not_proved_to_be_its_own_remainder():
    data = copy.deepcopy(certificate("remainder"))
    cancel_output(data, random.Random(1))
    assert is_false(data)
    assert not is_accepted(data)


@pytest.mark.parametrize("name", ["forwards", "backwards"])
def test_a_rule_that_accepts_all_does_not_have_the_patterns_theorem(name):
    data = copy.deepcopy(certificate(name))
    data["outputs"][0]["body"] = 1
    assert not is_accepted(data)
    assert "re.fullmatch('.*', word)" in str(check_certificate(Untrusted(data | {"pattern": ".*"})))


@pytest.mark.parametrize(
    "text", ["", "[]", "{", '{"method": "exact", "method": "windows"}', "[" * 100_000, "9" * 5000]
)
def test_what_is_no_certificate_gets_one_line(text, tmp_path, capsys):
    (path := tmp_path / "certificate.json").write_text(text)
    assert main([str(path)]) == 1
    assert capsys.readouterr().err.count("\n") == 1


@pytest.mark.parametrize("seeds", [range(270), pytest.param(range(2000), marks=pytest.mark.slow)])
def test_no_edited_certificate_has_a_false_theorem(seeds):
    outcomes = {seed: certificate_mutant(seed) for seed in seeds}
    assert [seed for seed, (_, end) in outcomes.items() if end == "false"] == []
    assert {kind for kind, end in outcomes.values() if end == "refused"} == set(EDITS)
    assert sum(end == "true" for _, end in outcomes.values()) > len(seeds) // 20


@pytest.mark.parametrize("seeds", [range(27), pytest.param(range(300), marks=pytest.mark.slow)])
def test_no_false_claim_is_proved_of_a_changed_model(seeds):
    ends = [end for _, end in map(model_mutant, seeds)]
    assert "false" not in ends
    assert "refused" in ends
