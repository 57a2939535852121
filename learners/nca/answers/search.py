"""Search the layouts for a rule: by merging states, by the two-way stages, and then with nets.

Every choice is made on problems of training size.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice, zip_longest

from spacetime import Batch, Encoding, ProblemSet, SpacetimeError
from spacetime.learners.nca.answers.attempts import attempts, finished
from spacetime.learners.nca.answers.data.cache import ProblemCache
from spacetime.learners.nca.answers.data.neighbours import SweepFinder, likeliest_first
from spacetime.learners.nca.answers.data.sweeps import Sweep
from spacetime.learners.nca.answers.record import Outcome, SearchRecord
from spacetime.learners.nca.answers.starts.chains import FEW_STATES, learn_chain, most_states
from spacetime.learners.nca.answers.starts.charts import is_chart, learn_chart
from spacetime.learners.nca.answers.tables import Table
from spacetime.learners.nca.answers.two_way.fitting import Fitted
from spacetime.learners.nca.answers.two_way.stages import TwoWayStages
from spacetime.nn.automata import AffineCellMap, AutomatonWriter

_ENLARGED, _AFTER_AN_EXACT_ONE, _FEW_ROWS, _ON_A_CHAIN = 4, 4, 1000, 2
_SPARE_SHARE, _SPARE_SECONDS = 0.15, 30.0
"""What is kept back from the budget, for distilling and testing."""
_PLAIN, _NOT_SWEPT = ("line", "backwards", "picture"), ("ring", "torus", "stack")
"""The layouts of the search on which the two-way stages run. On the second kind, only they do."""


class Search:
    def __init__(self, problem_set: ProblemSet, hint: Sequence[tuple[int, ...]] | None) -> None:
        self.problem_set, self.record = problem_set, SearchRecord(problem_set.checkpoint)
        self.problems, self.finder = ProblemCache(problem_set), SweepFinder(problem_set, hint)
        self.sweeps: list[list[Sweep]] = []
        """For each layout, those that fit the dependencies, the likeliest first."""
        self._spare = min(_SPARE_SHARE * problem_set.seconds_left, _SPARE_SECONDS)
        self.two_way = TwoWayStages(problem_set, self.problems)
        self._tried: list[Encoding] = []
        self._fitted: list[Fitted] = []
        self._one_way: set[str] = set()
        """The layouts on which, for all that a function's answers show, one sweep would do."""

    def run(self, most_attempts: int) -> Sweep | Fitted:
        """Search until a rule is settled, or the attempts or the budget end.

        Return the best two-way rule, or the sweep of the best table, which the checkpoint has.
        """
        is_late = True
        with self.problem_set.spending(self.seconds_left):
            self._merge_states()
            self._train_nets(most_attempts)
            is_late = False
        if found := self._best() or (self._constant() if is_late else None):
            return found
        raise SpacetimeError(f"no automaton can be learned from answers: {self._obstacles()}")

    @property
    def seconds_left(self) -> float:
        return self.problem_set.seconds_left - self._spare

    def correct(self, refuted: Sweep | Fitted, wrong: Batch, most_attempts: int) -> Sweep | Fitted:
        """Learn from a counterexample: repair a table that a net gave, or else search afresh."""
        problems, best, record = self.problems, self.record.best or {}, self.record
        problems.counterexamples.append(wrong)
        record.forget()
        if isinstance(refuted, Sweep) and len(refuted.offsets) > 1:
            table = Table(refuted, record.checkpoint.tensors["table"].copy())
            rng = self.problem_set.rng(29, len(problems.counterexamples))
            with self.problem_set.spending(self.seconds_left):
                found = finished(problems, table, problems.every(refuted), rng)
                found = replace(found, method=best["method"], parameters=best["parameters"])
                record.add(Outcome.of(found))
                record.notes["attempts"] = 1
                self._train_nets(most_attempts)
            return self._best() or self.run(most_attempts)
        self.sweeps, self._tried, self._fitted = [], [], []
        return self.run(most_attempts)

    def _constant(self) -> Fitted | None:
        """Return a rule that ignores its input, for a budget that ends before any is found."""
        encodings = chain.from_iterable(self.problem_set.encodings())
        if (cell_map := next(filter(None, map(self._cell_map, encodings)), None)) is None:
            return None
        substrate = AutomatonWriter(self.problem_set.task, cell_map).substrate(0)
        self.record.forget()
        self.record.add(Outcome.of_two_way(found := Fitted(substrate, "a guess", 1.0, ())))
        return found

    def _best(self) -> Sweep | Fitted | None:
        """Return the best rule so far, or None if a resumed search has not yet rebuilt it."""
        fitted = (f for f in self._fitted if Outcome.of_two_way(f).facts == self.record.best)
        sweeps = filter(self.record.is_best, chain.from_iterable(self.sweeps))
        return next(fitted, None) or next(sweeps, None)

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
            if not record.is_settled and most_states(sweep) > FEW_STATES:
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
        record, sweeps = self.record, self._sweeps_for_nets()
        first = record.notes.setdefault("before nets", record.notes["attempts"])
        is_bare = not self.problem_set.task.encodings
        if record.notes.setdefault("was exact", record.is_exact) and is_bare:
            most_attempts = min(most_attempts, first + _AFTER_AN_EXACT_ONE)
        if not sweeps or record.is_settled:
            return
        if len(sweeps[0].offsets) <= 1 and is_bare:
            most_attempts = min(most_attempts, first + _ON_A_CHAIN)
        plan = attempts(sweeps, lambda: next(filter(record.is_best, sweeps), sweeps[0]))
        plan = islice(plan, record.notes["attempts"] - first, max(most_attempts - first, 0))
        for sweep, attempt in plan:
            record.add(Outcome.of(attempt(self.problems, sweep, record.notes["attempts"] + 1)))
            record.notes["attempts"] += 1
            self.problem_set.checkpoint.save()
            if record.is_settled:
                break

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
