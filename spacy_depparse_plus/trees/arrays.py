"""Forests as flat arrays: `heads[i]` is the index of word i's head, and i itself at a root."""

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]
Floats = NDArray[np.float32]

UNKNOWN = -1


def depths(heads: Ints) -> Ints:
    """Each word's distance from its root, or UNKNOWN where its heads lead into a cycle."""
    is_root = heads == np.arange(len(heads))
    depth = (~is_root).astype(np.int64)
    ancestor = heads
    for _ in range(len(heads).bit_length() + 1):
        arrived = is_root[ancestor]
        if np.count_nonzero(arrived) == len(heads):  # faster than all()
            return depth
        depth += depth[ancestor]
        ancestor = ancestor[ancestor]
    return np.where(arrived, depth, UNKNOWN)


def is_rooted(heads: Ints, longest: int) -> Bools:
    """Whether each word's heads lead to a root. No sentence has over `longest` words."""
    ancestor = heads
    for _ in range((longest - 1).bit_length()):
        ancestor = ancestor[ancestor]
    return heads[ancestor] == ancestor


def offsets(lengths: Ints) -> Ints:
    """Where each run of the given lengths starts, and then where the last one ends."""
    bounds = np.zeros(len(lengths) + 1, np.int64)
    lengths.cumsum(out=bounds[1:])
    return bounds


def changes(values: Ints) -> Bools:
    """True at the first value and wherever one differs from the one before it."""
    changed = np.empty(len(values), bool)
    changed[:1], changed[1:] = True, values[1:] != values[:-1]
    return changed


def run_of(bounds: Ints) -> Ints:
    """The run that each item is in. `bounds` are as `offsets` gives them."""
    return np.arange(len(bounds) - 1).repeat(np.diff(bounds))


def repeated(values: Ints) -> Bools:
    """True where a value equals the one before it or the one after it."""
    same = np.zeros(len(values) + 1, bool)
    same[1:-1] = values[1:] == values[:-1]
    return same[1:] | same[:-1]
