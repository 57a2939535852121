"""Write an algorithm as a task file."""

import textwrap
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from spacetime.core.notation.arrays import Array, Read
from spacetime.core.notation.expressions import Apply, Const, Expr, Lookup, Symbol, is_infinite
from spacetime.core.notation.wires import Wire
from spacetime.core.space.encodings import Encoding
from spacetime.core.space.lattices import Box
from spacetime.core.space.layouts import Layout
from spacetime.core.space.neighbour_maps import NeighbourMap
from spacetime.core.space.wires import wires_of
from spacetime.core.system.names import python_name
from spacetime.core.tasks import Task
from spacetime.core.types import Ints
from spacetime.layouts.source import layout_arguments
from spacetime.studies.explanation.algorithms import index_names
from spacetime.studies.explanation.wrapping import wrapped

_WIDTH, _MOST_DRAWN = 100, 24
_NOTATION = (
    "Array Box Global Layout NeighbourMap Task VonNeumann Wires load_task lookup maximum minimum "
    "symbols where"
)


class SourceWriter:
    """Writes a task as Python. A user's name is quoted or made an identifier, so is never run."""

    def __init__(self, task: Task, origin: Task | None = None) -> None:
        """`origin` is the task that has the layout, if that exists only as Python."""
        assert task.program is not None
        self.task, self.program, self._origin = task, task.program, origin
        self.taken = {"layout", "sequence", "inf", "wires"}
        self.indices = index_names(task.program)
        self.taken |= set(self.indices)
        self.symbols = {name: self._variable(name) for name in task.signature.sizes}
        self.arrays = {array.name: self._variable(array.name) for array in task.arrays}
        self.tables: dict[str, tuple[str, Ints]] = {}
        self.definitions = {r.name: self._value(r.array) for r in self.program.recurrences}

    def _variable(self, name: str) -> str:
        self.taken.add(variable := python_name(name, self.taken))
        return variable

    def _value(self, array: Array) -> Expr:
        assert array.definition is not None
        return self._result(array.definition.value, array)

    def _result(self, value: Expr, array: Array) -> Expr:
        """Return an array's definition for printing. A constant result is written as its word."""
        words = array.alphabet.letters
        if isinstance(words, tuple) and isinstance(value, Const) and 0 <= value.value < len(words):
            return Symbol(_quoted(words[value.value]))
        if isinstance(value, Apply) and value.name == "where":
            test, *arms = value.args
            return Apply("where", self.spelt(test, array), *(self._result(a, array) for a in arms))
        return self.spelt(value, array)

    def spelt(self, expr: Expr, owner: Array | None = None) -> Expr:
        """Return an expression that prints as the file needs it."""
        args = [self.spelt(arg, owner) for arg in expr.args]
        if isinstance(expr, Symbol):
            return Symbol(self.symbols.get(expr.name, expr.name))
        if isinstance(expr, Read):
            name = self.arrays[expr.array.name] + (".previous" if expr.previous else "")
            return Symbol(f"{name}[{_listed(args) or '()'}]")
        if isinstance(expr, Lookup):
            key = repr(expr.table.tolist())
            if key not in self.tables:
                stem = self.arrays[owner.name] if owner else "a"
                self.tables[key] = self._variable(f"{stem}_table"), expr.table
            shifted = (a - k if k > 0 else a + -k for a, k in zip(args, expr.origin, strict=True))
            return Symbol(f"lookup({self.tables[key][0]}, {_listed(list(shifted))})")
        if isinstance(expr, Apply) and expr.name in ("==", "!="):
            read, value = expr.args
            letters = read.array.alphabet.letters if isinstance(read, Read) else None
            if letters and isinstance(value, Const) and 0 <= value.value < len(letters):
                args[1] = Symbol(_quoted(letters[value.value]))
        if isinstance(expr, Wire):
            return expr.rebuild(args)
        return Apply(expr.name, *args) if isinstance(expr, Apply) else expr

    def source(self, comments: Sequence[str]) -> str:
        task, axes = self.task, max(len(array.shape) for array in self.task.arrays)
        layout = task.encodings[0] if task.encodings else None
        axes = max(axes, len(layout.shape(task.signature.equal_sizes(1))) if layout else 0)
        names = {**self.symbols, **{name: name for name in self.indices[:axes]}}
        declared = f"{', '.join(names.values())} = symbols({_quoted(' '.join(names))})"
        working = [array for array in task.arrays if array not in task.signature.arrays]
        declarations, placed = list(map(self._declaration, task.arrays)), list[str]()
        if layout and wires_of(self.program):
            declarations = [*map(self._declaration, task.signature.arrays), *self._wires(layout)]
            declarations += map(self._declaration, working)
            placed = _call("layout = wires.placing", [self.arrays[a.name] for a in working])
        elif isinstance(layout, Layout) and _is_written_out(layout):
            placed = self._layout(layout, names)
        blocks = [
            [*([declared] if names else []), *declarations],
            [line for name, table in self.tables.values() for line in _table_lines(name, table)],
            [*self._diagram(), *dict.fromkeys(self.statements().values())],
            placed,
            self._task(layout.name if layout and placed else None),
        ]
        body = "\n\n".join("\n".join(block) for block in blocks if block)
        used = [name for name in _NOTATION.split() if f"{name}(" in body]
        used = ["Alphabet", *used] if "Alphabet.integers(" in body else used
        imports = [f"from spacetime import {', '.join(used)}"]
        if any(is_infinite(node) for r in self.program.recurrences for node in r.body.walk()):
            imports[:0] = ["from math import inf", ""]
        if not (layout and placed) or layout.name != "sequence":
            imports.append("from spacetime.encodings.sequence import sequence")
        head = [line for comment in comments for line in comment_lines(comment)]
        return "\n".join([*head, "", *imports, "", body, ""])

    def _declaration(self, array: Array) -> str:
        letters, values = array.alphabet.letters, array.alphabet.drawn
        shown = str(len(values)) if values == range(len(values)) else repr(values)
        if not array.alphabet.is_finite:
            shown = "int" if array.alphabet.least is None else "Alphabet.integers(0)"
        if letters:
            words = f"[{', '.join(map(_quoted, letters))}]"
            shown = _quoted(letters) if isinstance(letters, str) else words
        parts = [_quoted(array.name), shown, *(str(self.spelt(length)) for length in array.shape)]
        return f"{self.arrays[array.name]} = Array({', '.join(parts)})"

    def _target(self, array: Array) -> str:
        index = (
            "0" if str(n) == "1" else k for k, n in zip(self.indices, array.shape, strict=False)
        )
        return f"{self.arrays[array.name]}[{', '.join(index) or '()'}]"

    def statements(self) -> dict[str, str]:
        """Return the statement that defines each array. A quotient shares its remainder's."""
        arrays, values = {r.name: r.array for r in self.program.recurrences}, self.definitions
        parts = {n: (v.name, _listed(v.args)) for n, v in values.items() if isinstance(v, Apply)}
        remainders = {args: name for name, (operation, args) in parts.items() if operation == "%"}
        pairs = {
            name: remainders.pop(args)
            for name, (operation, args) in parts.items()
            if operation == "//" and args in remainders
        }
        found = {}
        for name, array in arrays.items():
            if name in pairs:
                targets = f"{self._target(array)}, {self._target(arrays[pairs[name]])}"
                found[name] = found[pairs[name]] = f"{targets} = divmod({parts[name][1]})"
            elif name not in pairs.values():
                found[name] = "\n".join(wrapped(values[name], f"{self._target(array)} = "))
        return found

    def _diagram(self) -> Iterator[str]:
        """Yield a state diagram, for a table over a state and one input."""
        for register in self.program.registers:
            reads = [port.read for port in register.ports if port.read is not None]
            own = [read.array is register.array for read in reads]
            if not isinstance(register.body, Lookup) or own != [True, False] or register.ports[2:]:
                continue
            if len(table := register.body.table) > _MOST_DRAWN:
                continue
            values = range(register.body.origin[1], register.body.origin[1] + table.shape[1])
            symbols = list(reads[1].array.alphabet.letters or map(str, values))
            yield f"# The moves of {self.arrays[register.name]}, which starts at 0:"
            for state, row in enumerate(table.tolist()):
                moves = defaultdict[int, list[str]](list)
                for symbol, following in zip(symbols, row, strict=False):
                    moves[following].append(symbol if symbol.isalnum() else ascii(symbol))
                arrows = (f"{','.join(some)}->{following}" for following, some in moves.items())
                yield from comment_lines(f"{state}: {'  '.join(arrows)}", "#   ")

    def _layout(self, layout: Layout, names: dict[str, str]) -> list[str]:
        self.task.variables = {variable: Symbol(name) for name, variable in names.items()}
        self.task.variables |= {self.arrays[array.name]: array for array in self.task.arrays}
        return _call("layout = Layout", layout_arguments(self.task, layout))

    def _sides(self) -> list[str]:
        sides = self.task.signature.inputs, self.task.signature.outputs
        return [f"[{', '.join(self.arrays[array.name] for array in side)}]" for side in sides]

    def _wires(self, layout: Encoding) -> list[str]:
        origin = self._origin
        source = str(origin.file or origin.name) if origin else "task.py"
        settings = f", **{origin.settings!r}" if origin and origin.settings else ""
        given = f"load_task({_quoted(source)}{settings}).encoding({_quoted(layout.name)})"
        return _call("wires = Wires", [*self._sides(), given])

    def _task(self, layout: str | None) -> list[str]:
        signature, (inputs, outputs) = self.task.signature, self._sides()
        encodings = [] if layout == "sequence" else [f"sequence({inputs}, {outputs})"]
        encodings += [] if layout is None else ["layout"]
        parts = [inputs, outputs, "solve=None", f"encodings=[{', '.join(encodings)}]"]
        if self.task.steps is not None:
            parts.append(f"steps={self.spelt(self.task.steps)}")
        styles = {name: style for name, style in signature.styles.items() if style != "symbols"}
        if list(styles.values()) == ["number"] * len(signature.arrays):
            parts.append('show="number"')
        elif styles:
            parts.append(
                f"show={{{', '.join(f'{_quoted(k)}: {_quoted(v)}' for k, v in styles.items())}}}"
            )
        return _call("task = Task", parts)


