"""Sums over all single-root trees, by the matrix-tree theorem (Koo et al. 2007).

Scores are laid out as in `decoding`, and a tree's probability grows with the exponential
of its score.
"""

import numpy as np

from .arrays import Floats, Ints

# Arcs further below a word's best are raised to it, which keeps the matrix well conditioned.
_RANGE = 24.0


def _laplacians(scores: Floats, lengths: Ints) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The matrices, the arcs' weights, and the log of what each word's were divided by."""
    position = np.arange(scores.shape[1])
    real = position < lengths[:, None]
    pairs = real[:, :, None] & real[:, None, :]
    peaks = np.where(pairs, scores, -np.inf).max(2).astype(np.float64)
    peaks[~real] = 0
    weights = np.exp((scores - peaks[..., None]).clip(-_RANGE, 0)) * pairs
    roots = weights[:, position, position]
    matrices = -weights
    matrices[:, position, position] = 0
    matrices[:, position, position] = ~real - matrices.sum(2)
    matrices[:, :, 0] = roots
    return matrices, weights, peaks


def log_partitions(scores: Floats, lengths: Ints) -> np.ndarray:
    """The logarithm of the summed weight of all trees of each sentence.

    scores: (sentences, words, words) -> (sentences,)
    """
    matrices, _, peaks = _laplacians(scores, lengths)
    return np.linalg.slogdet(matrices)[1] + peaks.sum(1)


def arc_marginals(scores: Floats, lengths: Ints) -> Floats:
    """The probability that each arc is in the tree: (sentences, dependents, heads)."""
    matrices, weights, _ = _laplacians(scores, lengths)
    position = np.arange(scores.shape[1])
    slopes = np.linalg.inv(matrices).swapaxes(1, 2)
    of_roots = slopes[:, :, 0].copy()
    slopes[:, :, 0] = 0
    slopes = slopes[:, position, position, None] - slopes
    slopes[:, position, position] = of_roots
    return (weights * slopes).clip(0, 1).astype(np.float32)
