"""Reads the syntactic words of a Doc."""

import unicodedata
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from spacy.attrs import DEP, HEAD, IDX, MORPH, ORTH, POS, SENT_START, TAG
from spacy.tokens import Doc, Span, Token

from ..lang.spelling import extent, normalise
from ..trees.arrays import UNKNOWN, Ints, offsets
from .layer import WORDS, StoredWord, has_given_words, stored

_TOP = -1


class Word(NamedTuple):
    """A syntactic word. `head` counts the sentence's words from 1, with 0 for the root."""

    form: str
    upos: str
    xpos: str
    feats: str
    head: int | None
    deprel: str


class WordTable(NamedTuple):
    """Columns with one entry per word, and the bounds of the sentences. "" means not set.

    token: the index of the word's token
    surface: the CoNLL-U token that the word opens, or ""
    head: the index of the head word; a root has its own, and a word without a head UNKNOWN
    """

    token: Sequence[int]
    form: Sequence[str]
    surface: Sequence[str]
    upos: Sequence[str]
    xpos: Sequence[str]
    feats: Sequence[str]
    deprel: Sequence[str]
    head: Sequence[int]
    bounds: list[int]

    def surface_spans(self, start: int, end: int) -> Iterator[tuple[int, int]]:
        """Where the words of each CoNLL-U token start and end, within a run of words."""
        return pairwise([*(word for word in range(start, end) if self.surface[word]), end])

    def char_bounds(self) -> Ints:
        """Where each word's surface starts and ends, in normalised characters."""
        return offsets(np.array([extent(normalise(text)) for text in self.surface], np.int64))


def canonical(text: str) -> str:
    """A token as CoNLL-U wants it: composed, and on one line."""
    return unicodedata.normalize("NFC", text if text.isalnum() else " ".join(text.split()))


@lru_cache(2**14)
def ud_feats(morph: str) -> str:
    """UD sorts features without regard to case; spaCy does not."""
    pairs = [pair.partition("=") for pair in morph.split("|") if pair not in ("", "_")]
    pairs.sort(key=lambda pair: pair[0].lower())
    return "|".join(f"{n}={','.join(sorted(v.split(','), key=str.lower))}" for n, _, v in pairs)


def read_words(doclike: Doc | Span) -> WordTable:
    """The words of a Doc, or of a span with its tokens counted from 0."""
    doc, name = doclike.doc, doclike.vocab.strings.__getitem__
    array = doclike.to_array([ORTH, POS, TAG, MORPH, DEP, IDX, HEAD, SENT_START])  # type: ignore[list-item, union-attr]
    orths, *keys, chars = array[:, :6].T.tolist()
    arcs, starts = array[:, 6:].view(np.int64).T.tolist()
    names = {key: name(key) for key in set().union(*keys)}
    given = has_given_words(doc)
    end = doclike[-1].idx + len(doclike[-1]) if chars else 0
    rows: list[tuple[Any, ...]] = []  # the columns up to deprel, the head token, the place in it
    first: list[int] = []
    top: dict[int, int] = {}
    for i, (orth, pos, tag, morph, dep, char) in enumerate(zip(orths, *keys, chars, strict=True)):
        first.append(len(rows))
        text = name(orth)
        if not (given or text.isalnum() or normalise(text)):
            continue
        text, top[i] = canonical(text) or "_", len(rows)
        head = i + arcs[i] if dep and 0 <= i + arcs[i] < len(arcs) else UNKNOWN
        tags = names[pos], names[tag], ud_feats(names[morph])
        deprel = "root" if names[dep] == "ROOT" else names[dep]
        words: list[StoredWord] | None = stored(doc, WORDS, char)
        # A retokenizer may have changed the token since its words were stored.
        if not words or canonical("".join([word["surface"] for word in words])) != text:
            rows.append((i, text, text, *tags, deprel, head, _TOP))
            continue
        for word in words:
            target, place = UNKNOWN, _TOP
            if word["head"]:
                offset = char + word["head"][0]
                # The head may since have been merged into a token, or cut off.
                target = bisect_right(chars, offset) - 1 if chars[0] <= offset < end else i
                place = word["head"][1] if chars[target] == offset else _TOP
            if word["top"]:
                top[i] = len(rows)
                arc = deprel, head, place if target == head else _TOP
            else:
                arc = word["deprel"], target, place
            own = (word["upos"], word["xpos"], ud_feats(word["feats"])) if words[1:] else tags
            rows.append((i, word["form"], word["surface"], *own, *arc))
    first.append(len(rows))

    def head_word(token: int, place: int) -> int:
        if token not in top:  # no head, or whitespace in another parser's tree
            above = token + arcs[token] if token != UNKNOWN else UNKNOWN
            return top.get(above, UNKNOWN)
        return first[token] + place if 0 <= place < first[token + 1] - first[token] else top[token]

    *columns, head_tokens, places = zip(*rows, strict=True) if rows else [()] * 9
    heads = list(map(head_word, head_tokens, places))
    bounds = sorted({0, len(rows), *(first[i] for i, start in enumerate(starts) if start == 1)})
    return WordTable(*columns, heads, bounds)  # type: ignore[arg-type, call-arg]


def token_words(token: Token) -> list[Word]:
    span = token.sent if token.has_head() else token.doc[token.i : token.i + 1]
    table = read_words(span)
    return [
        Word(
            table.form[i],
            table.upos[i],
            table.xpos[i],
            table.feats[i],
            head_number(table.head[i], i, 0),
            table.deprel[i],
        )
        for i, owner in enumerate(table.token)
        if owner == token.i - span.start
    ]


def head_number(head: int, word: int, sentence_start: int) -> int | None:
    """A head of a WordTable as CoNLL-U counts it."""
    return None if head == UNKNOWN else 0 if head == word else head - sentence_start + 1
