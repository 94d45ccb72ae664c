"""The ways in which a token can be several words. The segmenter chooses among them."""

import re
import unicodedata
from functools import cache
from itertools import accumulate, pairwise
from typing import NamedTuple

import spacy
from spacy.language import Language

from .german import NOT_CONTRACTED
from .lexicons import readings
from .spelling import fold, normalise, upper, visible
from .turkish_clitics import may_have_clitic, possible_cuts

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
    clitics: frozenset[str]

    def expand(self, text: str) -> list[Part] | None:
        """The words of a contraction, in the token's case."""
        plain = normalise(text)
        words = self.contractions.get(fold(plain, self.lang))
        # A first word that is the whole token comes from a slip in a treebank.
        if words is None or plain in NOT_CONTRACTED or words[0] == fold(plain, self.lang):
            return None
        if plain.isupper():
            words = [upper(word, self.lang) for word in words]
        elif plain[0].isupper():
            words = [upper(words[0][0], self.lang) + words[0][1:], *words[1:]]
        return _multiword(text, words)

    def by_grammar(self, text: str) -> list[Part] | None:
        """The words of a Turkish token whose likely readings all have the same clitics."""
        if not self.clitics or not may_have_clitic(text):
            return None
        ways = possible_cuts(normalise(text), self.clitics)
        return _without_clitics(text, ways.pop()) if len(ways) == 1 else None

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
        if self.lang == "tr" and (ways := possible_cuts(normalise(text), self.clitics or None)):
            if size not in (way[0] for way in ways if way):
                return None
            if self.clitics:
                return _without_clitics(text, min(way for way in ways if way[:1] == (size,)))
        lengths = self.endings.get(fold(normalise(shown[-size:]), self.lang))
        if lengths is None or sum(lengths) != size or size >= len(shown) or " " in shown:
            return None
        return _multiword(text, _cut(shown, [*accumulate([len(shown) - size, *lengths])]))


def _without_clitics(text: str, sizes: tuple[int, ...]) -> list[Part] | None:
    """The words of a token whose clitics are cut off.

    `sizes` count from the end. A name's apostrophe goes with a clitic that follows it.
    """
    shown = visible(text)
    if not sizes or len(shown) != len(normalise(text)):
        return None
    ends = [len(shown) - size for size in (*sizes, 0)]
    ends[0] -= not shown[ends[0] - 1].isalnum()
    return _multiword(text, _cut(shown, ends)) if ends[0] else None


def clitic_pieces(text: str, lang: str) -> list[Part] | None:
    """Where spaCy leaves an apostrophe in a token that has two words.

    In Turkish it takes an opening quote for an ending. In German it keeps `gibt's` whole.
    """
    text = unicodedata.normalize("NFC", text)
    if lang == "tr" and text[0] == "'" and text[1:].isalpha():
        return _separate(["'", text[1:]])
    host = text[:-2]
    if lang == "de" and text[-2:] in ("'s", "'S") and host.isalpha():
        # After a name it is a genitive, as in `Anna's`.
        if host.islower() or any(x.lemma.islower() for x in readings(host, lang)[:1]):
            return _separate([host, text[-2:]])
    return None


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
