"""Decides from a short window where sentences start and how tokens split into words."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from ..trees.arrays import Ints
from .embedding import HashEmbedding
from .hashing import ENDING_FEATURES
from .losses import IGNORE, summed_loss

_REACH = 3
_CHUNK = 1024  # windows at a time, which then stay in the cache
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
    def __init__(self, *, splits: int) -> None:
        super().__init__()
        # With stems in view, it learns a small treebank's splits by heart.
        self.embedding = HashEmbedding(rows=_ROWS, width=_WIDTH, features=ENDING_FEATURES)
        # Spacing tells an opening quote from a closing one.
        self.spacing = nn.Parameter(0.1 * torch.randn(2, _WIDTH))
        self.hidden = nn.Linear((2 * _REACH + 1) * _WIDTH, _HIDDEN)
        self.output = nn.Linear(_HIDDEN, 2 + splits)

    def forward(self, vectors: Tensor, spaced: Tensor, block: Tensor) -> tuple[Tensor, Tensor]:
        """vectors: (tokens, width), from `self.embedding`
        spaced: (tokens,), 1 where whitespace follows
        block: (tokens,), ascending from 0; no window reaches into another block
        returns: scores for going on or starting a sentence (tokens, 2), and (tokens, splits)
        """
        first = torch.arange(len(block), device=block.device) + block * _REACH
        padded = vectors.new_zeros(int(first[-1]) + 2 * _REACH + 1, _WIDTH)
        padded.index_copy_(0, first + _REACH, vectors + self.spacing.index_select(0, spaced))
        windows = padded.flatten().unfold(0, self.hidden.in_features, _WIDTH)
        parts = (windows.index_select(0, part) for part in first.split(_CHUNK))
        scores = torch.cat([self.output(self.hidden(part).relu()) for part in parts])
        return scores[:, :2], scores[:, 2:]

    def loss(self, targets: SegmentationTargets) -> Tensor:
        hashes, types, spaced, block, starts, splits = (
            torch.as_tensor(x, device=self.spacing.device) for x in targets
        )
        vectors = nn.functional.embedding(types, self.embedding(hashes))
        start_scores, split_scores = self(vectors, spaced, block)
        # Splits are rare, so they count three times; unweighted, most would be missed.
        cuts = summed_loss(split_scores, splits.where(splits > 0, IGNORE))
        return summed_loss(start_scores, starts) + summed_loss(split_scores, splits) + 2 * cuts
