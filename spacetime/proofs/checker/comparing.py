"""Show that a certificate's rule is the one in a model's file.

The digest cannot show that, since anyone can write any digest into a certificate.
"""

from dataclasses import replace
from functools import partial

from spacetime.proofs.checker.fields import quoted, require
from spacetime.proofs.checker.formulas import Term, at, axis_names
from spacetime.proofs.checker.positions import Point, SizeValues, is_always
from spacetime.proofs.checker.rules import DefinedArray, PlainArray, PlainPort, PlainRule
from spacetime.proofs.checker.stored import StoredModel
from spacetime.proofs.checker.theorems import Theorem


def require_model_of(theorem: Theorem, model: StoredModel) -> None:
    """Require the theorem to be about this model, and to read its values as the model does."""
    require_automaton(theorem.rule, model)
    for name in sorted(theorem.numbers):
        is_number = model.record["show"][name].text() == "number"
        require(is_number, f"the model does not show {quoted(name)} as a number")
    if theorem.letters is not None:
        require(theorem.letters == model.letters(), "the model's word has other letters")


def require_automaton(rule: PlainRule, model: StoredModel, label: str = "") -> None:
    require(model.record["projected_from"].content, "the model has no tables that stand for it")
    require_same_rule(rule, model.rule("automaton"), label)


def require_same_rule(rule: PlainRule, stored: PlainRule, label: str = "") -> None:
    """Require the same arrays, the same reads at every size, and the same value on every window."""
    stored = _named_like(rule, stored, label)
    for ours, theirs in ((rule.inputs, stored.inputs), (rule.outputs, stored.outputs)):
        are_alike = {array.name for array in ours} == {array.name for array in theirs}
        require(are_alike, "the file's rule has other inputs or outputs")
    require(rule.arrays.keys() == stored.arrays.keys(), "the file's rule has other registers")
    require(_always_equal(rule, (rule.ticks,), (stored.ticks,)), "the file's rule has other ticks")
    for name, array in rule.arrays.items():
        is_alike = _is_declared_alike(rule, array, stored.arrays[name])
        require(is_alike, f"in the file, {quoted(name)} has other values or another shape")
    for name, own in rule.defined.items():
        other = stored.defined[name]
        require(_reads_alike(rule, own, other), f"in the file, {quoted(name)} has other ports")
        agrees = own.body == other.body or all(
            own.evaluate(window) == other.evaluate(window) for window in rule.windows(own)
        )
        require(agrees, f"in the file, {quoted(name)} has another value on some window")


def _named_like(rule: PlainRule, stored: PlainRule, label: str) -> PlainRule:
    """Return the stored rule with the certificate's names.

    A certificate may compute an output y as a register y', of which y is then a copy.
    """
    names = {name: label + name for name in stored.defined}
    copied = [own for own in stored.outputs if f"{label}{own.name}'" in rule.defined]
    names |= {own.name: f"{label}{own.name}'" for own in copied}

    def renamed(array: DefinedArray) -> DefinedArray:
        ports = (replace(p, array=names[p.array]) if p.array in names else p for p in array.ports)
        return replace(array, name=names[array.name], ports=tuple(ports))

    def output(array: DefinedArray) -> DefinedArray:
        if array not in copied:
            return renamed(array)
        port = PlainPort(names[array.name], tuple(axis_names(len(array.shape))))
        return replace(array, name=label + array.name, ports=(port,), body="w0")

    registers = tuple(map(renamed, (*stored.registers, *copied)))
    named = replace(stored, registers=registers, outputs=tuple(map(output, stored.outputs)))
    is_apart = len(named.arrays) == len(named.inputs) + len(registers) + len(named.outputs)
    require(is_apart, "the file's arrays cannot be told apart by their names")
    return named


def _always_equal(rule: PlainRule, ours: tuple[Term, ...], theirs: tuple[Term, ...]) -> bool:
    every = dict.fromkeys(rule.least, 0)
    return is_always(lambda sizes, _: at(ours, sizes) == at(theirs, sizes), every, 0)


def _is_declared_alike(rule: PlainRule, ours: PlainArray, theirs: PlainArray) -> bool:
    return ours.values == theirs.values and _always_equal(rule, ours.shape, theirs.shape)


def _reads_alike(rule: PlainRule, ours: DefinedArray, theirs: DefinedArray) -> bool:
    def is_alike(port: PlainPort, other: PlainPort, sizes: SizeValues, point: Point) -> bool:
        return rule.source(port, sizes, point) == rule.source(other, sizes, point)

    every = dict.fromkeys(rule.least, 0)
    return len(ours.ports) == len(theirs.ports) and all(
        (port.array, port.previous) == (other.array, other.previous)
        and (port == other or is_always(partial(is_alike, port, other), every, len(ours.shape)))
        for port, other in zip(ours.ports, theirs.ports, strict=True)
    )
