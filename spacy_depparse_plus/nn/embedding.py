"""Word vectors from hashed spellings."""

import torch
from torch import Tensor, nn


class HashEmbedding(nn.Module):
    """Sums one table row for each hash of a word, or for those that `features` selects."""

    def __init__(self, *, rows: int, width: int, features: list[int] | None = None) -> None:
        super().__init__()
        self.features = features
        # From zeros, so that a row that training never reached adds no noise.
        self.table = nn.Parameter(torch.zeros(rows, width))
        self.dropout = nn.Dropout(0.0)

    def forward(self, hashes: Tensor) -> Tensor:
        """hashes: (words, features) -> (words, width)"""
        if not len(self.table):
            return self.table.new_zeros(len(hashes), self.table.shape[1])
        hashes = hashes[:, self.features] if self.features else hashes
        kept = self.dropout(self.table.new_ones(hashes.shape)) if self.training else None
        rows = hashes % len(self.table)
        return nn.functional.embedding_bag(rows, self.table, mode="sum", per_sample_weights=kept)
