"""The command line. Nothing is printed until everything that was asked for has been checked."""

import argparse
import hashlib
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from spacetime.proofs.checker.comparing import (
    require_automaton,
    require_model_of,
    require_same_rule,
)
from spacetime.proofs.checker.fields import NotCheckedError, Untrusted, require
from spacetime.proofs.checker.running import BadInputError, read_inputs, run_rule
from spacetime.proofs.checker.stored import read_stored_model
from spacetime.proofs.checker.theorems import Theorem, check_certificate

LARGEST_FILE = 1 << 30


def main(arguments: Sequence[str]) -> int:
    """Return 0 if all was checked, 1 if something was not, and 2 for a mistake in the arguments."""
    parser = argparse.ArgumentParser(prog="check.py", description="Check a certificate.")
    parser.add_argument("certificate", type=Path)
    parser.add_argument("inputs", nargs="*", help="run the rule on these, such as 3,2,1 for 123")
    parser.add_argument("--model", type=Path, help="compare the rule with the one in this file")
    parser.add_argument("--same-as", type=Path, help="compare the second rule with this file's")
    asked = parser.parse_intermixed_args(arguments)
    try:
        lines = list(_findings(asked.certificate, asked.inputs, asked.model, asked.same_as))
    except NotCheckedError as error:
        print(_plain(f"NOT CHECKED: {error}"), file=sys.stderr)
        return 1
    except RecursionError:
        print("NOT CHECKED: a formula is nested too deeply", file=sys.stderr)
        return 1
    except BadInputError as error:
        print(_plain(f"error: {error}"), file=sys.stderr)
        return 2
    print(_plain("\n".join(lines)))
    return 0


def _findings(
    certificate: Path, inputs: Sequence[str], model: Path | None, same_as: Path | None
) -> Iterator[str]:
    given = Untrusted.of_json(_contents(certificate))
    theorem = check_certificate(given)
    yield str(theorem)
    if model is not None:
        yield from _model_findings(theorem, given["model"].text(), model)
    elif "model" in given:
        yield (
            f"The certificate names the model file with SHA-256 {given['model'].text()}. "
            "That is not checked without --model FILE."
        )
    if same_as is not None:
        if theorem.second is None:
            raise BadInputError("--same-as is for a certificate that two rules are equal")
        stored = read_stored_model(_contents(same_as), theorem.rule.least)
        require_automaton(theorem.second, stored, theorem.label)
        yield f"The second rule is the one stored in {same_as}."
    if inputs:
        yield str(run_rule(theorem.rule, *read_inputs(theorem.rule, inputs)))


def _model_findings(theorem: Theorem, named: str, path: Path) -> Iterator[str]:
    contents = _contents(path)
    digest = hashlib.sha256(contents).hexdigest()
    require(digest == named, f"{path} has the SHA-256 {digest}, and the certificate names {named}")
    stored = read_stored_model(contents, theorem.rule.least)
    require_model_of(theorem, stored)
    yield (
        f"{path} has the SHA-256 that the certificate names, {digest}, and the rule stored in it "
        "is the certificate's, so the theorem holds of that rule. A net in the file is not checked."
    )
    if theorem.second is not None and stored.record["recurrences"].content is not None:
        try:
            require_same_rule(theorem.second, stored.rule("recurrences"), theorem.label)
        except NotCheckedError:
            yield "The second rule is not shown to be the recurrences stored in that file."
        else:
            yield "The second rule is the recurrences stored in that file."


def _contents(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            contents = file.read(LARGEST_FILE + 1)
    except OSError as error:
        raise BadInputError(f"cannot read {path}: {error.strerror}") from None
    require(len(contents) <= LARGEST_FILE, f"{path} has more than {LARGEST_FILE:,} bytes")
    return contents


def _plain(text: str) -> str:
    """Return the text in ASCII, so that no letter of a name can pass for a space or a sign."""
    return text.encode("ascii", "backslashreplace").decode()
