"""A small GPT-style decoder on scratchpad lines, with cached greedy decoding."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from spacetime.core import limits
from spacetime.core.notation.signatures import Signature, symbol_name, unflatten
from spacetime.core.scratchpads import BETWEEN, spelling
from spacetime.core.types import Floats, Ints, Sizes, describe_sizes
from spacetime.nn.attention import TransformerBlock, recording_attention
from spacetime.nn.predictors import TorchPredictor, history
from spacetime.supervision.predictors import Internals

THINK, ANSWER, UNKNOWN = range(3)
_BYTES_A_BATCH = 1 << 28


class Vocabulary:
    """After the three marks come the arrays' symbols, and then the chain's other tokens."""

    def __init__(self, signature: Signature, others: Sequence[str]) -> None:
        own = [token for array in signature.arrays for token in spelling(array)]
        self.signature, self.others = signature, list(others)
        self.numbers = {
            t: k for k, t in enumerate(dict.fromkeys([*own, BETWEEN, *others]), UNKNOWN + 1)
        }
        self.size = UNKNOWN + 1 + len(self.numbers)
        self.of_code = {
            a.name: np.array([self.numbers[t] for t in spelling(a)]) for a in signature.arrays
        }

    def question(self, sizes: Sizes, inputs: Ints) -> Ints:
        arrays, parts = self.signature.inputs, list[Ints]()
        for array, values in zip(arrays, unflatten(inputs, arrays, sizes), strict=True):
            codes = array.alphabet.codes(values.reshape(len(inputs), array.count(sizes)))
            mark = THINK if array is arrays[-1] else self.numbers[BETWEEN]
            parts += [self.of_code[array.name][codes], np.full((len(inputs), 1), mark)]
        return np.hstack(parts)

    def choices(self, sizes: Sizes) -> Ints:
        """(outputs, codes): each output symbol's tokens, filled up with UNKNOWN."""
        rows = [self.of_code[array.name] for array in self.signature.outputs]
        table = [
            np.pad(row, (0, max(map(len, rows)) - len(row)), constant_values=UNKNOWN)
            for row in rows
        ]
        return np.repeat(table, [array.count(sizes) for array in self.signature.outputs], 0)

    def answer(self, sizes: Sizes, outputs: Ints) -> Ints:
        codes = self.signature.output_codes(sizes, outputs)
        return np.asarray(self.choices(sizes)[np.arange(codes.shape[1]), codes])


