"""`Format` with Hugging Face's classes and a plain encoder. Decoding must equal a whole pass."""

import json
from functools import cache
from itertools import accumulate

import numpy as np
import pytest
import torch
from torch import nn

import spacetime
from spacetime import SpacetimeError, load_task
from spacetime.decoding.greedy import input_codes
from spacetime.nn import Format, Schedule, optimize, seeded

slow = pytest.mark.slow


@cache
def form_of(name, **how):
    return Format(name, **how)


def stock(kind, attention, tokens):
    from transformers import GPT2Config, GPT2LMHeadModel, LlamaConfig, LlamaForCausalLM

    how = {"vocab_size": tokens, "initializer_range": 0.3, "attn_implementation": attention}
    if kind == "gpt2":
        return GPT2LMHeadModel(
            GPT2Config(n_embd=16, n_layer=2, n_head=2, bos_token_id=0, eos_token_id=0, **how)
        )
    shape = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2}
    return LlamaForCausalLM(LlamaConfig(num_hidden_layers=2, **shape, **how))


class Plain(nn.Module):
    """`nn.TransformerEncoder`, with positions that come round every `period`."""

    def __init__(self, tokens, period=64):
        super().__init__()
        self.token, self.place = nn.Embedding(tokens, 32), nn.Embedding(period, 32)
        layer = nn.TransformerEncoderLayer(32, 2, 64, 0.0, batch_first=True)
        self.body, self.out = (
            nn.TransformerEncoder(layer, 2, enable_nested_tensor=False),
            nn.Linear(32, tokens),
        )

    def forward(self, input_ids, position_ids, attention_mask):
        state = self.token(input_ids) + self.place(position_ids % self.place.num_embeddings)
        return self.out(self.body(state, attention_mask.expand(-1, 2, -1, -1).flatten(0, 1)))


def by_whole_passes(form, net, sizes, inputs):
    """Greedy decoding with no cache and no window: the whole line, for every symbol."""
    tokeniser, line = form._tokeniser, form._tokeniser.line(sizes)
    batch = form.batch(max(sizes.values()), 1)
    codes = np.zeros((len(inputs), len(line.queries)), int)
    for symbol, query in enumerate(line.queries):
        ids = torch.tensor(line.input_ids(input_codes(tokeniser, sizes, inputs), codes))
        shown = {
            k: batch[k].repeat_interleave(len(ids), 0) for k in ("position_ids", "attention_mask")
        }
        result, first = net.eval()(input_ids=ids, **shown), line.bases[query + 1]
        logits = getattr(result, "logits", result)[:, query, first : first + line.counts[symbol]]
        codes[:, symbol] = logits.argmax(1)
    return tokeniser.writer.outputs(sizes, inputs, codes)


@pytest.mark.parametrize("mask", ["local", "causal"])
@pytest.mark.parametrize(
    ("kind", "attention"),
    [("llama", "eager"), ("llama", "sdpa"), ("gpt2", "eager"), ("gpt2", "sdpa"), ("plain", None)],
)
def test_decoding_equals_whole_passes(kind, attention, mask):
    for name in ("add", "multiply"):
        form, sizes = form_of(name, mask=mask), load_task(name).signature.equal_sizes(2)
        with seeded(0):
            net = (
                stock(kind, attention, form.vocabulary_size)
                if attention
                else Plain(form.vocabulary_size)
            )
        inputs = np.random.default_rng(0).integers(10, size=(6, 4))
        decoded = form.wrap(net).net.predict(sizes, inputs)
        assert decoded.tolist() == by_whole_passes(form, net, sizes, inputs).tolist()


@pytest.mark.parametrize(
    ("kind", "attention"),
    [("llama", "eager"), ("llama", "sdpa"), ("gpt2", "eager"), ("gpt2", "sdpa")],
)
def test_a_token_is_moved_only_by_what_it_sees(kind, attention):
    form = form_of("add")
    net, batch = stock(kind, attention, form.vocabulary_size).eval(), form.batch(4, 1)
    before, changed = net(**batch).logits, batch["input_ids"].clone()
    changed[0, 0] = changed[0, 1] if changed[0, 0] != changed[0, 1] else changed[0, 0] % 9 + 1
    moved = (net(**batch | {"input_ids": changed}).logits != before).any(-1)[0]
    assert moved.tolist() == (batch["attention_mask"][0, 0, :, 0] == 0).tolist()


