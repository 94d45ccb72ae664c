"""The generative inside-outside ranker."""

import numpy as np
import torch
from torch import Tensor, nn

from ...trees.arrays import changes
from ...trees.traversal import levels
from ..indexing import on, take
from ..spec import Sizes
from .nodes import TAG_COUNT, WORD_CLASSES, Nodes, each_with_its_own, summed


class IORNN(nn.Module):
    """Le and Zuidema (2014): the log probability of generating a tree from the top down.

    From its outer representation, a word gets its label and side, its tag, and its class.
    """

    def __init__(self, sizes: Sizes, labels: int) -> None:
        super().__init__()
        width = sizes.top_width
        self.tags = nn.Parameter(0.5 * torch.randn(TAG_COUNT, width))
        self.inner, self.outer = nn.Linear(width, width), nn.Linear(width, width, bias=False)
        self.siblings = nn.Parameter(
            (torch.randn(width, width) / width**0.5).repeat(2 * labels, 1, 1)
        )
        self.given = nn.Parameter(0.1 * torch.randn(2 * labels + TAG_COUNT, width))
        # The last label ends a word's dependents.
        self.outputs = nn.ModuleList(
            nn.Linear(width, n) for n in (2 * labels + 1, TAG_COUNT, WORD_CLASSES)
        )

    def forward(self, states: Tensor, nodes: Nodes) -> Tensor:
        own, head = np.arange(len(nodes.word)), nodes.head
        labels, is_root = 2 * nodes.labels + (head < own), head == own
        inner = (take(states, nodes.word) + take(self.tags, nodes.tags)).tanh()
        attached = on(inner, ~is_root)[:, None]
        as_sibling = each_with_its_own(self.siblings, labels, inner) * attached
        total, counts = summed(as_sibling, head, len(own)), np.bincount(head, ~is_root, len(own))

        def mean(sums: Tensor, count: np.ndarray) -> Tensor:
            return sums / torch.as_tensor(count.clip(min=1)[:, None]).to(sums)

        others = mean(take(total, head) - as_sibling, counts[head] - 1) * attached
        from_inner, offered = self.inner(inner).float(), [inner.new_zeros(1, inner.shape[1])]
        order, place = levels(head), np.zeros(len(own), np.int64)
        for words in order:
            outer = (take(offered[-1], place[head[words]]) + take(others, words)).tanh()
            offered.append(self.outer(outer) + take(from_inner, words))
            place[words] = np.arange(len(words))
        # What each word hands down to its dependents: the first two terms of equation 7.6.
        offer = take(torch.cat(offered[1:]), np.concatenate(order).argsort())
        by_head = (2 * head + is_root).argsort(kind="stable")
        start = np.maximum.accumulate(own * changes((2 * head + is_root)[by_head]))
        running = (ordered := take(as_sibling, by_head).double()).cumsum(0) - ordered
        earlier = take(mean(running - take(running, start), own - start).float(), by_head.argsort())
        partial = take(offer, head) * attached + earlier
        with_label = partial + take(self.given, labels)
        with_tag = with_label + take(self.given, len(self.given) - TAG_COUNT + nodes.tags)
        end = np.full(len(own), len(self.siblings))
        events = [(0, partial, labels), (1, with_label, nodes.tags), (2, with_tag, nodes.classes)]
        return -sum(  # type: ignore[return-value]
            nn.functional.cross_entropy(
                self.outputs[kind](context.tanh()).float(),
                on(inner, wanted).long(),
                reduction="none",
            )
            for kind, context, wanted in (*events, (0, offer + mean(total, counts), end))
        )
