"""Make a certificate, have the checker judge it, and write both to a folder."""

import ast
import inspect
import json
import re
import sys
import threading
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

from spacetime.automata.proofs.by_windows import wiring_difference
from spacetime.automata.splitting import split_wide_registers
from spacetime.claims.checker import conservation, main, positions, rules, sweeps
from spacetime.claims.checker.equality import Equality
from spacetime.claims.checker.overflows import Overflow
from spacetime.claims.checker.quotients import Quotient
from spacetime.claims.checker.remainders import Remainder
from spacetime.claims.checker.unrolling import Unrolled
from spacetime.claims.checker.windows import Windows
from spacetime.claims.exporting import NoCertificateError, expr_to_data, parted, rule_to_data
from spacetime.claims.invariants import Invariant
from spacetime.claims.parsing import Claim
from spacetime.claims.sweeping import SweepPlan
from spacetime.claims.systolic import systolic_data
from spacetime.core.errors import TooLargeError
from spacetime.core.notation.programs import Program
from spacetime.core.notation.signatures import Signature
from spacetime.core.system.atomic import prepare_to_write, write_atomically
from spacetime.core.system.overwriting import FileKind, check_replaceable, first_bytes
from spacetime.core.types import Sizes

METHODS: dict[str, Any] = {
    "exact": conservation.Conservation,
    "quotient": Quotient,
    "remainder": Remainder,
    "overflow": Overflow,
    "unrolled": Unrolled,
    "equality": Equality,
    "windows": Windows,
}
_HEAD = '''"""Check a certificate of spacetime:  python check.py certificate.json [INPUT...]

It exits with 0 only if the theorem that it prints holds. Given inputs, such as 3,2,1 for 123,
it also runs the rule."""
'''
_FILES = {
    "certificate.json": FileKind(
        "a certificate", lambda p: first_bytes(p).startswith(b'{"method"')
    ),
    "check.py": FileKind("a checker", lambda p: first_bytes(p).startswith(_HEAD[:35].encode())),
}
_BLANKS = re.compile(r"\n\n(?=\n|        |    __|FACTS)")
"""The blank lines that part no two definitions."""
_SCALES, _MOST_SIZES, _MOST_LINES = (1, 2, 3, 4, 6), 3, 300
_CHECKING = threading.Lock()
"""The checker keeps its present case in globals."""


@dataclass(frozen=True)
class Certificate:
    """Data that the checker has accepted, with the theorem that it stated."""

    data: dict[str, Any]
    theorem: str


def checked(data: dict[str, Any]) -> Certificate:
    data = json.loads(json.dumps(data))
    try:
        with _CHECKING:
            return Certificate(data, METHODS[data["method"]](data).prove())
    except ValueError as error:
        raise NoCertificateError(f"the checker finds that {error}") from None
    except (LookupError, TypeError, AttributeError, StopIteration, RuntimeError):
        raise NoCertificateError("the checker cannot follow how its cells are laid out") from None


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
    plan, signature = SweepPlan(*parts), program.signature
    if (
        has_empty
        and len(sizes["sizes"]) == 1
        and not signature.symbol_count(signature.equal_sizes(0))
    ):
        sizes = {"sizes": _least_sizes(signature, False), "empty": True}  # it is run instead
    return checked({"method": "equality"} | sizes | rule_to_data(program, *parts) | plan.data())


def checker_source(method: str) -> str:
    """Return the modules that a method needs as one file, with their docstrings as comments."""
    own = METHODS[method]
    needed: Sequence[Any] = [rules] if own is Windows else [rules, positions, sweeps]
    if issubclass(own, conservation.Conservation):
        needed = [*needed, conservation]
    imports, parts = defaultdict[str, set[str]](set), []
    for module in dict.fromkeys([*needed, sys.modules[own.__module__], main]):
        source = inspect.getsource(module)
        _, *statements = ast.parse(source).body
        last = [s for s in statements if isinstance(s, ast.Import | ast.ImportFrom)]
        for statement in last:
            if "spacetime" not in (home := getattr(statement, "module", "")):
                imports[home] |= set(map(ast.unparse, statement.names))
        code = "\n".join(source.splitlines()[last[-1].end_lineno :]).strip()
        parts.append(re.sub(r"(?m)^", "# ", str(module.__doc__)) + "\n" + _BLANKS.sub("\n", code))
    starts = {home: f"from {home} import" if home else "import" for home in sorted(imports)}
    head = _HEAD + "\n".join(
        f"{starts[home]} {', '.join(sorted(imports[home]))}" for home in starts
    )
    whole = "\n\n".join([head, *parts]) + f"\n\nmain({own.__name__})\n"
    return whole if whole.count("\n") <= _MOST_LINES else re.sub(r"\n\n(?=    |def )", "\n", whole)


def check_folder(folder: str | Path, *, force: bool) -> None:
    for name, kind in _FILES.items():
        check_replaceable(Path(folder) / name, kind, force=force)


def write_certificate(certificate: Certificate, folder: str | Path, digest: str) -> str:
    """Return the path of the certificate. `digest` is the SHA-256 of the model's file."""
    data = certificate.data | {"model": digest}
    texts = json.dumps(data) + "\n", checker_source(data["method"])
    for name, text in zip(_FILES, texts, strict=True):
        prepare_to_write(Path(folder) / name)
        write_atomically(Path(folder) / name, text.encode())
    return str(Path(folder) / "certificate.json")
