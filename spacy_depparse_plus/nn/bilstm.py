"""A stacked BiLSTM on padded batches."""

import numpy as np
import torch
from torch import Tensor, nn

from ..trees.arrays import Ints
from .indexing import take

# Inputs stay within this bound, which gives the int8 path a fixed scale.
INPUT_BOUND = 4.0


class SequenceDropout(nn.Dropout):
    """Drops the same units for all words of a sentence (Gal and Ghahramani 2016)."""

    def forward(self, input: Tensor) -> Tensor:
        """Drop the same units at every word of a sentence.

        input: (sentences, words, width)
        """
        if not self.training:
            return input
        return input * super().forward(torch.ones_like(input[:, :1]))


def lstm_step(gates: Tensor, cell: Tensor) -> tuple[Tensor, Tensor]:
    """One step of an LSTM.

    gates: (..., 4 * hidden), in torch's order -> the new state and cell (..., hidden)

    Call it from a traced method: torch's sigmoids vary in their last bit with a value's place.
    """
    enter, keep, candidate, show = gates.chunk(4, -1)
    cell = keep.sigmoid() * cell + enter.sigmoid() * candidate.tanh()
    return show.sigmoid() * cell.tanh(), cell


class BiLSTM(nn.Module):
    """Runs each direction on its own, because packed sequences miss the fast CPU kernel."""

    def __init__(self, *, width: int, hidden: int, depth: int) -> None:
        super().__init__()
        self.hidden, self.width = hidden, 2 * hidden
        widths = [width] + [2 * hidden] * (depth - 1)
        self.forwards = nn.ModuleList(nn.LSTM(n, hidden, batch_first=True) for n in widths)
        self.backwards = nn.ModuleList(nn.LSTM(n, hidden, batch_first=True) for n in widths)
        self.dropout = SequenceDropout(0.0)

    def forward(self, vectors: Tensor, lengths: Ints) -> Tensor:
        """Encode each word in its sentence.

        vectors: (sentences, words, width), lengths: (sentences,)
        returns: (sentences, words, 2 * hidden), arbitrary at padding
        """
        count, width, _ = vectors.shape
        first = np.arange(count)[:, None] * width
        mirror = first + (lengths[:, None] - 1 - np.arange(width)) % width

        def reverse(states: Tensor) -> Tensor:
            return take(states.flatten(0, 1), mirror)

        for ahead, back in zip(self.forwards, self.backwards, strict=True):
            vectors = self.dropout(vectors)
            vectors = torch.cat([ahead(vectors)[0], reverse(back(reverse(vectors))[0])], -1)
        return vectors
