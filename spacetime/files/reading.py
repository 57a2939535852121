"""Turn a model file's records into programs and layouts. All are checked, and none is run."""

from spacetime.automata.rules import Weights
from spacetime.core import limits
from spacetime.core.errors import SpacetimeError
from spacetime.core.notation.alphabets import Alphabet
from spacetime.core.notation.arrays import Array, Read, is_one_symbol, positions
from spacetime.core.notation.domains import Domain
from spacetime.core.notation.expressions import Apply, Const, Expr, Lookup, Symbol
from spacetime.core.notation.operations import ASSOCIATIVE, OPERATIONS
from spacetime.core.notation.programs import Program, check_symbols
from spacetime.core.notation.recurrences import Port, Recurrence, check_magnitude
from spacetime.core.notation.signatures import Signature
from spacetime.core.notation.wires import Wire
from spacetime.core.space.adjacency import Adjacency, Global, Offsets
from spacetime.core.space.lattices import Box
from spacetime.core.space.layouts import Layout
from spacetime.core.space.neighbour_maps import NeighbourMap
from spacetime.core.space.wires import Wires
from spacetime.files import schema
from spacetime.graphs.matrices import matrix_signature
from spacetime.graphs.rules import GraphRule, NodeRegister, Over


def _require(condition: object, fault: str) -> None:
    if not condition:
        raise SpacetimeError(fault)


class Reader:
    def __init__(self, record: schema.ModelRecord, tensors: Weights) -> None:
        self.tensors, self.arrays = tensors, dict[str, Array]()
        inputs, outputs = (
            [self.array(a) for a in side] for side in (record.inputs, record.outputs)
        )
        self.signature = Signature(inputs, outputs, record.show)
        self._wires = Wires(inputs, outputs, None)
        self._wires.digest = record.wiring
        self.signature.template = template = record.template
        if template:
            is_named = template.prompt.names == [array.name for array in inputs]
            _require(is_named and len(outputs) == 1, "the template is not of these arrays")
        is_judged = bool(template and template.verdicts)
        _require(is_judged == bool(record.judge), "the template is not of this kind of model")

    def word_signature(self, record: schema.WordRecord) -> Signature:
        """Return a judge's own signature."""
        word, answer = self.array(record.word), self.array(record.answer)
        assert self.signature.template is not None
        verdicts, values = self.signature.template.verdicts, answer.alphabet.drawn
        is_known = verdicts and verdicts.member in values and verdicts.other in values
        _require(is_known and is_one_symbol(answer), "a verdict is malformed")
        return Signature([word], [answer], record.show)

    def expr(self, terms: schema.Postfix) -> Expr:
        stack: list[Expr] = []

        def take(count: int) -> list[Expr]:
            _require(0 <= count <= len(stack), "an expression lacks an argument")
            return [stack.pop() for _ in range(count)][::-1]

        for term in terms:
            if term[0] == "const":
                stack.append(Const(term[1]))
            elif term[0] == "symbol":
                stack.append(Symbol(term[1]))
            elif term[0] == "apply":
                is_chain = term[1] in ASSOCIATIVE and term[2] > 1
                _require(
                    is_chain or OPERATIONS[term[1]].arity == term[2], "an operation is malformed"
                )
                stack.append(Apply(term[1], *take(term[2])))
            elif term[0] == "read":
                array = self.arrays[term[1]]
                stack.append(Read(array, tuple(take(len(array.shape))), previous=term[2]))
            elif term[0] == "over":
                stack.append(Over(term[1], term[2], *take(1)))
            elif term[0] == "wire":
                stack.append(Wire(self._wires, term[1], *take(term[2])))
            else:
                table = self.tensors[term[1]]
                is_sound = table.dtype.kind in "iu" and table.size and table.ndim == len(term[2])
                _require(is_sound, "a table is malformed")
                stack.append(Lookup(table, term[2], *take(table.ndim)))
        (expr,) = stack
        return expr

    def array(self, record: schema.ArrayRecord) -> Array:
        if isinstance(stored := record.values, schema.IntegersRecord):
            values = Alphabet.integers(stored.least, range(*stored.drawn))
        else:
            values = Alphabet.of(range(*stored) if isinstance(stored, tuple) else stored)
        self.arrays[record.name] = Array(record.name, values, *map(self.expr, record.shape))
        self.arrays[record.name].line = None
        return self.arrays[record.name]

    def recurrence(self, record: schema.RecurrenceRecord) -> Recurrence:
        ports = tuple(Port(self.expr(source), self.expr(guard)) for source, guard in record.ports)
        array, host = self.arrays[record.array], record.host and self.arrays[record.host]
        made = Recurrence(
            array, tuple(record.indices), ports, self.expr(record.body), host=host or None
        )
        bits = [p.guard for p in ports] + [p.source for p in ports if p.is_marker]
        _require(all(bit.is_bit() for bit in positions(bits, "a marker")), "a marker is not a bit")
        _require(
            len(set(made.indices)) == len(made.indices) == len(array.shape), "indices are malformed"
        )
        _require(
            not any(isinstance(node, Read) for node in made.body.walk()), "a rule is malformed"
        )
        check_symbols(made, self.signature.sizes)
        check_magnitude(made)
        return made

    def domain(self, record: schema.DomainRecord) -> Domain:
        made = Domain(self.array(record.verdict), record.description)
        signature = made.signature(self.signature.inputs, self.signature.styles)
        program, small = self.program(record.program, signature), signature.equal_sizes(2)
        work = program.element_count(small) * program.step_count(small)
        limits.require(work, limits.ELEMENTS, "steps in its domain")
        return made.run_by(program)

    def program(self, record: schema.ProgramRecord, signature: Signature | None = None) -> Program:
        signature = signature or self.signature
        self.arrays = {array.name: array for array in signature.arrays}
        for array in record.arrays:
            _require(array.name not in self.arrays, "two arrays share a name")
            self.array(array)
        program = Program(
            signature,
            tuple(map(self.recurrence, record.registers)),
            tuple(map(self.recurrence, record.readouts)),
            None if record.steps is None else positions([self.expr(record.steps)], "steps")[0],
            record.must_settle,
        )
        defined = sorted(array.name for array in program.arrays)
        _require(defined == sorted(self.arrays), "an array is not defined exactly once")
        wiring = {readout.name for readout in program.readouts}
        reads = {read.array.name for r in program.recurrences for read in r.reads}
        _require(
            not wiring & reads and all(r.only_selects() for r in program.readouts),
            "a readout computes",
        )
        return program

    def graph_rule(self, record: schema.GraphRuleRecord) -> GraphRule:
        is_same = matrix_signature(record.signature).difference(self.signature) is None
        _require(is_same and len(record.signature.names("graph")) == 1, "the graph is malformed")
        registers = (
            NodeRegister(name, *map(self.expr, parts)) for name, *parts in record.registers
        )
        return GraphRule(record.signature, tuple(registers), self.expr(record.answer))

    def layout(self, name: str, record: schema.LayoutRecord) -> Layout:
        """Return a layout of the arrays of the program that was read last."""
        placements = []
        for terms, cell in record.placements:
            if not isinstance(read := self.expr(terms), Read):
                raise SpacetimeError("a placement is malformed")
            placements.append(read.at(*map(self.expr, cell)))
        box = Box(*map(self.expr, record.lengths), wrap=record.wrap)
        adjacency: Adjacency = Global() if record.adjacency is None else Offsets(record.adjacency)
        if record.neighbours:
            adjacency = NeighbourMap(*(tuple(map(self.expr, cell)) for cell in record.neighbours))
        return Layout(name, box, *placements, adjacency=adjacency)
