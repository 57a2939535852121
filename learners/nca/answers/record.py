"""The best table so far, and the best on each layout. The checkpoint holds them."""

from dataclasses import dataclass
from typing import Any

from spacetime import Checkpoint, Trial
from spacetime.learners.nca.answers.data.sweeps import Sweep
from spacetime.learners.nca.answers.refinement.candidates import Candidate
from spacetime.learners.nca.answers.two_way.fitting import Fitted


@dataclass(frozen=True)
class Outcome:
    """What is kept of a candidate: plain data, which can come from another process."""

    facts: dict[str, Any]
    tensors: dict[str, Any]

    @classmethod
    def of(cls, candidate: Candidate) -> "Outcome":
        table = candidate.table
        if (used := candidate.used) is None:
            used = table.visits(table.swept(candidate.batches)) > 0
        facts = {
            "rank": [candidate.wrong, candidate.is_in_doubt, int(used.sum())],
            "layout": table.sweep.cell_map.encoding.name,
            "offsets": list(map(list, table.sweep.offsets)),
            "method": candidate.method,
            "parameters": candidate.parameters or table.values.size,
        }
        return cls(facts, {"table": table.values, "used": used})

    @classmethod
    def of_two_way(cls, found: Fitted) -> "Outcome":
        facts = {
            "rank": [found.wrong, found.doubt, 0 if found.renames else found.size],
            "layout": found.substrate.encoding_name,
            "offsets": [list(offset) for offset in found.substrate.offsets if any(offset)],
            "method": found.method,
            "parameters": found.size,
            "is two-way": True,
            "note": found.note,
        }
        return cls(facts, {})


class SearchRecord:
    def __init__(self, checkpoint: Checkpoint) -> None:
        self.checkpoint = checkpoint
        self.notes: dict[str, Any] = checkpoint.notes.setdefault(
            "search", {"attempts": 0, "best": None, "layouts": {}}
        )

    @property
    def best(self) -> dict[str, Any] | None:
        return self.notes["best"]  # type: ignore[no-any-return]

    @property
    def is_exact(self) -> bool:
        return self.best is not None and not self.best["rank"][0]

    @property
    def is_settled(self) -> bool:
        """Whether the best is exact, and nothing suggests that it fails on longer inputs."""
        return self.best is not None and not any(self.best["rank"][:2])

    def is_best(self, sweep: Sweep) -> bool:
        own = sweep.cell_map.encoding.name, list(map(list, sweep.offsets))
        best = self.best or {"is two-way": True}
        return not best.get("is two-way") and own == (best["layout"], best["offsets"])

    def add(self, outcome: Outcome) -> None:
        facts, layouts = outcome.facts, self.notes["layouts"]
        if facts["rank"] < layouts.get(facts["layout"], {}).get("rank", [2]):
            layouts[facts["layout"]] = facts
        if self.best is None or facts["rank"] < self.best["rank"]:
            # One statement, so that the end of the budget cannot part the facts from their table.
            self.notes["best"], self.checkpoint.tensors = (
                facts,
                self.checkpoint.tensors | outcome.tensors,
            )

    def forget(self) -> None:
        """Drop every result, since a counterexample has put them all in doubt."""
        self.notes.update(attempts=0, best=None, layouts={})

    def refuse(self, layout: str, reason: str) -> None:
        self.notes["layouts"].setdefault(layout, {"note": reason})

    def trials(self) -> list[Trial]:
        """Return a trial for each layout, the nearest first."""
        found = sorted(self.notes["layouts"].items(), key=lambda item: item[1].get("rank", [2]))
        return [_trial(name, facts) for name, facts in found]


def _trial(layout: str, facts: dict[str, Any]) -> Trial:
    if "rank" not in facts:
        return Trial(layout=layout, note=facts["note"])
    wrong, doubt, _ = facts["rank"]
    note = "may have only memorised" if doubt else facts.get("note")
    return Trial(
        layout=layout, offsets=facts["offsets"], method=facts["method"], right=1 - wrong, note=note
    )
