"""How near each pair of layout and stage has come. The checkpoint keeps the finished ones."""

from dataclasses import asdict, dataclass, field

from spacetime.core.examples import Batch
from spacetime.search.agenda import Pair
from spacetime.search.fitting import Fitted
from spacetime.supervision.checkpoints import Checkpoint
from spacetime.supervision.predictors import Trial

_NO_RULE = [2.0]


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

    @classmethod
    def of(cls, pair: Pair, found: Fitted | str, known: int) -> "Outcome":
        if isinstance(found, str):
            return cls(pair.space.encoding.name, found, known)
        rank = [found.wrong, found.doubt, 1.0 - found.renames, found.hypothesis.size]
        offsets = list(found.hypothesis.offsets)
        return cls(pair.space.encoding.name, found.note, known, rank, found.method, offsets)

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

    def trials(self) -> list[Trial]:
        """Return the best on each layout, the nearest first."""
        best: dict[str, Outcome] = {}
        refused = (Outcome(layout, reason) for layout, reason in self.refusals.items())
        for outcome in (*sorted(self.outcomes.values(), key=lambda o: o.rank), *refused):
            best.setdefault(outcome.layout, outcome)
        return [outcome.trial() for outcome in best.values()]
