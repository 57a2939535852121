"""Run the stages: search for a table, note what it leaves open, and distil it."""

from collections.abc import Callable, Sequence

from spacetime import LearnedAutomaton, ProblemSet, Rule, TransitionSet
from spacetime.learners.nca.answers.distilling import distil
from spacetime.learners.nca.answers.questions import open_questions
from spacetime.learners.nca.answers.search import Search
from spacetime.learners.nca.answers.starts.chains import rival_chain
from spacetime.learners.nca.answers.tables import Table
from spacetime.learners.nca.answers.two_way.fitting import Fitted
from spacetime.nn.automata import substrate_rule


def learn_automaton(
    problem_set: ProblemSet,
    hint: Sequence[tuple[int, ...]] | None,
    attempts: int,
    fit: Callable[[TransitionSet], Rule] | None,
) -> LearnedAutomaton:
    """Return the best rule of up to `attempts`. If it is a sweep, `fit` distils a net from it."""
    search = Search(problem_set, hint)
    sweep, record = search.run(attempts), search.record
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
