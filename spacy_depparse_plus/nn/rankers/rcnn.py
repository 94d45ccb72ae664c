"""The recursive convolutional ranker."""

import numpy as np
import torch
from torch import Tensor, nn

from ...trees.traversal import levels
from ..indexing import on, take
from ..network import ARC_KINDS, arc_kinds
from ..spec import Sizes
from .nodes import TAG_COUNT, Nodes, each_with_its_own, summed

_DISTANCE_WIDTH = 25


class RCNN(nn.Module):
    """Zhu et al. (2015). It sees no labels. Unless shared, its weights depend on both tags."""

    def __init__(self, sizes: Sizes, labels: int) -> None:
        super().__init__()
        width, self.pairs = sizes.top_width, 1 if sizes.kind == "rcnn_shared" else TAG_COUNT**2
        inputs = 2 * width + _DISTANCE_WIDTH
        self.distances = nn.Parameter(0.5 * torch.randn(ARC_KINDS, _DISTANCE_WIDTH))
        self.filters = nn.Parameter(
            (torch.randn(inputs, width) / inputs**0.5).repeat(self.pairs, 1, 1)
        )
        self.outputs = nn.Parameter(torch.zeros(self.pairs, width))

    def forward(self, states: Tensor, nodes: Nodes) -> Tensor:
        kinds, scores = arc_kinds(nodes.head), states.new_zeros(len(nodes.word))
        order, place = levels(nodes.head), np.zeros(len(nodes.word), np.int64)
        phrases = take(states, nodes.word[order[-1]])
        for children, parents in zip(order[:0:-1], order[-2::-1], strict=True):
            heads = nodes.head[children]
            pair = (nodes.tags[heads] * TAG_COUNT + nodes.tags[children]) % self.pairs
            parts = take(states, nodes.word[heads]), phrases, take(self.distances, kinds[children])
            found = each_with_its_own(self.filters, pair, torch.cat(parts, -1)).tanh()
            own = (found * take(self.outputs, pair)).sum(-1)
            scores = scores + summed(own, children, len(scores))
            place[parents] = np.arange(len(parents))
            index = on(found, place[heads])[:, None].expand_as(found)
            phrases = take(states, nodes.word[parents])
            phrases = phrases.scatter_reduce(0, index, found, "amax", include_self=False)
        return scores
