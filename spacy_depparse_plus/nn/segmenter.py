"""Decides from a short window where sentences start and how tokens split into words."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from ..trees.arrays import Floats, Ints
from .embedding import HashEmbedding
from .hashing import ENDING_FEATURES, STEM_FEATURES
from .indexing import on, take
from .losses import IGNORE, summed_loss
from .spec import EncoderSizes

_REACH = 3
_WINDOW = np.arange(-_REACH, _REACH + 1)
_CHUNK = 256  # windows at a time, which then stay in the cache
_WIDTH, _CUES = 32, 128


class SegmenterInput(NamedTuple):
    """What the segmenter sees of each token.

    types: into a table of vectors
    spaced: 1 where whitespace follows
    cues: (3, tokens), as `pipes/layout.py` numbers them
    block: ascending; no window reaches into another block
    """

    types: Ints
    spaced: Ints
    cues: Ints
    block: Ints


class SegmentationTargets(NamedTuple):
    """The segmenter's input and its right answers.

    hashes: (types, features), into which the input's `types` point
    starts, splits: (tokens,)
    excess: (tokens,), the log of how much commoner a start is here than in real text
    """

    hashes: np.ndarray
    tokens: SegmenterInput
    starts: Ints
    splits: Ints
    excess: Floats | None = None


class Segmenter(nn.Module):
    """Scores sentence starts and splits from a window of tokens."""

    traced = ("_scores",)

    def __init__(self, sizes: EncoderSizes, *, splits: int) -> None:
        super().__init__()
        # With stems in view, it learns a small treebank's splits by heart.
        features = ENDING_FEATURES + STEM_FEATURES * sizes.segmenter_sees_stems
        self.embedding = HashEmbedding(rows=sizes.segmenter_rows, width=_WIDTH, features=features)
        self.spacing = nn.Parameter(0.1 * torch.randn(2, _WIDTH))
        # From zeros, which is also what weights from before format 3 get.
        self.layout = nn.Parameter(torch.zeros(_CUES, _WIDTH))
        self.hidden = nn.Linear(len(_WINDOW) * _WIDTH, sizes.segmenter_hidden)
        self.output = nn.Linear(sizes.segmenter_hidden, 2 + splits)

    def forward(self, table: Tensor, tokens: SegmenterInput) -> Tensor:
        """Scores for going on, for starting a sentence and for each split, (tokens, 2 + splits).

        table: (types, width), from `self.embedding`
        """
        count, parts = len(tokens.types), []
        size = count if self.training else _CHUNK
        for start in range(0, count, size):
            seen = slice(max(start - _REACH, 0), start + size + _REACH)
            block = tokens.block[seen]
            centres = np.arange(start, min(start + size, count))[:, None] - seen.start
            wanted = centres + _WINDOW
            near = wanted % len(block)
            inside = ((near == wanted) & (block[near] == block[centres])).astype(np.float32)
            own = tokens.types[seen], tokens.spaced[seen], *tokens.cues[:, seen]
            parts.append(self._scores(table, near, inside[..., None], *own))
        return torch.cat(parts) if parts[1:] else parts[0]

    def _scores(
        self, table: Tensor, near: Ints, inside: Floats, types: Ints, spaced: Ints, *cues: Ints
    ) -> Tensor:
        """The scores for the token at the centre of each window.

        near: (centres, window), into the others; inside: the same and 1, 0 in another block
        """
        vectors = take(table, types) + take(self.spacing, spaced)
        for cue in cues:
            vectors = vectors + take(self.layout, cue)
        windows = take(vectors, near) * on(table, inside)
        return self.output(self.hidden(windows.flatten(1)).relu())

    def loss(self, targets: SegmentationTargets) -> Tensor:
        scores = self(self.embedding(targets.hashes), targets.tokens)
        start_scores, split_scores = scores[:, :2], scores[:, 2:]
        if targets.excess is not None:
            start_scores = start_scores + nn.functional.pad(
                on(scores, targets.excess[:, None]), (1, 0)
            )
        starts, splits = on(scores, targets.starts), on(scores, targets.splits)
        # Splits are rare, so they count three times; unweighted, most would be missed.
        cuts = summed_loss(split_scores, splits.where(splits > 0, IGNORE))
        return summed_loss(start_scores, starts) + summed_loss(split_scores, splits) + 2 * cuts
