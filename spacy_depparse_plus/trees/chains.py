"""The best sequence of tags under a linear-chain model."""

import numpy as np

from .arrays import Floats, Ints


def viterbi(scores: Floats, transitions: Floats, lengths: Ints) -> Ints:
    """The best sequence of tags for each sentence.

    scores: (sentences, words, tags)
    transitions: (tags + 1, tags + 1), from row to column; the last is the sentence's edge
    returns: (sentences, words), arbitrary at padding
    """
    count, width, _ = scores.shape
    totals = scores.astype(np.float64).swapaxes(0, 1).copy()
    totals[0] += transitions[-1, :-1]
    steps = transitions[:-1, :-1]
    for i in range(1, width):
        totals[i] += (totals[i - 1, :, :, None] + steps).max(1)
    into, tags = transitions[:-1].T, np.full((width + 1, count), -1)
    for i in reversed(range(width)):
        tags[i] = (totals[i] + into[np.where(lengths == i + 1, -1, tags[i + 1])]).argmax(1)
    return tags[:-1].T
