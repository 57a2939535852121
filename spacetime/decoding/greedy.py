"""A user's decoder as a predictor. It decodes greedily, among each symbol's own tokens."""

import inspect
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from spacetime.automata.rules import Weights
from spacetime.core import limits
from spacetime.core.errors import SpacetimeError
from spacetime.core.notation.signatures import unflatten
from spacetime.core.types import Bools, Ints, Sizes, describe_sizes
from spacetime.decoding.tokens import PADDING, Tokeniser, TokenLine
from spacetime.nn.weights import module_weights
from spacetime.supervision.predictors import Predictor

_TOKENS_A_CALL, _SCORES_A_CALL = 1 << 14, 1 << 24


def additive(allowed: Bools, dtype: torch.dtype = torch.float32) -> Tensor:
    """Return a mask to add to the scores. Eager attention would add a Boolean one as 0s and 1s."""
    return torch.zeros(allowed.shape, dtype=dtype).masked_fill(
        torch.tensor(~allowed), torch.finfo(dtype).min
    )


def input_codes(tokeniser: Tokeniser, sizes: Sizes, inputs: Ints) -> Ints:
    arrays = tokeniser.writer.signature.inputs
    parts = zip(arrays, unflatten(inputs, arrays, sizes), strict=True)
    return np.hstack([a.alphabet.codes(v.reshape(len(inputs), a.count(sizes))) for a, v in parts])


class GreedyDecoder(Predictor):
    def __init__(self, net: nn.Module, tokeniser: Tokeniser, *, is_local: bool) -> None:
        self.net, self.tokeniser, self.is_local = net, tokeniser, is_local
        self.encoding = tokeniser.writer.encoding
        self._has_cache = "past_key_values" in inspect.signature(net.forward).parameters

    def weights(self) -> Weights:
        return module_weights(self.net)

    def predict(self, sizes: Sizes, inputs: Ints, device: str = "cpu") -> Ints:
        """The net runs on its own device."""
        line, given = self.tokeniser.line(sizes), input_codes(self.tokeniser, sizes, inputs)
        ids = line.input_ids(given, np.zeros((len(inputs), len(line.queries)), np.int64))
        self._require_positions(line, sizes)
        with self._evaluating():
            if self.is_local:
                self._decode_by_windows(line, ids)
            else:
                limits.require(len(line.bases), limits.MASKED_TOKENS, "tokens under a causal mask")
                step = max(_SCORES_A_CALL // max(len(line.bases), 1) ** 2, 1)
                for start in range(0, len(ids), step):
                    self._decode_in_turn(line, ids[start : start + step])
        codes = ids[:, line.queries + 1] - line.bases[line.queries + 1]
        return self.tokeniser.writer.outputs(sizes, inputs, codes)

    def _require_positions(self, line: TokenLine, sizes: Sizes) -> None:
        most = getattr(getattr(self.net, "config", None), "n_positions", None)
        if most is not None:
            what = f"positions at {describe_sizes(sizes)} for this net's table of them"
            limits.require(int(line.position_ids.max(initial=0)) + 1, most, what)

    @contextmanager
    def _evaluating(self) -> Iterator[None]:
        was_training = self.net.training
        try:
            with torch.no_grad():
                self.net.eval()
                yield
        finally:
            self.net.train(was_training)

    def _call(self, ids: Ints, positions: Ints, allowed: Bools, **more: Any) -> tuple[Tensor, Any]:
        """Return the last token's logits, and all that the net returned."""
        weight = next(self.net.parameters())
        result = self.net(
            input_ids=torch.tensor(ids, device=weight.device),
            position_ids=torch.tensor(positions, device=weight.device).expand(ids.shape),
            attention_mask=additive(allowed, weight.dtype)
            .to(weight.device)
            .expand(len(ids), 1, -1, -1),
            **more,
        )
        logits = getattr(result, "logits", result)
        if not isinstance(logits, Tensor) or logits.shape[-1] < self.tokeniser.size:
            raise SpacetimeError(f"the net must return logits for {self.tokeniser.size} tokens")
        return logits[:, -1], result

    @staticmethod
    def _chosen(logits: Tensor, bases: Ints, counts: Ints) -> Ints:
        tokens = np.arange(logits.shape[1])
        is_own = (tokens >= bases[:, None]) & (tokens < (bases + counts)[:, None])
        return np.asarray(np.where(is_own, logits.float().cpu().numpy(), -np.inf).argmax(1))

    def _decode_by_windows(self, line: TokenLine, ids: Ints) -> None:
        """Run the net on each query with just what it sees, which gives what the whole line would.

        The written tokens are the only cache, and steps that do not read each other go together.
        """
        windows = np.column_stack([line.sees, line.queries])
        more = {"use_cache": False} if self._has_cache else {}
        for stage in line.script.stages():
            problems, symbols = (grid.ravel() for grid in np.meshgrid(np.arange(len(ids)), stage))
            for start in range(0, len(symbols), step := _TOKENS_A_CALL // windows.shape[1]):
                row, symbol = problems[start : start + step], symbols[start : start + step]
                seen, value = windows[symbol], line.queries[symbol] + 1
                allowed = np.tile(np.eye(seen.shape[1], dtype=bool), (len(seen), 1, 1, 1))
                allowed[:, 0, -1] = seen >= 0
                tokens = np.where(seen >= 0, ids[row[:, None], seen], PADDING)
                logits, _ = self._call(tokens, line.position_ids[seen], allowed, **more)
                ids[row, value] = self._chosen(logits, line.bases[value], line.counts[symbol])

    def _decode_in_turn(self, line: TokenLine, ids: Ints) -> None:
        """Write one symbol after another, with the net's cache of keys and values if it has one."""
        done, more = 0, dict[str, Any]({"use_cache": True} if self._has_cache else {})
        for symbol, query in enumerate(line.queries.tolist()):
            new, allowed = slice(done, query + 1), np.tri(query + 1 - done, query + 1, done, bool)
            logits, result = self._call(ids[:, new], line.position_ids[new], allowed, **more)
            ids[:, query + 1] = self._chosen(logits, line.bases[[query + 1]], line.counts[[symbol]])
            if self._has_cache:
                done, more["past_key_values"] = query + 1, result.past_key_values
