import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from safetensors import safe_open
from safetensors.numpy import load_file, save_file
from zoo import ROOT

import spacetime
from spacetime import SpacetimeError, load_model, save_model
from spacetime.files.integrity import with_digests


@pytest.fixture
def path(trained, tmp_path):
    save_model(trained("add"), tmp_path / "add.model")
    return tmp_path / "add.model"


def metadata(path):
    with safe_open(path, "numpy") as file:
        return file.metadata()


def rewrite(path, change, *, seal=True):
    record, tensors = json.loads(metadata(path)["spacetime"]), load_file(path)
    change(record, tensors)
    record = with_digests(record, tensors) if seal else record
    save_file(tensors, path, {"spacetime": json.dumps(record)})


def test_the_metadata_is_one_key_of_sorted_json_with_no_path(path):
    ((key, text),) = metadata(path).items()
    assert key == "spacetime"
    assert text == json.dumps(json.loads(text), sort_keys=True, separators=(",", ":"))
    assert (str(ROOT) in text, ".py" in text) == (False, False)


def test_a_loaded_model_saves_to_the_same_bytes(path):
    save_model(load_model(path), path.with_name("again"))
    assert path.with_name("again").read_bytes() == path.read_bytes()


@pytest.mark.parametrize("version", [1, 2])
def test_each_format_still_opens_whole(version):
    model = load_model(ROOT / f"tests/fixtures/format-{version}.model")
    assert (
        model.run(0b1011, 0b110) == model.run("1011", "110", engine="ticks", net=True) == "1000010"
    )
    assert spacetime.evaluate(model, [9], count=5).rows[0].exact == 1


def test_format_3_still_opens_with_its_challenge_and_fields():
    """The fixture was trained on a file of words, each with its running parity as the answer."""
    model = load_model(ROOT / "tests/fixtures/format-3.model")
    assert json.loads(metadata(ROOT / "tests/fixtures/format-3.model")["spacetime"])["format"] == 3
    assert model.run("1100101") == "1000110"
    assert model.run("1100101", engine="ticks", net=True) == "1000110"
    assert model.status == "exact"
    assert model.training.challenge.count > 0
    assert model.training.fields.outputs == ["answer"]


def test_every_truncation_is_refused(path):
    whole = path.read_bytes()
    for length in range(0, len(whole), 97):
        path.write_bytes(whole[:length])
        with pytest.raises(SpacetimeError, match="truncated"):
            load_model(path)


def test_a_foreign_file_is_refused(path):
    save_file({"weight": np.zeros(3)}, path)
    with pytest.raises(SpacetimeError, match="not a spacetime model"):
        load_model(path)


DAMAGE = {
    "newer": lambda record, _: record.update(format=99, extra=1),
    "inputs": lambda record, _: record.pop("inputs"),
    "outside its alphabet": lambda _, tensors: tensors["rule.0"].fill(200),
    "when saved": lambda _, tensors: tensors["rule.1"].fill(0),
    "__import__": lambda r, _: r["automaton"].update(steps=[["apply", "__import__", 1]]),
    "neither a size": lambda r, _: r["automaton"]["registers"][0].update(indices=["os"]),
    "too many": lambda record, _: record["examples"][0].update(sizes={"n": 10**12}),
}


@pytest.mark.parametrize("message", DAMAGE)
def test_damage_is_named(path, message):
    rewrite(path, DAMAGE[message])
    with pytest.raises(SpacetimeError, match=message):
        load_model(path)


def test_any_changed_byte_is_damage(trained, tmp_path):
    save_model(trained("multiply", "exact"), path := tmp_path / "m")
    whole = path.read_bytes()
    version = whole.index(b'format\\":3') + 9
    header = 8 + int.from_bytes(whole[:8], "little")
    for place in {version, *range(0, header, 23), *range(header, len(whole), 211)}:
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :])
        with pytest.raises(SpacetimeError, match="damaged"):
            load_model(path)


@pytest.mark.parametrize(
    "change",
    [
        lambda record, _: record.update(format=1),
        lambda record, _: record.pop("digest"),
        lambda record, _: record["training"].update(supervision="answers"),
        lambda _, tensors: tensors.pop("net.0.out.bias"),
        lambda _, tensors: tensors["net.0.out.bias"].fill(np.nan),
    ],
)
def test_an_edit_without_new_digests_is_damage(path, change):
    rewrite(path, change, seal=False)
    with pytest.raises(SpacetimeError, match="the model file is damaged"):
        load_model(path)


def test_the_digest_does_not_depend_on_fields_added_later(path):
    rewrite(path, lambda record, _: record["training"].pop("holds_out"))
    assert load_model(path).run(19, 23) == "42"


def test_a_wrong_table_in_format_1_is_found_without_the_examples(tmp_path):
    def change(record, tensors):
        record["examples"] = []
        tensors["rule.1"].flat[0] ^= 1

    rewrite(
        path := shutil.copy(ROOT / "tests/fixtures/format-1.model", tmp_path), change, seal=False
    )
    with pytest.raises(SpacetimeError, match=r"damaged.*differs from its recurrence"):
        load_model(path)


