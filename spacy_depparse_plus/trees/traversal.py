"""Orders in which to visit the words of a forest, and labels that siblings can't share."""

import numpy as np

from .arrays import Bools, Floats, Ints, changes, depths, offsets


def levels(heads: Ints) -> list[Ints]:
    """The words at each depth, in the order of their heads and then in their own."""
    depth = depths(heads)
    by_depth = np.split(depth.argsort(kind="stable"), offsets(np.bincount(depth))[1:-1])
    rank, found = np.zeros(len(heads), np.int64), []
    for words in by_depth:
        found.append(words[rank[heads[words]].argsort(kind="stable")])
        rank[found[-1]] = np.arange(len(words))
    return found


def breadth_first(heads: Ints, bounds: Ints) -> Ints:
    """The words of each sentence in turn, level by level."""
    order = np.concatenate(levels(heads))
    return order[bounds.searchsorted(order, "right").argsort(kind="stable")]


def subtree_ranges(heads: Ints) -> tuple[Ints, Ints]:
    """Each word's place in a depth-first order, and the size of its subtree, which follows it."""
    order, (first, size) = levels(heads), np.ones((2, len(heads)), np.int64)
    for words in order[:0:-1]:
        np.add.at(size, heads[words], size[words])
    first[order[0]] = offsets(size[order[0]])[:-1]
    for words in order[1:]:
        before = offsets(size[words])[:-1]
        eldest = np.maximum.accumulate(before * changes(heads[words]))
        first[words] = first[heads[words]] + 1 + before - eldest
    return first, size


def nonprojective(heads: Ints) -> Bools:
    """True where a word between a word and its head does not descend from that head."""
    (first, size), found = subtree_ranges(heads), np.zeros(len(heads), bool)
    for word in (abs(heads - np.arange(len(heads))) > 1).nonzero()[0]:
        head = heads[word]
        places = first[min(word, head) + 1 : max(word, head)] - first[head]
        found[word] = ((places < 0) | (places >= size[head])).any()
    return found


def distinct_labels(scores: Floats, heads: Ints, groups: Ints, limit: float = np.inf) -> Ints:
    """Each word's best label, such that no two siblings have labels of one group.

    Of those that want a group, the one that would lose most keeps it, and so do all that
    would lose over `limit`.
    scores: (words, labels); groups: (labels,), negative for labels that may repeat
    """
    scores = scores.copy()
    words = np.arange(len(heads))
    while True:
        best = scores.argmax(1)
        rivals = words[(groups[best] >= 0) & (heads != words) & (scores.max(1) > -np.inf)]
        in_group = groups == groups[best[rivals], None]
        stakes = scores[rivals].max(1) - np.where(in_group, -np.inf, scores[rivals]).max(1)
        contest = heads[rivals] * len(groups) + groups[best[rivals]]
        order = np.lexsort((-stakes, contest))
        losers = order[~changes(contest[order]) & (stakes[order] <= limit)]
        if not len(losers):
            return best
        scores[rivals[losers]] = np.where(in_group[losers], -np.inf, scores[rivals[losers]])
