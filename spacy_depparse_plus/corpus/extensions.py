"""Our token extensions. They are registered only in programs that use a part which needs them."""

from typing import Any, NamedTuple

from spacy.tokens import Token
from spacy.vocab import Vocab

from ..lang.chunks import give_noun_chunks
from ..lang.compounds import compound_parts
from ..lang.glossary import extend_glossary
from ..lang.spelling import normalise
from .fixed_heads import get_fixed_head, set_fixed_head
from .lost_words import check_words
from .stores import (
    CANDIDATES,
    FIELD,
    FIXED_HEAD,
    PROBABILITIES,
    SOURCE,
    WORDS,
    StoredWord,
    is_foreign,
    key,
    stored,
    stored_within,
    token_at,
)
from .words import Word, token_words

# These store nothing, so another library's extension of the same name does no harm.
COMPUTED = "compound_parts", "full_lemma"


def register_extensions(vocab: Vocab | None = None) -> None:
    """Make our token extensions readable in a program that has none of our components.

    vocab: its Docs also get our noun chunks
    """
    register(*_EXTENSIONS)
    if vocab is not None:
        give_noun_chunks(vocab)


def register(*names: str) -> None:
    """Register those of the extensions whose names are free."""
    for name in names:
        if not Token.has_extension(name):
            Token.set_extension(name, **_EXTENSIONS[name])
            extend_glossary()


def claim(user: str, *names: str) -> None:
    """Register extensions whose values `user` reads or writes, or raise if one is not ours."""
    register(*names)
    for name in filter(is_foreign, names):
        raise ValueError(
            f"{user} needs token._.{name}, and other code has registered an extension of that "
            f"name. Rename that one, or remove it with Token.remove_extension({name!r})."
        )


class _Store(NamedTuple):
    """An extension that only stores. Unlike a default, its getter shows that it is ours."""

    name: str

    def get(self, token: Token) -> Any:
        return stored(token.doc, self.name, token.idx)

    def get_unless_merged(self, token: Token) -> Any:
        values = list(stored_within(token, self.name).values())
        return values[0] if len(values) == 1 else None

    def set(self, token: Token, value: Any) -> None:
        token.doc.user_data[key(self.name, token.idx)] = value


def _get_compound_parts(token: Token) -> list[str]:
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
    found: dict[int, float] = {}
    offset, pairs = next(iter(stored_within(token, CANDIDATES).items()), (0, ()))
    for distance, probability in pairs:
        # The head may since have been merged into a token, or cut off.
        if (head := token_at(token.doc, offset + distance)) not in (None, token.i):
            found[head] = round(found.get(head, 0) + probability, 4)  # type: ignore[index, arg-type]
    return sorted(found.items(), key=lambda pair: -pair[1])


def _set_candidates(token: Token, value: list[list[float]] | None) -> None:
    if not all(isinstance(pair, list) for pair in value or ()):
        raise ValueError("token._.pp_candidates is read-only.")
    _Store(CANDIDATES).set(token, value)  # from Doc.from_json


def _get_words(token: Token) -> list[Word]:
    check_words(token.doc[token.i : token.i + 1])
    return token_words(token)


def _set_words(token: Token, value: list[StoredWord] | None) -> None:
    if not all(isinstance(word, dict) for word in value or ()):
        raise ValueError("token._.words is read-only. Set the token's own attributes instead.")
    _Store(WORDS).set(token, value)  # from Doc.from_json


_EXTENSIONS: dict[str, dict[str, Any]] = {
    WORDS: {"getter": _get_words, "setter": _set_words},
    CANDIDATES: {"getter": _get_candidates, "setter": _set_candidates},
    FIXED_HEAD: {"getter": get_fixed_head, "setter": set_fixed_head},
    "compound_parts": {"getter": _get_compound_parts},
    "full_lemma": {"getter": _get_full_lemma},
    **{x: {"getter": _Store(x).get, "setter": _Store(x).set} for x in (SOURCE, FIELD)},
    **{x: {"getter": _Store(x).get_unless_merged, "setter": _Store(x).set} for x in PROBABILITIES},
}
