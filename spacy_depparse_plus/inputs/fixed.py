"""The arcs that a user has fixed: in `token._.fixed_head`, or in CoNLL-U that is to be kept."""

from collections.abc import Sequence

import numpy as np
from spacy.tokens import Doc, Span

from ..corpus.conllu import HEAD, Sentence
from ..corpus.fixed_heads import fixed_arcs, is_index
from ..corpus.stores import KEEP_ARCS, SOURCE, has_given_words, stored
from ..corpus.tokens import Tokens
from ..lang.spelling import normalise
from ..trees.arrays import UNKNOWN, Bools, Ints, depths, offsets
from ..trees.constraints import Constraints


def fixed_heads(docs: Sequence[Doc | Span]) -> Ints | None:
    """The heads that the user has fixed.

    (tokens,): heads that count through all Docs, or UNKNOWN. None if no head is fixed.
    """
    given = list(map(fixed_arcs, docs))
    if not any(given):
        return None
    bounds = offsets(np.array(list(map(len, docs)))).tolist()
    heads = np.full(bounds[-1], UNKNOWN)
    for text, arcs, first in zip(docs, given, bounds, strict=False):
        doc, span = text.doc, text[:]
        for token, head in arcs.items():
            if not is_index(head, doc):
                raise ValueError(
                    f"The fixed_head of token {token} is {head!r}, not a token's index."
                )
            if not (normalise(doc[token].text) and normalise(doc[int(head)].text)):
                raise ValueError(
                    f"The fixed_head of token {token} involves whitespace, which has no arcs."
                )
            if span.start <= head < span.end:
                heads[first + token - span.start] = first + head - span.start
    if (depths(np.where(heads == UNKNOWN, np.arange(len(heads)), heads)) == UNKNOWN).any():
        raise ValueError("The values of fixed_head form a cycle. A root's is its own index.")
    return heads


def fixed_tokens(docs: Sequence[Doc | Span]) -> Bools:
    """Which tokens take part in an arc that must stay.

    (tokens,): true at both ends of each fixed arc, and in a Doc whose arcs are kept.
    """
    found = np.array(list(map(_keeps_arcs, docs))).repeat(list(map(len, docs)))
    if (heads := fixed_heads(docs)) is not None:
        found[heads != UNKNOWN] = found[heads[heads != UNKNOWN]] = True
    return found


def unbroken(tokens: Tokens, heads: Ints) -> Tokens:
    """The tokens, with no sentence start left open inside a fixed arc."""
    fixed = (heads != UNKNOWN).nonzero()[0]
    ends = np.sort([fixed, heads[fixed]], 0) + 1
    opened, closed = (np.bincount(x, minlength=len(heads) + 1) for x in ends)
    inside = (opened - closed).cumsum()[:-1] > 0
    if (tokens.preset_start[inside] == 1).any():
        raise ValueError("A fixed_head lies in another sentence than its token.")
    return tokens._replace(preset_start=np.where(inside, -1, tokens.preset_start))


def constraints(docs: Sequence[Doc | Span], token: Ints, bounds: Ints) -> Constraints | None:
    """For the words whose tokens, counted through `docs`, are `token`. None if all are free."""
    heads, kept = fixed_heads(docs), [i for i, doc in enumerate(docs) if _keeps_arcs(doc)]
    if heads is None and not kept:
        return None
    groups = token.searchsorted(token)
    wanted, sentence = np.full(len(token), UNKNOWN), bounds.searchsorted(groups, "right")
    if heads is not None:
        targets = token.searchsorted(heads[token]).clip(max=len(token) - 1)
        # The networks skip some tokens, and a span may have several sentences.
        wanted = np.where(
            (token[targets] == heads[token]) & (sentence[targets] == sentence), targets, UNKNOWN
        )
    firsts = token.searchsorted(offsets(np.array(list(map(len, docs)))))
    for i in kept:
        rows = Sentence([], stored(docs[i].doc, SOURCE, 0)["rows"]).words()
        words = np.arange(*firsts[i : i + 2])
        if len(rows) == len(words):
            numbers = np.array([int(row[HEAD]) if row[HEAD] != "_" else UNKNOWN for row in rows])
            groups[words] = words
            wanted[words] = np.select(
                [numbers > 0, numbers == 0], [words[0] + numbers - 1, words], UNKNOWN
            )
    if np.bincount(sentence[np.unique(groups[wanted == groups])]).max(initial=0) > 1:
        raise ValueError("A sentence has two fixed roots. Set `is_sent_start` between them.")
    return Constraints(groups, wanted)


def _keeps_arcs(text: Doc | Span) -> bool:
    return has_given_words(text.doc) and KEEP_ARCS in stored(text.doc, SOURCE, 0)
