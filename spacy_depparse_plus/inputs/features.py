"""What each word representation sees of a word."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence

import numpy as np
from spacy.vocab import Vocab
from thinc.api import to_numpy

from ..corpus.stores import FIELD, stored
from ..corpus.tokens import Tokens
from ..corpus.words import WordTable
from ..lang.compounds import compound_parts
from ..lang.fields import FIELDS, OUTSIDE
from ..lang.spelling import fold, lower, normalise
from ..lang.turkish import stem_and_suffixes
from ..nn.features import READINGS, UNKNOWN_SYMBOL, VECTORS, FeatureInput
from ..nn.hashing import MAX_CHARS
from ..trees.arrays import offsets
from .batches import WordBatch, joined_words
from .readings import Fits, reading_symbols

# The tag features, with their column in a WordTable.
TAGS = {"pos": "upos", "tag": "xpos", "morph": "feats"}
_SYMBOLS: dict[str, Callable[[str], Sequence[str]]] = {
    **dict.fromkeys(["word", "pos", "tag", FIELD], lambda value: [value]),
    **dict.fromkeys(["char_lstm", "char_cnn"], lambda word: f"<{word[-MAX_CHARS:]}>"),
    "morph": lambda feats: feats.split("|"),
    "compound": compound_parts,
    "head_lexeme": lambda word: compound_parts(word)[-1:],
    "suffixes": lambda word: stem_and_suffixes(fold(word, "tr")),
}
_LANGUAGES = {"compound": "de", "head_lexeme": "de", "suffixes": "tr"}


def symbols_of(feature: str, value: str, lang: str) -> Sequence[str]:
    return reading_symbols(value, lang) if feature == READINGS else _SYMBOLS[feature](value)


def check_features(names: Collection[str], vocab: Vocab) -> None:
    for name in names:
        if name not in (known := [*_SYMBOLS, READINGS, VECTORS]):
            raise ValueError(f"There is no feature {name!r}. Choose from {known}.")
        if _LANGUAGES.get(name, vocab.lang) != vocab.lang:
            raise ValueError(f"The feature {name!r} is for the language {_LANGUAGES[name]!r}.")
    if VECTORS in names and not vocab.vectors_length:
        raise ValueError(
            "The feature 'vectors' needs a pipeline with vectors. Make one with "
            "`spacy init vectors`, and name it as `vectors` in the [initialize] block."
        )


def collect_symbols(
    tables: Iterable[WordTable], names: Collection[str], cutoff: int, lang: str
) -> dict[str, list[str]]:
    counts: dict[str, Counter[str]] = {
        name: Counter() for name in names if name not in (VECTORS, FIELD)
    }
    for table in tables if counts else ():
        for name, counted in counts.items():
            values = getattr(table, TAGS[name]) if name in TAGS else map(normalise, table.form)
            counted.update(symbol for value in values for symbol in symbols_of(name, value, lang))
    symbols = {name: sorted(x for x, n in c.items() if n >= cutoff) for name, c in counts.items()}
    return symbols | ({FIELD: list(FIELDS)} if FIELD in names else {})


def given_tags(text: WordBatch, names: list[str], component: str) -> dict[str, list[str]]:
    """The tags that the Docs have. A token that they leave whole lends its tags to its words."""
    if not names or not len(text.token):
        return {}
    table, doc_of = joined_words(text.docs)
    tokens = np.asarray(table.token)
    nth = np.arange(len(text.token)) - text.token.searchsorted(text.token)
    last = tokens.searchsorted(text.token, "right") - 1
    places = np.minimum(tokens.searchsorted(text.token) + nth, last).tolist()
    tagged = np.array([any(tags) for tags in zip(table.upos, table.xpos, table.feats, strict=True)])
    if set(doc_of[tagged].tolist()) != set(doc_of.tolist()):
        raise ValueError(
            f"{component} reads the features {names}, and a Doc has no tags. Put a tagger before "
            "it, or give it tagged CoNLL-U. In training, set the readers' `gold_tags`, or list "
            "the tagger in `annotating_components`."
        )
    return {name: [getattr(table, TAGS[name])[i] for i in places] for name in names}


def given_fields(text: WordBatch, component: str) -> list[str]:
    """The field of each word's token."""
    places = Tokens.of(text.docs).places(text.token)
    fields = [stored(doc, FIELD, offset) for doc, offset in places]
    if fields and not any(fields):
        raise ValueError(
            f"{component} reads topological fields. Put topo_field_tagger before it, and in "
            "training list that in `annotating_components`."
        )
    return [field or OUTSIDE for field in fields]


class Features:
    """Numbers the symbols of one network."""

    def __init__(self, symbols: dict[str, list[str]], bundles: Sequence[str], lang: str) -> None:
        self._lang, self._fits = lang, Fits(bundles, lang)
        self._numbers = {
            name: {symbol: i for i, symbol in enumerate(known, UNKNOWN_SYMBOL + 1)}
            for name, known in symbols.items()
        }

    def of(self, name: str, values: Sequence[str], vocab: Vocab) -> FeatureInput:
        """The network's input for one feature.

        `values` are the words' spellings, or for a tag feature their tags.
        """
        distinct = {value: i for i, value in enumerate(dict.fromkeys(values))}
        of_word = np.array([distinct[value] for value in values])
        if name == VECTORS:
            check_features([name], vocab)
            words = [x if vocab.has_vector(x) else lower(x, vocab.lang) for x in distinct]
            vectors = np.stack([to_numpy(vocab.get_vector(word)) for word in words])
            return FeatureInput(vectors, np.arange(len(words) + 1), of_word)
        symbols, numbers = [symbols_of(name, x, self._lang) for x in distinct], self._numbers[name]
        ids = np.array([numbers.get(symbol, UNKNOWN_SYMBOL) for word in symbols for symbol in word])
        fits = np.array(list(map(self._fits.of, distinct))) if name == READINGS else None
        return FeatureInput(ids, offsets(np.array(list(map(len, symbols)))), of_word, fits)
