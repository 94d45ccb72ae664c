"""Lists of trees in CoNLL-U: as sentences for users, and as a comment for training."""

import json
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from spacy.tokens import Doc

from ..trees.arrays import Ints
from .conllu import Sentence, set_arc
from .stores import SOURCE, stored

_COMMENT = "# kbest = "
_RANKED = "# kbest_rank = ", "# kbest_score = "


class Tree(NamedTuple):
    """One of a sentence's k best trees.

    heads: counted as CoNLL-U does, from 1, with 0 for the root
    score: the natural logarithm of the probability of the heads
    """

    heads: list[int]
    labels: list[str]
    score: float


def ranked(sentence: Sentence, trees: Sequence[Tree]) -> Iterator[Sentence]:
    """The sentence once with each tree. The later ones get an id of their own."""
    comments = [line for line in sentence.comments if not line.startswith(_RANKED)]
    for rank, tree in enumerate(trees, 1):
        own = [
            f"{line}-{rank}" if rank > 1 and line.startswith("# sent_id") else line
            for line in comments
            if rank == 1 or not line.startswith(("# newpar", "# newdoc", "# global."))
        ]
        own += [f"{_RANKED[0]}{rank}", f"{_RANKED[1]}{tree.score:.4f}"]
        copy = Sentence(own, [list(row) for row in sentence.rows])
        for row, head, label in zip(copy.words(), tree.heads, tree.labels, strict=True):
            set_arc(row, str(head), label)
        yield copy


def with_list(sentence: Sentence, trees: Sequence[Tree]) -> Sentence:
    line = _COMMENT + json.dumps(trees, separators=(",", ":"))
    return sentence._replace(comments=[*sentence.comments, line])


def stored_lists(
    docs: Sequence[Doc], bounds: Ints, k: int
) -> tuple[Ints, Ints, list[str], np.ndarray] | None:
    """What `with_list` has given the sentences, or None unless all of them have a list.

    returns: heads and labels (k, words), the labels' names, and scores (k, sentences)
    """
    sources = [
        stored(doc, SOURCE, token.idx) for doc in docs for token in doc if token.is_sent_start
    ]
    lines = [
        x for source in sources if source for x in source["comments"] if x.startswith(_COMMENT)
    ]
    if len(lines) != len(bounds) - 1:
        return None
    heads, labels = np.empty((2, k, bounds[-1]), np.int64)
    scores, names = np.full((k, len(lines)), -np.inf), {}  # type: ignore[var-annotated]
    for i, (line, start, end) in enumerate(zip(lines, bounds, bounds[1:], strict=False)):
        trees = [Tree(*tree) for tree in json.loads(line.removeprefix(_COMMENT))[:k]]
        if len(trees[0].heads) != end - start:
            raise ValueError("A sentence no longer fits its list of trees. Turn `augmented` off.")
        scores[: len(trees), i] = [tree.score for tree in trees]
        trees += trees[:1] * (k - len(trees))
        given = np.array([tree.heads for tree in trees])
        heads[:, start:end] = np.where(given == 0, np.arange(start, end), given + start - 1)
        labels[:, start:end] = [[names.setdefault(x, len(names)) for x in t.labels] for t in trees]
    return heads, labels, list(names), scores
