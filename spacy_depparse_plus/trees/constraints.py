"""Arcs that a tree must have."""

from typing import NamedTuple

import numpy as np

from .arrays import UNKNOWN, Bools, Ints

# Taken from the score of an arc that is not allowed.
PENALTY = 1e4


class Constraints(NamedTuple):
    """Groups of words, such as those of one token, each of which may have to hang on another.

    groups: (words,)
    wanted: (words,), the group that every arc out of the word's own must reach; its own, if
        it holds the root; or UNKNOWN
    """

    groups: Ints
    wanted: Ints

    def forbidden(self, words: Ints) -> Bools:
        """Which arcs of a bucket would break a fixed one.

        words: (sentences, words) -> (sentences, dependents, heads)
        """
        own, wanted = self.groups[words][..., None], self.wanted[words][..., None]
        heads, is_root = self.groups[words][:, None], np.eye(words.shape[1], dtype=bool)
        allowed = np.where(is_root, wanted == own, (heads == wanted) | (heads == own))
        return ~allowed & (wanted != UNKNOWN)
