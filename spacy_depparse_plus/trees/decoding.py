"""Exact decoding of single-root, non-projective trees.

`scores[d, h]` scores the arc from head h to dependent d; `scores[d, d]` scores d as the root.
"""

import numpy as np

from .arrays import Floats, Ints, is_rooted


def best_trees(scores: Floats, lengths: Ints) -> Ints:
    """The best tree of each sentence in a padded batch.

    scores: (sentences, words, words), finite within each sentence
    returns: (sentences, words); a root, like padding, is its own head
    """
    count, width, _ = scores.shape
    position, sentence = np.arange(width), np.arange(count)
    padding = position >= lengths[:, None]
    arcs = scores.copy()
    arcs.swapaxes(1, 2)[padding] = arcs.reshape(count, -1)[:, :: width + 1] = -np.inf
    heads = arcs.argmax(2)
    gain = scores.diagonal(0, 1, 2) - arcs[sentence[:, None], position, heads]
    gain[padding] = -np.inf
    padding[sentence, gain.argmax(1)] = True  # the root is its own head too
    heads = np.where(padding, position, heads)
    # No tree beats these heads, so only sentences where they form a cycle need the search.
    in_cycle = ~is_rooted((heads + sentence[:, None] * width).ravel(), width)
    for i in set((in_cycle.nonzero()[0] // width).tolist()):
        heads[i, : lengths[i]] = _contract(scores[i, : lengths[i], : lengths[i]])
    return heads


def _contract(scores: Floats) -> list[int]:
    """Chu-Liu-Edmonds with one root, in quadratic time.

    An infinite penalty on root arcs leaves exactly one of them in the best tree. Under it,
    every cycle of best word-to-word arcs may be contracted. We stop early, once it breaks
    the last cycle to make a root of the node that gains most from being one.
    """
    size = len(scores)
    # A row per node (the words, then the cycles); a column per head word, then one for the root.
    arcs = np.empty((2 * size, size + 1))
    arcs[:size, :size] = scores
    arcs[:size, size] = scores.diagonal()
    np.fill_diagonal(arcs[:size, :size], -np.inf)
    heads: list[int] = arcs[:size, :size].argmax(1).tolist()
    arcs[:size] -= arcs[:size, :size].max(1, keepdims=True)
    gains = dict(enumerate(arcs[:size, size].tolist()))
    node_of = list(range(size))
    cycles: list[list[int]] = []
    while True:
        root = max(gains, key=gains.__getitem__)
        cycle = _find_cycle({node: node_of[heads[node]] for node in gains if node != root})
        if not cycle:
            break
        merged = len(heads)
        members = set(cycle)
        inside = [word for word, node in enumerate(node_of) if node in members]
        for word in inside:
            node_of[word] = merged
        row = arcs[cycle].max(0)
        row[inside] = -np.inf
        heads.append(int(row[:size].argmax()))
        arcs[merged] = row - row[heads[merged]]
        for node in cycle:
            del gains[node]
        gains[merged] = arcs[merged, size]
        cycles.append(cycle)
    heads[root] = size
    for cycle in reversed(cycles):
        head = heads.pop()
        heads[cycle[arcs[cycle, head].argmax()]] = head
    return [word if head == size else head for word, head in enumerate(heads)]


def _find_cycle(parents: dict[int, int]) -> list[int]:
    """The nodes of one cycle, or none. Empties `parents` as it walks."""
    while parents:
        node = next(iter(parents))
        path = []
        while node in parents:
            path.append(node)
            node = parents.pop(node)
        if node in path:
            return path[path.index(node) :]
    return []
