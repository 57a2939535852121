"""Search the layouts for a rule: by merging states, by the two-way stages, and then with nets.

Every choice is made on problems of training size.
"""

from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from itertools import chain, islice, zip_longest

from spacetime import Batch, Encoding, ProblemSet, SpacetimeError
from spacetime.learners.nca.answers.attempts import Attempt, attempts, finished
from spacetime.learners.nca.answers.data.cache import ProblemCache
from spacetime.learners.nca.answers.data.neighbours import SweepFinder, likeliest_first
from spacetime.learners.nca.answers.data.sweeps import Sweep
from spacetime.learners.nca.answers.deadlines import LateError, stopping
from spacetime.learners.nca.answers.record import Outcome, SearchRecord
from spacetime.learners.nca.answers.starts.chains import FEW_STATES, learn_chain, most_states
from spacetime.learners.nca.answers.starts.charts import is_chart, learn_chart
from spacetime.learners.nca.answers.tables import Table
from spacetime.learners.nca.answers.two_way.fitting import Fitted
from spacetime.learners.nca.answers.two_way.stages import TwoWayStages
from spacetime.nn.automata import AffineCellMap

_ENLARGED, _AFTER_AN_EXACT_ONE, _FEW_ROWS, _AT_ONCE = 4, 4, 1000, 2
_SPARE_SHARE, _SPARE_SECONDS = 0.1, 15.0
"""What is kept back from the budget, for distilling and scoring."""
_PLAIN, _NOT_SWEPT = ("line", "backwards", "picture"), ("ring", "torus", "stack")
"""The layouts of the search on which the two-way stages run. On the second kind, only they do."""


