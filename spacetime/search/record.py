"""How near each pair of layout and stage has come. The checkpoint keeps the finished ones."""

import math
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field

from spacetime.core.examples import Batch
from spacetime.search.agenda import Pair
from spacetime.search.description import MARGIN, MOST_WRONG
from spacetime.search.fitting import Fitted
from spacetime.search.links import link_number
from spacetime.supervision.checkpoints import Checkpoint
from spacetime.supervision.predictors import Trial

_NO_RULE = [2.0]
Key = tuple[int, int]


@dataclass(frozen=True)
class Outcome:
    """What is known of one pair, as plain data."""

    layout: str
    note: str | None
    known: int = 0
    """How many counterexamples had been found when the pair began."""
    rank: list[float] = field(default_factory=lambda: _NO_RULE)
    """The lower the better: the share wrong, the doubt, whether it minds names, and the size."""
    method: str | None = None
    offsets: list[tuple[int, ...]] = field(default_factory=list)
    bits: float | None = None
    pattern: str | None = None

    @classmethod
    def of(cls, pair: Pair, found: Fitted | str, known: int) -> "Outcome":
        if isinstance(found, str):
            return cls(pair.space.encoding.name, found, known)
        rank = [found.wrong, found.doubt, 1.0 - found.renames, found.hypothesis.size]
        offsets = [offset for offset in found.hypothesis.offsets if link_number(offset) is None]
        described = found.bits, found.pattern
        layout = pair.space.encoding.name
        return cls(layout, found.note, known, rank, found.method, offsets, *described)

    @property
    def fits_all(self) -> bool:
        return not self.rank[0]

    @property
    def is_accepted(self) -> bool:
        return not any(self.rank[:2])

    @property
    def has_suspects(self) -> bool:
        """Whether the rows that it gets wrong look like wrong labels."""
        return not (self.fits_all or self.bits is None or self.pattern)

    @property
    def is_a_lead(self) -> bool:
        """Whether it speaks for its layout. A table that only memorises a file's rows does not."""
        return self.bits is None or self.rank[1] <= MOST_WRONG

    def trial(self) -> Trial:
        right = None if self.method is None else 1 - self.rank[0]
        return Trial(
            layout=self.layout,
            offsets=self.offsets,
            method=self.method,
            right=right,
            note=self.note,
        )


class SearchRecord:
    def __init__(self, checkpoint: Checkpoint) -> None:
        self._checkpoint = checkpoint
        saved = checkpoint.notes.get("search", {"outcomes": [], "counterexamples": []})
        self.outcomes = {(space, stage): Outcome(**o) for space, stage, o in saved["outcomes"]}
        self.counterexamples = [
            Batch(sizes, *(checkpoint.tensors[f"{side} {k}"] for side in ("inputs", "outputs")))
            for k, sizes in enumerate(saved["counterexamples"])
        ]
        self.refusals: dict[str, str] = {}
        """By layout, why nothing could be tried on it."""

    def keep(self, *, is_urgent: bool) -> None:
        """Enter all that is known in the checkpoint, and save that if it is urgent or due."""
        checkpoint = self._checkpoint
        for k, batch in enumerate(self.counterexamples):
            checkpoint.tensors |= {f"inputs {k}": batch.inputs, f"outputs {k}": batch.outputs}
        checkpoint.notes["search"] = {
            "outcomes": [(*key, asdict(outcome)) for key, outcome in self.outcomes.items()],
            "counterexamples": [dict(batch.sizes) for batch in self.counterexamples],
        }
        if is_urgent or checkpoint.is_due:
            checkpoint.save()

    def best(self, keys: Iterable[Key]) -> Key | None:
        """Return the best of these pairs, if any has given a rule.

        A rule that fits every row gives way only to one that is clearly briefer, and either has
        no pattern in its exceptions or does better on rows held back.
        So a rare true pattern is kept.
        """
        ruled = {key: self.outcomes[key] for key in keys if key in self.outcomes}
        ruled = {key: outcome for key, outcome in ruled.items() if outcome.method}
        nearest = min(ruled, key=lambda key: ruled[key].rank, default=None)
        bits = {key: outcome.bits for key, outcome in ruled.items() if outcome.bits is not None}
        if nearest is None or not bits:
            return nearest
        briefest = min(bits, key=bits.__getitem__)
        if not ruled[nearest].fits_all:
            return briefest
        rivals = (bits[key] for key in bits if ruled[key].fits_all)
        fitting = bits.get(nearest, 0.0) if ruled[briefest].fits_all else min(rivals, default=0.0)
        is_safe = ruled[briefest].has_suspects or ruled[nearest].rank[1] > ruled[briefest].rank[0]
        is_clear = is_safe and bits[briefest] + MARGIN < fitting
        return briefest if is_clear else nearest

    def briefer_than(self, own: Outcome) -> Outcome | None:
        """Return the briefest rule, exceptions and all, if it is clearly briefer than this one.

        That shows that a rule which fits every row is not the simplest to do so.
        """
        described = (outcome for outcome in self.outcomes.values() if outcome.bits is not None)
        other = min(described, key=lambda outcome: outcome.bits or 0, default=None)
        return other if other and (other.bits or 0) + MARGIN < (own.bits or 0) else None

    def is_undecided(self, key: Key) -> bool:
        """Return whether a rule with suspects is about as brief as this one, which has none."""
        own = self.outcomes[key]
        rivals = (o.bits or 0 for o in self.outcomes.values() if o.has_suspects)
        return own.fits_all and min(rivals, default=math.inf) < (own.bits or 0) + MARGIN

    def trials(self, first: Key | None = None) -> list[Trial]:
        """Return the best on each layout: that of the pair `first`, and then the nearest."""
        best: dict[str, Outcome] = {}
        refused = (Outcome(layout, reason) for layout, reason in self.refusals.items())
        keys = sorted(self.outcomes, key=lambda key: (key != first, self.outcomes[key].rank))
        for outcome in (*map(self.outcomes.__getitem__, keys), *refused):
            best.setdefault(outcome.layout, outcome)
        return [outcome.trial() for outcome in best.values()]
