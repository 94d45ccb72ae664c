"""The stores in which a Doc keeps what its tokens can't hold.

They use the keys of token extensions in `doc.user_data`, so spaCy carries them through
serialisation, `Span.as_doc` and `Doc.from_docs`. Values are plain JSON. One that points to
another token holds its distance in characters, which merging and cutting leave true.
"""

from bisect import bisect_right
from collections.abc import Iterable
from itertools import repeat
from typing import Any, TypedDict

from spacy.tokens import Doc, Span, Token

WORDS = "words"
SOURCE = "conllu"
PROBABILITIES = "head_prob", "dep_prob"
# Stored as a list of the head token's distance.
FIXED_HEAD = "fixed_head"
# A key beside the rows of a sentence from CoNLL-U: components keep the arcs that those have.
KEEP_ARCS = "keep_arcs"
# A key in the `user_data` of a Doc whose tokens are to be those of CoNLL-U too.
KEEP_TOKENS = "depparse_plus.keep_tokens"
FIELD, SPANS = "field", "fields"
# Stored as pairs of the head token's distance and its probability.
CANDIDATES = "pp_candidates"


class StoredWord(TypedDict):
    """One word of a token that has several, or whose head is not its head token's top word.

    surface: the CoNLL-U token that this word opens, or ""
    lemma: missing in what was stored before format 3
    head: the head token's distance in characters, and the head's place among its words
    top: whether the token has this word's arc. Later changes to the token's arc then win.
    """

    form: str
    surface: str
    lemma: str
    upos: str
    xpos: str
    feats: str
    head: list[int] | None
    deprel: str
    top: bool


def key(store: str, offset: int) -> Any:
    return "._.", store, offset, None


def stored(doc: Doc, store: str, offset: int) -> Any:
    """What is stored for the token at a character offset, or None."""
    return doc.user_data.get(key(store, offset))


def keys_at(store: str, offsets: Iterable[int]) -> list[Any]:
    """As `key`, and faster for many tokens."""
    return list(zip(repeat("._."), repeat(store), offsets, repeat(None)))


def stored_at(doc: Doc, store: str, offsets: Iterable[int]) -> list[Any]:
    """As `stored`, and faster for many tokens."""
    return list(map(doc.user_data.get, keys_at(store, offsets)))


def stored_within(text: Doc | Span | Token, store: str) -> dict[int, Any]:
    """The values by their offset, also those of tokens that have since been merged."""
    doc = text.doc
    if isinstance(text, Doc):
        if not (len(doc) and (keys := keys_of(doc, store))):
            return {}
        # `Span.as_doc` also copies the values of the tokens that it cuts off.
        end = doc[-1].idx + len(doc[-1])
        offsets: Any = sorted(x[2] for x in keys if 0 <= x[2] < end)
    elif isinstance(text, Span):
        offsets = range(text.start_char, text.end_char)
    else:
        offsets = range(text.idx, text.idx + len(text))
    pairs = zip(offsets, stored_at(doc, store, offsets), strict=True)
    return {offset: value for offset, value in pairs if value is not None}


def keys_of(doc: Doc, *stores: str) -> list[Any]:
    """The keys of all that is in these stores. Those of a Doc's or a Span's extension are not."""
    names: Any = doc.user_data
    return [
        x
        for x in names
        if type(x) is tuple and len(x) == 4 and x[1] in stores
        if x[0] == "._." and x[2] is not None and x[3] is None
    ]


def is_foreign(name: str) -> bool:
    """Whether other code has a token extension of this name, whose values we must leave alone."""
    if (extension := Token.get_extension(name)) is None:
        return False
    return not getattr(extension[2], "__module__", "").startswith(__package__)


def has_given_words(doc: Doc) -> bool:
    """Whether the Doc comes from CoNLL-U, so that its words are not ours to decide."""
    return stored(doc, SOURCE, 0) is not None and not is_foreign(SOURCE)


def token_at(doc: Doc, offset: int) -> int | None:
    """The index of the token that holds a character, or None if it has been cut off."""
    if not 0 <= offset < doc[-1].idx + len(doc[-1]):
        return None
    return bisect_right(doc, offset, key=lambda token: token.idx) - 1  # type: ignore[call-overload]
