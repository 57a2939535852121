"""Check a certificate by its method, and word the theorem from what was checked."""

import re
from dataclasses import dataclass

from spacetime.proofs.checker.arithmetic import prove_claim
from spacetime.proofs.checker.conservation import CONSERVATION_FIELDS
from spacetime.proofs.checker.equality import prove_pairs_equal, two_rules
from spacetime.proofs.checker.fields import NotCheckedError, Untrusted
from spacetime.proofs.checker.rules import RULE_FIELDS, PlainRule, read_rule
from spacetime.proofs.checker.running import array_to_words
from spacetime.proofs.checker.sweeps import SWEEP_FIELDS, read_sweep
from spacetime.proofs.checker.unrolling import UNROLLING_FIELDS, read_unrolled_sweep
from spacetime.proofs.checker.windows import prove_by_windows
from spacetime.proofs.checker.words import PATTERN_FIELDS, prove_pattern

METHOD_FIELDS = {
    "exact": (*SWEEP_FIELDS, *CONSERVATION_FIELDS),
    "quotient": (*SWEEP_FIELDS, *CONSERVATION_FIELDS),
    "remainder": (*SWEEP_FIELDS, *CONSERVATION_FIELDS),
    "overflow": (*SWEEP_FIELDS, *CONSERVATION_FIELDS),
    "bounded": (*SWEEP_FIELDS, *CONSERVATION_FIELDS),
    "unrolled": (*SWEEP_FIELDS, *CONSERVATION_FIELDS, *UNROLLING_FIELDS),
    "equality": (*SWEEP_FIELDS, "empty"),
    "pattern": (*SWEEP_FIELDS, *PATTERN_FIELDS, "empty"),
    "windows": ("bodies",),
}


@dataclass(frozen=True)
class Theorem:
    rule: PlainRule
    statement: str
    numbers: frozenset[str] = frozenset()
    """The arrays that the statement reads as numbers."""
    letters: tuple[str, ...] | None = None
    """What a pattern takes the word's values for."""
    second: PlainRule | None = None
    """The rule that the first is equal to, if that is the statement."""
    label: str = ""
    """What starts the names of the arrays that the second rule defines."""

    def __str__(self) -> str:
        bounds = " and ".join(f"{name} >= {least}" for name, least in self.rule.least.items())
        inputs = " and ".join(map(array_to_words, self.rule.inputs))
        scope = f"For {bounds}, on" if bounds else "On"
        return f"{scope} every input {inputs} to the rule in this certificate: {self.statement}."


def check_certificate(given: Untrusted) -> Theorem:
    """Return the theorem that a certificate proves, or raise `NotCheckedError`."""
    method = given["method"].choice(METHOD_FIELDS, f"one of {', '.join(METHOD_FIELDS)}")
    given.allow_only("method", "model", *RULE_FIELDS, *METHOD_FIELDS[method])
    if "model" in given:
        given["model"].require(re.fullmatch("[0-9a-f]{64}", given["model"].text()), "is no SHA-256")
    try:
        return _proved(given, method, read_rule(given))
    except (RecursionError, MemoryError):
        raise NotCheckedError("the certificate is too large, or nested too deeply") from None


def _proved(given: Untrusted, method: str, rule: PlainRule) -> Theorem:
    also_empty = "empty" in given and given["empty"].flag()
    ending = ", and that is so on the empty input too" if also_empty else ""
    same = "it gives the same outputs as the certificate's second rule"
    match method:
        case "windows":
            statement = f"{same}, which has the same wiring, wherever that wiring has no cycle"
            return Theorem(rule, statement, second=prove_by_windows(given, rule))
        case "equality":
            first, second, label = two_rules(given, rule)
            prove_pairs_equal(read_sweep(given, rule), also_empty=also_empty)
            return Theorem(first, same + ending, second=second, label=label)
        case "pattern":
            sweep = read_sweep(given, rule)
            statement, letters = prove_pattern(given, sweep, also_empty=also_empty)
            return Theorem(rule, statement + ending, letters=letters)
        case "unrolled":
            return Theorem(rule, *prove_claim(given, read_unrolled_sweep(given, rule), "exact"))
        case _:
            return Theorem(rule, *prove_claim(given, read_sweep(given, rule), method))
