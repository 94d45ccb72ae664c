"""Word representations that are composed from symbols, or pretrained."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from ..trees.arrays import Bools, Ints
from .batching import buckets
from .bilstm import INPUT_BOUND, BiLSTM
from .indexing import on, take
from .spec import EncoderSizes

VECTORS, READINGS = "vectors", "readings"
UNKNOWN_SYMBOL = 0
_SYMBOL_WIDTH = 50
_WINDOW = 3


class FeatureInput(NamedTuple):
    """One feature of the distinct words of a batch.

    values: the symbols' numbers end to end, or (distinct, vector_width) for VECTORS
    bounds: where each distinct word's symbols start, and the last one's end
    of_word: (words,), into the distinct words
    fits: for READINGS, (distinct, bundles), as the tagger takes them
    """

    values: np.ndarray
    bounds: Ints
    of_word: Ints
    fits: np.ndarray | None = None


class _Sum(nn.Module):
    """A word's vector as the sum of its symbols' vectors."""

    def __init__(self, symbols: int, width: int) -> None:
        super().__init__()
        self.table = nn.Parameter(0.1 * torch.randn(symbols, width))

    def forward(self, values: np.ndarray, bounds: Ints) -> Tensor:
        symbols, starts = on(self.table, values), on(self.table, bounds[:-1])
        return nn.functional.embedding_bag(symbols, self.table, starts, mode="sum")


class _Pretrained(nn.Module):
    """A word's pretrained vector, normalised and projected."""

    def __init__(self, given: int, width: int) -> None:
        super().__init__()
        self.norm, self.output = nn.LayerNorm(given), nn.Linear(given, width)

    def forward(self, values: np.ndarray, bounds: Ints) -> Tensor:
        return self.output(self.norm(on(self.norm.weight, values)))


class _Composed(nn.Module):
    """A word's vector from the sequence of its symbols."""

    def __init__(self, symbols: int) -> None:
        super().__init__()
        self.table = nn.Parameter(0.5 * torch.randn(symbols, _SYMBOL_WIDTH))

    def compose(self, vectors: Tensor, real: Bools) -> Tensor:
        """Make one vector of each word's symbols.

        vectors: (words, symbols, _SYMBOL_WIDTH), real: (words, symbols) -> (words, width)
        """
        raise NotImplementedError

    def forward(self, values: np.ndarray, bounds: Ints) -> Tensor:
        vectors, firsts = [], []
        for bucket in buckets(bounds, size=2**13, padding=2**9):
            vectors.append(self.compose(take(self.table, values[bucket.words]), bucket.real))
            firsts.append(bucket.words[:, 0])
        return take(torch.cat(vectors), np.concatenate(firsts).argsort())


class _Recurrent(_Composed):
    """Equations 4.1 to 4.3 of the German thesis."""

    def __init__(self, symbols: int, width: int) -> None:
        super().__init__(symbols)
        self.lstm = BiLSTM(width=_SYMBOL_WIDTH, hidden=width, depth=1)
        self.output = nn.Linear(2 * width, width)

    def compose(self, vectors: Tensor, real: Bools) -> Tensor:
        lengths = real.sum(1)
        ahead, back = self.lstm(vectors.clamp(-INPUT_BOUND, INPUT_BOUND), lengths).chunk(2, -1)
        last = take(ahead.flatten(0, 1), np.arange(len(real)) * real.shape[1] + lengths - 1)
        return self.output(torch.cat([last, back[:, 0]], -1))


class _Convolved(_Composed):
    """The character CNN of Ma et al. (2018)."""

    def __init__(self, symbols: int, width: int) -> None:
        super().__init__(symbols)
        self.filters = nn.Linear(_WINDOW * _SYMBOL_WIDTH, width)

    def compose(self, vectors: Tensor, real: Bools) -> Tensor:
        mask = on(vectors, real[..., None])
        padded = nn.functional.pad(vectors * mask, (0, 0, _WINDOW // 2, _WINDOW // 2))
        found = self.filters(padded.unfold(1, _WINDOW, 1).flatten(2))
        return found.masked_fill(~mask, -torch.inf).amax(1).tanh()


_COMPOSERS: dict[str, Callable[[int, int], nn.Module]] = {
    **dict.fromkeys(["char_lstm", "compound", "suffixes"], _Recurrent),
    "char_cnn": _Convolved,
    VECTORS: _Pretrained,
}


class WordFeatures(nn.Module):
    """Concatenates the features. In training, a word loses each of them now and then."""

    def __init__(self, sizes: EncoderSizes, symbols: dict[str, list[str]]) -> None:
        super().__init__()
        counts = {VECTORS: sizes.vector_width, **{k: len(v) + 1 for k, v in symbols.items()}}
        self.parts = nn.ModuleDict(
            {
                name: _COMPOSERS.get(name, _Sum)(counts[name], width)
                for name, width in sizes.features.items()
            }
        )
        self.dropout = nn.Dropout(0.0)

    def forward(self, inputs: dict[str, FeatureInput]) -> Tensor:
        """The vectors of all features, side by side.

        returns: (words, the sum of the features' widths)
        """
        columns = []
        for name, part in self.parts.items():
            values, bounds, of_word, _ = inputs[name]
            vectors = take(part(values, bounds).float(), of_word)
            columns.append(vectors * self.dropout(torch.ones_like(vectors[:, :1])))
        return torch.cat(columns, -1)
