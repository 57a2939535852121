"""Choose an engine for a job, and run it."""

from typing import Literal, get_args

from spacetime.automata.engines.compiled import find_stages, run_compiled
from spacetime.automata.engines.events import event_tables, run_events
from spacetime.automata.engines.fronts import find_fronts
from spacetime.automata.engines.sweep import run_sweep
from spacetime.automata.engines.unrolled import run_unrolled
from spacetime.automata.rules import ExactRule, Rule, as_tables
from spacetime.automata.substrates import Substrate
from spacetime.core.errors import SpacetimeError
from spacetime.core.types import Ints, Progress, Sizes, quiet

Engine = Literal["auto", "ticks", "sweep", "compiled", "events", "unrolled"]
_WORTH_COMPILING = 3_000_000
"""Reads. A smaller job is over before numba has loaded."""
_READS_A_BATCH, _WORTH_SWEEPING = 500, 3000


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
    program = substrate.program
    if engine not in get_args(Engine):
        raise SpacetimeError(f"the engine is one of {', '.join(get_args(Engine))}, not {engine!r}")
    if engine == "ticks" or (engine == "auto" and device != "cpu"):
        from spacetime.automata.engines.ticks import run_ticks  # imports torch

        return run_ticks(substrate, rule, sizes, inputs, progress, check_device(device))
    if device != "cpu":
        raise SpacetimeError(f"the {engine} engine runs on the CPU; for {device}, use ticks")
    if engine == "sweep" and program.uses_previous:
        raise SpacetimeError("this rule reads `previous`, so it has no order to be swept in")
    if engine in ("compiled", "events") and not program.is_finite:
        raise SpacetimeError(
            f"the {engine} engine looks values up in tables, and this rule has integer arrays. "
            "The engines sweep, ticks and unrolled run those"
        )
    is_large = engine == "auto" and _work(substrate, sizes, inputs.shape[1]) > _WORTH_COMPILING
    if (engine == "sweep" or is_large) and (fronts := find_fronts(program, sizes)):
        # A sweep takes one problem at a time, so many short problems go quicker unrolled.
        least = _WORTH_SWEEPING if isinstance(rule, ExactRule) else _WORTH_COMPILING
        is_wide = program.element_count(sizes) > least
        if engine == "sweep" or is_wide:
            return run_sweep(fronts, rule, sizes, inputs, progress)
    if not program.is_finite:
        return run_unrolled(program, rule, sizes, inputs, progress)
    if engine == "events" or (is_large and program.must_settle):
        if isinstance(rule, ExactRule) and (tables := event_tables(rule)):
            return run_events(tables, sizes, inputs, progress)
        if engine == "events":
            raise SpacetimeError(
                "events need a rule of tables, in which each register reads only those before it "
                "or the last tick. The engines ticks and unrolled run any rule"
            )
    if engine == "compiled" and program.must_settle:
        raise SpacetimeError("this rule runs to a fixed point, which suits the engine events")
    if engine == "compiled" or (is_large and program.uses_previous and not program.must_settle):
        rule = as_tables(rule) if isinstance(rule, ExactRule) else rule
        program = rule.program if isinstance(rule, ExactRule) else program
        if isinstance(rule, ExactRule) and (stages := find_stages(program, rule, sizes)):
            return run_compiled(stages, rule, sizes, inputs, progress)
        if engine == "compiled" and program.registers:
            raise SpacetimeError(
                "compiled ticks need a rule of tables, whose registers read one another at fixed "
                "or wrapped offsets. The engines ticks and unrolled run any rule"
            )
    return run_unrolled(program, rule, sizes, inputs, progress)


def _work(substrate: Substrate, sizes: Sizes, problems: int) -> int:
    program = substrate.program
    reads = sum(len(r.ports) * r.array.count(sizes) for r in program.registers)
    levels = 1 if program.is_layered else sum(sizes.values())
    batches = levels * len(program.registers)
    return (reads * (problems + 2) + _READS_A_BATCH * batches) * program.likely_step_count(sizes)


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
