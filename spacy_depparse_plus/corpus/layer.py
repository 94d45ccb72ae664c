"""Where a Doc keeps what its tokens can't hold.

Both stores use the keys of token extensions in `doc.user_data`, so spaCy carries them
through serialisation, `Span.as_doc` and `Doc.from_docs`. Values are plain JSON.
"""

from typing import Any, TypedDict

from spacy.tokens import Doc, Token

WORDS = "words"
SOURCE = "conllu"


class StoredWord(TypedDict):
    """One word of a token that has several, or whose head is not its head token's top word.

    surface: the CoNLL-U token that this word opens, or ""
    head: the head token's distance in characters, and the head's place among its words
    top: whether the token has this word's arc. Later changes to the token's arc then win.
    """

    form: str
    surface: str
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


def has_given_words(doc: Doc) -> bool:
    """Whether the Doc comes from CoNLL-U, so that its words are not ours to decide."""
    return stored(doc, SOURCE, 0) is not None


def register_extensions() -> None:
    """Leaves alone an extension of the same name that another program has set."""
    if not Token.has_extension(WORDS):
        Token.set_extension(WORDS, getter=_get_words, setter=_set_words)
    if not Token.has_extension(SOURCE):
        Token.set_extension(SOURCE, default=None)


def _get_words(token: Token) -> list[Any]:
    from .words import token_words  # every spaCy program imports this module

    return token_words(token)


def _set_words(token: Token, value: list[StoredWord] | None) -> None:
    if not all(isinstance(word, dict) for word in value or ()):
        raise ValueError("token._.words is read-only. Set the token's own attributes instead.")
    token.doc.user_data[key(WORDS, token.idx)] = value  # from Doc.from_json
