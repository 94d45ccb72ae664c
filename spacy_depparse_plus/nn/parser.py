"""A parser's network: the encoder, a tagger and a tree scorer, with its segmenter."""

from typing import NamedTuple

import numpy as np
from torch import Tensor

from ..trees.arrays import UNKNOWN, Bools, Floats, Ints
from ..trees.marginals import arc_marginals
from .batching import Bucket
from .biaffine import BiaffineScorer
from .graph import Decoded, GraphScorer, Search
from .losses import IGNORE, log_softmax, summed_loss
from .network import Network, Words
from .pointer import StackPointer
from .segmenter import SegmentationTargets, Segmenter
from .selection import HeadSelectionScorer
from .spec import Inventory, Sizes
from .tagger import Tagger

SCORERS = {
    "biaffine": BiaffineScorer,
    "head_selection": HeadSelectionScorer,
    "stack_pointer": StackPointer,
}


class Annotation(NamedTuple):
    """One entry per word: the index of its head word, and indices into the inventory."""

    heads: Ints
    deprels: Ints
    bundles: Ints
    tags: Ints


class Analysis(NamedTuple):
    """heads, deprels: (trees, words), best first
    bundles, tags: (words,), UNKNOWN without a tagger
    scores: (trees, sentences), as in Decoded
    probabilities: (trees, words, 2), of each head and of its label, if they were wanted
    """

    heads: Ints
    deprels: Ints
    bundles: Ints
    tags: Ints
    scores: np.ndarray
    probabilities: Floats | None


class ParserNetwork(Network):
    def __init__(self, *, sizes: Sizes, inventory: Inventory) -> None:
        super().__init__(sizes=sizes, inventory=inventory)
        self.segmenter = Segmenter(splits=inventory.splits)
        self.tagger: Tagger | None = None
        if sizes.tag_width:
            self.tagger = Tagger(
                width=self.width,
                hidden=sizes.tag_width,
                bundles=inventory.bundles,
                tags=len(inventory.tags),
            )
        self.scorer: GraphScorer = SCORERS[sizes.scorer](
            sizes, width=self.width, labels=len(inventory.deprels)
        )
        if isinstance(self.scorer, StackPointer):
            self.bucket_limits = 2**11, 2**9  # each step costs the same calls in any bucket

    def analyse(self, words: Words, search: Search) -> Analysis:
        count, k = len(words.types), search.k or 1
        trees, tags = np.empty((2, k, count), np.int64), np.full((2, count), UNKNOWN)
        scores = np.zeros((k, len(words.bounds) - 1))
        probabilities = np.empty((k, count, 2), np.float32) if search.temperatures else None
        for bucket, states in self.encoded(words):
            found = self.scorer.decode(states, bucket, search)
            places = bucket.words[bucket.real]
            # numpy's argmax is several times faster than torch's.
            deprels = found.labels.cpu().numpy().argmax(-1)[found.arc_of]
            trees[0][:, places] = _by_word(found.heads + bucket.words[:, None, :1], bucket.real)
            trees[1][:, places] = _by_word(deprels, bucket.real)
            for row, tag_scores in enumerate(self.tagger(states) if self.tagger else ()):
                tags[row, places] = tag_scores.cpu().numpy().argmax(-1)[bucket.real]
            if found.scores is not None:
                scores[:, words.bounds.searchsorted(bucket.words[:, 0])] = found.scores.T
            if probabilities is not None and search.temperatures:
                both = _probabilities(found, bucket, *search.temperatures)
                probabilities[:, places] = _by_word(both, bucket.real)
        return Analysis(trees[0], trees[1], tags[0], tags[1], scores, probabilities)

    def loss(self, words: Words, gold: Annotation, segmentation: SegmentationTargets) -> Tensor:
        """The loss per word. IGNORE marks what `gold` does not annotate."""
        loss = self.segmenter.loss(segmentation)
        with self.precision(words):
            for bucket, states in self.encoded(words):
                columns = np.stack(gold)[:, bucket.words]
                columns[0] -= np.where(columns[0] == IGNORE, 0, bucket.words[:, :1])
                heads, deprels, bundles, tags = self.tensor(np.where(bucket.real, columns, IGNORE))
                loss = loss + self.scorer.loss(states, bucket.lengths, heads, deprels)
                if self.tagger:
                    bundle_scores, tag_scores = self.tagger(states)
                    loss = loss + summed_loss(bundle_scores, bundles) / 2
                    loss = loss + summed_loss(tag_scores, tags) / 4
        return loss / len(words.types)


def _by_word(values: np.ndarray, real: Bools) -> np.ndarray:
    """(sentences, trees, words, ...) -> (trees, real words, ...)"""
    return values.swapaxes(0, 1)[:, real]


def _probabilities(found: Decoded, bucket: Bucket, of_arcs: float, of_labels: float) -> Floats:
    """(sentences, trees, words, 2)"""
    marginals = arc_marginals(found.arcs / of_arcs, bucket.lengths)
    heads = np.take_along_axis(marginals[:, None], found.heads[..., None], 3)[..., 0]
    labels = np.exp(log_softmax(found.labels.cpu().numpy() / of_labels).max(-1))[found.arc_of]
    is_root = found.heads == np.arange(found.heads.shape[-1])
    return np.stack([heads, np.where(is_root, 1, labels)], -1)
