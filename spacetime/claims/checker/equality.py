"""Two sweeps share a lattice. Their outputs, which are listed in pairs, agree in every situation."""

from functools import partial
from typing import Any

from spacetime.claims.checker.positions import cases
from spacetime.claims.checker.rules import require
from spacetime.claims.checker.sweeps import PlainSweep


class Equality(PlainSweep):
    def twins(self, names: Any, sizes: Any, index: Any) -> Any:
        """The emissions that give this element of the two outputs. They must come from one cell."""
        if not self.has(names[0], sizes, index):
            return False
        (cell, first), (other, second) = (self.emitter(name, sizes, index) for name in names)
        require(cell == other and (self.inside(sizes, cell) if cell else first == second), "the outputs lie apart")
        return bool(cell) and (first, second)

    def prove(self) -> str:
        pairs, said = [], []
        for ours, theirs in zip(self.outputs[::2], self.outputs[1::2], strict=True):
            require(ours["shape"] == theirs["shape"], "the outputs' shapes differ")
            pairs += cases(partial(self.twins, [ours["name"], theirs["name"]]), self.given["sizes"], len(ours["shape"]))
            said.append(f"{ours['name']!r} equals {theirs['name']!r}")
        for _, _, outputs, _ in self.situations(lambda sizes, cell: None):
            require(all(outputs[a] == outputs[b] for a, b in pairs if {a, b} <= {*outputs}), "the outputs differ")
        if self.given.get("empty"):  # the run fails if it reads any input
            answers = list(self.run(dict.fromkeys(self.given["sizes"], 0), {}).values())
            require(answers[::2] == answers[1::2], "the outputs differ on the empty input")
            said.append("that is so on the empty input too")
        return " and ".join(said)
