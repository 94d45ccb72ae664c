"""The gated graph convolutional ranker."""

import numpy as np
import torch
from torch import Tensor, nn

from ...trees.arrays import Ints
from ..hashing import combined
from ..hidden import HiddenLinear
from ..indexing import take
from ..network import ARC_KINDS, arc_kinds
from ..spec import Sizes
from .nodes import Nodes, summed


class _GatedLayer(nn.Module):
    """Equations 7.17 and 7.18. A message and its gate come from the same product."""

    def __init__(self, width: int, labels: int) -> None:
        super().__init__()
        self.project = HiddenLinear(width, 3 * (width + 1))
        self.biases = nn.Parameter(torch.zeros(3 * labels, width + 1))
        self.distances = nn.Parameter(torch.zeros(3 * ARC_KINDS, width + 1))
        self.norm, self.dropout = nn.LayerNorm(width), nn.Dropout(0.0)

    def forward(self, states: Tensor, state_of: Ints, nodes: Nodes) -> tuple[Tensor, Ints]:
        """Nodes with the same neighbours, in whichever tree, share one row of `states`."""
        own, head, kinds = np.arange(len(state_of)), nodes.head, arc_kinds(nodes.head)
        below = own[head != own]
        signature = combined(state_of, state_of[head], nodes.labels)
        np.add.at(signature, head[below], combined(state_of[below], nodes.labels[below]))
        _, first, new_state_of = np.unique(signature, True, True)
        is_first = np.zeros(len(own), bool)
        is_first[first] = True
        down, up = below[is_first[below]], below[is_first[head[below]]]
        arc, source = np.concatenate([first, down, up]), np.concatenate([first, head[down], up])
        direction = np.arange(3).repeat([len(first), len(down), len(up)])
        projected = self.project(self.dropout(states)).float().view(3 * len(states), -1)
        messages = take(projected, 3 * state_of[source] + direction)
        messages += take(self.biases, 3 * nodes.labels[arc] + direction)
        messages += take(self.distances, 3 * kinds[arc] + direction)
        # A sigmoid, from tanh: torch's own varies in its last bit with a value's place.
        gates = (messages[:, -1:] / 2).tanh() / 2 + 0.5
        target = new_state_of[np.concatenate([first, down, head[up]])]
        total = summed(messages[:, :-1] * gates, target, len(first))
        return self.norm(total.relu() + take(states, state_of[first])), new_state_of


class GatedGCN(nn.Module):
    """Marcheggiani and Titov (2017). We add residual links, and a bias by arc length."""

    def __init__(self, sizes: Sizes, labels: int) -> None:
        super().__init__()
        width = sizes.top_width
        self.layers = nn.ModuleList(_GatedLayer(width, labels) for _ in range(sizes.top_depth))
        self.output = nn.Linear(width, 1, bias=False)
        nn.init.zeros_(self.output.weight)

    def forward(self, states: Tensor, nodes: Nodes) -> Tensor:
        state_of = nodes.word
        for layer in self.layers:
            states, state_of = layer(states, state_of, nodes)
        return take(self.output(states).float(), state_of)[:, 0]
