"""A rule defines arrays. Each element is a `body` of the values at its `ports`, which are 0 outside an array or
where a guard fails. An expression is a number, a name or [operation, arguments...]."""

import operator as op
from functools import reduce
from itertools import product
from typing import Any

OPERATIONS: dict[str, Any] = {"+": op.add, "-": op.sub, "*": op.mul, "&": op.and_, "|": op.or_, "^": op.xor}
OPERATIONS |= {"<": op.lt, "<=": op.le, ">": op.gt, ">=": op.ge, "==": op.eq, "!=": op.ne, "minimum": min}
OPERATIONS |= {"maximum": max, "//": lambda a, b: b and a // b, "%": lambda a, b: b and a % b}
OPERATIONS["entry"] = lambda table, k: table[k] if table and 0 <= k < len(table) else 0


def require(condition: Any, fault: str) -> None:
    if not condition:
        raise ValueError(fault)


def value(expr: Any, names: Any) -> Any:
    if not isinstance(expr, list):
        return names[expr] if isinstance(expr, str) else expr["table"] if isinstance(expr, dict) else op.index(expr)
    if expr[0] == "where":
        return value(expr[2] if value(expr[1], names) else expr[3], names)
    return reduce(OPERATIONS[expr[0]], [value(part, names) for part in expr[1:]]) + 0


def at(exprs: Any, sizes: Any, point: Any = ()) -> Any:
    return [value(expr, sizes | {f"#{axis}": k for axis, k in enumerate(point)}) for expr in exprs]


class PlainRule:
    def __init__(self, given: Any) -> None:
        self.given, self.registers, self.outputs = given, given["registers"], given["outputs"]
        self.steps = {step["name"]: step for step in self.registers + self.outputs}
        self.arrays = {array["name"]: array for array in given["inputs"]} | self.steps
        require(len(self.arrays) == len(given["inputs"] + self.registers + self.outputs), "two arrays share a name")

    def has(self, name: str, sizes: Any, index: Any) -> bool:
        return all(0 <= k < length for k, length in zip(index, at(self.arrays[name]["shape"], sizes), strict=True))

    def source(self, port: Any, sizes: Any, point: Any) -> Any:
        """A port's value, if its position decides that, or else the array and the index that it reads."""
        if not (holds := bool(at([port["guard"]], sizes, point)[0])) or not port["array"]:
            return int(holds)
        return self.has(port["array"], sizes, index := at(port["index"], sizes, point)) and (port["array"], *index)

    def compute(self, step: Any, window: Any) -> Any:
        result = value(step["body"], {f"w{k}": read for k, read in enumerate(window)})
        require(result in range(*step["values"]), "a value leaves its range")
        return result

    def run(self, sizes: Any, last: Any) -> Any:
        """From the inputs by (name, *index) to the outputs. An element waits for those that it reads."""
        every = [(n, *k) for n, step in self.steps.items() for k in product(*map(range, at(step["shape"], sizes)))]
        inputs, last = last, {}
        for _ in range(at([self.given["ticks"]], sizes)[0]):
            now, pending = dict(inputs), every[::-1]
            while pending:
                step = self.steps[pending[-1][0]]
                reads = [(self.source(port, sizes, pending[-1][1:]), port["previous"]) for port in step["ports"]]
                window = [r if isinstance(r, int) else last.get(r, 0) if old else now.get(r) for r, old in reads]
                if None in window:
                    pending.append(reads[window.index(None)][0])
                else:
                    now[pending.pop()] = self.compute(step, window)
            last = now
        return {step["name"]: [last.get(key, 0) for key in every if key[0] == step["name"]] for step in self.outputs}
