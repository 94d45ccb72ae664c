"""The lists of trees that a reranker chooses from."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..inputs.batches import numbered
from ..lang.clauses import universal
from ..trees.arrays import Floats, Ints


class Candidates(NamedTuple):
    """The trees among which a reranker chooses, for all sentences of a batch.

    heads, labels: (trees, words); `labels` points into `names`
    scores: (trees, sentences), the parser's; -inf where a sentence has no more trees
    bounds: where each sentence starts, and the last one ends
    probabilities: (trees, words, 2), if the parser's `confidence` is on
    """

    heads: Ints
    labels: Ints
    names: list[str]
    scores: np.ndarray
    bounds: Ints
    probabilities: Floats | None = None

    def taken(self, rows: Ints) -> "Candidates":
        """Some of the trees.

        rows: (trees, sentences), the trees to keep of each sentence
        """
        cells = rows.repeat(np.diff(self.bounds), 1), np.arange(self.bounds[-1])
        return self._replace(
            heads=self.heads[cells],
            labels=self.labels[cells],
            scores=np.take_along_axis(self.scores, rows, 0),
            probabilities=None if self.probabilities is None else self.probabilities[cells],
        )

    def sampled(self, count: int) -> "Candidates":
        """Up to `count` random trees of each sentence."""
        draws = np.random.random(self.scores.shape) + np.isinf(self.scores)
        return self.taken(draws.argsort(0)[:count])

    def after(self, heads: Ints, deprels: Sequence[str]) -> "Candidates":
        """With another tree for each sentence in front, whose score is 0."""
        names = [*self.names, *dict.fromkeys(deprels)]
        firsts = heads, numbered(deprels, names), np.zeros(len(self.bounds) - 1)
        heads, labels, scores = (
            np.concatenate([first[None], others])
            for first, others in zip(firsts, (self.heads, self.labels, self.scores), strict=True)
        )
        return Candidates(heads, labels, names, scores, self.bounds)

    def errors(self, heads: Ints, deprels: Sequence[str] | None) -> Ints:
        """How many errors each tree has.

        (trees, sentences): the wrong arcs. Without `deprels`, only heads count.
        """
        wrong = self.heads != heads
        if deprels is not None:
            names = list(map(universal, self.names))
            right = numbered(list(map(universal, deprels)), names)
            wrong |= numbered(names, names)[self.labels] != right
        return np.add.reduceat(wrong, self.bounds[:-1], 1, np.int64)

    def best(self, own: np.ndarray, weight: float) -> Ints:
        """The best tree of each sentence.

        (1, sentences): the winners under the mixture of equation 7.26.
        """
        missing = np.isinf(self.scores)
        mixed = weight * own + (1 - weight) * np.where(missing, 0, self.scores)
        return np.where(missing, -np.inf, mixed).argmax(0)[None]

    def best_weight(self, own: np.ndarray, errors: Ints) -> float:
        """The weight of `own` that makes the fewest errors; of equals, the smallest."""
        weights = np.linspace(0, 1, 21).round(2).tolist()
        return min(weights, key=lambda x: np.take_along_axis(errors, self.best(own, x), 0).sum())
