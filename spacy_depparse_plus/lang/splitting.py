"""The ways in which a token can be several words. The segmenter chooses among them."""

import re
import unicodedata
from functools import cache
from itertools import accumulate, pairwise
from typing import NamedTuple

import spacy
from spacy.language import Language

from .german import NOT_CONTRACTED
from .spelling import fold, normalise, upper, visible
from .turkish import is_plain_verb

# A split's number. ENDING + n makes words of the last n characters.
KEEP, LAST_MARK, HYPHENS = range(3)
ENDING = HYPHENS
MAX_ENDING = 10
SPLITS = ENDING + MAX_ENDING + 1

# Longer tokens, and those with more hyphens, are addresses or codes.
_MAX_CHARS = 80
_MAX_HYPHENS = 4
_HYPHEN = re.compile(r"(?<=\w)([-‐‑])(?=\w|$)")


class Part(NamedTuple):
    """A word of a token. `surface` is the text of the CoNLL-U token that it opens, if any."""

    form: str
    surface: str


class Splitter(NamedTuple):
    """Applies splits, with the conventions that a model has learned."""

    lang: str
    contractions: dict[str, list[str]]
    endings: dict[str, list[int]]
    hyphens: bool
    verb_stems: set[str]

    def expand(self, text: str) -> list[Part] | None:
        """The words of a contraction, in the token's case."""
        plain = normalise(text)
        words = self.contractions.get(fold(plain, self.lang))
        if words is None or plain in NOT_CONTRACTED:
            return None
        if plain.isupper():
            words = [upper(word, self.lang) for word in words]
        elif plain[0].isupper():
            words = [upper(words[0][0], self.lang) + words[0][1:], *words[1:]]
        return _multiword(text, words)

    def split(self, text: str, split: int) -> list[Part] | None:
        """The words of `text` under a split, or None where that does not fit."""
        if split == KEEP:
            return [Part(text, text)]
        if len(text) > _MAX_CHARS:
            return None
        if split == LAST_MARK:
            # A stop that the tokenizer has left on a word marks an ordinal or an abbreviation.
            fits = (
                not text[-1].isalnum() and text[-1] != "." and any(char.isalnum() for char in text)
            )
            return _separate([text[:-1].rstrip(), text[-1]]) if fits and visible(text[-1]) else None
        if split == HYPHENS:
            pieces = list(filter(None, _HYPHEN.split(text)))
            fits = 1 < len(pieces) <= 2 * _MAX_HYPHENS + 1 and not re.search(r"/|@|^www\.", text)
            return _separate(pieces) if fits else None
        shown, size = visible(text), split - ENDING
        lengths = self.endings.get(fold(normalise(shown[-size:]), self.lang))
        if lengths is None or sum(lengths) != size or size >= len(shown) or " " in shown:
            return None
        if is_plain_verb(normalise(shown[:-size]), shown[-size:], self.verb_stems):
            return None
        return _multiword(text, _cut(shown, [*accumulate([len(shown) - size, *lengths])]))


def retokenize(text: str, lang: str) -> list[Part]:
    """Cut an oddly spelled token where spaCy would have cut its normalised spelling.

    A combining mark or an invisible character can keep punctuation glued to a word.
    """
    text = unicodedata.normalize("NFC", text)
    chars = [normalise(char) for char in text] if len(text) <= _MAX_CHARS else []
    if "".join(chars) != normalise(text) or len(text.split()) > 1:
        return _separate([text])
    # Of several characters that end at one place, the invisible last one wins.
    raw_end = {end: i + 1 for i, end in enumerate(accumulate(map(len, chars)))}
    ends = [token.idx + len(token) for token in _blank(lang).make_doc("".join(chars))]
    return _separate(_cut(text, [raw_end[end] for end in ends if end in raw_end]))


@cache
def _blank(lang: str) -> Language:
    return spacy.blank(lang)


def _cut(text: str, ends: list[int]) -> list[str]:
    return [text[start:end] for start, end in pairwise([0, *ends])]


def _separate(pieces: list[str]) -> list[Part]:
    return [Part(piece, piece) for piece in pieces]


def _multiword(text: str, words: list[str]) -> list[Part]:
    return [Part(words[0], text), *(Part(word, "") for word in words[1:])]
