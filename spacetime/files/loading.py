"""Open a model file, check it, and replay its examples."""

import copy
import hashlib
import json
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import ValidationError
from safetensors import SafetensorError, safe_open

from spacetime.automata.rules import ExactRule, Rule, Weights
from spacetime.automata.substrates import Substrate
from spacetime.core import limits
from spacetime.core.conversion import to_problem
from spacetime.core.errors import SpacetimeError, UndefinedError, blame, shorten
from spacetime.core.notation.signatures import flatten, unflatten
from spacetime.core.space.layouts import Layout
from spacetime.core.system.notices import warn
from spacetime.core.system.overwriting import is_file
from spacetime.core.tasks import Task
from spacetime.files import integrity, schema
from spacetime.files.plugins import configured_learner, configured_task, is_bundled, learner_class
from spacetime.files.reading import Reader
from spacetime.files.schema import NET
from spacetime.files.writing import FILE_DIGESTS, MODEL
from spacetime.problems.calling import FunctionSolve
from spacetime.supervision.learners import Learner, NoNetError
from spacetime.supervision.predictors import Predictor
from spacetime.training.models import Automaton, Model, Network, Origin
from spacetime.training.projection import check_fit, project, sees_only_its_ports


def load_model(
    path: str | Path,
    *,
    task: Task | str | Path | Callable[..., Any] | None = None,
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
    digest, (record, tensors) = _digest_of(path), _open(path)
    if isinstance(learner, str) and not is_file(learner):
        learner_class(learner)  # a mistyped name is an error even if no net is needed
    weights = {name.removeprefix(NET): t for name, t in tensors.items() if name.startswith(NET)}
    with _damage(path):
        is_edited = _has_edited_weights(record, tensors, weights)
        model = _model(record, tensors, weights, partial(_restore, record, learner, path))
        has_tables = isinstance(model, Automaton) and model.rule is not None
        if has_tables:  # before the task is attached, so that no code of a user's runs
            _replay(model, record.examples)
        if isinstance(model, Automaton) and record.format == 1 and not is_edited:
            _check_tables(model)
    if task is not None:
        attach_task(model, task)
    if not (has_tables or is_edited) and _can_run(model):
        assert isinstance(model, Automaton | Network)
        _ = model.net  # so that a learner that cannot be loaded is not taken for damage
        has_python_encoding = record.encoding is not None and record.layout is None
        with _running(path, learner, task if has_python_encoding else None):
            _replay(model, record.examples)
    if is_edited:
        assert isinstance(model, Automaton)
        warn(
            f"{path}: the net's weights were changed after saving, so its rule is "
            "projected afresh and may be wrong. Check it with verify"
        )
        _ = model.net
        with _running(path, learner):
            _project_again(model)
    if model.task is None and record.origin.has_domain is not False:
        model.signature.domain = _domain(record.origin)
    FILE_DIGESTS[model] = digest
    return model


def _domain(origin: Origin) -> Callable[..., object] | None:
    """Return a bundled task's domain, or None. Any other domain is code, which no file holds."""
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


def _can_run(model: Model) -> bool:
    """Return False for an automaton whose Python encoding is not at hand."""
    return not isinstance(model, Automaton) or model.substrate.encoding is not None


def _check_tables(model: Automaton) -> None:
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

    def layout(stored: schema.LayoutRecord | None) -> Layout | None:
        return reader.layout(record.encoding or "", stored) if stored else None

    common: dict[str, Any] = {
        "origin": record.origin,
        "training": record.training,
        "signature": reader.signature,
        "recurrences": reader.program(record.recurrences) if record.recurrences else None,
        "weights": weights,
        "structure": record.structure,
        "restore_net": lambda: restore(model),
    }
    model: Model
    if record.automaton is None:
        model = Network(**common, encoding_name=record.encoding, encoding=layout(record.layout))
    else:
        placement, program = layout(record.placement), reader.program(record.automaton)
        substrate = Substrate(
            program, record.encoding or "", layout(record.layout), tuple(record.offsets)
        )
        rule = ExactRule(program)
        model = Automaton(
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
        with _damage(path):
            made = configured_learner(source, training.options)
    with _running(path, learner):
        if isinstance(model, Automaton):
            return made.load_rule(model.substrate, record.structure, model.weights)
        assert isinstance(model, Network)
        return made.load_predictor(model.signature, model.encoding, record.structure, model.weights)


def attach_task(model: Model, task: Task | str | Path | Callable[..., Any] | None = None) -> None:
    """Give the model its task: the one named, or else the bundled one that it was trained on."""
    origin = model.origin
    if task is None:
        if not model.task and origin.recipe and is_bundled("task", origin.recipe[0]):
            try:
                attach_task(model, configured_task(*origin.recipe))
            except SpacetimeError as error:
                warn(
                    f"going on without the task {origin.name}, which cannot be made again: "
                    f"{error.cause}"
                )
        return
    task = configured_task(task, origin.settings, model.signature)
    if difference := task.signature.difference(model.signature):
        theirs, ours = difference
        raise SpacetimeError(f"the task {task.name} has {theirs}, but the model has {ours}")
    if isinstance(model, Network) and model.encoding_name and not model.encoding:
        model.encoding = task.encoding(model.encoding_name)
    if isinstance(model, Automaton) and model.substrate.encoding is None:
        encoding = task.encoding(model.substrate.encoding_name)
        model.substrate = replace(model.substrate, encoding=encoding)
    if origin.has_domain and isinstance(solve := task.total_solve, FunctionSolve):
        task.signature.domain = solve.domain
    model.signature = copy.copy(model.signature)  # it may be a bundled task's own
    model.task, model.signature.domain = task, task.signature.domain


def _project_again(model: Automaton) -> None:
    """Replace the stored tables with those of the net, whose weights were edited."""
    program = model.substrate.program
    rule = project(program, model.net)
    model.substrate = replace(model.substrate, program=rule.program)
    model.rule = rule if sees_only_its_ports(program, model.net) else None
    if check_fit(program, model.net).wrong:
        model.training.exact = False


def _digest_of(path: str) -> str:
    """Return the file's SHA-256. safetensors would report any failure to read as a missing file."""
    if not is_file(path):
        raise SpacetimeError("there is no such model file", shorten(path, 200))
    try:
        with Path(path).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise SpacetimeError(f"cannot read {path}: {error.strerror}") from None


def _open(path: str) -> tuple[schema.ModelRecord, Weights]:
    try:
        with safe_open(path, "numpy") as file:
            text = (file.metadata() or {}).get(schema.KEY)
            tensors = {name: file.get_tensor(name) for name in file.keys()} if text else {}  # noqa: SIM118
    except (SafetensorError, OSError, TypeError, AttributeError) as error:
        what = "the model file is" if MODEL.matches(path) else "this is not a model file, or it is"
        raise SpacetimeError(f"{what} damaged or truncated ({error})", path) from None
    if text is None:
        raise SpacetimeError("this safetensors file is not a spacetime model, or is damaged", path)
    with _damage(path):
        data = json.loads(text)
        version = int(data["format"])
        is_newer = version > schema.FORMAT
        if is_newer and _matches_digest(data | {"format": schema.FORMAT}, tensors):
            raise SpacetimeError(f"its format was changed to a newer one, {version}")
    if is_newer:
        raise SpacetimeError(
            f"this model has format {version}, which is newer than the {schema.FORMAT} that this "
            "version reads. Upgrade spacetime",
            path,
        )
    with _damage(path):
        if (version != 1 or "digest" in data) and not _matches_digest(data, tensors):
            raise SpacetimeError("its tables or its metadata are not those that were saved")
        return schema.ModelRecord.model_validate(data), tensors


def _matches_digest(data: dict[str, Any], tensors: Weights) -> bool:
    return data.get("digest") == integrity.contents_digest(data, tensors)


def _running(
    path: str,
    learner: Learner | str | None,
    task: Task | str | Path | Callable[..., Any] | None = None,
) -> AbstractContextManager[None]:
    """Return a context that blames a failure on the user's code if any runs, else on the file."""
    if learner is None and task is None:
        return _damage(path)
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


@contextmanager
def _damage(path: str) -> Iterator[None]:
    try:
        yield
    except NoNetError:
        raise
    except ValidationError as error:
        fault = error.errors()[0]
        cause = f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}"
        raise SpacetimeError(f"the model file is damaged ({cause})", path) from None
    except (
        SpacetimeError,
        ValueError,
        LookupError,
        TypeError,
        ArithmeticError,
        RuntimeError,
    ) as error:
        raise SpacetimeError(f"the model file is damaged ({error})", path) from None


def _replay(model: Model, examples: list[schema.Example]) -> None:
    signature = model.signature
    for example in examples:
        limits.require(
            max(example.sizes.values(), default=0), 16, "symbols to a side of an example"
        )
        if isinstance(model, Automaton):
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