class Search:
    def __init__(self, problem_set: ProblemSet, hint: Sequence[tuple[int, ...]] | None) -> None:
        self.problem_set, self.record = problem_set, SearchRecord(problem_set.checkpoint)
        self.problems, self.finder = ProblemCache(problem_set), SweepFinder(problem_set, hint)
        self.sweeps: list[list[Sweep]] = []
        """For each layout, those that fit the dependencies, the likeliest first."""
        self._spare = min(_SPARE_SHARE * problem_set.seconds_left, _SPARE_SECONDS)
        watched = replace(problem_set, progress=self._watch)
        self.two_way = TwoWayStages(watched, self.problems)
        self._tried: list[Encoding] = []
        self._fitted: list[Fitted] = []
        self._one_way: set[str] = set()
        """The layouts on which, for all that a function's answers show, one sweep would do."""

    def run(self, most_attempts: int) -> Sweep | Fitted:
        """Search until a rule is settled, or the attempts or the budget end.

        Return the best two-way rule, or the sweep of the best table, which the checkpoint has.
        """
        with suppress(LateError):
            self._merge_states()
            self._train_nets(most_attempts)
        if self.record.best is None:
            raise SpacetimeError(f"no automaton can be learned from answers: {self._obstacles()}")
        found = self._best()
        assert found is not None
        return found

    def correct(self, table: Table, wrong: Batch, most_attempts: int) -> Sweep | Fitted:
        """Repair the best table for a counterexample. If that fails, go on with the attempts."""
        problems, sweep, best = self.problems, table.sweep, self.record.best or {}
        problems.counterexamples.append(wrong)
        rng = self.problem_set.rng(29, len(problems.counterexamples))
        found = finished(problems, table.copy(), problems.every(sweep), rng)
        self.record.forget_best()
        self.record.add(
            Outcome.of(replace(found, method=best["method"], parameters=best["parameters"]))
        )
        with suppress(LateError):
            self._train_nets(most_attempts)
        return self._best() or sweep

    def _best(self) -> Sweep | Fitted | None:
        """Return None until a resumed run has come to it again."""
        fitted = (f for f in self._fitted if Outcome.of_two_way(f).facts == self.record.best)
        sweeps = filter(self.record.is_best, chain.from_iterable(self.sweeps))
        return next(fitted, None) or next(sweeps, None)

    def _watch(self, what: str, done: int, total: int) -> None:
        if self._is_late() and self._best():
            raise LateError
        self.problem_set.progress(what, done, total)

    def _is_late(self) -> bool:
        return self.problem_set.seconds_left < self._spare

    def _rounds(self) -> Iterator[Sequence[Encoding]]:
        """Yield the task's own encodings singly. With no search, stop at the first that fits."""
        task = self.problem_set.task
        for encodings in self.problem_set.encodings():
            if encodings[0] not in task.encodings:
                yield encodings
                continue
            for encoding in likeliest_first(task, encodings):
                if self.problem_set.searches_layout or not self.sweeps:
                    yield [encoding]

    def _is_eager(self, encodings: Sequence[Encoding]) -> bool:
        return encodings[0] in self.problem_set.task.encodings or self.two_way.has_few_rows

    def _chains(self, encoding: Encoding) -> list[Sweep]:
        if encoding.name in _NOT_SWEPT and encoding not in self.problem_set.task.encodings:
            return []
        try:
            self.sweeps.append(sweeps := self.finder.sweeps(encoding))
        except SpacetimeError as error:
            self.record.refuse(encoding.name, error.cause)
            return []
        if not self.problem_set.examples:
            self._one_way.add(encoding.name)
        return [sweep for sweep in sweeps if len(sweep.offsets) <= 1]

    def _try_two_way(self, encodings: Sequence[Encoding]) -> None:
        """From few rows, a rule that ignores the symbols' names may beat a settled table."""
        record, task = self.record, self.problem_set.task
        for encoding in encodings:
            is_two_way = (record.best or {}).get("is two-way")
            is_done = record.is_settled and (is_two_way or not self.two_way.has_few_rows)
            if self._best() and (is_done or record.notes["attempts"]):
                return
            if encoding in task.encodings or encoding.name in _PLAIN + _NOT_SWEPT:
                self._fit_two_way(encoding)

    def _cell_map(self, encoding: Encoding) -> AffineCellMap | None:
        try:
            return self.finder.cell_map(encoding)
        except SpacetimeError as error:
            self.record.refuse(encoding.name, error.cause)
            return None

    def _fit_two_way(self, encoding: Encoding) -> None:
        is_one_way, fitted = encoding.name in self._one_way, len(self._fitted)
        if is_one_way and len(encoding.shape(self.problem_set.signature.equal_sizes(1))) == 1:
            return
        if (cell_map := self._cell_map(encoding)) is None or encoding in self._tried:
            return
        self._tried.append(encoding)
        for found in self.two_way.fitted(cell_map):
            self._fitted.append(found)
            self.record.add(Outcome.of_two_way(found))
            if not (found.wrong or found.doubt):
                return
        if encoding.name in _NOT_SWEPT and fitted == len(self._fitted):
            self.record.refuse(encoding.name, "no two-way rule fits")

    def _merge_states(self) -> None:
        """Try every chain with few states, and then the most promising with many."""
        record, unfinished, is_done = self.record, [], self.record.notes["attempts"] > 0
        waiting: list[Encoding] = []
        for turn, encodings in enumerate(self._rounds(), 1):
            for number, encoding in enumerate(encodings):
                what = f"layouts (round {turn}, {encoding.name})"
                self.problem_set.progress(what, number, len(encodings))
                if not is_done and record.best and self._is_late():
                    raise LateError
                cell_map = self._cell_map(encoding)
                is_first = bool(cell_map and self.two_way.come_first(cell_map))
                self._try_two_way([encoding] if is_first else [])
                chains = [] if is_first and record.is_settled else self._chains(encoding)
                for sweep in () if is_done else chains:  # a resumed run only lists the sweeps
                    if (wrong := self._try_chain(sweep, FEW_STATES)) and sweep.offsets:
                        unfinished.append((wrong, sweep))
                if not (is_done or record.is_settled or self.problem_set.examples):
                    self._try_chart(encoding)
            # On the first lines, the two-way stages wait for the bent ones, which are quick.
            due, waiting = [*waiting, *encodings], []
            if due[0].name == _PLAIN[0] and len(due) == len(encodings) and not self._is_eager(due):
                due, waiting = [], due
            self._try_two_way(due)
            if record.is_settled and self._best():
                break
        self._try_two_way(waiting)
        # Two directions that both fail look alike, so the plainest layouts come first.
        nearest = [sweep for _, sweep in sorted(unfinished, key=lambda pair: pair[0])]
        chosen = [sweep for _, sweep in unfinished[:_ENLARGED]] + nearest[:_ENLARGED]
        for number, sweep in enumerate(chosen := list(dict.fromkeys(chosen))):
            if not record.is_settled and not self._is_late() and most_states(sweep) > FEW_STATES:
                self.problem_set.progress("layouts (with more states)", number, len(chosen))
                self._try_chain(sweep, most_states(sweep))
        if record.best and not is_done:
            record.notes["attempts"] = 1
            self.problem_set.checkpoint.save()

    def _try_chain(self, sweep: Sweep, states: int) -> float | None:
        name = sweep.cell_map.encoding.name
        if (found := learn_chain(self.problems, sweep, states)) is None:
            self.record.refuse(name, "an output depends on cells that come after it")
            self._one_way.discard(name)
            return None
        self.record.add(Outcome.of(found))
        return found.wrong

    def _try_chart(self, encoding: Encoding) -> None:
        own = (s for some in self.sweeps for s in some if s.cell_map.encoding is encoding)
        for sweep in islice(filter(is_chart, own), 1):
            if found := learn_chart(self.problems, sweep):
                self.record.add(Outcome.of(found))

    def _train_nets(self, most_attempts: int) -> None:
        """Make the attempts two at a time. The result is the same on any number of cores."""
        record, sweeps = self.record, self._sweeps_for_nets()
        first = record.notes.setdefault("before nets", record.notes["attempts"])
        is_bare = not self.problem_set.task.encodings
        if record.notes.setdefault("was exact", record.is_exact) and is_bare:
            most_attempts = min(most_attempts, first + _AFTER_AN_EXACT_ONE)
        if not sweeps or record.is_settled:
            return
        if len(sweeps[0].offsets) <= 1 and is_bare:
            most_attempts = min(most_attempts, first + _AT_ONCE)
        plan = attempts(sweeps, lambda: next(filter(record.is_best, sweeps), sweeps[0]))
        plan = islice(plan, record.notes["attempts"] - first, max(most_attempts - first, 0))
        while not record.is_settled and (some := list(islice(plan, _AT_ONCE))):
            start = record.notes["attempts"] + 1
            jobs = [partial(self._attempt, *each, k) for k, each in enumerate(some, start)]
            with closing(self.problem_set.side_by_side(jobs)) as outcomes:
                for outcome in outcomes:
                    record.notes["attempts"] += 1
                    if outcome:
                        record.add(outcome)
                    if record.is_settled:
                        break
            if self._is_late():
                break
            self.problem_set.checkpoint.save()

    def _attempt(
        self, sweep: Sweep, attempt: Attempt, number: int, problem_set: ProblemSet
    ) -> Outcome | None:
        """Return None if time runs out, which it does not before there is some table."""
        if self.record.best:
            problem_set = replace(problem_set, progress=stopping(problem_set, self._spare))
        self.problems.problem_set = problem_set
        try:
            return Outcome.of(attempt(self.problems, sweep, number))
        except LateError:
            return None
        finally:
            self.problems.problem_set = self.problem_set

    def _sweeps_for_nets(self) -> list[Sweep]:
        """Return the likeliest layout's sweeps, with the likeliest of each other layout among them.

        A net seldom does better on a chain than merging has, so chains are the last resort.
        """
        examples = self.problem_set.examples
        is_few = examples and sum(len(batch.inputs) for batch in examples) < _FEW_ROWS
        wide = [some for some in self.sweeps if len(some[0].offsets) > 1]
        if self.record.is_exact and (is_few or not wide):
            return []
        if not wide:
            return sorted(
                chain.from_iterable(self.sweeps), key=lambda s: not self.record.is_best(s)
            )
        if not self.problem_set.task.encodings:
            wide.sort(key=lambda some: self.finder.needless[some[0]])
        (first, *own), *others = wide
        mixed = zip_longest(own, (some[0] for some in others))
        return [first, *filter(None, chain.from_iterable(mixed))]

    def _obstacles(self) -> str:
        reasons: dict[str, list[str]] = {}
        for trial in self.record.trials():
            reasons.setdefault(trial.note or "", []).append(trial.layout)
        found = []
        for reason, names in reasons.items():
            listed = ", ".join(names[:3]) + (f" and {len(names) - 3} more" if names[3:] else "")
            found.append(reason if names[0] in reason.split() else f"on {listed}, {reason}")
        if self.problem_set.searches_layout:
            found.append(
                "no two-way rule fits either. Give a layout of your own in a task file, or try "
                "--learner neural-gpu"
            )
        return "; ".join(found) or "the task has no layout"
