"""A sweep: the registers fill one lattice, and a cell reads only earlier ones. Along each of its `channels` a cell
sends a message: some registers, which of the inputs' `digits` it has, and those that the receiver holds too."""

import operator as op
from functools import cache
from itertools import compress, product
from typing import Any

from spacetime.claims.checker.positions import cases, constant
from spacetime.claims.checker.rules import PlainRule, at, require


class PlainSweep(PlainRule):
    def inside(self, sizes: Any, cell: Any) -> bool:
        return self.has(self.registers[0]["name"], sizes, cell)

    def wiring(self, sizes: Any, cell: Any) -> Any:
        """The values that each of the cell's digits can have, and where each register's ports look."""
        held = [(name, *at(index, sizes, cell)) for name, index in self.given["digits"]]
        values = [range(*self.arrays[d[0]]["values"]) if self.has(d[0], sizes, d[1:]) else (0,) for d in held]
        return tuple(values), tuple(self.routes(register, sizes, cell, cell, held) for register in self.registers)

    def routes(self, step: Any, sizes: Any, point: Any, cell: Any, held: Any = ()) -> Any:
        sources = [self.source(port, sizes, point) for port in step["ports"]]
        near = [s if isinstance(s, int) or s[0] in self.steps else (held.index(s),) for s in sources]
        return tuple(s if isinstance(s, int) else (s[0], *map(constant, map(op.sub, s[1:], cell))) for s in near)

    def emitter(self, name: str, sizes: Any, index: Any) -> Any:
        """The cell that an output's element is read from, and which of the `emissions` it is; or its constant."""
        sources = [self.source(port, sizes, index) for port in self.steps[name]["ports"]]
        if not (cell := next((list(s[1:]) for s in sources if not isinstance(s, int)), None)):
            return None, self.compute(self.steps[name], sources)
        own = (
            k for k, (n, exprs) in enumerate(self.given["emissions"]) if n == name and at(exprs, sizes, cell) == index
        )
        return cell, next(own)

    def kind(self, sizes: Any, cell: Any, marks: Any) -> Any:
        """All that a cell's position decides: its wiring, its senders', which receivers it has, and its outputs."""
        near = [[list(map(way, cell, c["offset"])) for c in self.given["channels"]] for way in (op.add, op.sub)]
        senders = tuple(self.inside(sizes, there) and self.wiring(sizes, there) for there in near[0])
        emitted = [(k, name, at(exprs, sizes, cell)) for k, (name, exprs) in enumerate(self.given["emissions"])]
        emitted = [(k, n, i) for k, n, i in emitted if self.has(n, sizes, i) and self.emitter(n, sizes, i) == (cell, k)]
        outputs = tuple((k, name, self.routes(self.steps[name], sizes, index, cell)) for k, name, index in emitted)
        return senders, self.wiring(sizes, cell), outputs, tuple(self.inside(sizes, c) for c in near[1]), marks

    def situations(self, marks: Any) -> Any:
        """Yield all that can happen in a cell, by induction along the sweep, with what `marks` says of the cell."""
        given, channels, decided = self.given, self.given["channels"], cache(self.decided)
        require(
            given["ticks"] == 1 and not any(p["previous"] for s in self.steps.values() for p in s["ports"]), "ticks"
        )
        require(all(r["shape"] == self.registers[0]["shape"] for r in self.registers), "the registers' shapes differ")
        for c in channels:
            require(sum(map(op.mul, c["offset"], given["direction"])) < 0, "a cell reads a later one")
            shared = repr([given["digits"][k] for k in c["shared"]])
            require(not any(step and f"#{axis}" in shared for axis, step in enumerate(c["offset"])), "a digit moves")
        axes, sent, seen, count = len(given["direction"]), dict[Any, Any](), set[Any](), -1
        kinds = cases(lambda s, cell: self.inside(s, cell) and self.kind(s, cell, marks(s, cell)), given["sizes"], axes)
        while count < (count := len(seen)):
            for digits, senders, wiring, *rest in ((d, *kind) for kind in kinds for d in product(*kind[1][0])):
                keys = [(k, *(digits[d] for d in c["shared"])) for k, c in enumerate(channels)]
                heard = [
                    frozenset(sent.get((key, s), ()) if s else [None]) for key, s in zip(keys, senders, strict=True)
                ]
                for received in product(*heard) if (case := (digits, wiring, *rest, *heard)) not in seen else ():
                    messages, outputs = decided(wiring, rest[0], digits, received)
                    for key, message in compress(zip(keys, messages, strict=True), rest[1]):
                        sent.setdefault((key, wiring), set()).add(message)
                    yield digits, zip(keys, received, messages, rest[1], strict=True), outputs, rest[2]
                seen.add(case)

    def decided(self, wiring: Any, emitted: Any, digits: Any, received: Any) -> Any:
        here, channels = [0] * len(self.given["direction"]), self.given["channels"]
        known: Any = {0: 0, 1: 1} | {(k,): digit for k, digit in enumerate(digits)}
        for c, message in zip(channels, received, strict=True):
            known.update(zip([(name, *c["offset"]) for name in c["registers"]], message or (), strict=False))
        for register, own in zip(self.registers, wiring[1], strict=True):
            known[register["name"], *here] = self.compute(register, map(known.__getitem__, own))
        outputs = {k: self.compute(self.steps[name], map(known.__getitem__, own)) for k, name, own in emitted}
        return [(*(known[n, *here] for n in c["registers"]), *map(len, wiring[0])) for c in channels], outputs
