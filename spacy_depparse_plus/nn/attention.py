"""The self-attention encoder of the Turkish thesis (4.4), after Vaswani et al. (2017)."""

import torch
from torch import Tensor, nn

from ..trees.arrays import Ints
from .hidden import HiddenLinear
from .indexing import distances, on, without_padding


def sinusoids(words: int, width: int, device: torch.device) -> Tensor:
    """The encodings of the positions in a sentence.

    (words, width): sines in the even columns and cosines in the odd ones
    """
    column = torch.arange(width, device=device)
    rate = 10000.0 ** (-(column - column % 2).double() / width)
    angles = torch.arange(words, device=device)[:, None] * rate + column % 2 * torch.pi / 2
    return angles.sin().float()


class _Layer(nn.Module):
    """One layer of self-attention with its feed-forward part."""

    def __init__(self, *, width: int, hidden: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.project, self.merge = HiddenLinear(width, 3 * width), HiddenLinear(width, width)
        self.widen, self.narrow = HiddenLinear(width, hidden), HiddenLinear(hidden, width)
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(2))
        self.dropout = nn.Dropout(0.0)

    def forward(self, vectors: Tensor, bias: Tensor) -> Tensor:
        """Let the words attend to each other once.

        vectors: (sentences, words, width), bias: (sentences, heads, words, words)
        """
        projected = self.project(vectors).unflatten(-1, (3, self.heads, -1)).to(bias.dtype)
        query, key, value = projected.permute(2, 0, 3, 1, 4)
        weights = (query @ key.mT * key.shape[-1] ** -0.5 + bias).softmax(-1)
        attended = (weights @ value).transpose(1, 2).flatten(2).float()
        vectors = self.norms[0](vectors + self.dropout(self.merge(attended)))
        return self.norms[1](vectors + self.dropout(self.narrow(self.widen(vectors).relu())))


class SelfAttention(nn.Module):
    """With a `reach`, each head also learns a bias for each distance up to it."""

    def __init__(self, *, width: int, hidden: int, depth: int, heads: int, reach: int) -> None:
        super().__init__()
        if heads < 1 or width % heads:
            raise ValueError(f"width ({width}) must be a multiple of attention_heads ({heads}).")
        self.width, self.reach = width, reach
        self.layers = nn.ModuleList(
            _Layer(width=width, hidden=hidden, heads=heads) for _ in range(depth)
        )
        # The heads start out looking left or right, and from near to far.
        offset, head = torch.arange(-reach, reach + 1), torch.arange(heads)[:, None]
        bias = -(offset - (-1) ** head).abs() * 2.0 ** (0.5 - head // 2 * 8 / heads)
        self.distance = nn.Parameter(bias.repeat(depth, 1, 1))

    def forward(self, vectors: Tensor, lengths: Ints) -> Tensor:
        """Encode each word in its sentence.

        vectors: (sentences, words, width), lengths: (sentences,) -> as `vectors`
        """
        words, device = vectors.shape[1], vectors.device
        vectors = vectors + sinusoids(words, self.width, device)
        distance = on(vectors, distances(words, self.reach))
        for layer, biases in zip(self.layers, self.distance, strict=True):
            bias = without_padding(biases[:, distance], lengths[:, None])
            # In float64, the order of the sums, which varies with the padding, is lost.
            vectors = layer(vectors, bias if self.training else bias.double())
        return vectors
