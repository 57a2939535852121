"""One wiring has two sets of bodies. If those agree on every window, so does each element in its turn."""

from itertools import product

from spacetime.claims.checker.rules import PlainRule, require


class Windows(PlainRule):
    def prove(self) -> str:
        for step, other in zip(self.steps.values(), self.given["bodies"], strict=True):
            reads = [range(*self.arrays[port["array"]]["values"]) if port["array"] else [1] for port in step["ports"]]
            for window in product(*({0, *values} for values in reads)):
                require(self.compute(step, window) == self.compute(step | {"body": other}, window), "a window differs")
        return "it gives what its wiring gives with the recurrences' `bodies`, wherever that wiring has no cycle"
