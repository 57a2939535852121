"""A wrapped net decodes as whole passes would, in the quickest way that does."""

import numpy as np
import pytest
from decoders import DEVICES, KINDS, TYPES, by_whole_passes, decoder, form_of
from torch import nn

from spacetime import SpacetimeError
from spacetime.core import limits
from spacetime.core.errors import TooLargeError
from spacetime.core.system.notices import SpacetimeWarning
from spacetime.decoding import probes

pytestmark = pytest.mark.filterwarnings("ignore:.*is not exact")
no_fallback = pytest.mark.filterwarnings("error:decoding")


def problems(form, size, count=6):
    inputs = np.random.default_rng(0).integers(10, size=(count, 2 * size))
    return form._task.signature.equal_sizes(size), inputs


def assert_decodes_as_whole_passes(form, net, size):
    sizes, inputs = problems(form, size)
    decoded = form.wrap(net).net.predict(sizes, inputs)
    assert decoded.tolist() == by_whole_passes(form, net, sizes, inputs).tolist()


def lengths_of_calls(net):
    """Return a list that gains the number of tokens in a row at each call of the net."""
    lengths = []
    net.get_input_embeddings().register_forward_pre_hook(
        lambda _, given: lengths.append(given[0].shape[1])
    )
    return lengths


@pytest.mark.parametrize("mask", ["local", "causal"])
@pytest.mark.parametrize(
    ("kind", "attention"),
    [("llama", "eager"), ("llama", "sdpa"), ("gpt2", "eager"), ("gpt2", "sdpa"), ("plain", None)],
)
@no_fallback
def test_the_shortcuts_equal_whole_passes(kind, attention, mask):
    for name in ("add", "multiply"):
        form = form_of(name, mask=mask)
        assert_decodes_as_whole_passes(form, decoder(kind, form, attention), 2)


@pytest.mark.filterwarnings("ignore:decoding")
@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("mask", ["local", "causal"])
@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_net_decodes_as_whole_passes(kind, mask, device):
    form = form_of("add", mask=mask)
    assert_decodes_as_whole_passes(form, decoder(kind, form).to(device), 8)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("dtype", TYPES, ids=str)
@pytest.mark.parametrize("mask", ["local", "causal"])
@no_fallback
def test_rounding_is_not_taken_for_a_difference(mask, dtype, device):
    form = form_of("add", mask=mask)
    net = decoder("llama", form, initializer_range=0.08).to(device, dtype)
    lengths = lengths_of_calls(net)
    form.wrap(net).net.predict(*problems(form, 8))
    assert lengths[-1] < 8


@pytest.mark.parametrize("kind", ["llama", "gpt2", "neo"])
def test_the_cache_is_used_and_checked_once(kind):
    form = form_of("add", mask="causal")
    net = decoder(kind, form)
    model, lengths = form.wrap(net), lengths_of_calls(net)
    for _ in range(2):
        model.run(1234, 5678)
    # The check has all 18 tokens. Then come 8 digits and a query, and a digit and a query in turn.
    assert [length for length in lengths if length > 1] == [18, *[9, 2, 2, 2, 2] * 2]


@no_fallback
def test_a_net_that_returns_a_cache_but_takes_none_is_decoded():
    class Outer(nn.Module):
        def __init__(self, inner):
            super().__init__()
            self.inner = inner

        def forward(self, input_ids, position_ids, attention_mask):
            return self.inner(input_ids, position_ids=position_ids, attention_mask=attention_mask)

    form = form_of("add", mask="causal")
    assert_decodes_as_whole_passes(form, Outer(decoder("llama", form)), 3)


@no_fallback
def test_a_net_that_agrees_on_short_lines_is_checked_again_on_long_ones():
    form = form_of("add")
    model = form.wrap(decoder("dynamic", form, max_position_embeddings=32))
    model.run(12, 34)
    with pytest.warns(SpacetimeWarning, match="does not equal a whole pass"):
        model.run(10**20, 10**20)


