"""Write a model as records and tensors."""

import hashlib
import json
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import safetensors.numpy

from spacetime.automata.rules import Weights
from spacetime.core.errors import UndefinedError
from spacetime.core.notation.arrays import Array, Read
from spacetime.core.notation.domains import Domain
from spacetime.core.notation.expressions import Apply, Const, Expr, Lookup, Symbol
from spacetime.core.notation.programs import Program
from spacetime.core.notation.recurrences import Recurrence
from spacetime.core.notation.signatures import Signature, flatten
from spacetime.core.notation.wires import Wire
from spacetime.core.sampling import uniform_problem
from spacetime.core.space.encodings import Encoding
from spacetime.core.space.lattices import Box
from spacetime.core.space.layouts import Layout
from spacetime.core.space.neighbour_maps import as_formulas
from spacetime.core.space.wires import wiring_digest
from spacetime.core.system.atomic import write_atomically
from spacetime.core.system.digests import canonical_json
from spacetime.core.system.overwriting import FileKind, check_replaceable, first_bytes
from spacetime.files import schema
from spacetime.files.integrity import projection_digest, with_digests
from spacetime.graphs.models import ENCODING, GraphModel
from spacetime.graphs.rules import GraphRule, Over
from spacetime.supervision.checkpoints import UNSAVED, discard_checkpoint
from spacetime.training.judges import Judge
from spacetime.training.models import AutomatonModel, Model, Network

_EXAMPLE_SIZES = (1, 2, 3)
_HEADER = re.compile(rb'"__metadata__": ?\{ ?"spacetime":')
MODEL = FileKind("a model file", lambda path: _HEADER.match(first_bytes(path), 9))
FILE_DIGESTS = WeakKeyDictionary[Model, str]()
"""The SHA-256 of the file that a model was loaded from, until the model is saved again."""


def save_model(model: Model, path: str | Path, *, force: bool = False) -> None:
    """Write one safetensors file, atomically, and then delete the run's checkpoint.

    It replaces a model file, and any other kind of file only if `force` is given.

    >>> save_model(train("parity", learner="exact"), "parity.model")
    """
    checkpoint = UNSAVED.get(model)
    is_checkpoint = checkpoint is not None and checkpoint == Path(path).absolute()
    check_replaceable(path, MODEL, force=force or is_checkpoint)
    write_atomically(path, _model_to_bytes(model))
    FILE_DIGESTS.pop(model, None)
    if checkpoint:
        discard_checkpoint(UNSAVED.pop(model))


def model_digest(model: Model) -> str:
    """Return the SHA-256 of the file that the model came from, or else of the one it would make.

    The two differ for a file of an older format, which is not written again byte for byte.
    """
    return FILE_DIGESTS.get(model) or hashlib.sha256(_model_to_bytes(model)).hexdigest()


def _model_to_bytes(model: Model) -> bytes:
    whole, model = (model.signature, model.automaton) if isinstance(model, Judge) else (None, model)
    signature, tensors = model.signature, Weights()
    task, rule = (_RecordWriter(prefix, tensors, signature.sizes) for prefix in ("task.", "rule."))
    rng, examples = np.random.default_rng(0), []
    for sizes in map(signature.equal_sizes, _EXAMPLE_SIZES):
        problem = uniform_problem(signature, sizes, rng)
        with suppress(UndefinedError):
            outputs = flatten(model.answers([problem])[0]).tolist()
            examples.append(
                schema.Example(sizes=sizes, inputs=problem.flat.tolist(), outputs=outputs)
            )
    own: dict[str, Any]
    if isinstance(model, AutomatonModel):
        substrate, recurrences = model.substrate, model.recurrences
        own = {
            "automaton": rule.program(substrate.program),
            "encoding": substrate.encoding_name,
            "layout": task.layout(substrate.encoding, substrate.program.arrays),
            "placement": recurrences and task.layout(model.placement, recurrences.arrays),
            "offsets": list(substrate.offsets),
            "wiring": wiring_digest(substrate.program),
            "links": list(substrate.links),
            "projected_from": projection_digest(model.weights) if model.rule else None,
        }
    elif isinstance(model, GraphModel):
        own = {"graph_rule": rule.graph_rule(model.rule), "encoding": ENCODING, "layout": None}
    else:
        assert isinstance(model, Network)
        layout = task.layout(model.encoding, signature.arrays)
        own = {"encoding": model.encoding_name, "layout": layout}
    record = schema.ModelRecord(
        format=schema.FORMAT,
        origin=model.origin,
        training=model.training,
        inputs=list(map(task.array, signature.inputs)),
        outputs=list(map(task.array, signature.outputs)),
        show=signature.styles,
        template=signature.template,
        judge=task.word(whole) if whole else None,
        recurrences=task.program(model.recurrences) if model.recurrences else None,
        domain=task.domain(signature.domain) if isinstance(signature.domain, Domain) else None,
        **own,
        structure=model.structure,
        examples=examples,
    )
    tensors |= {schema.NET + name: np.asarray(w, order="C") for name, w in model.weights.items()}
    # The same seed must give the same bytes, so no time is stored. The encoding is stored above.
    fields = record.model_dump(mode="json", exclude={"training": {"seconds", "encoding"}})
    stored = json.loads(canonical_json(fields))
    metadata = canonical_json(with_digests(stored, tensors))
    return safetensors.numpy.save(tensors, {schema.KEY: metadata})


