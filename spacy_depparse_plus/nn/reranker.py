"""Scores lists of trees, and learns to rank them."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from ..trees.arrays import Ints
from .biaffine import BiaffineScorer
from .hidden import HiddenLinear
from .indexing import without_padding
from .losses import mixed_precision
from .network import Network, NetworkInput
from .rankers import KINDS
from .rankers.nodes import WORD_CLASSES, Nodes
from .spec import Inventory, Sizes

LOSSES = ("average_margin", "largest_margin", "softmax")
_NODES_AT_ONCE = 2**15


class Lists(NamedTuple):
    """The candidate trees of a batch, as the reranker's network reads them.

    heads, labels: (trees, words); the two labels after the inventory's are root and other
    tags, hashes: (words,)
    scores: (trees, sentences), the parser's; -inf where a sentence has no more trees
    """

    heads: Ints
    labels: Ints
    tags: Ints
    hashes: Ints
    scores: np.ndarray


class RerankerNetwork(Network):
    """Scores whole trees."""

    def __init__(self, *, sizes: Sizes, inventory: Inventory) -> None:
        super().__init__(sizes=sizes, inventory=inventory)
        if sizes.kind == "iornn" and (sizes.depth or sizes.context_width):
            raise ValueError("The IORNN generates the words, so it needs depth = 0 and no tok2vec.")
        self.project = HiddenLinear(self.width, sizes.top_width)
        self.ranker = KINDS[sizes.kind](sizes, len(inventory.deprels) + 2)
        if sizes.guided:
            self.scorer = BiaffineScorer(sizes, width=self.width, labels=len(inventory.deprels))

    def forward(self, words: NetworkInput, lists: Lists) -> Tensor:
        """The score of each candidate tree, (trees, sentences)."""
        return sum(self._scores(words, lists))  # type: ignore[return-value]

    def _scores(self, words: NetworkInput, lists: Lists) -> Tensor:
        """The two parts of each tree's score.

        (2, trees, sentences): the ranker's and the guide's. The trees share word vectors.
        """
        parts, sentences = [], []
        for bucket, states in self.encoded(words):
            vectors = self.project(states).float().flatten(0, 1).tanh()
            places, cells = bucket.words[bucket.real], bucket.real.ravel().nonzero()[0]
            sentence = np.arange(len(bucket.lengths)).repeat(bucket.lengths)
            guide = self.scorer(states) if self.sizes.guided else None
            sums, step = [], max(_NODES_AT_ONCE // len(places), 1)
            for first in range(0, len(lists.heads), step):
                heads, labels = (x[first : first + step, places] for x in lists[:2])
                own = np.arange(heads.size).reshape(heads.shape)
                shared = cells, lists.tags[places], lists.hashes[places] % WORD_CLASSES
                word, tags, classes = (np.tile(x, len(heads)) for x in shared)
                nodes = Nodes(word, (own + heads - places).ravel(), labels.ravel(), tags, classes)
                with mixed_precision(vectors.device, False):  # their shapes never repeat
                    ranked = self.ranker(vectors, nodes)
                    guided = self._guided(guide, bucket.lengths, nodes) if guide else 0 * ranked
                scores = torch.stack([ranked, guided]).view(2, *heads.shape).double()
                total = scores.new_zeros(2, len(heads), len(bucket.lengths))
                sums.append(total.index_add_(2, self.tensor(sentence), scores))
            parts.append(torch.cat(sums, 1))
            sentences.append(bucket.words[:, 0])
        return torch.cat(parts, 2)[..., self.tensor(np.concatenate(sentences).argsort())].float()

    def _guided(self, guide: tuple[Tensor, ...], lengths: Ints, nodes: Nodes) -> Tensor:
        """The log probability of each node's head and label. Each arc is labelled once."""
        arcs, dependent, head = guide
        width = arcs.shape[1]
        distinct, arc_of = np.unique(
            nodes.word * width + nodes.word[nodes.head] % width, False, True
        )
        cell = distinct // width
        above = cell - cell % width + distinct % width
        labels = self.scorer.arc_labels(dependent.float(), head.float(), cell, above)
        labels = nn.functional.pad(labels.double().log_softmax(-1), (0, 2))
        heads = without_padding(arcs, lengths).double().log_softmax(-1).flatten()
        both = labels + heads[self.tensor(distinct)][:, None]
        return both[self.tensor(arc_of), self.tensor(nodes.labels)].float()

    def loss(
        self, words: NetworkInput, lists: Lists, errors: Ints, *, kind: str, margin: float
    ) -> Tensor:
        """The first tree of `lists` is the gold one.

        errors: (trees, sentences), the number of wrong arcs; negative where not annotated
        margin: for each wrong arc; 0 gives every wrong tree a margin of 1
        """
        with self.precision(words):
            ranked, guided = self._scores(words, lists)
        scores = ranked + guided.detach()
        taught, wrong = self.tensor(errors[0] == 0), self.tensor(errors[1:])
        given = self.tensor(lists.scores[1:]).float()
        if self.sizes.kind == "iornn":
            losses = -scores[0]
        elif kind == "softmax":
            # The best trees of the list should get all the probability of the mixture.
            wrong = wrong.masked_fill(given.isinf(), len(words.types) + 1)
            mixed = (scores[1:] + given) / 2
            best = mixed.where(wrong == wrong.amin(0), -torch.inf)
            losses = mixed.logsumexp(0) - best.logsumexp(0)
        else:
            rivals = given.isfinite() & (wrong > 0)
            hinges = (scores[1:] - scores[0] + (margin * wrong if margin else 1)).relu() * rivals
            mean = hinges.sum(0) / rivals.sum(0).clamp(min=1)
            losses = mean if kind == "average_margin" else hinges.amax(0)
        return ((losses - guided[0]) * taught).mean()