def test_edited_weights_of_an_automaton_are_projected_with_a_warning(path, cli):
    def silence(_, tensors):
        for name in tensors:
            if name.startswith("net."):
                tensors[name].fill(0)

    rewrite(path, silence, seal=False)
    assert cli("run", path, 19, 23).code == 2
    result = cli("run", path, 19, 23, "--inexact")
    (line,) = result.err.splitlines()
    assert (result.code, line.startswith("warning: "), "afresh" in line) == (0, True, True)
    assert len(set(result.out.strip())) == 1  # a net of zeros gives one digit everywhere


def test_a_recipe_that_no_longer_makes_a_task_is_passed_over(path):
    rewrite(path, lambda record, _: record["origin"]["recipe"][1].update(gone=1))
    with pytest.warns(UserWarning, match="without the task add"):
        found = spacetime.evaluate(load_model(path), [3])
    assert (found.truth, found.rows[0].exact) == ("recurrences", 1)


NORMALISING = """
import torch
from spacetime import ProblemLearner
from spacetime.nn import TorchPredictor, load_module

class Net(TorchPredictor):
    def __init__(self):
        super().__init__()
        self.norm = torch.nn.BatchNorm1d(1, momentum=1.0)
        self.register_buffer("seen", torch.zeros(0))
    def predict(self, sizes, inputs, device="cpu"):
        return (self.norm(torch.tensor(inputs[:, -1:]).float()) > 0).long().numpy()

class Mine(ProblemLearner):
    def fit_problems(self, problem_set):
        net = Net()
        net.seen = torch.tensor([4.0, 6.0])
        net.norm(net.seen[:, None])
        return net.eval()
    def load_predictor(self, signature, encoding, structure, weights):
        return load_module(Net, weights)

learner = Mine
"""


@pytest.fixture
def own_net(cli):
    Path("mine.py").write_text(NORMALISING)
    save_model(spacetime.train(spacetime.load_task("parity"), learner="mine.py", size=2), "m")


@pytest.mark.usefixtures("own_net")
def test_buffers_are_saved_and_are_not_parameters():
    model = load_model("m", learner="mine.py")
    assert (model.net.norm.running_mean.item(), model.net.seen.tolist()) == (5, [4, 6])
    assert (model.training.parameters, model.net.training) == (2, False)


@pytest.mark.usefixtures("own_net")
def test_edited_weights_of_any_other_net_are_damage():
    rewrite("m", lambda _, tensors: tensors["net.norm.weight"].fill(1.001), seal=False)
    with pytest.raises(SpacetimeError, match="the model file is damaged"):
        load_model("m", learner="mine.py")


@pytest.mark.usefixtures("own_net")
@pytest.mark.parametrize(
    ("flag", "text", "message"),
    [
        ("--learner", None, "other.py is neither a file"),
        ("--task", None, "other.py is neither a file"),
        ("--learner", "def (", "other.py:1: syntax error"),
        ("--task", "1 / 0", "other.py:1: the file raised ZeroDivisionError"),
        ("--learner", NORMALISING.replace("load_module(Net, w", "len(Net, w"), "other.py:21"),
        ("--learner", NORMALISING.replace("> 0", "> oops"), "other.py:12"),
        ("--learner", NORMALISING.replace("1d(1,", "1d(2,"), "other.py does not fit m"),
        ("--learner", NORMALISING.replace("> 0", "< 0"), "other.py does not fit m"),
    ],
)
def test_a_fault_in_a_named_file_is_not_damage(cli, flag, text, message):
    if text:
        Path("other.py").write_text(text)
    result = cli("run", "m", "11", flag, "other.py")
    assert (result.code, message in result.err, "damaged" in result.err) == (2, True, False)


def test_only_a_model_is_replaced_without_force(path, trained):
    (notes := path.with_name("notes")).write_text("mine")
    with pytest.raises(SpacetimeError, match="not a model file"):
        save_model(trained("add"), notes)
    assert notes.read_text() == "mine"
    old = shutil.copy(ROOT / "tests/fixtures/format-1.model", path.parent)
    save_model(trained("add"), old)
    save_model(trained("add"), notes, force=True)
    assert notes.read_bytes() == Path(old).read_bytes() == path.read_bytes()


def test_a_name_in_the_file_is_never_taken_for_a_path(path, tmp_path):
    trap = tmp_path / "trap.py"
    trap.write_text("raise SystemError('ran')")

    def plant(record, _):
        record["origin"]["recipe"][0] = record["training"]["learner"] = str(trap)

    rewrite(path, plant)
    model = load_model(path)
    assert spacetime.evaluate(model, [3]).truth == "recurrences"
    with pytest.raises(SpacetimeError, match="not bundled"):
        model.run(1, 2, net=True)


def test_a_failed_write_leaves_the_old_file_and_nothing_else(path, trained, monkeypatch):
    def fail(_):
        raise OSError(28, "No space left on device")

    before = path.read_bytes()
    monkeypatch.setattr("os.fsync", fail)
    with pytest.raises(SpacetimeError, match="No space"):
        save_model(trained("parity"), path)
    assert (path.read_bytes(), list(path.parent.iterdir())) == (before, [path])