def running_sum(digits: str) -> str:
    return "".join(str(total % 7) for total in accumulate(map(int, digits)))


def is_third(bits: list[int]) -> bool:
    return sum(bits) % 3 == 0


@pytest.mark.parametrize(
    ("task", "supervision"),
    [
        *[("add", "answers"), ("reverse", "answers"), (running_sum, "answers")],
        *[("multiply", "steps"), ("sort", "steps"), ("subtract", "steps"), (is_third, "steps")],
        pytest.param("stack_manipulation", "steps", marks=slow),
        pytest.param("dyck1", "steps", marks=slow),
        pytest.param("maze", "steps", marks=slow),
    ],
)
def test_what_a_query_sees_decides_its_label_and_the_labels_give_the_answer(task, supervision):
    form, labels = form_of(task), {}
    for record in (row for seed in range(4) for row in form.records(4, 100, seed)):
        ids, places = record["input_ids"], record["position_ids"]
        for token, seen in enumerate(record["sees"][:-1]):
            assert all(other < token for other in seen)
            window = ids[token], frozenset((ids[k], places[k] - places[token]) for k in seen)
            if (label := record["labels"][token + 1]) != -100:
                assert labels.setdefault(window, label) == label
    writer, rng = form._tokeniser.writer, np.random.default_rng(0)
    batch = spacetime.ProblemSet(form._task, 6).draw(writer.signature.equal_sizes(6), 20, rng)
    codes = writer.written(batch.sizes, batch.inputs, None, np.zeros(20, bool), rng)[1]
    assert writer.outputs(batch.sizes, batch.inputs, codes).tolist() == batch.outputs.tolist()
    assert form.supervision == supervision


def test_the_mask_and_the_positions_depend_on_no_value():
    first, second = (form_of("multiply").batch(3, 2, seed) for seed in (0, 1))
    assert [torch.equal(first[k], second[k]) for k in first] == [False, True, True, False]


@pytest.fixture(scope="module")
def parity():
    form = form_of("parity")
    with seeded(0):
        net = Plain(form.vocabulary_size, form._tokeniser.stride)

        def loss(step):
            batch = form.batch(4, 16, step)
            labels = batch.pop("labels")[:, 1:]
            return nn.functional.cross_entropy(net(**batch)[:, :-1].mT, labels)

        optimize(net, loss, Schedule(150, 1e-2))
    return form.wrap(net)


def test_a_trained_net_is_a_model_that_never_asks_solve(parity, monkeypatch):
    assert spacetime.evaluate(parity, [100], count=10).rows[0].exact == 1
    assert spacetime.inspect(parity, count=16).accuracy == [1]
    monkeypatch.setattr(parity.task, "solve", None)
    assert (parity.run("1" * 301), parity.training.supervision) == ("accept", "steps")


@slow
def test_it_can_be_compared(parity):
    (row,) = spacetime.compare("parity", [parity], sizes=[60], count=10).learners
    assert (row.longest, row.supervision) == (60, "steps")


def test_a_learned_model_gives_its_registers():
    form = Format(spacetime.train(running_sum, options={"distil": False}, size=6))
    assert (form.supervision, form.encoding) == ("steps", "line")


def test_tokens_are_printed_for_other_frameworks(cli):
    rows = list(
        map(
            json.loads, cli("sample", "add", "--size", 3, "--count", 4, "--tokens").out.splitlines()
        )
    )
    assert rows[0]["input_ids"] == form_of("add").batch(3, 4)["input_ids"][0].tolist()


@pytest.mark.parametrize(
    "how", [{"mask": "full"}, {"positions": 1}, {"encoding": "none"}, {"scratchpad": "yes"}]
)
def test_a_bad_argument_is_named(how):
    with pytest.raises(SpacetimeError, match=next(iter(how))):
        Format("add", **how)