def _is_written_out(layout: Layout) -> bool:
    """Return whether the lattice and the adjacency can be stated without the user's classes."""
    is_formulas = isinstance(layout.spacetime.adjacency, NeighbourMap)
    return isinstance(layout.lattice, Box) and (is_formulas or layout.spacetime.is_plain)


def _listed(parts: Sequence[Expr]) -> str:
    return ", ".join(map(str, parts))


def _quoted(text: str) -> str:
    literal = repr(text)
    return f'"{literal[1:-1]}"' if '"' not in text else literal


def comment_lines(text: str, start: str = "# ") -> list[str]:
    printable = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
    return textwrap.wrap(printable, _WIDTH, initial_indent=start, subsequent_indent=start)


def _call(head: str, parts: Sequence[str]) -> list[str]:
    line = f"{head}({', '.join(parts)})"
    return [line] if len(line) <= _WIDTH else [f"{head}(", *(f"    {part}," for part in parts), ")"]


def _table_lines(name: str, table: Ints) -> list[str]:
    if len(line := f"{name} = {table.tolist()}") <= _WIDTH:
        return [line]
    rows = [f"{row}," for row in table.tolist()]
    rows = rows if np.ndim(table) > 1 else [" ".join(rows)]
    indents = {"initial_indent": " " * 4, "subsequent_indent": " " * 4}
    return [f"{name} = [", *(textwrap.fill(row, _WIDTH, **indents) for row in rows), "]"]  # type: ignore[arg-type]
