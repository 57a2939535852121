"""The one loop: try pairs of layout and stage until a rule survives the challenge."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from spacetime.analysis.fairness import require_fair
from spacetime.automata.rules import Rule
from spacetime.automata.substrates import Substrate
from spacetime.core.errors import SpacetimeError
from spacetime.core.examples import Batch
from spacetime.core.space.encodings import Encoding
from spacetime.core.tasks import Task
from spacetime.core.types import Cell
from spacetime.layouts.dependencies import Dependencies, measure_dependencies
from spacetime.layouts.proposals import proposed_layouts
from spacetime.search.agenda import Agenda, Pair
from spacetime.search.consensus import Consensus
from spacetime.search.fitting import Fitted, Fitting, FittingToFunction
from spacetime.search.fitting_rows import FittingToRows
from spacetime.search.record import Key, Outcome, SearchRecord
from spacetime.search.spaces import CellularSpace
from spacetime.search.stages import Hypothesis, Stage
from spacetime.search.supply import Supply
from spacetime.search.writer import AutomatonWriter
from spacetime.supervision.predictors import ONLY_SAMPLED, UNDECIDED, Ending, LearnedAutomaton
from spacetime.supervision.problem_sets import ProblemSet

_SPARE_SHARE, _SPARE_SECONDS = 0.15, 30.0
"""What is kept back from the budget, for finishing and testing the best rule."""
_SECOND_OPINION = 1.5
"""The highest cost of a stage that is still tried once a rule fits a file's few rows."""
_BEFORE_SUSPECTS = 8.0
"""The last turn at which another layout is tried for a rule that has no exceptions."""
_AFTER_A_FIT = 4
"""The most attempts on proposed layouts, once a cheap rule has fitted every short problem."""


