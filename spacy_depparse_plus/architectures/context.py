"""Vectors for words from a spaCy tok2vec, a listener or our transformer."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from spacy.tokens import Doc
from thinc.api import Model

from ..trees.arrays import Ints, offsets
from .bridge import Backprop


class ContextInput(NamedTuple):
    """The words of a batch of Docs, as a tok2vec or a transformer reads them.

    token: (words,), each word's place among the tokens of `docs`, end to end
    spellings: (words,), normalised
    bounds: where each sentence starts, and the last one ends
    """

    docs: Sequence[Doc]
    token: Ints
    spellings: Sequence[str]
    bounds: Ints
    tuned: bool = False


def context_width(tok2vec: Model, docs: Sequence[Doc]) -> int:
    """Initialize `tok2vec` and find the width of its vectors."""
    tok2vec.initialize(X=list(docs))
    if tok2vec.has_dim("nO"):
        return tok2vec.get_dim("nO")
    return int(tok2vec.predict(list(docs))[0].shape[1])


def word_context(tok2vec: Model, words: ContextInput, is_train: bool) -> tuple[Any, Backprop]:
    """Run the tok2vec, and return a vector for each word with the callback for its gradient.

    returns: (words, width). A spaCy tok2vec gives each word the vector of its token.
    """
    if tok2vec.attrs.get("reads_words"):
        return tok2vec(words, is_train)
    ops = tok2vec.ops
    by_doc, backprop_docs = tok2vec(list(words.docs), is_train)
    vectors = ops.xp.concatenate([array for array in by_doc if len(array)])
    token = ops.xp.asarray(words.token.astype(np.int32))

    def backprop(d_words: Any) -> Any:
        d_tokens = ops.xp.zeros_like(vectors)
        ops.scatter_add(d_tokens, token, d_words)
        ends = offsets(np.array([len(doc) for doc in words.docs]))[1:-1]
        return backprop_docs(ops.xp.split(d_tokens, ends.tolist()))

    return vectors[token], backprop
