"""Where a word may move in a forest, and moving it."""

import numpy as np

from .arrays import Ints, offsets
from .traversal import subtree_ranges


def possible_heads(words: Ints, heads: Ints, bounds: Ints) -> tuple[Ints, Ints]:
    """For each of `words`, all of its sentence that are not in its subtree.

    returns: where each word's heads start, and the last one's end; and those heads
    """
    sentence = bounds.searchsorted(words, "right") - 1
    lengths = np.diff(bounds)[sentence]
    owner = np.arange(len(words)).repeat(lengths)
    others = np.arange(len(owner)) + (bounds[sentence] - offsets(lengths)[:-1])[owner]
    first, size = subtree_ranges(heads)
    place = first[others] - first[words][owner]
    outside = (place < 0) | (place >= size[words][owner])
    return offsets(np.bincount(owner[outside], minlength=len(words))), others[outside]


def moved(heads: Ints, words: Ints, targets: Ints) -> Ints:
    """Attach each word to its target in turn, unless that would now make a cycle."""
    found = heads.tolist()
    for word, target in zip(words.tolist(), targets.tolist(), strict=True):
        above = target
        while above != word and found[above] != above:
            above = found[above]
        if above != word:
            found[word] = target
    return np.array(found)
