"""Groups sentences of similar length, whatever document they come from."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..trees.arrays import Bools, Ints


class Bucket(NamedTuple):
    """Sentences that run together, as indices into a flat array of words.

    words: (sentences, words); padding repeats a sentence's last word
    real: (sentences, words), false at padding
    lengths: (sentences,)
    """

    words: Ints
    real: Bools
    lengths: Ints


def buckets(bounds: Ints, *, size: int, padding: int) -> Iterator[Bucket]:
    """Cover the sentences that start at `bounds[:-1]`.

    A bucket has at most `size` cells, unless one sentence is longer, and at most
    `padding` of them are padding.
    """
    lengths = bounds[1:] - bounds[:-1]
    order = lengths.argsort(kind="stable")
    first = words = 0
    for i, length in enumerate(lengths[order].tolist()):
        cells = (i - first + 1) * length
        if i > first and (cells > size or cells - words - length > padding):
            yield _bucket(bounds[order[first:i]], lengths[order[first:i]])
            first, words = i, 0
        words += length
    if words:
        yield _bucket(bounds[order[first:]], lengths[order[first:]])


def _bucket(starts: Ints, lengths: Ints) -> Bucket:
    position = np.arange(lengths[-1])
    last = lengths[:, None] - 1
    return Bucket(starts[:, None] + np.minimum(position, last), position <= last, lengths)
