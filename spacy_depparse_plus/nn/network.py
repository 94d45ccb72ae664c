"""What all our networks start with: word vectors and a sentence encoder."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from ..trees.arrays import Ints
from .attention import SelfAttention
from .batching import Bucket, buckets
from .bilstm import INPUT_BOUND, BiLSTM, SequenceDropout
from .embedding import HashEmbedding
from .features import FeatureInput, WordFeatures
from .indexing import take
from .losses import mixed_precision
from .spec import Inventory, Sizes

_LENGTHS = np.array([1, 2, 3, 4, 5, 7, 10, 15])
ARC_KINDS = 2 * len(_LENGTHS) + 1


def arc_kinds(heads: Ints, words: Ints | None = None) -> Ints:
    """A number below ARC_KINDS for the side and the rough length of each word's arc."""
    offset = heads - (np.arange(len(heads)) if words is None else words)
    return len(_LENGTHS) + np.sign(offset) * _LENGTHS.searchsorted(abs(offset), "right")


class NetworkInput(NamedTuple):
    """A network's input.

    table: (types, width), from the network's `embedding`
    types: (words,), into `table`
    bounds: where each sentence starts, and the last one ends
    treebanks: (words,), or None for the main one
    context: (words, context_width), from a tok2vec
    """

    table: Tensor
    types: Ints
    bounds: Ints
    treebanks: Ints | None = None
    features: dict[str, FeatureInput] = {}
    context: Tensor | None = None


class Network(nn.Module):
    """Embeds words and encodes their sentences into states of `width`. Subclasses add the top."""

    # The most cells and padding of a bucket in inference. On a CPU, it should stay in the cache.
    bucket_limits = 448, 24

    def __init__(self, *, sizes: Sizes, inventory: Inventory) -> None:
        super().__init__()
        self.sizes, self.inventory = sizes, inventory
        self.embedding = HashEmbedding(rows=sizes.rows, width=sizes.width)
        self.treebanks = nn.Parameter(0.05 * torch.randn(len(inventory.treebanks), sizes.width))
        self.features = WordFeatures(sizes, inventory.symbols) if sizes.features else None
        extra = sizes.context_width + sum(sizes.features.values())
        self.context = nn.Linear(extra, sizes.width) if extra else None
        self.norm = nn.LayerNorm(sizes.width)
        self.encoder = _encoder(sizes) if sizes.depth else None
        self.dropout = SequenceDropout(0.0)
        self.width = sizes.width + (self.encoder.width if self.encoder else 0)
        self.traced = [] if isinstance(self.encoder, SelfAttention) else ["_states"]

    def tensor(self, array: np.ndarray) -> Tensor:
        return torch.as_tensor(array, device=self.treebanks.device)

    def precision(self, words: NetworkInput) -> torch.autocast:
        """For training. On a CPU, bfloat16 compiles a kernel for each new shape, which only
        large products pay for.
        """
        weights = self.encoder.parameters() if self.encoder else ()
        products = len(words.types) * sum(x.numel() for x in weights if x.requires_grad)
        return mixed_precision(words.table.device, products > 2e9 or not words.table.is_cpu)

    def encoded(self, words: NetworkInput) -> Iterator[tuple[Bucket, Tensor]]:
        """Each bucket of sentences with its states, (sentences, words, width)."""
        if not len(words.types):
            return
        size, padding = (2**12, 160) if self.training else self.bucket_limits
        if not words.table.is_cpu:
            size, padding = 2**15, 2**13
        extras = [] if words.context is None else [words.context]
        extras += [self.features(words.features)] if self.features else []
        extra = torch.cat(extras, -1) if extras else None
        treebanks = 0 * words.types if words.treebanks is None else words.treebanks
        for bucket in buckets(words.bounds, size=size, padding=padding):
            cells = bucket.words
            more = None if extra is None else take(extra, cells)
            inputs = words.types[cells], treebanks[cells], bucket.lengths, more
            yield bucket, self._states(words.table, *inputs)

    def _states(
        self, table: Tensor, types: Ints, treebanks: Ints, lengths: Ints, extra: Tensor | None
    ) -> Tensor:
        """The encoder's states for one bucket.

        types, treebanks: (sentences, words); extra: (sentences, words, any), for `context`
        """
        vectors = take(table, types) + take(self.treebanks, treebanks)
        if self.context is not None:
            vectors = vectors + self.context(self.dropout(extra))
        states = self.norm(vectors).clamp(-INPUT_BOUND, INPUT_BOUND)
        if self.encoder:
            # Scaled to the range of the states, with which they share an int8 scale.
            states = torch.cat([self.encoder(states, lengths), states / INPUT_BOUND], -1)
        return self.dropout(states)

    def by_word(self, parts: Sequence[tuple[Bucket, Tensor]]) -> Tensor:
        """From (sentences, words, width) for each bucket to (words, width), in their order."""
        cells = torch.cat([values.flatten(0, 1) for _, values in parts])
        real = np.concatenate([bucket.real.ravel() for bucket, _ in parts]).nonzero()[0]
        words = np.concatenate([bucket.words[bucket.real] for bucket, _ in parts])
        return take(cells, real[words.argsort()])

    def adopt(self, base: "Network") -> None:
        """Copy the weights that `base` has too. Rows for labels that it lacks stay new."""
        own = self.state_dict()
        for name, weights in base.state_dict().items():
            if name in own and own[name].shape[1:] == weights.shape[1:]:
                own[name][: len(weights)] = weights[: len(own[name])]

    def freeze(self, parts: Iterable[str]) -> None:
        for name in parts:
            if not isinstance(part := getattr(self, name, None), nn.Module | nn.Parameter):
                known = sorted({key.partition(".")[0] for key in self.state_dict()})
                raise ValueError(f"Can't freeze {name!r}. The network's parts are {known}.")
            part.requires_grad_(False)


def _encoder(sizes: Sizes) -> BiLSTM | SelfAttention:
    shape = {"width": sizes.width, "hidden": sizes.hidden, "depth": sizes.depth}
    if sizes.encoder == "bilstm":
        return BiLSTM(**shape)
    return SelfAttention(**shape, heads=sizes.attention_heads, reach=sizes.reach)
