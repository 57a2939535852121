"""Two rules share one sweep. Their outputs, which are listed in pairs, agree in every situation."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from spacetime.proofs.checker.fields import Untrusted, quoted, require
from spacetime.proofs.checker.positions import Point, SizeValues, cases
from spacetime.proofs.checker.rules import ArrayElement, DefinedArray, PlainRule
from spacetime.proofs.checker.running import extent_of, run_rule
from spacetime.proofs.checker.sweeps import PlainSweep

LABELS = ("the other's ", "the recurrences' ")
"""One of these starts the name of each array that the second rule defines."""


def two_rules(given: Untrusted, both: PlainRule) -> tuple[PlainRule, PlainRule, str]:
    """Return the first rule, the second, and the second's label."""
    given["outputs"].require(len(both.outputs) % 2 == 0, "must come in pairs")
    name = both.outputs[1].name
    fault = "speaks of a pattern, but the certificate states none, so none can be checked"
    given["outputs"].items()[1].require(not name.startswith("the pattern's "), fault)
    label = name.removesuffix(both.outputs[0].name)
    given["outputs"].require(label in LABELS, "must pair each output with the second rule's")
    for ours, theirs in zip(both.outputs[::2], both.outputs[1::2], strict=True):
        is_paired = theirs.name == label + ours.name and not ours.name.startswith(label)
        given["outputs"].require(is_paired, "must pair each output with the second rule's")
    first, second = (
        replace(
            both,
            registers=tuple(r for r in both.registers if r.name.startswith(label) == is_second),
            outputs=both.outputs[is_second::2],
        )
        for is_second in (False, True)
    )
    for rule in (first, second):
        for array in rule.defined.values():
            is_apart = all(port.array is None or port.array in rule.arrays for port in array.ports)
            require(is_apart, f"{quoted(array.name)} reads the other rule")
    return first, second, label


def prove_pairs_equal(sweep: PlainSweep, *, also_empty: bool) -> None:
    """`also_empty` adds the case in which every size is 0, by running it."""
    rule, twins = sweep.rule, set[tuple[int, int]]()
    for pair in zip(rule.outputs[::2], rule.outputs[1::2], strict=True):
        require(pair[0].shape == pair[1].shape, "the outputs' shapes differ")
        twins.update(cases(partial(_twins, sweep, pair), rule.least, len(pair[0].shape)))
    for now in sweep.situations(lambda sizes, cell: None):
        for ours, theirs in twins:
            if ours in now.outputs and theirs in now.outputs:
                require(now.outputs[ours] == now.outputs[theirs], "the outputs may differ")
    if also_empty:
        zeros = dict.fromkeys(rule.least, 0)
        is_empty = all(0 in extent_of(array, zeros) for array in rule.inputs)
        require(is_empty, "the input is not empty where the sizes are 0")
        answers = list(run_rule(rule, zeros, {}).values())
        require(answers[::2] == answers[1::2], "the outputs differ on the empty input")


def _twins(
    sweep: PlainSweep, pair: Sequence[DefinedArray], sizes: SizeValues, index: Point
) -> tuple[int, int] | None:
    """Return the emissions that give this element of two outputs, which must share a cell."""
    if not sweep.rule.has(pair[0].name, sizes, index):
        return None
    ours, theirs = (sweep.emitter(ArrayElement(output.name, index), sizes) for output in pair)
    if isinstance(ours, int) or isinstance(theirs, int):
        require(ours == theirs, "the outputs may differ where one is constant")
        return None
    require(ours[0] == theirs[0], "the outputs are read from different cells")
    return ours[1], theirs[1]
