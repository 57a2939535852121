"""Prove that a chain of cells accepts just the words that match a pattern.

The checker builds the pattern's automaton itself, lays it along the same cells as a second rule,
and shows that the two give the same verdict.
"""

from dataclasses import replace

from spacetime.proofs.checker.equality import prove_pairs_equal
from spacetime.proofs.checker.fields import Untrusted, require
from spacetime.proofs.checker.formulas import Applied, TableEntry, Term, at
from spacetime.proofs.checker.matching import Acceptor, pattern_to_acceptor
from spacetime.proofs.checker.positions import Point, SizeValues, cases, constant, is_always
from spacetime.proofs.checker.rules import DefinedArray, PlainPort
from spacetime.proofs.checker.sweeps import Indexed, PlainChannel, PlainSweep

PATTERN_FIELDS = ("pattern", "letters")
LONGEST_PATTERN = 100_000
STATE, VERDICT = "the pattern's state", "the pattern's verdict"


def prove_pattern(
    given: Untrusted, sweep: PlainSweep, *, also_empty: bool
) -> tuple[str, tuple[str, ...]]:
    """Return the statement that was proved, and the letters that the word's values stand for."""
    rule, word, verdict = sweep.rule, sweep.rule.inputs[0], sweep.rule.outputs[0]
    given["inputs"].require(len(rule.inputs) == len(word.shape) == 1, "must be one word")
    is_verdict = verdict.shape == (1,) and verdict.values == range(2)
    given["outputs"].require(len(rule.outputs) == 1 and is_verdict, "must be one bit")
    require(rule.arrays.keys().isdisjoint([STATE, VERDICT]), "an array has a name that is reserved")
    pattern = given["pattern"].text(LONGEST_PATTERN)
    letters = tuple(item.text(1) for item in given["letters"].items(len(word.values), "value"))
    given["letters"].require(all(letters), "has an empty letter")
    given["letters"].require_distinct(letters, "a letter")

    is_chain = sweep.axes == len(sweep.digits) == 1 and len(sweep.channels) <= 1
    require(is_chain, "the rule is not a chain of cells with one symbol each")
    channel = sweep.channels[0] if sweep.channels else PlainChannel((-1,), (), ())
    require(channel.offset in ((1,), (-1,)), "a cell of the chain does not read its neighbour")
    acceptor = pattern_to_acceptor(pattern, letters)
    if _word_slope(sweep) == channel.offset[0]:
        acceptor = acceptor.backwards()
    prove_pairs_equal(_beside(sweep, channel, acceptor), also_empty=also_empty)
    statement = (
        f"the output is 1 just where re.fullmatch({pattern!a}, word) matches, "
        f"the word's values being the letters {list(letters)!a} in order"
    )
    return statement, letters


def _word_slope(sweep: PlainSweep) -> int:
    """Return 1 if the cells hold the whole word in order, and -1 if they hold it reversed."""
    (digit,), least = sweep.digits, sweep.rule.least

    def slope_at(sizes: SizeValues, cell: Point) -> int:
        (here,), (beside,) = at(digit.index, sizes, cell), at(digit.index, sizes, (cell[0] + 1,))
        return constant(beside - here, "the step from one symbol to the next")

    slopes = cases(slope_at, least, 1)
    require(slopes in ([1], [-1]), "the cells do not hold the word's symbols one after another")

    def is_held(sizes: SizeValues, index: Point) -> bool:
        cell = slopes[0] * (index[0] - at(digit.index, sizes, (0,))[0])
        return not sweep.rule.has(digit.array, sizes, index) or sweep.inside(sizes, (cell,))

    require(is_always(is_held, least, 1), "the cells do not hold the word from end to end")
    return slopes[0]


def _beside(sweep: PlainSweep, channel: PlainChannel, acceptor: Acceptor) -> PlainSweep:
    """Return the sweep with a register that runs the acceptor, and an output for its verdict."""
    rule, (digit,), (step,) = sweep.rule, sweep.digits, channel.offset
    word, lattice, count = rule.inputs[0], rule.registers[0].shape, len(acceptor.moves)
    (index,), (length,) = digit.index, word.shape
    has_symbol = Applied("&", (Applied(">=", (index, 0)), Applied("<", (index, length))))
    # Before the first cell a port reads 0, which is the acceptor's start.
    ports = (
        PlainPort(None, guard=has_symbol),
        PlainPort(STATE, (Applied("+", ("#0", step)),)),
        PlainPort(word.name, (index,)),
    )
    letter = Applied("//", (Applied("-", ("w2", word.values.start)), word.values.step))
    moves = tuple(target for row in acceptor.moves for target in row)
    moved = TableEntry((count, len(word.values)), moves, ("w1", letter))
    state = DefinedArray(STATE, range(count), lattice, ports, Applied("where", ("w0", moved, "w1")))
    last: Term = Applied("-", (lattice[0], 1)) if step < 0 else 0
    accepts = TableEntry((count,), tuple(map(int, acceptor.accepting)), ("w0",))
    verdict = DefinedArray(VERDICT, range(2), (1,), (PlainPort(STATE, (last,)),), accepts)
    return replace(
        sweep,
        rule=replace(rule, registers=(*rule.registers, state), outputs=(*rule.outputs, verdict)),
        channels=(replace(channel, registers=(*channel.registers, STATE)),),
        emissions=(*sweep.emissions, Indexed(VERDICT, (0,))),
    )
