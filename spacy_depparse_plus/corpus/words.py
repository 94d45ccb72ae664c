"""Reads the syntactic words of a Doc."""

import unicodedata
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, pairwise, repeat
from typing import Any, NamedTuple

import numpy as np
from spacy.attrs import DEP, HEAD, IDX, LEMMA, MORPH, ORTH, POS, SENT_START, TAG
from spacy.strings import StringStore
from spacy.tokens import Doc, Span, Token

from ..lang.spelling import extent, normalise
from ..lang.validity import find_faults
from ..trees.arrays import UNKNOWN, Bools, Ints, offsets
from .stores import WORDS, StoredWord, has_given_words, stored_at
from .whole_tokens import with_edits

# A WordTable's columns up to deprel, the head's token, and the head's place among its words.
_Row = tuple[Any, ...]
# As that place, it stands for the word that has the token's arc.
_TOP = -1
_REMEMBERED = 50_000


class Word(NamedTuple):
    """A syntactic word. `head` counts the sentence's words from 1, with 0 for the root."""

    form: str
    lemma: str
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
    lemma: Sequence[str]
    upos: Sequence[str]
    xpos: Sequence[str]
    feats: Sequence[str]
    deprel: Sequence[str]
    head: Sequence[int]
    bounds: list[int]

    def surface_spans(self, start: int, end: int) -> Iterator[tuple[int, int]]:
        """Where the words of each CoNLL-U token start and end, within a run of words."""
        return pairwise([*(word for word in range(start, end) if self.surface[word]), end])

    def head_numbers(self, start: int, end: int) -> list[int | None]:
        """The heads of a sentence's words, as CoNLL-U counts them."""
        return [
            None if head == UNKNOWN else 0 if head == word else head - start + 1
            for word, head in enumerate(self.head[start:end], start)
        ]

    def faults(self, heads: Ints, deprels: Sequence[str], lang: str) -> Bools:
        """Which words would break a rule of UD, with these arcs."""
        words = list(zip(self.upos, self.feats, self.lemma, strict=True))
        return find_faults(words, heads, deprels, lang)

    def by_sentence(self, values: Bools) -> Ints:
        """For how many words of each sentence a value is true."""
        return np.add.reduceat(values, self.bounds[:-1], dtype=np.int64)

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


class _Column:
    """Spells string keys, and remembers them: a key is a hash, and so the same in every vocab."""

    def __init__(self, spell: Callable[[str], str]) -> None:
        self.spell = spell
        self.known: dict[int, str] = {}

    def __call__(self, keys: list[int], strings: StringStore) -> list[str]:
        if len(known := self.known) > _REMEMBERED:
            known = self.known = {}
        for key in set(keys).difference(known):
            known[key] = self.spell(strings[key])
        return list(map(known.__getitem__, keys))


# A token with an empty form has no words.
_forms = _Column(lambda text: canonical(text) if normalise(text) else "")
_given_forms = _Column(lambda text: canonical(text) or "_")
_lemmas, _tags, _feats = _Column(canonical), _Column(str), _Column(ud_feats)
_deprels = _Column(lambda label: "root" if label == "ROOT" else label)


def read_words(doclike: Doc | Span, *, use_stored: bool = True) -> WordTable:
    """The words of a Doc, or of a span with its tokens counted from 0.

    Most tokens are one word, so it works by column, and by token only for the others.
    Without `use_stored`, every token is one word.
    """
    doc, strings = doclike.doc, doclike.vocab.strings
    array = doclike.to_array([ORTH, POS, TAG, MORPH, DEP, IDX, HEAD, SENT_START, LEMMA])  # type: ignore[list-item, union-attr]
    orths, pos, tag, morph, dep, chars = array[:, :6].T.tolist()
    count, given = len(orths), has_given_words(doc)
    above = array[:, 6].view(np.int64) + np.arange(count)
    heads = np.where((array[:, 4] > 0) & (above >= 0) & (above < count), above, UNKNOWN).tolist()
    forms = (_given_forms if given else _forms)(orths, strings)
    lemmas = _lemmas(array[:, 8].tolist(), strings)
    tags = lemmas, _tags(pos, strings), _tags(tag, strings), _feats(morph, strings)
    deprels = _deprels(dep, strings)
    rows: list[_Row] = list(zip(range(count), forms, forms, *tags, deprels, heads, repeat(_TOP)))

    # By token, how many words it has, and which of them has its arc.
    sizes, tops, parts, done = [1] * count, [0] * count, [], 0
    end = doclike[-1].idx + len(doclike[-1]) if count else 0
    entries: list[Any] = stored_at(doc, WORDS, chars) if use_stored else [None] * count
    for i, (form, words) in enumerate(zip(forms, entries, strict=True)):
        # A retokenizer may have changed the token since its words were stored.
        if not form or (words and canonical("".join([x["surface"] for x in words])) == form):
            if form and words[1:]:
                words = with_edits(words, [*rows[i][4:7], rows[i][3]])
            own = [_word_row(x, rows[i], len(words), chars, end) for x in words] if form else []
            sizes[i], tops[i] = len(own), max([n * words[n]["top"] for n in range(len(own))] or [0])
            parts += rows[done:i] + own
            done = i + 1
    first = [0, *accumulate(sizes)]
    top = [at + n if size else UNKNOWN for at, n, size in zip(first, tops, sizes, strict=False)]
    top.append(UNKNOWN)  # for the head UNKNOWN

    def head_word(token: int, place: int) -> int:
        if top[token] == UNKNOWN:  # no head, or whitespace in another parser's tree
            return top[above[token]] if token >= 0 and 0 <= above[token] < count else UNKNOWN
        return first[token] + place if 0 <= place < sizes[token] else top[token]

    *columns, targets, places = zip(*parts, *rows[done:], strict=True) if first[-1] else [()] * 10
    heads = [
        top[token] if place == _TOP and sizes[token] else head_word(token, place)
        for token, place in zip(targets, places, strict=True)
    ]
    bounds = sorted({0, first[-1], *(first[i] for i in (array[:, 7] == 1).nonzero()[0].tolist())})
    return WordTable(*columns, heads, bounds)  # type: ignore[arg-type, call-arg]


def _word_row(word: StoredWord, token: _Row, words: int, chars: list[int], end: int) -> _Row:
    """A stored word, one of the `words` of the token whose own row is given.

    chars, end: where the tokens start, and the last one ends
    """
    i, _, _, *tags, deprel, head, _ = token
    target, place = UNKNOWN, _TOP
    if word["head"]:
        offset = chars[i] + word["head"][0]
        # The head may since have been merged into a token, or cut off.
        target = bisect_right(chars, offset) - 1 if chars[0] <= offset < end else i
        place = word["head"][1] if chars[target] == offset else _TOP
    if not word["top"]:
        deprel, head = word["deprel"], target
    if words > 1:
        tags = [
            canonical(word.get("lemma", "")),
            word["upos"],
            word["xpos"],
            ud_feats(word["feats"]),
        ]
    spelling = canonical(word["form"]), canonical(word["surface"])
    return i, *spelling, *tags, deprel, head, place if target == head else _TOP


def token_words(token: Token) -> list[Word]:
    span = token.sent if token.has_head() else token.doc[token.i : token.i + 1]
    table = read_words(span)
    heads = table.head_numbers(0, len(table.form))
    columns = table.form, table.lemma, table.upos, table.xpos, table.feats, heads, table.deprel
    rows = zip(table.token, *columns, strict=True)
    return [Word(*row) for owner, *row in rows if owner == token.i - span.start]
