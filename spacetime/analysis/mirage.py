"""The definition. A long-range dependency is a mirage when

1. it grows on the baseline encoding,
2. it is bounded on another encoding, and
3. that encoding is fair.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

from spacetime.analysis.fairness import Fairness
from spacetime.analysis.growth import Evidence, weakest
from spacetime.analysis.measures import Measure
from spacetime.analysis.one_shot.diameter import FanIn

Verdict = Literal["mirage", "local", "intrinsic", "undetermined"]


@dataclass(frozen=True)
class Measured:
    name: str
    measure: Measure
    fairness: Fairness


class Condition(BaseModel):
    holds: bool
    encoding: str | None = None
    evidence: Evidence | None = None


class Conditions(BaseModel):
    grows_on_baseline: Condition
    bounded_elsewhere: Condition
    fair: Condition


class Judgement(BaseModel):
    verdict: Verdict
    evidence: Evidence | None
    conditions: Conditions


def judge(encodings: Sequence[Measured], fan_in: FanIn | None = None) -> Judgement:
    """The verdict on one measure. Only the one-shot measure has a fan-in."""
    baseline, *others = encodings
    bounded = [other for other in others if other.measure.growth == "bounded"]
    rival = min(bounded, key=_weakness, default=None)
    grows = Condition(
        holds=baseline.measure.growth == "grows",
        encoding=baseline.name,
        evidence=baseline.measure.evidence,
    )
    elsewhere = fair = Condition(holds=False)
    if rival:
        elsewhere = Condition(holds=True, encoding=rival.name, evidence=rival.measure.evidence)
        fair = Condition(
            holds=not rival.fairness.faults, encoding=rival.name, evidence=rival.fairness.evidence
        )

    verdict: Verdict = "undetermined"
    evidence: Evidence | None = None
    if rival and grows.holds and fair.holds:
        verdict = "mirage"
        evidence = weakest(
            baseline.measure.evidence, rival.measure.evidence, rival.fairness.evidence
        )
    elif baseline.measure.growth == "bounded" and not baseline.fairness.faults:
        verdict, evidence = "local", weakest(baseline.measure.evidence, baseline.fairness.evidence)
    elif fan_in and fan_in.growth == "grows" and not fair.holds and _none_in_doubt(encodings):
        verdict, evidence = "intrinsic", "observed"
    conditions = Conditions(grows_on_baseline=grows, bounded_elsewhere=elsewhere, fair=fair)
    return Judgement(verdict=verdict, evidence=evidence, conditions=conditions)


def overall(one_shot: Judgement, step: Judgement | None) -> Judgement:
    mirages = [j for j in (step, one_shot) if j and j.verdict == "mirage"]
    return min(mirages, key=lambda j: j.evidence != "proved") if mirages else step or one_shot


def _weakness(encoding: Measured) -> tuple[bool, bool]:
    evidence = weakest(encoding.measure.evidence, encoding.fairness.evidence)
    return bool(encoding.fairness.faults), evidence != "proved"


def _none_in_doubt(encodings: Sequence[Measured]) -> bool:
    """A growing fan-in must make the diameter grow on every fair encoding."""
    return all(e.measure.growth == "grows" for e in encodings if not e.fairness.faults)
