"""Make a model of a file's contents, and check it by replaying the examples saved with it."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from spacetime.automata.rules import ExactRule, Rule, Weights
from spacetime.automata.substrates import Substrate
from spacetime.core import limits
from spacetime.core.conversion import to_problem
from spacetime.core.errors import SpacetimeError, UndefinedError, blame
from spacetime.core.notation.signatures import flatten, unflatten
from spacetime.core.space.layouts import Layout
from spacetime.core.space.wires import wires_of
from spacetime.core.system.notices import warn
from spacetime.core.system.overwriting import is_file
from spacetime.files import integrity, schema
from spacetime.files.attaching import attach_task
from spacetime.files.opening import model_file_digest, open_model_file, reporting_damage
from spacetime.files.plugins import (
    TaskSource,
    configured_learner,
    configured_task,
    is_bundled,
    learner_class,
)
from spacetime.files.reading import Reader
from spacetime.files.schema import NET
from spacetime.files.writing import FILE_DIGESTS
from spacetime.graphs.models import GraphModel
from spacetime.supervision.learners import Learner, NoNetError
from spacetime.supervision.predictors import Predictor
from spacetime.training.judges import Judge
from spacetime.training.models import AutomatonModel, Model, Network
from spacetime.training.projection import check_fit, project, sees_only_its_ports
from spacetime.training.records import Origin


def load_model(
    path: str | Path,
    *,
    task: TaskSource | None = None,
    learner: Learner | str | Path | None = None,
) -> Model:
    """Return the model in a file. Nothing in the file is run.

    `task` and `learner` supply what exists only as your own Python: `solve`, a `domain` or an
    `Encoding`, and the net's class. An automaton runs without them.

    >>> save_model(train("parity", learner="exact"), "parity.model")
    >>> load_model("parity.model").training.learner
    'exact'
    """
    path, learner = str(path), str(learner) if isinstance(learner, Path) else learner
    digest, (record, tensors) = model_file_digest(path), open_model_file(path)
    if isinstance(learner, str) and not is_file(learner):
        learner_class(learner)  # a mistyped name is an error even if no net is needed
    weights = {name.removeprefix(NET): t for name, t in tensors.items() if name.startswith(NET)}
    with reporting_damage(path):
        is_edited = _has_edited_weights(record, tensors, weights)
        model = _model(record, tensors, weights, partial(_restore, record, learner, path))
        # A rule whose positions come from Python can be replayed only once it has its task.
        has_tables = isinstance(model, AutomatonModel) and bool(model.rule) and not _is_wired(model)
        has_tables |= isinstance(model, GraphModel)
        if has_tables:  # before the task is attached, so that no code of a user's runs
            _replay(model, record.examples)
        if isinstance(model, AutomatonModel) and record.format == 1 and not is_edited:
            _check_tables(model)
    if task is not None and not record.judge:
        attach_task(model, task)
    if not (has_tables or is_edited) and _can_run(model):
        assert isinstance(model, AutomatonModel | Network)
        if isinstance(model, Network) or model.rule is None:
            _ = model.net  # so that a learner that cannot be loaded is not taken for damage
        has_python_encoding = record.encoding is not None and record.layout is None
        with _running(path, learner, task if has_python_encoding else None):
            _replay(model, record.examples)
    if is_edited:
        assert isinstance(model, AutomatonModel)
        warn(
            f"{path}: the net's weights were changed after saving, so its rule is "
            "projected afresh and may be wrong. Check it with verify"
        )
        _ = model.net
        with _running(path, learner):
            _project_again(model)
    if record.judge:
        with reporting_damage(path):
            model = Judge.around(model, Reader(record, tensors).word_signature(record.judge))
        if task is not None:
            attach_task(model, task)
    if model.task is None and record.origin.has_domain is not False:
        model.signature.domain = _domain(record.origin) or model.signature.domain
    FILE_DIGESTS[model] = digest
    return model


def _domain(origin: Origin) -> Callable[..., object] | None:
    """Return a bundled task's domain, or None. Its Python is quicker than a stored one."""
    if origin.recipe and is_bundled("task", origin.recipe[0]):
        with suppress(SpacetimeError):
            return configured_task(*origin.recipe).signature.domain
    return None


def _has_edited_weights(record: schema.ModelRecord, tensors: Weights, weights: Weights) -> bool:
    """Return whether an automaton's weights were edited. For any other net, that is damage."""
    if record.format == 1:
        is_edited = record.projected_from not in (None, integrity.projection_digest(weights))
    else:
        is_edited = record.weights_digest != integrity.weights_digest(tensors)
    if is_edited and (record.automaton is None or not weights):
        raise SpacetimeError("its weights are not those that were saved")
    if is_edited and not all(np.isfinite(weight).all() for weight in weights.values()):
        raise SpacetimeError("its weights have changed, and are not all finite")
    return is_edited


def _is_wired(model: AutomatonModel) -> bool:
    return wires_of(model.substrate.program) is not None


def _can_run(model: Model) -> bool:
    """Return False for an automaton whose Python encoding is not at hand."""
    return not isinstance(model, AutomatonModel) or model.substrate.encoding is not None


