"""The input of every ranker, and the operations on it that they share."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ...trees.arrays import Ints, changes
from ..indexing import on, take

TAGS = [
    "",
    *"ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X".split(),
]
TAG_COUNT = len(TAGS)
WORD_CLASSES = 1024


class Nodes(NamedTuple):
    """The words of several trees, end to end. Each field is (nodes,).

    word: into the word vectors, which the trees of a sentence share
    head: a node; a root has its own index
    classes: a hash of the word, below WORD_CLASSES
    """

    word: Ints
    head: Ints
    labels: Ints
    tags: Ints
    classes: Ints


def summed(values: Tensor, places: Ints, count: int) -> Tensor:
    total = values.new_zeros(count, *values.shape[1:])
    return total.index_add_(0, on(values, places), values)


def each_with_its_own(matrices: Tensor, chosen: Ints, vectors: Tensor) -> Tensor:
    """Multiply each vector with the matrix that is chosen for it.

    matrices: (n, inputs, outputs), chosen: (rows,), vectors: (rows, inputs)
    """
    order = chosen.argsort(kind="stable")
    groups = np.split(order, changes(chosen[order]).nonzero()[0][1:])
    # In float64, the order of the sums, which varies with the batch, is lost.
    used = take(matrices, chosen[[rows[0] for rows in groups]]).double()
    parts = take(vectors, order).double().split(list(map(len, groups)))
    return take(
        torch.cat([x @ y for x, y in zip(parts, used, strict=True)]).float(), order.argsort()
    )