class Decoder(TorchPredictor):
    """Positions are learned, as in GPT-2, and come round again past the longest training line."""

    def __init__(
        self, vocabulary: Vocabulary, length: int, width: int, depth: int, heads: int
    ) -> None:
        super().__init__()
        self.vocabulary = vocabulary
        self.token, self.place = nn.Embedding(vocabulary.size, width), nn.Embedding(length, width)
        self.blocks = nn.ModuleList(
            TransformerBlock(width, heads, is_causal=True) for _ in range(depth)
        )
        self.norm, self.out = nn.LayerNorm(width), nn.Linear(width, vocabulary.size)
        for table in (self.token, self.place):
            nn.init.normal_(table.weight, std=width**-0.5)
        self.thinks = False
        """Whether it still writes a chain before it answers."""

    def layers(
        self, tokens: Tensor, skip: int = 0, caches: list[list[Tensor]] | None = None
    ) -> list[tuple[Tensor, Tensor]]:
        """Each block's state and heads. The last leaves out the first `skip` positions."""
        start = caches[0][0].shape[2] if caches and caches[0] else 0
        places = torch.arange(start, start + tokens.shape[1], device=tokens.device)
        x, found = self.token(tokens) + self.place(places % self.place.num_embeddings), []
        for number, block in enumerate(self.blocks, 1):
            skipped = skip if number == len(self.blocks) else 0
            found.append(block(x, None, caches and caches[number - 1], skipped))
            x = found[-1][0]
        return found

    def logits(self, state: Tensor) -> Tensor:
        logits: Tensor = self.out(self.norm(state))
        return logits.float()

    def _decode(
        self, sizes: Sizes, inputs: Ints, forced: Ints | None
    ) -> tuple[Tensor, Tensor, Tensor]:
        """The lines written, where each output symbol was chosen, and its logits there."""
        vocabulary, device = self.vocabulary, self.out.weight.device
        tokens = torch.tensor(vocabulary.question(sizes, inputs), device=device)
        choices = torch.tensor(vocabulary.choices(sizes), device=device)
        given = (
            None
            if forced is None
            else torch.tensor(vocabulary.answer(sizes, forced), device=device)
        )
        line, caches, rows = (
            [tokens],
            [list[Tensor]() for _ in self.blocks],
            torch.arange(len(inputs), device=device),
        )
        written = torch.full_like(rows, -1)
        scores = torch.zeros(len(rows), *choices.shape, device=device)
        places = torch.zeros(len(rows), len(choices), dtype=torch.int64, device=device)
        while len(choices) and (written < len(choices)).any():
            logits = self.logits(self.layers(line[-1], line[-1].shape[1] - 1, caches)[-1][0][:, 0])
            is_late = len(line) > self._longest_chain(tokens.shape[1])
            token = torch.full_like(rows, ANSWER) if is_late else logits.argmax(1)
            live = rows[(written >= 0) & (written < len(choices))]
            own = choices[output := written[live]]
            scores[live, output] = logits[live].gather(1, own).masked_fill(own == UNKNOWN, -1e4)
            places[live, output] = tokens.shape[1] + len(line) - 2
            best = own.gather(1, scores[live, output].argmax(1, keepdim=True))[:, 0]
            token[live] = best if given is None else given[live, output]
            written += (written >= 0) | (token == ANSWER)
            line.append(token[:, None])
        return torch.cat(line, 1), places, scores

    def _longest_chain(self, question: int) -> int:
        """Return the longest chain allowed. Past it, the answer is demanded."""
        longest = min(self.place.num_embeddings + question**2, limits.CHAIN_TOKENS)
        return longest if self.thinks else 0

    @torch.no_grad()
    def scores(self, sizes: Sizes, inputs: Ints, outputs: Ints | None) -> Floats:
        question = inputs.shape[1] + len(self.vocabulary.signature.inputs)
        length = question + self._longest_chain(question) + len(self.vocabulary.choices(sizes))
        needed = 32 * length * self.out.in_features * len(self.blocks) + 32 * question**2
        limits.require(
            needed, limits.MEMORY, f"bytes of memory for this net at {describe_sizes(sizes)}"
        )
        step = max(_BYTES_A_BATCH // needed, 1)
        parts = [slice(start, start + step) for start in range(0, len(inputs), step)]
        found = [
            self._decode(sizes, inputs[p], None if outputs is None else outputs[p])[2]
            for p in parts
        ]
        return torch.cat(found).cpu().numpy()

    def predict(self, sizes: Sizes, inputs: Ints, device: str = "cpu") -> Ints:
        codes = self.to(device).scores(sizes, inputs, None).argmax(-1)
        return self.vocabulary.signature.output_values(sizes, codes)

    @torch.no_grad()
    def internals(self, sizes: Sizes, inputs: Ints, outputs: Ints) -> Internals:
        lines, places, _ = self.cpu()._decode(sizes, inputs, outputs)
        usual = places[places[:, 0].argsort()[len(places) // 2]]
        with recording_attention(self) as maps:
            self.layers(lines[(places == usual).all(1), : usual[-1] + 1])
        states, rows = {}, torch.arange(len(lines))[:, None]
        for number, (state, heads) in enumerate(self.layers(lines), 1):
            states[f"layer {number} heads"] = heads[rows, places].flatten(2).numpy()
            states[f"layer {number}"] = state[rows, places].numpy()
        digits = self.vocabulary.of_code[self.vocabulary.signature.outputs[0].name]
        unembedding, last = self.out.weight[digits], self.blocks[-1].get_parameter("narrow.weight")
        return Internals(
            labels=self._labels(sizes, usual.tolist()),
            read_at=usual.tolist(),
            attention=[attention.numpy() for attention in maps],
            states=states,
            over_digits={
                "embeddings": self.token.weight[digits].T.numpy(),
                "last MLP's output weights": (last.T @ unembedding.T).numpy(),
                "last hidden states": (self.norm(state[rows, places]) @ unembedding.T)
                .flatten(0, 1)
                .numpy(),
            },
            history=history(self),
        )

    def _labels(self, sizes: Sizes, places: list[int]) -> list[str]:
        signature, labels = self.vocabulary.signature, []
        for array in signature.inputs:
            labels += [*(array.element(k, sizes) for k in range(array.count(sizes))), BETWEEN]
        labels[-1] = "||"
        labels += [*(f"chain {k}" for k in range(places[0] - len(labels))), "####"]
        return labels + [symbol_name(signature.outputs, k, sizes) for k in range(len(places) - 1)]

    def structure(self) -> Any:
        own = {"tokens": self.vocabulary.others, "length": self.place.num_embeddings}
        return super().structure() | own | {"thinks": self.thinks}
