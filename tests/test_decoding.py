from itertools import product

import networkx
import numpy as np
import pytest
from helpers import ALL_TREES, is_tree, walked_depth
from hypothesis import given
from hypothesis import strategies as st

from spacy_depparse_plus.nn.batching import buckets
from spacy_depparse_plus.trees.arrays import depths, is_rooted, offsets
from spacy_depparse_plus.trees.decoding import best_trees


@given(
    lengths=st.lists(st.integers(1, 6), min_size=1, max_size=5),
    seed=st.integers(0, 2**32),
    levels=st.sampled_from([2, 5, 1000]),
    root_bonus=st.sampled_from([-2, 0, 1]),
)
def test_best_trees_equal_enumeration(lengths, seed, levels, root_bonus):
    width = max(lengths)
    scores = np.random.default_rng(seed).integers(levels, size=(len(lengths), width, width))
    scores = (scores + root_bonus * levels * np.eye(width)).astype(np.float32)
    found = best_trees(scores, np.array(lengths))
    for matrix, heads, n in zip(scores, found, lengths, strict=True):
        assert is_tree(heads[:n])
        assert matrix[range(n), heads[:n]].sum() == matrix[range(n), ALL_TREES[n]].sum(1).max()


@pytest.mark.parametrize("seed", range(6))
def test_long_sentences_equal_networkx(seed):
    scores = np.random.default_rng(seed).integers(1000, size=(30, 30))
    scores = scores + scores.T  # many cycles
    graph = networkx.DiGraph()
    for word, head in product(range(30), repeat=2):
        penalty = 10**6 * (word == head)
        graph.add_edge(-1 if penalty else head, word, weight=-int(scores[word, head]) + penalty)
    best = 10**6 - networkx.minimum_spanning_arborescence(graph).size("weight")
    [heads] = best_trees(scores[None].astype(np.float32), np.array([30]))
    assert is_tree(heads)
    assert scores[range(30), heads].sum() == best


@given(
    st.integers(1, 20).flatmap(lambda n: st.lists(st.integers(0, n - 1), min_size=n, max_size=n))
)
def test_depths_equal_walking(heads):
    assert depths(np.array(heads)).tolist() == [walked_depth(heads, i) for i in range(len(heads))]
    assert (is_rooted(np.array(heads), len(heads)) == (depths(np.array(heads)) >= 0)).all()


@given(st.lists(st.integers(1, 40), min_size=1, max_size=30), st.integers(0, 20))
def test_buckets_cover_every_word_once(lengths, padding):
    found = list(buckets(offsets(np.array(lengths)), size=60, padding=padding))
    assert sorted(np.concatenate([b.words[b.real] for b in found])) == list(range(sum(lengths)))
    assert all(b.real.size <= 60 and (~b.real).sum() <= padding for b in found)
