"""The definition. A long-range dependency is a mirage when

1. it grows on the baseline encoding, wherever a short answer is read,
2. it is bounded on another encoding, and
3. that encoding is fair.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

from spacetime.analysis.fairness import Fairness
from spacetime.analysis.growth import Evidence, Growth, weakest
from spacetime.analysis.measures import Measure
from spacetime.analysis.one_shot.diameter import FanIn

Verdict = Literal["mirage", "local", "undetermined"]
Finding = Literal["mirage", "local", "intrinsic", "undetermined"]
"""The verdict on one measure. A one-shot diameter that grows on every layout is `intrinsic`."""


@dataclass(frozen=True)
class Measured:
    name: str
    measure: Measure
    fairness: Fairness
    is_baseline: bool
    """Whether it is the baseline, or a variant that only reads a short answer elsewhere."""

    @property
    def growth(self) -> Growth:
        """The growth, unless more time could change it."""
        return "undetermined" if self.measure.partial else self.measure.growth


class Condition(BaseModel):
    holds: bool
    encoding: str | None = None
    evidence: Evidence | None = None


class Conditions(BaseModel):
    grows_on_baseline: Condition
    """If it does not hold, `encoding` is the baseline or the variant on which it fails."""
    bounded_elsewhere: Condition
    fair: Condition


class Judgement(BaseModel):
    verdict: Finding
    evidence: Evidence | None
    conditions: Conditions


def judge(encodings: Sequence[Measured], fan_in: FanIn | None = None) -> Judgement:
    """Return the verdict on one measure. Only the one-shot measure has a fan-in."""
    baseline, variants = encodings[0], [e for e in encodings if e.is_baseline]
    bounded = [e for e in encodings if not e.is_baseline and e.growth == "bounded"]
    rival = min(bounded, key=_weakness, default=None)
    local = next((e for e in variants if e.growth == "bounded" and e.fairness.is_fair), None)
    doubted = local or next((e for e in variants if e.growth != "grows"), None)
    cited = doubted or baseline
    grows = Condition(holds=not doubted, encoding=cited.name, evidence=cited.measure.evidence)
    elsewhere = fair = Condition(holds=False)
    if rival:
        elsewhere = Condition(holds=True, encoding=rival.name, evidence=rival.measure.evidence)
        fair = Condition(
            holds=bool(rival.fairness.is_fair),
            encoding=rival.name,
            evidence=rival.fairness.evidence,
        )

    verdict: Finding = "undetermined"
    evidence: Evidence | None = None
    if rival and grows.holds and fair.holds:
        verdict = "mirage"
        evidence = weakest(
            baseline.measure.evidence, rival.measure.evidence, rival.fairness.evidence
        )
    elif local and baseline.fairness.is_fair:
        verdict, evidence = "local", weakest(local.measure.evidence, local.fairness.evidence)
        evidence = evidence if local is baseline else "observed"
    elif fan_in and fan_in.growth == "grows" and not fair.holds and _none_in_doubt(encodings):
        verdict, evidence = "intrinsic", "observed"
    conditions = Conditions(grows_on_baseline=grows, bounded_elsewhere=elsewhere, fair=fair)
    return Judgement(verdict=verdict, evidence=evidence, conditions=conditions)


def may_become_mirage(encodings: Sequence[Measured]) -> bool:
    """Return whether more time could make this measure a mirage."""
    if not any(e.measure.partial or e.fairness.is_fair is None for e in encodings):
        return False
    if any(e.is_baseline and e.growth == "bounded" for e in encodings):
        return False
    rivals = [e for e in encodings if not (e.is_baseline or e.fairness.faults)]
    return any(rival.measure.growth != "grows" for rival in rivals)


def overall(judgements: Sequence[Judgement], *, is_open: bool) -> tuple[Verdict, Evidence | None]:
    """Return the task's verdict: a mirage if any measure is, and else local if any is.

    While a measure `is_open` to becoming a mirage, `local` is withheld, so that more time never
    reverses a verdict.
    """
    wanted: list[Verdict] = ["mirage"] if is_open else ["mirage", "local"]
    for verdict in wanted:
        if evidence := [j.evidence for j in judgements if j.verdict == verdict]:
            return verdict, "proved" if "proved" in evidence else "observed"
    return "undetermined", None


def _weakness(encoding: Measured) -> tuple[bool, bool]:
    evidence = weakest(encoding.measure.evidence, encoding.fairness.evidence)
    return not encoding.fairness.is_fair, evidence != "proved"


def _none_in_doubt(encodings: Sequence[Measured]) -> bool:
    """A growing fan-in must make the diameter grow on every fair encoding."""
    return all(e.growth == "grows" for e in encodings if not e.fairness.faults)
