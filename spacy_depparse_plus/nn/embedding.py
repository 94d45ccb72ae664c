"""Word vectors from hashed spellings."""

import numpy as np
import torch
from torch import Tensor, nn

from .indexing import on


class HashEmbedding(nn.Module):
    """Sums one table row for each hash of a word, or for those that `features` selects."""

    def __init__(self, *, rows: int, width: int, features: list[int] | None = None) -> None:
        super().__init__()
        self.features = features
        # From zeros, so that a row that training never reached adds no noise.
        self.table = nn.Parameter(torch.zeros(rows, width))
        self.dropout = nn.Dropout(0.0)

    def forward(self, hashes: np.ndarray) -> Tensor:
        """The sum of the rows that each word's hashes point to.

        hashes: (words, features) -> (words, width)
        """
        table = self.table
        if not (size := table.shape[0]):
            return table.new_zeros(len(hashes), table.shape[1])
        rows = (hashes[:, self.features] if self.features else hashes) % size
        firsts = np.arange(0, rows.size, rows.shape[1], dtype=rows.dtype)
        kept = self.dropout(table.new_ones(rows.size)) if self.training else None
        # The wrapper in nn.functional takes twice as long as this, on one sentence.
        inputs = on(table, rows.ravel()), on(table, firsts)
        return torch.embedding_bag(table, *inputs, per_sample_weights=kept)[0]
