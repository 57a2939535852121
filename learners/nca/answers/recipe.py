"""Run the stages: search for a table, note what it leaves open, and distil it."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from spacetime import LearnedAutomaton, ProblemSet, Rule, TransitionSet
from spacetime.learners.nca.answers.data.sweeps import Sweep
from spacetime.learners.nca.answers.distilling import distil
from spacetime.learners.nca.answers.questions import open_questions
from spacetime.learners.nca.answers.search import Search
from spacetime.learners.nca.answers.starts.chains import rival_chain
from spacetime.learners.nca.answers.tables import Table
from spacetime.learners.nca.answers.two_way.fitting import Fitted
from spacetime.nn.automata import substrate_rule

_CORRECTIONS, _LONGEST = 8, 200
"""The most counterexamples to learn from, and the most symbols in one."""


def learn_automaton(
    problem_set: ProblemSet,
    hint: Sequence[tuple[int, ...]] | None,
    attempts: int,
    fit: Callable[[TransitionSet], Rule] | None,
) -> LearnedAutomaton:
    """Return the best rule of up to `attempts`. If it is a sweep, `fit` distils a net from it."""
    search = Search(problem_set, hint)
    found = search.run(attempts)
    made = _automaton(search, found, fit)
    for _ in range(_CORRECTIONS):
        wrong = problem_set.refute(made) if made.is_exact else None
        if wrong is None or wrong.inputs.shape[1] > _LONGEST or search.seconds_left < 0:
            break
        found = search.correct(found, wrong, attempts)
        if not search.record.is_exact:  # the refuted rule at least fits the short problems
            break
        made = _automaton(search, found, fit)
        made = replace(made, counterexamples=[*search.problems.counterexamples])
    return made


def _automaton(
    search: Search, sweep: Sweep | Fitted, fit: Callable[[TransitionSet], Rule] | None
) -> LearnedAutomaton:
    problem_set, record = search.problem_set, search.record
    assert record.best is not None
    how = {"method": record.best["method"], "note": record.best.get("note")}
    if isinstance(sweep, Fitted):
        is_exact, rule = record.is_exact and not sweep.note, substrate_rule(sweep.substrate)
        attempts = max(record.notes["attempts"], 1)
        return LearnedAutomaton(
            sweep.substrate, rule, 0, attempts, is_exact, record.trials(), **how
        )
    tensors = problem_set.checkpoint.tensors
    table, used, questions = Table(sweep, tensors["table"]), tensors["used"], []
    if problem_set.examples and record.is_exact:
        questions = open_questions(problem_set, table, used, rival_chain(search.problems, sweep))
    substrate, net = distil(problem_set, table, used, fit, is_settled=record.is_settled)
    return LearnedAutomaton(
        substrate,
        net,
        record.best["parameters"],
        record.notes["attempts"],
        record.is_exact,
        record.trials(),
        questions,
        **how,
    )
