"""The parser's network: embedding, BiLSTM, tagger and tree scorer, with its segmenter."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from ..trees.arrays import Ints
from .batching import Bucket, buckets
from .biaffine import BiaffineScorer
from .bilstm import INPUT_BOUND, BiLSTM, SequenceDropout
from .embedding import HashEmbedding
from .losses import IGNORE, mixed_precision, summed_loss
from .segmenter import Segmenter
from .spec import Inventory, Sizes
from .tagger import Tagger


class Analysis(NamedTuple):
    """One entry per word: the index of its head word, and indices into the inventory."""

    heads: Ints
    deprels: Ints
    bundles: Ints
    tags: Ints


class SegmentationTargets(NamedTuple):
    """The segmenter's input and its right answers, one entry per token."""

    types: Ints
    spaced: Ints
    block: Ints
    starts: Ints
    splits: Ints


class TrainingBatch(NamedTuple):
    """hashes: (types, features); `types` here and in `segmentation` point into it
    types, treebanks: (words,)
    bounds: where each sentence starts, and the last one ends
    gold: IGNORE marks what is not annotated
    """

    hashes: Ints
    types: Ints
    treebanks: Ints
    bounds: Ints
    gold: Analysis
    segmentation: SegmentationTargets


class ParserNetwork(nn.Module):
    def __init__(self, *, sizes: Sizes, inventory: Inventory) -> None:
        super().__init__()
        self.sizes, self.inventory = sizes, inventory
        self.segmenter = Segmenter(splits=inventory.splits)
        self.embedding = HashEmbedding(rows=sizes.rows, width=sizes.width)
        self.treebanks = nn.Parameter(0.05 * torch.randn(len(inventory.treebanks), sizes.width))
        self.context = nn.Linear(sizes.context_width, sizes.width) if sizes.context_width else None
        self.norm = nn.LayerNorm(sizes.width)
        self.encoder = BiLSTM(width=sizes.width, hidden=sizes.hidden, depth=sizes.depth)
        self.dropout = SequenceDropout(0.0)
        width = sizes.width + 2 * sizes.hidden
        self.tagger = Tagger(
            width=width, hidden=sizes.tag_width, bundles=inventory.bundles, tags=len(inventory.tags)
        )
        self.scorer = BiaffineScorer(
            width=width,
            arc_width=sizes.arc_width,
            label_width=sizes.label_width,
            labels=len(inventory.deprels),
        )

    def tensor(self, array: np.ndarray) -> Tensor:
        return torch.as_tensor(array, device=self.treebanks.device)

    def encode(self, vectors: Tensor, context: Tensor | None, bucket: Bucket) -> Tensor:
        """vectors: (sentences, words, width), with the treebank's added
        context: (all words of the batch, context_width)
        returns: (sentences, words, width + 2 * hidden)
        """
        if self.context is not None and context is not None:
            vectors = vectors + self.context(self.dropout(self._take(context, bucket.words)))
        vectors = self.norm(vectors).clamp(-INPUT_BOUND, INPUT_BOUND)
        states = self.encoder(vectors, self.tensor(bucket.lengths))
        # Scaled to the range of the states, with which they share an int8 scale.
        return self.dropout(torch.cat([states, (vectors / INPUT_BOUND).to(states.dtype)], -1))

    def analyse(self, table: Tensor, types: Ints, bounds: Ints, context: Tensor | None) -> Analysis:
        """Tag and parse the words whose vectors are `table[types]`."""
        found = np.empty((len(Analysis._fields), len(types)), np.int64)
        # On a CPU, a bucket should stay in the cache.
        size, padding = (640, 32) if table.is_cpu else (2**15, 2**13)
        for bucket in buckets(bounds, size=size, padding=padding):
            vectors = self._take(table, types[bucket.words]) + self.treebanks[0]
            states = self.encode(vectors, context, bucket)
            heads, labels = self.scorer.decode(states, self.tensor(bucket.lengths))
            # numpy's argmax is several times faster than torch's.
            best = [scores.cpu().numpy().argmax(-1) for scores in (labels, *self.tagger(states))]
            columns = np.stack([heads.cpu().numpy() + bucket.words[:, :1], *best])
            found[:, bucket.words[bucket.real]] = columns[:, bucket.real]
        return Analysis(*found)

    def forward(self, batch: TrainingBatch, context: Tensor | None = None) -> Tensor:
        """The loss per word."""
        hashes = self.tensor(batch.hashes)
        vectors = self._take(self.embedding(hashes), batch.types)
        vectors = vectors + self._take(self.treebanks, batch.treebanks)
        loss = self._segmentation_loss(hashes, batch.segmentation)
        with mixed_precision(hashes.device):
            for bucket in buckets(batch.bounds, size=2**12, padding=160):
                gold = np.stack(batch.gold)[:, bucket.words]
                gold[0] -= np.where(gold[0] == IGNORE, 0, bucket.words[:, :1])
                heads, deprels, bundles, tags = self.tensor(np.where(bucket.real, gold, IGNORE))
                states = self.encode(self._take(vectors, bucket.words), context, bucket)
                bundle_scores, tag_scores = self.tagger(states)
                loss = loss + self.scorer.loss(states, self.tensor(bucket.real), heads, deprels)
                loss = loss + summed_loss(bundle_scores, bundles) / 2
                loss = loss + summed_loss(tag_scores, tags) / 4
        return loss / len(batch.types)

    def _segmentation_loss(self, hashes: Tensor, targets: SegmentationTargets) -> Tensor:
        vectors = self._take(self.segmenter.embedding(hashes), targets.types)
        _, spaced, block, starts, splits = map(self.tensor, targets)
        start_scores, split_scores = self.segmenter(vectors, spaced, block)
        # Splits are rare, so they count three times; unweighted, most would be missed.
        cuts = summed_loss(split_scores, splits.where(splits > 0, IGNORE))
        return summed_loss(start_scores, starts) + summed_loss(split_scores, splits) + 2 * cuts

    def _take(self, table: Tensor, rows: Ints) -> Tensor:
        return nn.functional.embedding(self.tensor(rows), table)
