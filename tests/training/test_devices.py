"""Seeds and number types on accelerators, which are mocked unless a test says otherwise."""

import os
import subprocess
import sys

import numpy as np
import pytest
import torch
from torch.overrides import TorchFunctionMode

import spacetime
from spacetime.nn import loop


@pytest.fixture
def gpus(monkeypatch):
    """The generators of two CUDA devices."""
    generators = [torch.Generator().manual_seed(100 + number) for number in range(2)]

    def of(device):
        return generators[getattr(device, "index", device)]

    for name, stand_in in {
        "device_count": lambda: 2,
        "manual_seed_all": lambda seed: [g.manual_seed(seed) for g in generators],
        "get_rng_state": lambda device: of(device).get_state(),
        "set_rng_state": lambda state, device: of(device).set_state(state),
    }.items():
        monkeypatch.setattr(torch.cuda, name, stand_in)
    return generators


def draw(generator):
    return torch.rand(3, generator=generator).tolist()


@pytest.mark.parametrize("device", ["cuda", "cuda:1"])
def test_the_seed_reaches_the_gpu_and_is_undone(gpus, device):
    with loop.seeded(7, device):
        assert draw(gpus[1]) == draw(torch.Generator().manual_seed(7))
    assert draw(gpus[1]) == draw(torch.Generator().manual_seed(101))


def test_a_run_on_the_cpu_starts_no_gpu(gpus, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_initialized", lambda: False)
    monkeypatch.setattr(torch.cuda, "get_rng_state", lambda _: pytest.fail("it started CUDA"))
    with loop.seeded(7):
        assert draw(None) == draw(torch.Generator().manual_seed(7))


def test_a_checkpoint_keeps_the_generator_of_the_gpu(gpus):
    saved = loop._generator_states(device := torch.device("cuda:1"))
    expected = draw(gpus[1])
    loop._set_generator_states(device, saved)
    assert draw(gpus[1]) == expected


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_the_seed_reaches_a_real_gpu():
    before, draws = torch.cuda.get_rng_state(), []
    for seed in (1, 1, 2):
        with loop.seeded(seed, "cuda"):
            draws.append(torch.rand(3, device="cuda").tolist())
    assert draws[0] == draws[1] != draws[2]
    assert torch.equal(before, torch.cuda.get_rng_state())


class MockMps(TorchFunctionMode):
    """Sends to the CPU what is asked of MPS, and refuses float64 there as MPS does."""

    def __torch_function__(self, function, types, args=(), kwargs=None):
        def is_mps(value):
            return isinstance(value, str | torch.device) and str(value) == "mps"

        kwargs = kwargs or {}
        if function is torch.device or not any(map(is_mps, [*args, *kwargs.values()])):
            return function(*args, **kwargs)
        result = function(
            *("cpu" if is_mps(value) else value for value in args),
            **{name: "cpu" if is_mps(value) else value for name, value in kwargs.items()},
        )
        if getattr(result, "dtype", None) == torch.float64:
            raise TypeError("the MPS framework doesn't support float64")
        return result


@pytest.fixture
def mps(monkeypatch):
    """`MockMps`, in which torch also answers for the CPU as it would for MPS about `foreach`."""
    from torch.nn.utils import clip_grad
    from torch.utils import _foreach_utils

    has_foreach = _foreach_utils._device_has_foreach_support(torch.device("mps"))
    for module in (clip_grad, _foreach_utils):
        monkeypatch.setattr(module, "_device_has_foreach_support", lambda device: has_foreach)
    return MockMps()


@pytest.mark.parametrize("learner", ["transformer", "relaxed", "aux"])
def test_a_net_of_floats_trains_on_mps(mps, learner):
    task, how = spacetime.load_task("multiply"), {"learner": learner, "options": {"steps": 2}}
    with mps:
        model = spacetime.train(task, size=2, device="mps", **how)
    expected = spacetime.train(task, size=2, **how).weights
    assert all(np.allclose(w, expected[name], atol=0.02) for name, w in model.weights.items())


def test_on_mps_an_automaton_trains_and_ticks_but_its_net_of_doubles_is_refused(mps):
    with mps:
        model = spacetime.train(spacetime.load_task("add", base=2), device="mps")
        assert model.run("101", "011", device="mps") == "1000"
        with pytest.raises(spacetime.SpacetimeError, match="float64, which the device 'mps' lacks"):
            model.run("101", "011", device="mps", net=True)


# With any accelerator, a backward pass starts autograd's threads, which a forked child lacks.
BESIDE_AN_ACCELERATOR = """
import contextlib, os, torch, spacetime
from torch.optim.optimizer import register_optimizer_step_post_hook
from torch.utils.backend_registration import _setup_privateuseone_for_python_backend

_setup_privateuseone_for_python_backend()
os.sched_getaffinity = lambda process: {0, 1}  # a second core, to invite a fork
torch.set_num_threads(1)
torch.ones(1, requires_grad=True).backward()
if not os.fork():
    try:
        torch.ones(1, requires_grad=True).backward()
    except RuntimeError:
        print("a forked child cannot differentiate", flush=True)
    os._exit(0)
os.wait()

def reporting(differentiate):
    def call(*args, **kwargs):
        try:
            return differentiate(*args, **kwargs)
        except RuntimeError:  # a child's error may otherwise never be read
            print("the learner could not differentiate", flush=True)
            raise
    return call

def stop(*_):
    with contextlib.suppress(ChildProcessError):
        while True:
            os.wait()
    print("a net took a step", flush=True)
    os._exit(0)

torch.autograd.grad = reporting(torch.autograd.grad)
torch.autograd.backward = reporting(torch.autograd.backward)
register_optimizer_step_post_hook(stop)
task, options = spacetime.load_task("multiply", base=2), {"attempts": 3, "distil": False}
spacetime.train(task, stages=["net"], size=4, options=options)
"""


def test_learning_from_answers_trains_nets_on_a_machine_with_an_accelerator():
    """torch's PrivateUse1 backend stands in for the accelerator."""
    environment = {name: value for name, value in os.environ.items() if name != "OMP_NUM_THREADS"}
    command = [sys.executable, "-c", BESIDE_AN_ACCELERATOR]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "a forked child cannot differentiate" in done.stdout
    assert "the learner could not differentiate" not in done.stdout
    assert "a net took a step" in done.stdout
