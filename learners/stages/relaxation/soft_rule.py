"""A rule whose state is a few distributions over codes, so that gradients can train it."""

import torch
from torch import Tensor, nn

from spacetime.search import Sweep

_SPARE_REGISTERS, _LEAST_CODES, _MOST_CODES = 2, 10, 64


class SoftRule(nn.Module):
    """The first registers are the outputs. A cell sends its whole state along every offset."""

    mask: Tensor
    """(offsets, registers): 0 where a neighbour's register has been pruned."""
    chosen: Tensor
    """(parts, batch): the next step's problems, kept here so that a checkpoint has them."""

    def __init__(self, sweep: Sweep, width: int, chosen: tuple[int, int]) -> None:
        super().__init__()
        space, offsets = sweep.space, len(sweep.offsets)
        self.alphabets = list(space.answer_radices)
        inputs = (min(len(slot.array.alphabet), _MOST_CODES) for slot in space.input_slots)
        self.codes = max(_LEAST_CODES, *self.alphabets, *inputs)
        self.registers = len(self.alphabets) + _SPARE_REGISTERS
        state = self.registers * self.codes
        self.symbol = nn.Embedding(space.symbol_count, 2 * width)
        weights = torch.randn(offsets, self.registers, self.codes, 2 * width)
        self.messages = nn.Parameter(weights / (3 * max(offsets, 1) * state) ** 0.5)
        self.middle, self.out = nn.Linear(width, width), nn.Linear(width, state)
        self.register_buffer("mask", torch.ones(offsets, self.registers))
        self.register_buffer("chosen", torch.zeros(chosen, dtype=torch.int64))

    def message_weights(self) -> Tensor:
        """Return the embedding of each code received: (offsets, registers, codes, features)."""
        return self.messages * self.mask[..., None, None]

    def forward(self, symbol: Tensor, received: Tensor) -> Tensor:
        """Return logits (..., registers, codes), given the sum of the messages' embeddings."""
        left, right = (self.symbol(symbol) + received).chunk(2, -1)
        hidden = left * right
        logits: Tensor = self.out(hidden + nn.functional.gelu(self.middle(hidden)))
        return logits.view(*logits.shape[:-1], self.registers, self.codes)

    def influence(self) -> Tensor:
        """Return the norm of each neighbour's register's weights: (offsets, registers)."""
        return (self.messages.square().sum((2, 3)) + 1e-12).sqrt()
