"""The arcs that a parser has scored but not chosen."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from ..trees.arrays import Bools, Floats, Ints, run_of
from ..trees.marginals import arc_marginals
from ..trees.repair import Changes
from .batching import Bucket
from .graph import Decoded, GraphScorer
from .losses import log_softmax

# How many of a word's best heads are offered, and how many labels under each.
_HEADS, _LABELS = 6, 3
# Labels are learned only under the right head, and are too sure of themselves under a wrong one.
_LABEL_WEIGHT = 0.5


class Alternatives:
    """Keeps the scores of a batch's buckets. Most batches ask for few of them, or for none."""

    def __init__(
        self, scorer: GraphScorer, bounds: Ints, parts: Sequence[tuple[Bucket, Decoded]]
    ) -> None:
        self._scorer, self._bounds, self._parts = scorer, bounds, parts

    @cached_property
    def _flat(self) -> tuple[Floats, Ints, Ints, Tensor, Tensor]:
        """All arc scores, each word's row in them, each word's cell, and the cells' vectors."""
        rows, cells = np.empty((2, self._bounds[-1]), np.int64)
        row = cell = 0
        for bucket, found in self._parts:
            real = bucket.real.ravel().nonzero()[0]
            words = bucket.words.ravel()[real]
            rows[words], cells[words] = row + real * found.arcs.shape[1], cell + real
            row, cell = row + found.arcs.size, cell + bucket.real.size
        arcs = np.concatenate([found.arcs.ravel() for _, found in self._parts])
        ends = zip(*(found.ends for _, found in self._parts), strict=True)
        dependent, head = (torch.cat([x.flatten(0, 1) for x in end])[None] for end in ends)
        return arcs, rows, cells, dependent, head

    def _label_scores(self, words: Ints, heads: Ints) -> Floats:
        """words, heads: (arcs,) -> (arcs, labels)"""
        _, _, cells, dependent, head = self._flat
        with torch.inference_mode():
            found = self._scorer.arc_labels(dependent, head, cells[words], cells[heads])
        return found.numpy(force=True)

    def changes(self, words: Ints, heads: Ints, labels: Ints, allowed: Bools) -> Changes:
        """The likeliest other arcs of some words, and those to their neighbours.

        words, heads, labels: (n,), the present arcs
        allowed: (n, labels)
        """
        arcs, rows, *_ = self._flat
        sentence = self._bounds.searchsorted(words, "right") - 1
        first, last = self._bounds[sentence, None], self._bounds[sentence + 1, None] - 1
        own = words[:, None] - first
        places = np.arange(max((last - first).max() + 1, _HEADS))
        scores = arcs[rows[words, None] + np.minimum(places, last - first)]
        scores[(places > last - first) | (places == own)] = -np.inf
        best = (-scores).argsort(1, kind="stable")[:, :_HEADS]
        chosen = np.concatenate([heads[:, None] - first, best, own - 1, own + 1], 1)
        chosen = chosen.clip(0, last - first)
        gains = np.take_along_axis(scores, chosen, 1)
        gains[np.tril(chosen[:, :, None] == chosen[:, None], -1).any(2)] = -np.inf  # repeats
        named = self._label_scores(words.repeat(chosen.shape[1]), (chosen + first).ravel())
        named = _LABEL_WEIGHT * log_softmax(named).reshape(*chosen.shape, -1)
        present = gains[:, 0] + named[np.arange(len(words)), 0, labels]
        named = np.where(allowed[:, None], named, -np.inf)
        named[np.arange(len(words)), 0, labels] = -np.inf
        tops = (-named).argsort(2, kind="stable")[..., :_LABELS]
        loss = present[:, None, None] - gains[..., None] - np.take_along_axis(named, tops, 2)
        word, head, label = np.isfinite(loss).nonzero()
        return Changes(
            words[word],
            (chosen + first)[word, head],
            tops[word, head, label],
            loss[word, head, label],
        )

    def probabilities(
        self, words: Ints, heads: Ints, labels: Ints, temperatures: tuple[float, float]
    ) -> Floats:
        """The probabilities of some arcs' heads and of their labels, (n, 2)."""
        arcs, rows, *_ = self._flat
        found = np.empty((len(words), 2), np.float32)
        named = log_softmax(self._label_scores(words, heads) / temperatures[1])
        found[:, 1] = np.exp(named[np.arange(len(words)), labels])
        for i, sentence in enumerate(run_of(self._bounds)[words].tolist()):
            first, end = self._bounds[sentence : sentence + 2]
            scores = arcs[rows[first:end, None] + np.arange(end - first)] / temperatures[0]
            marginals = arc_marginals(scores[None], np.array([end - first]))[0]
            found[i, 0] = marginals[words[i] - first, heads[i] - first]
        return found
