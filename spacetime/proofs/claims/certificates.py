"""Make a certificate, have the checker judge it, and write both to a folder."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

from spacetime.automata.splitting import split_wide_registers
from spacetime.core.errors import TooLargeError
from spacetime.core.notation.programs import Program
from spacetime.core.notation.signatures import Signature
from spacetime.core.system.atomic import prepare_to_write, write_atomically
from spacetime.core.system.overwriting import FileKind, check_replaceable, first_bytes
from spacetime.core.types import Sizes
from spacetime.proofs.by_windows import wiring_difference
from spacetime.proofs.checker.fields import NotCheckedError, Untrusted
from spacetime.proofs.checker.theorems import check_certificate
from spacetime.proofs.claims.bundling import HEAD, checker_source
from spacetime.proofs.claims.exporting import NoCertificateError, expr_to_data, parted, rule_to_data
from spacetime.proofs.claims.invariants import Invariant
from spacetime.proofs.claims.parsing import Claim
from spacetime.proofs.claims.sweeping import SweepPlan
from spacetime.proofs.claims.systolic import systolic_data

_FILES = {
    "certificate.json": FileKind(
        "a certificate", lambda p: first_bytes(p).startswith(b'{"method"')
    ),
    "check.py": FileKind("a checker", lambda p: first_bytes(p).startswith(HEAD[:35].encode())),
}
_SCALES, _MOST_SIZES = (1, 2, 3, 4, 6), 3


@dataclass(frozen=True)
class Certificate:
    """Data that the checker has accepted, with the theorem that it stated."""

    data: dict[str, Any]
    theorem: str


def checked(data: dict[str, Any]) -> Certificate:
    data = json.loads(json.dumps(data))
    try:
        return Certificate(data, check_certificate(Untrusted(data)).statement)
    except NotCheckedError as error:
        raise NoCertificateError(f"the checker finds that {error}") from None


def _least_sizes(signature: Signature, has_empty: bool) -> dict[str, int]:
    return dict.fromkeys(signature.sizes, 0 if has_empty else 1)


def _small_sizes(signature: Signature) -> list[Sizes]:
    if len(signature.sizes) > _MOST_SIZES:
        raise NoCertificateError(f"it has more than {_MOST_SIZES} sizes")
    every = product(_SCALES, repeat=len(signature.sizes))
    return [dict(zip(signature.sizes, some, strict=True)) for some in every]


def certify_claim(program: Program, claim: Claim) -> Certificate:
    signature, names = program.signature, {name for term in claim.terms for name in term}
    bases = {len(a.alphabet) for a in signature.arrays if a.name in names and a.shape[0].symbols}
    if len(bases) != 1:
        raise NoCertificateError("the numbers in the claim do not have one base")
    parts, given = parted(program), (claim, bases.pop(), _small_sizes(signature))
    try:
        if program.uses_previous and program.steps is not None and not program.must_settle:
            found = systolic_data(parts[0], parts[1], program.steps, *given)
        else:
            plan = SweepPlan(*parts)
            found = plan.data() | Invariant(plan, *given).data()
    except TooLargeError as error:
        raise NoCertificateError(error.cause) from None
    data = {"method": claim.form, "sizes": _least_sizes(signature, False)}
    return checked(data | rule_to_data(program, *parts) | found)


def certify_equal(program: Program, other: Program, label: str, *, has_empty: bool) -> Certificate:
    """`label` starts the names of the other program's arrays."""
    sizes: dict[str, Any] = {"sizes": _least_sizes(program.signature, has_empty)}
    reference = split_wide_registers(other)
    if wiring_difference(reference, program) is None and not program.must_settle:
        names = {array.name for array in program.signature.outputs}
        ours, theirs = (
            sorted(p.recurrences, key=lambda r: r.name in names) for p in (program, reference)
        )
        data = rule_to_data(program, ours[: -len(names)], ours[-len(names) :])
        try:
            bodies = [expr_to_data(r.body) for r in theirs]
            return checked({"method": "windows"} | sizes | data | {"bodies": bodies})
        except NoCertificateError:
            if program.uses_previous:
                raise
    (first, ours), (second, theirs) = parted(program), parted(other, f"{label} ")
    parts = (
        [*first, *second],
        [output for pair in zip(ours, theirs, strict=True) for output in pair],
    )
    scope, plan = _sweep_scope(program.signature, has_empty), SweepPlan(*parts)
    return checked({"method": "equality"} | scope | rule_to_data(program, *parts) | plan.data())


def certify_pattern(
    program: Program, pattern: str, letters: Sequence[str], *, has_empty: bool
) -> Certificate:
    """The checker makes the pattern's automaton itself, so only the model is described."""
    parts, scope = parted(program), _sweep_scope(program.signature, has_empty)
    head = {"method": "pattern", "pattern": pattern, "letters": list(letters)}
    return checked(head | scope | rule_to_data(program, *parts) | SweepPlan(*parts).data())


def _sweep_scope(signature: Signature, has_empty: bool) -> dict[str, Any]:
    """Return the sizes to reason about. Where there is only one empty input, it is run instead."""
    is_single = len(signature.sizes) == 1 and not signature.symbol_count(signature.equal_sizes(0))
    if has_empty and is_single:
        return {"sizes": _least_sizes(signature, False), "empty": True}
    return {"sizes": _least_sizes(signature, has_empty)}


def check_folder(folder: str | Path, *, force: bool) -> None:
    for name, kind in _FILES.items():
        check_replaceable(Path(folder) / name, kind, force=force)


def write_certificate(certificate: Certificate, folder: str | Path, digest: str) -> str:
    """Return the path of the certificate. `digest` is the SHA-256 of the model's file."""
    data = certificate.data | {"model": digest}
    texts = json.dumps(data) + "\n", checker_source()
    for name, text in zip(_FILES, texts, strict=True):
        prepare_to_write(Path(folder) / name)
        write_atomically(Path(folder) / name, text.encode())
    return str(Path(folder) / "certificate.json")
