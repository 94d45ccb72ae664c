"""What scorers of single arcs share: their loss, and the search for the best trees."""

from typing import NamedTuple

import numpy as np
from torch import Tensor, nn

from ..trees.arrays import Floats, Ints
from ..trees.constraints import PENALTY, Constraints
from ..trees.decoding import best_trees
from .batching import Bucket
from .indexing import at, take, without_padding
from .losses import IGNORE, summed_loss


class Search(NamedTuple):
    """What a parser is to search for.

    k: how many trees to find and score. None finds the best one, at less cost.
    beam: the least number of partial trees that a stack pointer keeps
    temperatures: of arcs and of labels, if their probabilities are wanted
    """

    k: int | None = None
    beam: int = 1
    temperatures: tuple[float, float] | None = None
    constraints: Constraints | None = None


class Decoded(NamedTuple):
    """The best trees of a bucket, best first. A root, like padding, is its own head.

    heads: (sentences, trees, words)
    scores: (sentences, trees), log probabilities, -inf where a sentence has no more trees;
        may be None without a `k`
    labels: (arcs, labels), the label scores of the trees' arcs
    arc_of: (sentences, trees, words), into `labels`
    arcs: (sentences, dependents, heads), the scores of all single arcs
    ends: (sentences, words, label_width), each word's vectors as a dependent and as a head
    """

    heads: Ints
    scores: np.ndarray | None
    labels: Tensor
    arc_of: Ints
    arcs: Floats
    ends: tuple[Tensor, Tensor]


class GraphScorer(nn.Module):
    """Scores every head for every word, and then the labels of the chosen arcs.

    A word's arc to itself stands for its being the root, which has no label to choose.
    """

    def forward(self, states: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Score every arc of each sentence.

        states: (sentences, words, width)
        returns: arc scores (sentences, dependents, heads), and each word's vectors for
            labelling as a dependent and as a head (sentences, words, label_width)
        """
        raise NotImplementedError

    def label_scores(self, dependent: Tensor, head: Tensor) -> Tensor:
        """Score the labels of some arcs, from the vectors at their two ends.

        dependent, head: (..., label_width) -> (..., labels); in int8, of two dimensions
        """
        raise NotImplementedError

    def arc_labels(self, dependent: Tensor, head: Tensor, words: Ints, above: Ints) -> Tensor:
        """Score the labels of some arcs, which are given by their cells in the bucket.

        dependent, head: from `forward`; words, above: (arcs,), cells -> (arcs, labels)
        """
        dependent, head = take(dependent.flatten(0, 1), words), take(head.flatten(0, 1), above)
        return self.label_scores(dependent, head)

    def loss(self, states: Tensor, lengths: Ints, heads: Tensor, labels: Tensor) -> Tensor:
        """The summed loss of a bucket's heads and labels.

        heads, labels: (sentences, words); IGNORE marks what is not annotated
        """
        arcs, dependent, head = self(states)
        scores = self.label_scores(dependent, at(head, heads.where(heads != IGNORE, 0)))
        return summed_loss(without_padding(arcs, lengths), heads) + summed_loss(scores, labels)

    def decode(self, states: Tensor, bucket: Bucket, search: Search) -> Decoded:
        arcs, dependent, head = self(states)
        arcs, lengths = arcs.numpy(force=True), bucket.lengths
        if search.constraints:
            arcs = arcs - np.float32(PENALTY) * search.constraints.forbidden(bucket.words)
        count, width, _ = arcs.shape
        cells = np.arange(count * width).reshape(count, 1, width)
        if search.k is None:
            heads = best_trees(arcs, lengths)[:, None]
            above = cells[..., :1] + heads
            labels = self.arc_labels(dependent, head, cells.ravel(), above.ravel())
            return Decoded(heads, None, labels, cells, arcs, (dependent, head))
        from ..trees.kbest import k_best_trees  # it imports numba, which is slow to load

        heads, scores = k_best_trees(arcs, lengths, search.k)
        scores[scores < -PENALTY / 2] = -np.inf
        # The trees share most arcs, and each is labelled once.
        distinct, arc_of = np.unique(cells * width + heads, return_inverse=True)
        words = distinct // width
        labels = self.arc_labels(dependent, head, words, words - words % width + distinct % width)
        return Decoded(heads, scores, labels, arc_of.reshape(heads.shape), arcs, (dependent, head))