class _RecordWriter:
    def __init__(self, prefix: str, tensors: Weights, sizes: Sequence[str]) -> None:
        self.prefix, self.tensors, self.sizes = prefix, tensors, sizes

    def expr(self, expr: Expr) -> schema.Postfix:
        terms = [term for arg in expr.args for term in self.expr(arg)]
        if isinstance(expr, Const):
            return [("const", expr.value)]
        if isinstance(expr, Symbol):
            return [("symbol", expr.name)]
        if isinstance(expr, Apply):
            return [*terms, ("apply", expr.name, len(expr.args))]
        if isinstance(expr, Read):
            return [*terms, ("read", expr.array.name, expr.previous)]
        if isinstance(expr, Over):
            return [*terms, ("over", expr.reduction, expr.over)]
        if isinstance(expr, Wire):
            return [*terms, ("wire", expr.question, len(expr.args))]
        assert isinstance(expr, Lookup)
        name = f"{self.prefix}{sum(key.startswith(self.prefix) for key in self.tensors)}"
        self.tensors[name] = np.ascontiguousarray(expr.table)
        return [*terms, ("lookup", name, list(expr.origin))]

    def array(self, array: Array) -> schema.ArrayRecord:
        alphabet, letters = array.alphabet, array.alphabet.letters
        drawn = alphabet.drawn.start, alphabet.drawn.stop, alphabet.drawn.step
        spelling = list(letters) if isinstance(letters, tuple) else letters
        integers = schema.IntegersRecord(least=None if alphabet.least is None else 0, drawn=drawn)
        return schema.ArrayRecord(
            name=array.name,
            values=(spelling or drawn) if alphabet.is_finite else integers,
            shape=list(map(self.expr, array.shape)),
        )

    def word(self, signature: Signature) -> schema.WordRecord:
        word, answer = map(self.array, signature.arrays)
        return schema.WordRecord(word=word, answer=answer, show=signature.styles)

    def recurrence(self, recurrence: Recurrence) -> schema.RecurrenceRecord:
        return schema.RecurrenceRecord(
            array=recurrence.name,
            indices=list(recurrence.indices),
            ports=[(self.expr(port.source), self.expr(port.guard)) for port in recurrence.ports],
            body=self.expr(recurrence.body),
            host=recurrence.host.name if recurrence.host else None,
        )

    def program(self, program: Program) -> schema.ProgramRecord:
        shared = {array.name for array in program.signature.arrays}
        return schema.ProgramRecord(
            arrays=[self.array(array) for array in program.arrays if array.name not in shared],
            registers=list(map(self.recurrence, program.registers)),
            readouts=list(map(self.recurrence, program.readouts)),
            steps=None if program.steps is None else self.expr(program.steps),
            must_settle=program.must_settle,
        )

    def domain(self, domain: Domain) -> schema.DomainRecord:
        return schema.DomainRecord(
            description=domain.description,
            verdict=self.array(domain.verdict),
            program=self.program(domain.program),
        )

    def graph_rule(self, rule: GraphRule) -> schema.GraphRuleRecord:
        return schema.GraphRuleRecord(
            signature=rule.signature,
            registers=[(r.name, self.expr(r.step), self.expr(r.start)) for r in rule.registers],
            answer=self.expr(rule.answer),
        )

    def layout(
        self, encoding: Encoding | None, arrays: Sequence[Array]
    ) -> schema.LayoutRecord | None:
        if not isinstance(encoding, Layout) or not isinstance(box := encoding.lattice, Box):
            return None
        offsets, neighbours = None, None
        if not encoding.spacetime.is_mapped:
            offsets = encoding.spacetime.adjacency.offsets(len(box.lengths))
        elif found := as_formulas(encoding.spacetime, self.sizes):
            neighbours = [list(map(self.expr, cell)) for cell in (found.cell, *found.formulas)]
        else:
            return None
        return schema.LayoutRecord(
            lengths=list(map(self.expr, box.lengths)),
            wrap=list(box.wrap),
            adjacency=None if offsets is None else [tuple(map(int, o)) for o in offsets],
            neighbours=neighbours,
            placements=[
                (self.expr(placement.read), list(map(self.expr, placement.cell)))
                for array in arrays
                for placement in encoding.placements_of(array)
            ],
        )
