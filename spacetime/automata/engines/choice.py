"""Choose an engine for a job, and run it."""

from spacetime.automata.engines.compiled import CompiledEngine
from spacetime.automata.engines.events import EventEngine
from spacetime.automata.engines.interface import Engine, EngineJob
from spacetime.automata.engines.sweep import SweepEngine
from spacetime.automata.engines.unrolled import UnrolledEngine
from spacetime.automata.rules import Rule
from spacetime.automata.substrates import Substrate
from spacetime.core.errors import SpacetimeError
from spacetime.core.space.wires import wires_of
from spacetime.core.types import Ints, Progress, Sizes, quiet


class TickEngine(Engine):
    runs_on_any_device = True

    def run(self) -> Ints:
        from spacetime.automata.engines.ticks import run_ticks  # imports torch

        job, device = self.job, check_device(self.job.device)
        return run_ticks(job.substrate, job.rule, job.sizes, job.inputs, job.progress, device)


ENGINES: dict[str, type[Engine]] = {
    "sweep": SweepEngine,
    "events": EventEngine,
    "compiled": CompiledEngine,
    "unrolled": UnrolledEngine,
    "ticks": TickEngine,
}
"""`auto` takes the first that suits the job and can run it."""
_ANY_WIRING = ("events", "unrolled", "ticks")


def run_engine(
    substrate: Substrate,
    rule: Rule,
    sizes: Sizes,
    inputs: Ints,
    engine: str = "auto",
    device: str = "cpu",
    progress: Progress = quiet,
) -> Ints:
    """From inputs (symbols, problems) to outputs (symbols, problems)."""
    job = EngineJob(substrate, rule, sizes, inputs, device, progress)
    usable = {n: e for n, e in ENGINES.items() if device == "cpu" or e.runs_on_any_device}
    if wires_of(substrate.program):  # the others compile the formulas of positions
        usable = {name: usable[name] for name in _ANY_WIRING if name in usable}
        if engine in ENGINES and engine not in _ANY_WIRING:
            raise SpacetimeError(
                f"the {engine} engine needs a layout of formulas. For one that exists only as "
                f"Python, the engines are {', '.join(_ANY_WIRING)}"
            )
    if engine == "auto":
        engines = (made(job) for made in usable.values())
        return next(own for own in engines if own.suits() and not own.objection()).run()
    if engine not in ENGINES:
        raise SpacetimeError(f"the engine is one of auto, {', '.join(ENGINES)}, not {engine!r}")
    if engine not in usable:
        raise SpacetimeError(f"the {engine} engine runs on the CPU; for {device}, use ticks")
    if objection := (chosen := usable[engine](job)).objection():
        raise SpacetimeError(objection)
    return chosen.run()


def check_device(device: str) -> str:
    """Return the device's name, once torch has computed on it here."""
    if device != "cpu":
        import torch

        try:
            torch.zeros(1, dtype=torch.float32, device=device).item()  # MPS has no float64
        except Exception as error:  # torch has several ways to say that it lacks a device
            reason = str(error).partition("\n")[0]
            raise SpacetimeError(f"the device {device!r} cannot be used: {reason}") from None
    return device
