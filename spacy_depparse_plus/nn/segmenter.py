"""Decides from a short window where sentences start and how tokens split into words."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from ..trees.arrays import Floats, Ints
from .embedding import HashEmbedding
from .hashing import ENDING_FEATURES
from .indexing import on, take
from .losses import IGNORE, summed_loss

_WINDOW = np.arange(-3, 4)
_CHUNK = 256  # windows at a time, which then stay in the cache
_ROWS, _WIDTH, _HIDDEN = 2**14, 32, 64


class SegmentationTargets(NamedTuple):
    """The segmenter's input and its right answers, one entry per token.

    hashes: (types, features), into which `types` points
    """

    hashes: np.ndarray
    types: Ints
    spaced: Ints
    block: Ints
    starts: Ints
    splits: Ints


class Segmenter(nn.Module):
    traced = ("_scores",)

    def __init__(self, *, splits: int) -> None:
        super().__init__()
        # With stems in view, it learns a small treebank's splits by heart.
        self.embedding = HashEmbedding(rows=_ROWS, width=_WIDTH, features=ENDING_FEATURES)
        # Spacing tells an opening quote from a closing one.
        self.spacing = nn.Parameter(0.1 * torch.randn(2, _WIDTH))
        self.hidden = nn.Linear(len(_WINDOW) * _WIDTH, _HIDDEN)
        self.output = nn.Linear(_HIDDEN, 2 + splits)

    def forward(self, table: Tensor, types: Ints, spaced: Ints, block: Ints) -> Tensor:
        """table: (types, width), from `self.embedding`; the others: (tokens,)
        spaced: 1 where whitespace follows
        block: ascending; no window reaches into another block
        returns: (tokens, 2 + splits), scores for going on, for starting a sentence, for each split
        """
        count, parts = len(types), []
        for start in range(0, count, _CHUNK):
            centres = np.arange(start, min(start + _CHUNK, count))[:, None]
            wanted = centres + _WINDOW
            near = wanted % count
            inside = ((near == wanted) & (block[near] == block[centres])).astype(np.float32)
            parts.append(self._scores(table, types[near], spaced[near], inside[..., None]))
        return torch.cat(parts) if parts[1:] else parts[0]

    def _scores(self, table: Tensor, types: Ints, spaced: Ints, inside: Floats) -> Tensor:
        """types, spaced: (tokens, window); inside: (tokens, window, 1), 0 in another block"""
        vectors = (take(table, types) + take(self.spacing, spaced)) * on(table, inside)
        return self.output(self.hidden(vectors.flatten(1)).relu())

    def loss(self, targets: SegmentationTargets) -> Tensor:
        scores = self(self.embedding(targets.hashes), *targets[1:4])
        start_scores, split_scores = scores[:, :2], scores[:, 2:]
        starts, splits = on(scores, targets.starts), on(scores, targets.splits)
        # Splits are rare, so they count three times; unweighted, most would be missed.
        cuts = summed_loss(split_scores, splits.where(splits > 0, IGNORE))
        return summed_loss(start_scores, starts) + summed_loss(split_scores, splits) + 2 * cuts
