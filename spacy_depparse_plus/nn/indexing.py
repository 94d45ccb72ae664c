"""Tensors indexed by numpy arrays, in which all that is no weight or state is worked out."""

import numpy as np
import torch
from torch import Tensor
from torch.overrides import wrap_torch_function

from ..trees.arrays import Ints


@wrap_torch_function(lambda *inputs: inputs)  # so that it can be traced
def on(other: Tensor, array: np.ndarray) -> Tensor:
    """The array as a tensor on the other's device."""
    tensor = torch.from_numpy(array)
    return tensor if other.is_cpu else tensor.to(other.device)


@wrap_torch_function(lambda *inputs: inputs)
def take(table: Tensor, rows: Ints) -> Tensor:
    """Look up rows of a table.

    table: (n, ...) -> (*rows.shape, ...)
    """
    return table.index_select(0, on(table, rows.ravel())).view(*rows.shape, *table.shape[1:])


def at(vectors: Tensor, places: Tensor) -> Tensor:
    """Look up words within each sentence.

    vectors: (sentences, words, width), places: (sentences, n) -> (sentences, n, width)
    """
    return vectors.gather(1, places[..., None].expand(-1, -1, vectors.shape[-1]))


def without_padding(arcs: Tensor, lengths: Ints, value: float = -torch.inf) -> Tensor:
    """Rule out the arcs that point to padding.

    arcs: (sentences, n, words), whose columns of padding get the value
    """
    padding = np.arange(arcs.shape[-1]) >= lengths[..., None, None]
    return arcs.masked_fill(on(arcs, padding), value)


def distances(words: int, reach: int) -> Ints:
    """The signed distances between the words of a sentence.

    (words, words): from each row to each column, clipped and shifted to 0 ... 2 * reach
    """
    position = np.arange(words)
    return np.minimum(np.maximum(position - (position - reach)[:, None], 0), 2 * reach)
