"""Where a Doc keeps what its tokens can't hold.

The stores use the keys of token extensions in `doc.user_data`, so spaCy carries them
through serialisation, `Span.as_doc` and `Doc.from_docs`. Values are plain JSON.
"""

from bisect import bisect_right
from collections.abc import Iterable
from itertools import repeat
from typing import Any, TypedDict

from spacy.tokens import Doc, Token

WORDS = "words"
SOURCE = "conllu"
PROBABILITIES = "head_prob", "dep_prob"
FIXED_HEAD = "fixed_head"
# A key beside the rows of a sentence from CoNLL-U: components keep the arcs that those have.
KEEP_ARCS = "keep_arcs"
# A key in the `user_data` of a Doc whose tokens are to be those of CoNLL-U too.
KEEP_TOKENS = "depparse_plus.keep_tokens"
FIELD, SPANS = "field", "fields"
# Stored as pairs of the head token's distance in characters and its probability.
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


def keys_of(doc: Doc, *stores: str) -> list[Any]:
    """The keys of all that is in these stores."""
    names: Any = doc.user_data
    return [
        x for x in names if type(x) is tuple and len(x) == 4 and x[0] == "._." and x[1] in stores
    ]


def has_given_words(doc: Doc) -> bool:
    """Whether the Doc comes from CoNLL-U, so that its words are not ours to decide."""
    return stored(doc, SOURCE, 0) is not None


def register_extensions() -> None:
    """Leaves alone an extension of the same name that another program has set."""
    extensions: dict[str, dict[str, Any]] = {
        WORDS: {"getter": _get_words, "setter": _set_words},
        CANDIDATES: {"getter": _get_candidates, "setter": _set_candidates},
        "compound_parts": {"getter": _get_compound_parts},
        "full_lemma": {"getter": _get_full_lemma},
        **dict.fromkeys([SOURCE, FIXED_HEAD, FIELD, *PROBABILITIES], {"default": None}),
    }
    for name, options in extensions.items():
        if not Token.has_extension(name):
            Token.set_extension(name, **options)


def _get_compound_parts(token: Token) -> list[str]:
    from ..lang.compounds import compound_parts
    from ..lang.spelling import normalise

    # A Doc that was loaded into a bare vocab has no language.
    if token.lang_ in ("de", "") and token.pos_ in ("NOUN", "ADJ", ""):
        if len(parts := compound_parts(normalise(token.text))) > 1:
            return list(parts)
    return [token.text]


def _get_full_lemma(token: Token) -> str:
    if not token.lemma or token.pos_ not in ("VERB", "AUX"):
        return token.lemma_
    # The second label is that of spaCy's German models.
    particles = [x.lower_ for x in token.children if x.dep_ in ("compound:prt", "svp")]
    if token.lang_ in ("de", "nl", ""):
        return "".join([*particles, token.lemma_])
    return " ".join([token.lemma_, *particles])


def _get_candidates(token: Token) -> list[tuple[int, float]]:
    doc, found = token.doc, {}  # type: ignore[var-annotated]
    for distance, probability in stored(doc, CANDIDATES, token.idx) or ():
        # The head may since have been merged into a token, or cut off.
        if 0 <= (offset := token.idx + distance) < doc[-1].idx + len(doc[-1]):
            head = bisect_right(doc, offset, key=lambda other: other.idx) - 1  # type: ignore[call-overload]
            found[head] = round(found.get(head, 0) + probability, 4)
    return sorted(found.items(), key=lambda pair: -pair[1])


def _set_candidates(token: Token, value: list[list[float]] | None) -> None:
    if not all(isinstance(pair, list) for pair in value or ()):
        raise ValueError("token._.pp_candidates is read-only.")
    token.doc.user_data[key(CANDIDATES, token.idx)] = value  # from Doc.from_json


def _get_words(token: Token) -> list[Any]:
    from .words import token_words  # every spaCy program imports this module

    return token_words(token)


def _set_words(token: Token, value: list[StoredWord] | None) -> None:
    if not all(isinstance(word, dict) for word in value or ()):
        raise ValueError("token._.words is read-only. Set the token's own attributes instead.")
    token.doc.user_data[key(WORDS, token.idx)] = value  # from Doc.from_json
