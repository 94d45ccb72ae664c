"""The exact k best single-root trees, in O(k n^2) (Camerini et al. 1980; Hall 2007).

Scores are laid out as in `decoding`. In here, column n of a sentence's matrix holds the
root arcs, under a penalty so large that a tree with a second one is worse than all others.
"""

import heapq
from collections.abc import Callable
from typing import Any

import numpy as np
from numba import njit

from .arrays import Floats, Ints
from .marginals import log_partitions


def k_best_trees(scores: Floats, lengths: Ints, k: int) -> tuple[Ints, np.ndarray]:
    """The k best single-root trees of each sentence.

    scores: (sentences, words, words)
    returns: heads (sentences, k, words), best first, and their log probabilities, which
        are -inf where a sentence has no more trees
    """
    count, width, _ = scores.shape
    heads, totals = np.tile(np.arange(width), (count, k, 1)), np.full((count, k), -np.inf)
    for i, size in enumerate(lengths.tolist()):
        own, words = scores[i, :size, :size].astype(np.float64), np.arange(size)
        penalty = 2 * (size * np.ptp(own) + 1)
        arcs = np.concatenate([own, own.diagonal()[:, None] - penalty], 1)
        arcs[words, words] = -np.inf
        found = _search(arcs, k, penalty / 2)
        heads[i, : len(found), :size] = found = np.where(found == size, words, found)
        totals[i, : len(found)] = own[words, found].sum(1)
        heads[i, len(found) :] = heads[i, 0]
    # Rounded, so that the order of the sums, which varies with the padding, is lost.
    return heads, totals - log_partitions(scores, lengths).astype(np.float32)[:, None]


def _search(arcs: np.ndarray, k: int, worst: float) -> Ints:
    """Splits the trees, again and again, into those with an arc and those without it.

    Each part waits in the queue under the loss of its second best tree, with its best
    tree, the word whose arc only the best has, and its rules.
    """
    queue: list[tuple[float, int, float, int, Ints, Ints]] = []
    trees: list[Ints] = []

    def add(rules: Ints, loss: float, known: Ints | None, order: int) -> Ints:
        tree, word, gap = _best_two(arcs, rules)
        if known is not None and (differs := tree != known).any():  # a tie
            tree, word, gap = known, differs.argmax(), 0.0
        if loss + gap < worst:
            heapq.heappush(queue, (loss + gap, order, loss, word, tree, rules))
        return tree

    trees.append(add(np.empty((0, 3), np.int64), 0.0, None, 0))
    while queue and len(trees) < k:
        second, _, loss, word, tree, rules = heapq.heappop(queue)
        kept, banned = (np.concatenate([rules, [[word, tree[word], keep]]]) for keep in (1, 0))
        add(kept, loss, tree, 2 * len(trees))
        trees.append(add(banned, second, None, 2 * len(trees) + 1))
    return np.array(trees)


def _compiled(function: Callable[..., Any]) -> Callable[..., Any]:
    try:
        return njit(function, cache=True, nogil=True)
    except RuntimeError:  # no folder for the cache is writable, as in some containers
        return njit(function, nogil=True)


@_compiled
def _best_two(arcs: np.ndarray, rules: Ints) -> tuple[Ints, int, float]:
    """The best tree, a word whose arc the second best lacks, and the gap between them.

    rules: (rules, 3), each a word, a head, and whether that arc is kept or banned
    """
    size = len(arcs)
    # A row per node (the words, then the cycles): from each head, the best arc into it,
    # the word that this arc enters, and the second best arc.
    best, second = np.empty((2 * size, size + 1)), np.empty((2 * size, size + 1))
    entered = np.empty((2 * size, size + 1), np.int64)
    for word in range(size):
        for head in range(size + 1):
            best[word, head], second[word, head] = arcs[word, head], -np.inf
            entered[word, head] = word
    for rule in rules:
        for head in range(size + 1):
            if (head == rule[1]) != (rule[2] == 1):
                best[rule[0], head] = -np.inf
    source, outer = np.full(2 * size, size), np.full(2 * size, -1)
    node_of, node, nodes = np.arange(size), 0, size
    while node < nodes:
        for head in range(size):
            if best[node, head] > best[node, source[node]]:
                source[node] = head
        member = node
        while source[member] != size:
            member = node_of[source[member]]
            if member >= node:
                break
        if member == node and source[node] != size:
            for head in range(size + 1):
                best[nodes, head] = second[nodes, head] = -np.inf
            while outer[member] < 0:
                outer[member] = nodes
                for head in range(size + 1):
                    value = best[member, head] - best[member, source[member]]
                    runner_up = second[member, head] - best[member, source[member]]
                    if value > best[nodes, head]:
                        runner_up = max(runner_up, best[nodes, head])
                        best[nodes, head], entered[nodes, head] = value, entered[member, head]
                        value = runner_up
                    second[nodes, head] = max(second[nodes, head], value)
                member = node_of[source[member]]
            for word in range(size):
                if outer[node_of[word]] == nodes:
                    node_of[word], best[nodes, word], second[nodes, word] = nodes, -np.inf, -np.inf
            nodes += 1
        node += 1
    # An arc that enters a cycle replaces those of the nodes between it and its word.
    tree, replaced = np.empty(size, np.int64), np.zeros(nodes, np.bool_)
    for node in range(nodes - 1, -1, -1):
        if not replaced[node]:
            member = entered[node, source[node]]
            tree[member] = source[node]
            while member != node:
                replaced[member], member = True, outer[member]
    # The second best tree swaps one arc for another into its node, from no word below it.
    changed, gap = 0, np.inf
    for node in range(nodes):
        if not replaced[node]:
            word = entered[node, source[node]]
            for head in range(size + 1):
                other = second[node, head] if head == source[node] else best[node, head]
                if best[node, source[node]] - other < gap:
                    above = head
                    while above != size and above != word:
                        above = tree[above]
                    if above == size:
                        changed, gap = word, best[node, source[node]] - other
    return tree, changed, gap
