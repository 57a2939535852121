"""A line that ticks is a sweep, with time as a second axis. A register that only moves digits is `carried`: by
induction on time it equals a given read of the inputs, which takes its place. `regions` keep more cells apart."""

from functools import partial
from itertools import product
from typing import Any

from spacetime.claims.checker.conservation import Conservation
from spacetime.claims.checker.positions import cases
from spacetime.claims.checker.rules import at, require


class Unrolled(Conservation):
    def __init__(self, given: Any) -> None:
        def timed(step: Any, now: Any, *length: Any) -> Any:
            own = [[["-", now, int(p["previous"])]] * (p["array"] in names) for p in step["ports"]]
            require(all(t or not p["previous"] for p, t in zip(step["ports"], own, strict=True)), "an input is late")
            ports = [p | {"index": p["index"] + t, "previous": 0} for p, t in zip(step["ports"], own, strict=True)]
            return step | {"ports": ports, "shape": [*step["shape"], *length]}

        names, self.carried, ticks = [r["name"] for r in given["registers"]], given["carried"], given["ticks"]
        registers = [timed(register, "#1", ticks) for register in given["registers"]]
        outputs = [timed(output, ["-", ticks, 1]) for output in given["outputs"]]
        super().__init__(given | {"registers": registers, "outputs": outputs, "ticks": 1})
        self.registers = [register for register in registers if register["name"] not in self.carried]
        for step in map(self.steps.get, self.carried):
            for sources, alphabets in cases(partial(self.copying, step), given["sizes"], 2):
                for values in product(*alphabets):
                    *window, wanted = (values[k] for k in sources)
                    require(self.compute(step, window) == wanted, "a register does not carry those digits")

    def source(self, port: Any, sizes: Any, point: Any) -> Any:
        found = super().source(port, sizes, point)
        is_carried = not isinstance(found, int) and found[0] in self.carried
        return super().source(self.carried[found[0]], sizes, found[1:]) if is_carried else found

    def copying(self, step: Any, sizes: Any, cell: Any) -> Any:
        """Which of a carrier's ports, and its own read, are the same digit; and the values that each can have."""
        if not self.has(step["name"], sizes, cell):
            return False
        require(all(p["array"] not in self.steps or p["index"][1][2] == 1 for p in step["ports"]), "it reads itself")
        read = [self.source(port, sizes, cell) for port in (*step["ports"], self.carried[step["name"]])]
        require(all(isinstance(s, int) or s[0] not in self.steps for s in read), "a carrier reads a computed value")
        alphabets = ((s,) if isinstance(s, int) else range(*self.arrays[s[0]]["values"]) for s in read)
        return tuple(map(read.index, read)), tuple(alphabets)

    def wiring(self, sizes: Any, cell: Any) -> Any:
        return *super().wiring(sizes, cell), tuple(map(bool, at(self.given["regions"], sizes, cell)))