class Search:
    """A search for an automaton that gives a problem set's answers. `run` returns the best.

    All the cheap tries count as one of the `attempts`, and each costly one as another. `hint` has
    the offsets that a sweep must read. `distil` fits a net to a rule of tables, if it has time.
    """

    def __init__(
        self,
        problem_set: ProblemSet,
        stages: Sequence[Stage],
        attempts: int,
        hint: Sequence[Cell] | None = None,
        distil: Callable[[Substrate], Rule | None] | None = None,
    ) -> None:
        self._problem_set, self._hint, self._distil = problem_set, hint, distil
        if problem_set.examples:
            stages = [*stages, *(Consensus(s) for s in stages if not s.tolerates_errors)]
        self._stages, self._most_attempts, self._attempts = stages, attempts, 0
        self._supply, self._record = Supply(problem_set), SearchRecord(problem_set.checkpoint)
        self._pairs: dict[Key, Pair] = {}
        self._fitted: dict[Key, Fitted] = {}

    def run(self) -> LearnedAutomaton:
        problem_set = self._problem_set
        if not (problem_set.signature.is_finite or any(s.takes_integers for s in self._stages)):
            raise SpacetimeError(
                f"{problem_set.task.name} takes or gives integers with no bound, and the chosen "
                "stages need finitely many values. Leave out --stage (stages= in Python)"
            )
        spare = min(_SPARE_SHARE * problem_set.seconds_left, _SPARE_SECONDS)
        ending: Ending = "budget"
        with problem_set.spending(problem_set.seconds_left - spare):
            ending = self._try_pairs()
            # A resumed search knows how near its earlier pairs came, but has not their rules.
            if (key := self._nearest()) and key not in self._fitted:
                known = self._record.outcomes[key].known
                self._try(self._pairs[key], self._record.counterexamples[:known])
        if key := self._record.best(self._fitted):
            return self._result(self._fitted[key], ending, key)
        if ending == "budget" and (space := next(self._spaces(may_measure=False), None)):
            guess = _constant(space)
            self._record.refusals[space.encoding.name] = "the budget ended before a rule was found"
            return self._result(Fitted(guess, "a guess", wrong=1.0), ending)
        raise SpacetimeError(f"no automaton can be learned from answers: {self._obstacles()}")

    def _try_pairs(self) -> Ending:
        record, agenda = self._record, Agenda(self._spaces(), self._stages, self._refuse)
        while True:
            best = record.outcomes[key] if (key := self._nearest()) else None
            lead = best if best and best.is_a_lead else None
            if best and best.is_accepted:
                # Many rules fit a few rows, so the other quick stages may still find a likelier.
                lead = record.briefer_than(best) or best
                if lead is best and not (key and self._pairs[key].space.has_few_rows):
                    return "found"
                agenda.stop_opening()
            is_found = bool(best and (best.is_accepted or best.has_suspects))
            if (pair := agenda.take(lead.layout if lead else None)) is None:
                return "found" if is_found else "exhausted"
            if best and is_found and not _may_improve(pair, best, lead or best):
                continue
            if pair.is_costly and not is_found and (ending := self._reason_to_stop(pair)):
                return ending
            self._attempts += pair.is_costly or not self._attempts
            self._pairs[pair.key] = self._pairs[_simplified(pair.key)] = pair
            if pair.key not in record.outcomes:
                record.keep(is_urgent=pair.is_costly)
                self._try(pair, record.counterexamples)

    def _reason_to_stop(self, pair: Pair) -> Ending | None:
        nearest = self._nearest()
        if nearest and not self._record.outcomes[nearest].rank[0]:
            is_proposed = not self._problem_set.task.encodings
            if pair.space.has_few_rows or (is_proposed and self._attempts > _AFTER_A_FIT):
                return "exhausted"
        return "attempts" if self._attempts >= self._most_attempts else None

    def _nearest(self) -> Key | None:
        """Return the key of the best pair that this run has come to, if any has given a rule."""
        return self._record.best(self._pairs)

    def _try(self, pair: Pair, counterexamples: list[Batch]) -> None:
        problem_set, known = self._problem_set, len(counterexamples)
        problem_set.progress(f"{pair.stage.name} on {pair.space.encoding.name}", 0, 1)
        stage, key = pair.stage, self._nearest()
        guide = self._fitted.get(key) if key and self._record.outcomes[key].has_suspects else None
        if guide and isinstance(stage, Consensus):
            stage = replace(stage, guide=guide.hypothesis)
        given = pair.space, stage, self._supply, problem_set.rng(3, *pair.key)
        fitting: Fitting = FittingToRows(*given)
        if not problem_set.examples:
            fitting = FittingToFunction(*given, counterexamples, self._finish)
        for found in fitting.results():
            self._record.outcomes[pair.key] = Outcome.of(pair, found, known)
            if isinstance(found, Fitted):
                self._fitted[pair.key] = found
        if isinstance(fitting, FittingToRows) and pair.key in self._fitted:
            self._simplify(pair, fitting)

    def _simplify(self, pair: Pair, fitting: FittingToRows) -> None:
        """Record a briefer form of the pair's rule beside it, under a key of its own."""
        if simpler := fitting.simplified(self._fitted[pair.key]):
            key = _simplified(pair.key)
            self._record.outcomes[key] = Outcome.of(pair, simpler, 0)
            self._fitted[key] = simpler

    def _finish(self, hypothesis: Hypothesis) -> Rule:
        net = (
            self._distil(hypothesis.substrate)
            if self._distil and hypothesis.can_be_distilled
            else None
        )
        return net or hypothesis.rule

    @cached_property
    def _dependencies(self) -> list[Dependencies]:
        problem_set = self._problem_set
        return measure_dependencies(problem_set.task, problem_set.size, problem_set.rng(2))

    def _encodings(self, dependencies: Sequence[Dependencies]) -> Iterator[Encoding]:
        problem_set, task = self._problem_set, self._problem_set.task
        if problem_set.encoding or problem_set.layouts:
            yield from problem_set.layouts or [task.encoding(problem_set.encoding or "")]
            return
        yield from sorted(task.encodings, key=lambda encoding: _is_a_plain_line(task, encoding))
        if problem_set.searches_layout:
            yield from proposed_layouts(task, dependencies)

    def _spaces(self, *, may_measure: bool = True) -> Iterator[CellularSpace]:
        problem_set, dependencies = self._problem_set, self._dependencies if may_measure else []
        for encoding in self._encodings(dependencies):
            try:
                if encoding in (*problem_set.task.encodings, *problem_set.layouts):
                    require_fair(problem_set.task, encoding)
                space = CellularSpace(problem_set, encoding, dependencies, self._hint)
                for sizes in (problem_set.sizes()[0], problem_set.sizes()[-1]):
                    space.at(sizes)  # it must place every symbol
            except SpacetimeError as error:
                self._record.refusals[encoding.name] = error.cause
            else:
                yield space

    def _refuse(self, space: CellularSpace, stage: Stage, reason: str) -> None:
        self._record.refusals.setdefault(space.encoding.name, reason)

    def _result(self, found: Fitted, ending: Ending, key: Key | None = None) -> LearnedAutomaton:
        hypothesis, problem_set = found.hypothesis, self._problem_set
        has_suspects = bool(key and self._record.outcomes[key].has_suspects)
        is_worth_a_net = found.is_accepted or has_suspects or not problem_set.searches_layout
        net = found.net or (self._finish(hypothesis) if is_worth_a_net else hypothesis.rule)
        is_narrow = found.note == ONLY_SAMPLED
        note = UNDECIDED if key and self._record.is_undecided(key) else None
        return LearnedAutomaton(
            hypothesis.substrate,
            net,
            hypothesis.parameters,
            max(self._attempts, 1),
            is_exact=not (found.wrong or is_narrow),
            trials=self._record.trials(key),
            questions=hypothesis.questions() if problem_set.examples and not found.wrong else (),
            method=found.method,
            note=found.note if is_narrow else note,
            counterexamples=self._record.counterexamples,
            ending=ending,
            allows_suspects=has_suspects or found.is_accepted,
            pattern=found.pattern,
        )

    def _obstacles(self) -> str:
        reasons: dict[str, list[str]] = {}
        for trial in self._record.trials():
            reasons.setdefault(trial.note or "", []).append(trial.layout)
        found = []
        for reason, names in reasons.items():
            listed = ", ".join(names[:3]) + (f" and {len(names) - 3} more" if names[3:] else "")
            found.append(reason if names[0] in reason.split() else f"on {listed}, {reason}")
        if self._problem_set.searches_layout:
            found.append(
                "no other stage fits either. Give a layout of your own in a task file, or try "
                "the learner neural-gpu"
            )
        return "; ".join(found) or "the task has no layout"