@pytest.mark.filterwarnings("ignore:decoding")
@pytest.mark.parametrize("mask", ["local", "causal"])
def test_answers_under_dynamic_rope_do_not_depend_on_earlier_problems(mask):
    form = form_of("add", mask=mask)
    model = form.wrap(decoder("dynamic", form))
    for size in (12, 6, 1, 12, 6):
        expected = by_whole_passes(form, decoder("dynamic", form), *problems(form, size))
        assert model.net.predict(*problems(form, size)).tolist() == expected.tolist()


@pytest.mark.filterwarnings("ignore:decoding.*one token after another")
@pytest.mark.parametrize("kind", ["neo", "mpt", "dynamic"])
def test_windows_that_differ_are_noticed_even_with_small_weights(kind):
    form = form_of("add")
    model = form.wrap(decoder(kind, form, initializer_range=0.02))
    with pytest.warns(SpacetimeWarning, match="by windows does not equal a whole pass"):
        model.net.predict(*problems(form, 8))


@no_fallback
def test_a_net_is_checked_again_when_its_weights_change():
    form = form_of("add")
    net = decoder("mpt", form)
    learned = {name: weight.clone() for name, weight in net.state_dict().items()}
    for block in net.transformer.blocks:
        nn.init.zeros_(block.attn.out_proj.weight)
    model = form.wrap(net)
    model.run(1234, 5678)
    net.load_state_dict(learned)
    with pytest.warns(SpacetimeWarning, match="by windows does not equal a whole pass"):
        model.run(1234, 5678)


@pytest.fixture
def low_limits(monkeypatch):
    monkeypatch.setattr(probes, "_MOST_TOKENS", 64)
    monkeypatch.setattr(limits, "MASKED_TOKENS", 128)


@pytest.mark.parametrize("kind", ["neo", "mpt", "dynamic"])
def test_a_line_too_long_for_a_whole_pass_is_refused_if_windows_differ(low_limits, kind):
    form = form_of("add")
    with pytest.raises(TooLargeError, match="by windows does not equal a whole pass"):
        form.wrap(decoder(kind, form)).net.predict(*problems(form, 40))


def test_a_line_too_long_for_a_whole_pass_is_decoded_if_windows_agree(request):
    form = form_of("add")
    net = decoder("llama", form)
    expected = by_whole_passes(form, net, *problems(form, 40, 2))
    request.getfixturevalue("low_limits")
    assert form.wrap(net).net.predict(*problems(form, 40, 2)).tolist() == expected.tolist()


def test_a_frozen_submodule_stays_frozen():
    form = form_of("add")
    net = decoder("gpt2", form).train()
    net.transformer.h[0].eval().requires_grad_(False)
    net.transformer.h[0].mlp.dropout.train()

    def state():
        modes = {name: part.training for name, part in net.named_modules()}
        return modes | {name: weight.requires_grad for name, weight in net.named_parameters()}

    before = state()
    form.wrap(net).run(12, 34)
    assert state() == before


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("mask", ["local", "causal"])
@pytest.mark.parametrize(
    ("kind", "settings", "table"),
    [
        ("gpt2", {"n_positions": 32}, "n_positions"),
        ("gptj", {"n_positions": 32}, "n_positions"),
        ("opt", {"max_position_embeddings": 32}, "embed_positions"),
        ("neo", {"max_position_embeddings": 32}, "transformer.wpe"),
        ("mpt", {"max_seq_len": 32}, "max_seq_len"),
        ("plain", {"period": 32}, "place"),
    ],
)
def test_a_position_table_that_is_too_short_is_named(kind, settings, table, mask, device):
    form = form_of("add", mask=mask)
    net = decoder(kind, form, **settings).to(device)
    if kind == "plain":
        net.period = 10**6
    with pytest.raises(TooLargeError, match=f"position table .*{table}.* is too short"):
        form.wrap(net).run(10**20, 1)


def test_a_token_table_that_is_too_short_is_named():
    form = form_of("add")
    with pytest.raises(SpacetimeError, match=r"token table model\.embed_tokens has 5 rows"):
        form.wrap(decoder("llama", form, vocab_size=5)).run(12, 34)
