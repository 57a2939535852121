"""From what was asked, to a job for each learner and seed. Bad input is refused here."""

import hashlib
import inspect
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from spacetime.comparison.jobs import Job, Source
from spacetime.core import limits
from spacetime.core.errors import SpacetimeError
from spacetime.core.system.notices import warn
from spacetime.core.tasks import Task
from spacetime.files.plugins import configured_learner, configured_task, is_bundled, learner_class
from spacetime.supervision.learners import Learner
from spacetime.supervision.problem_sets import usual_size
from spacetime.training.pipeline import (
    check_training_size,
    choose_supervision,
    fingerprint,
    has_training_size,
)
from spacetime.training.sources import (
    code_digest,
    file_digest,
    loaded_modules,
    named_files,
    source_files,
)

_GRID = [f"depth={depth}:width={width}" for depth in (2, 4, 8) for width in (64, 128)]
PRESETS = {
    "cpu": ["nca", "transformer", "rope", "mamba"],
    "paper": [
        *("nca", "nca:supervision=answers", "relaxed"),
        *(f"{name}:{shape}:steps=20000" for name in ("transformer", "rope") for shape in _GRID),
        *(f"{name}:steps=20000" for name in ("mamba", "transformer2d", "lstm", "neural-gpu")),
    ],
}
_MULTIPLES = {"cpu": (0.5, 1, 1.5, 2, 3, 5, 10), "paper": (0.5, 1, 2, 3, 10, 42.7, 170.7, 682.7)}


@dataclass(frozen=True)
class Request:
    task: str
    settings: Mapping[str, str] = field(default_factory=dict)
    learners: Sequence[str] = ()
    """Each a name or a file, with any options after colons: `transformer:depth=4`."""
    options: Mapping[str, str] = field(default_factory=dict)
    """For every learner that takes them."""
    preset: str = "cpu"
    supervision: str | None = None
    size: int | None = None
    sizes: Sequence[int] = ()
    seeds: int = 1
    count: int = 200
    device: str = "cpu"


def request_to_jobs(request: Request) -> tuple[Task, list[Job]]:
    if request.preset not in PRESETS:
        raise SpacetimeError(f"the preset is {' or '.join(PRESETS)}, not {request.preset!r}")
    if request.supervision not in (None, "steps", "answers"):
        raise SpacetimeError(f"the supervision is steps or answers, not {request.supervision!r}")
    labels = list(dict.fromkeys(request.learners or _installed(PRESETS[request.preset])))
    limits.require(len(labels) * request.seeds, limits.RUNS, "runs")
    task = configured_task(request.task, request.settings, as_text=True)
    entrants = [_entrant(task, label, request) for label in labels]
    for name in set(request.options).difference(*(source.options for source, _, _ in entrants)):
        raise SpacetimeError(f"none of these learners takes the option {name!r}")

    sized = [learner for _, learner, how in entrants if has_training_size(learner, how)]
    usual = [learner.training_size(task.signature) for learner in sized]
    size = request.size or min(usual, default=usual_size(task.signature))
    check_training_size(task, size)
    sizes = _sizes(task, size, request)
    held_out = size if any(learner.holds_out for learner in sized) else None
    its_source, firsts = _source("task", request.task, request.settings), []
    of_task = fingerprint(task, size, list(map(file_digest, named_files(task.settings).values())))
    for label, (source, learner, how) in zip(labels, entrants, strict=True):
        job = Job(
            task=its_source,
            learner=source,
            label=label,
            supervision=how,
            seed=0,
            sizes=sizes,
            count=request.count,
            device=request.device,
            size=size if has_training_size(learner, how) else None,
            held_out=held_out,
        )
        facts = job.model_dump(exclude={"task": {"name"}, "learner": {"name"}})
        files = source_files([s.name for s in (its_source, source) if s.files], source.options)
        job.key = _key(of_task, facts, learner.options, code_digest(task, learner, files))
        firsts.append(job)
    return task, [
        job.model_copy(update={"seed": seed, "key": _key(job.key, seed)})
        for seed in range(request.seeds)
        for job in firsts
    ]


def _installed(labels: Sequence[str]) -> list[str]:
    """Return a preset's learners, less any that needs an extra which is not installed."""
    kept = []
    for label in labels:
        try:
            learner_class(label.partition(":")[0])
        except SpacetimeError as error:
            warn(f"{label} is left out, because {error.cause}")
        else:
            kept.append(label)
    return kept


def _key(*facts: object) -> str:
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]


def _entrant(task: Task, label: str, request: Request) -> tuple[Source, Learner, str]:
    name, *pairs = label.split(":")
    if not all("=" in pair for pair in pairs):
        raise SpacetimeError(f"write a learner's options as in transformer:depth=4, not {label}")
    taken = inspect.signature(learner_class(name)).parameters
    shared = {key: value for key, value in request.options.items() if key in taken}
    own = dict(pair.split("=", 1) for pair in pairs)
    asked = own.pop("supervision", None)
    learner = configured_learner(name, shared | own, as_text=True)
    if request.supervision in learner.supervisions:
        asked = asked or request.supervision
    if (supervision := choose_supervision(task, learner, asked)) == "steps":
        shared = {k: v for k, v in shared.items() if k not in learner.options_for_answers}
        learner = configured_learner(name, shared | own, as_text=True)
    return _source("learner", name, shared | own), learner, supervision


def _sizes(task: Task, size: int, request: Request) -> list[int]:
    if min(request.sizes, default=1) < 1:
        raise SpacetimeError("every size must be at least 1")

    def with_members(n: int) -> int:
        near = (k for k in (n, n - 1) if k and not task.rejects_all(task.signature.equal_sizes(k)))
        return next(near, n)

    usual = (with_members(max(round(size * times), 1)) for times in _MULTIPLES[request.preset])
    return sorted({with_members(size), *(request.sizes or usual)})


def _source(kind: str, name: str, options: Mapping[str, str]) -> Source:
    if is_bundled(kind, name):
        return Source(name=name, options=dict(options))
    path = Path(name).resolve()
    modules = loaded_modules(path.parent).values()
    files = {str(module.relative_to(path.parent)): module.read_bytes() for module in modules}
    files[Path(name).name] = path.read_bytes()
    return Source(name=name, options=dict(options), files=dict(sorted(files.items())))