def _may_improve(pair: Pair, best: Outcome, lead: Outcome) -> bool:
    """Return whether a pair is still worth a try, once there is a rule that would do.

    `lead` is that rule, or a briefer one that has exceptions.
    """
    if best.is_accepted:
        is_on_lead = lead is not best and pair.space.encoding.name == lead.layout
        is_quick = not pair.rank and pair.cost <= _SECOND_OPINION
        return is_quick or (is_on_lead and pair.stage.tolerates_errors)
    # Before rows are called wrong, others get the chance to show that they follow a rule.
    is_alike = pair.space.encoding.name == best.layout
    if pair.stage.tolerates_errors:
        # The layout on which a table approximates a count may not suit the stage that counts.
        return is_alike or (isinstance(pair.stage, Consensus) and not pair.rank)
    return not pair.is_costly and (is_alike or pair.cost * (1 + pair.rank) <= _BEFORE_SUSPECTS)


def _simplified(key: Key) -> Key:
    return key[0], -1 - key[1]


def _constant(space: CellularSpace) -> Hypothesis:
    writer, alphabets = AutomatonWriter(space), [slot.array.alphabet for slot in space.output_slots]
    holders = [
        writer.register(
            f"answer {k + 1}" if alphabets[1:] else "answer", a, a.drawn[0] * a.is_finite
        )
        for k, a in enumerate(alphabets)
    ]
    return Hypothesis(writer.read_from(holders))


def _is_a_plain_line(task: Task, encoding: Encoding) -> bool:
    """Return whether it lists the inputs and the outputs in order, as a baseline does."""
    sizes, signature = task.signature.equal_sizes(3), task.signature
    if not encoding.spacetime.is_plain:
        return False
    for arrays in (signature.inputs, signature.outputs):
        cells = [c for a in arrays for c in encoding.copies(a, sizes).cells.ravel().tolist()]
        if len(encoding.shape(sizes)) > 1 or cells != list(range(len(cells))):
            return False
    return True