def _check_tables(model: AutomatonModel) -> None:
    """Compare an exact model's tables with its recurrences, since format 1 has no digest."""
    training, rule = model.training, model.rule
    if not (rule and model.recurrences and training.exact and training.supervision == "steps"):
        return
    if (register := integrity.wrong_table(rule, model.recurrences)) is None:
        return
    with suppress(SpacetimeError):
        # A net that was edited and saved again is still recorded as exact.
        if model.weights and not check_fit(rule.program, model.net).wrong:
            return
    raise SpacetimeError(f"the table of {register.name} differs from its recurrence")


def _model(
    record: schema.ModelRecord, tensors: Weights, weights: Weights, restore: Callable[[Model], Any]
) -> Model:
    reader = Reader(record, tensors)
    if record.domain:  # by a reader of its own, which knows other arrays
        reader.signature.domain = Reader(record, tensors).domain(record.domain)

    def layout(stored: schema.LayoutRecord | None) -> Layout | None:
        return reader.layout(record.encoding or "", stored) if stored else None

    common: dict[str, Any] = {
        "origin": record.origin,
        "training": record.training,
        "signature": reader.signature,
        "recurrences": reader.program(record.recurrences) if record.recurrences else None,
        "weights": weights,
        "structure": record.structure,
    }
    if record.graph_rule:
        return GraphModel(**common, rule=reader.graph_rule(record.graph_rule))
    model: Model
    common["restore_net"] = lambda: restore(model)
    if record.automaton is None:
        model = Network(**common, encoding_name=record.encoding, encoding=layout(record.layout))
    else:
        placement, program = layout(record.placement), reader.program(record.automaton)
        reads = tuple(record.offsets), tuple(record.links)
        substrate = Substrate(program, record.encoding or "", layout(record.layout), *reads)
        rule = ExactRule(program)
        model = AutomatonModel(
            **common,
            substrate=substrate,
            rule=rule if record.projected_from else None,
            placement=placement,
        )
    return model


def _restore(
    record: schema.ModelRecord, learner: Learner | str | None, path: str, model: Model
) -> Rule | Predictor:
    training = record.training
    source = learner or (is_bundled("learner", training.learner) and training.learner)
    if not source:
        raise NoNetError(
            f"the net was made by {training.learner}, which is not bundled. "
            "Name its file with --learner (learner= in Python)"
        )
    if isinstance(model, Network) and model.encoding_name and not model.encoding:
        attach_task(model)
        if not model.encoding:
            raise NoNetError(
                f"{model.encoding_name} exists only as Python. "
                "Name its task with --task (task= in Python)"
            )
    if isinstance(source, Learner):
        made = source
    elif learner:
        made = configured_learner(source, training.options)
    else:
        learner_class(source)  # a missing extra is not damage
        with reporting_damage(path):
            made = configured_learner(source, training.options)
    with _running(path, learner):
        if isinstance(model, AutomatonModel):
            return made.load_rule(model.substrate, record.structure, model.weights)
        assert isinstance(model, Network)
        return made.load_predictor(model.signature, model.encoding, record.structure, model.weights)


def _project_again(model: AutomatonModel) -> None:
    """Replace the stored tables with those of the net, whose weights were edited."""
    program = model.substrate.program
    rule = project(program, model.net)
    model.substrate = replace(model.substrate, program=rule.program)
    model.rule = rule if sees_only_its_ports(program, model.net) else None
    if check_fit(program, model.net).wrong:
        model.training.exact = False


def _running(
    path: str,
    learner: Learner | str | None,
    task: TaskSource | None = None,
) -> AbstractContextManager[None]:
    """Return a context that blames a failure on the user's code if any runs, else on the file."""
    if learner is None and task is None:
        return reporting_damage(path)
    named = {"learner": learner, "task": task}
    return _mismatch(
        path,
        " or ".join(
            f"the {kind} {source if isinstance(source, str | Path) else _name(source)}"
            for kind, source in named.items()
            if source is not None
        ),
    )


def _name(source: object) -> str:
    return str(getattr(source, "name", None) or getattr(source, "__name__", "function"))


@contextmanager
def _mismatch(path: str, what: str) -> Iterator[None]:
    try:
        yield
    except NoNetError:
        raise
    except SpacetimeError as error:
        cause = f"{what} does not fit {path}, or has changed since it was saved: {error.cause}"
        raise SpacetimeError(cause, error.place) from None
    except Exception as error:
        raise blame(error, what) from error


def _replay(model: Model, examples: list[schema.Example]) -> None:
    signature = model.signature
    for example in examples:
        limits.require(
            max(example.sizes.values(), default=0), 16, "symbols to a side of an example"
        )
        if isinstance(model, AutomatonModel):
            program = model.substrate.program
            work = program.element_count(example.sizes) * program.step_count(example.sizes)
            limits.require(work, limits.ELEMENTS, "steps in an example")
        inputs = unflatten(np.array(example.inputs, np.int64), signature.inputs, example.sizes)
        try:
            (answer,) = model.answers([to_problem(signature.bare(), inputs)], engine="auto")
        except UndefinedError:  # format 1 gave an answer even where a value was out of range
            continue
        if flatten(answer).tolist() != example.outputs:
            described = signature.describe(signature.inputs, inputs)
            raise SpacetimeError(
                f"its answer to {described} is not the one that it gave when saved"
            )
