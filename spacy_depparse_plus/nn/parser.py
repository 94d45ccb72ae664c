"""A parser's network: the encoder, a tagger and a tree scorer, with its segmenter."""

from typing import NamedTuple

import numpy as np
from torch import Tensor

from ..trees.arrays import UNKNOWN, Floats, Ints
from ..trees.marginals import arc_marginals
from .alternatives import Alternatives
from .batching import Bucket
from .biaffine import BiaffineScorer
from .bilstm import BiLSTM
from .features import READINGS
from .graph import Decoded, GraphScorer, Search
from .losses import IGNORE, log_softmax, partial_loss, summed_loss
from .network import Network, NetworkInput
from .pointer import StackPointer
from .segmenter import SegmentationTargets, Segmenter
from .selection import HeadSelectionScorer
from .spec import Inventory, Sizes
from .tagger import LISTED, Tagger

KINDS = {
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
    """The trees and tags that a parser has found for a batch.

    heads, deprels: (trees, words), best first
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
    alternatives: Alternatives


class ParserNetwork(Network):
    """A parser's segmenter, tagger and scorer of trees, around one encoder."""

    def __init__(self, *, sizes: Sizes, inventory: Inventory) -> None:
        super().__init__(sizes=sizes, inventory=inventory)
        self.segmenter = Segmenter(sizes, splits=inventory.splits)
        self.tagger: Tagger | None = None
        if sizes.tag_width:
            self.tagger = Tagger(
                width=self.width,
                hidden=sizes.tag_width,
                bundles=inventory.bundles,
                tags=len(inventory.tags),
                has_lexicon=READINGS in sizes.features,
            )
        self.scorer: GraphScorer = KINDS[sizes.kind](
            sizes, width=self.width, labels=len(inventory.deprels)
        )
        for reader in filter(None, (self.scorer, self.tagger)):
            # A BiLSTM's states lie within ±1, so the int8 path need not measure them.
            reader.project.is_bounded = isinstance(self.encoder, BiLSTM)  # type: ignore[union-attr]
        if isinstance(self.scorer, StackPointer):
            self.bucket_limits = 2**11, 2**9  # each step costs the same calls in any bucket

    def analyse(self, words: NetworkInput, search: Search) -> Analysis:
        count, k = len(words.types), search.k or 1
        # Padding is written to a last place, which is then cut off.
        heads, deprels = np.empty((2, count + 1, k), np.int64)
        tags = np.zeros((2, count + 1), np.int64) + UNKNOWN
        scores = np.zeros((k, len(words.bounds) - 1))
        sure = np.empty((count + 1, k, 2), np.float32) if search.temperatures else None
        parts = []
        for bucket, states in self.encoded(words):
            parts.append((bucket, found := self.scorer.decode(states, bucket, search)))
            places = np.where(bucket.real, bucket.words, count)
            heads[places] = found.heads.swapaxes(1, 2) + places[:, :1, None]
            deprels[places] = _best(found.labels)[found.arc_of].swapaxes(1, 2)
            fits = _fits(words, bucket)
            for row, tag_scores in enumerate(self.tagger(states, fits) if self.tagger else ()):
                tags[row][places] = _best(tag_scores)
            if found.scores is not None:
                scores[:, words.bounds.searchsorted(bucket.words[:, 0])] = found.scores.T
            if sure is not None and search.temperatures:
                sure[places] = _probabilities(found, bucket, *search.temperatures).swapaxes(1, 2)
        sure = None if sure is None else sure[:-1].swapaxes(0, 1)
        others = Alternatives(self.scorer, words.bounds, parts)
        return Analysis(
            heads[:-1].T, deprels[:-1].T, tags[0, :-1], tags[1, :-1], scores, sure, others
        )

    def loss(
        self, words: NetworkInput, gold: Annotation, segmentation: SegmentationTargets
    ) -> Tensor:
        """The loss per word. IGNORE marks what `gold` does not annotate."""
        loss = self.segmenter.loss(segmentation)
        with self.precision(words):
            for bucket, states in self.encoded(words):
                columns = np.stack(gold)[:, bucket.words]
                columns[0] -= np.where(columns[0] == IGNORE, 0, bucket.words[:, :1])
                heads, deprels, bundles, tags = self.tensor(np.where(bucket.real, columns, IGNORE))
                loss = loss + self.scorer.loss(states, bucket.lengths, heads, deprels)
                if self.tagger:
                    bundle_scores, tag_scores = self.tagger(states, fits := _fits(words, bucket))
                    if fits is not None:
                        # Where the treebank gives no bundle, any that the lexicon lists will do.
                        is_open = bucket.real & (gold.bundles[bucket.words] == IGNORE)
                        allowed = self.tensor((fits == LISTED) & is_open[..., None])
                        loss = loss + partial_loss(bundle_scores, allowed) / 2
                    loss = loss + summed_loss(bundle_scores, bundles) / 2
                    loss = loss + summed_loss(tag_scores, tags) / 4
        return loss / len(words.types)


def _fits(words: NetworkInput, bucket: Bucket) -> Ints | None:
    """How well each bundle fits the lexicon, (sentences, words, bundles), if it reads one."""
    readings = words.features.get(READINGS)
    if readings is None or readings.fits is None:
        return None
    return readings.fits[readings.of_word[bucket.words]].astype(np.int32)


def _best(scores: Tensor) -> Ints:
    return scores.numpy(force=True).argmax(-1)  # several times faster than torch's argmax


def _probabilities(found: Decoded, bucket: Bucket, of_arcs: float, of_labels: float) -> Floats:
    """The probabilities of each head and of its label, (sentences, trees, words, 2)."""
    marginals = arc_marginals(found.arcs / of_arcs, bucket.lengths)
    heads = np.take_along_axis(marginals[:, None], found.heads[..., None], 3)[..., 0]
    labels = np.exp(log_softmax(found.labels.cpu().numpy() / of_labels).max(-1))[found.arc_of]
    is_root = found.heads == np.arange(found.heads.shape[-1])
    return np.stack([heads, np.where(is_root, 1, labels)], -1)
