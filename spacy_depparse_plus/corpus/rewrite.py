"""Changes the arcs of Docs whose words stay as `read_words` found them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from spacy.attrs import DEP
from spacy.tokens import Doc

from ..lang.splitting import Part
from ..trees.arrays import Floats, Ints, repeated
from .annotate import ATTRS, DEP_KEY, WordArrays, write_probabilities, write_words
from .stores import CANDIDATES, PROBABILITIES, WORDS, is_foreign, key, keys_of, stored
from .tokens import Keys, Tokens
from .words import WordTable


def _label_keys(docs: Sequence[Doc], deprels: Sequence[str]) -> Keys:
    add = docs[0].vocab.strings.add
    keys = {deprel: add("ROOT" if deprel == "root" else deprel) for deprel in set(deprels)}
    return np.array([keys[deprel] for deprel in deprels], np.uint64)


def stored_probabilities(tokens: Tokens, token: Ints) -> Floats:
    """The probabilities that the Docs hold for some words.

    (words, PROBABILITIES): those of each word's token, NaN where it has none.
    """
    found = np.full((len(token), len(PROBABILITIES)), np.nan, np.float32)
    if any(map(is_foreign, PROBABILITIES)):
        return found
    if len(token) and any(keys_of(doc, PROBABILITIES[0]) for doc in tokens.docs):
        places = tokens.places(token)
        found[:] = [[stored(doc, x, offset) for x in PROBABILITIES] for doc, offset in places]
    return found


def write_tree(
    tokens: Tokens,
    table: WordTable,
    heads: Ints,
    deprels: Sequence[str],
    probabilities: Floats | None,
) -> None:
    """Give the words of a table new heads and labels in their Docs.

    `table` counts through `tokens`. Tags and sentences stay, and so do Docs with no new head.
    """
    token = np.asarray(table.token)
    doc_of = tokens.bounds.searchsorted(token, "right") - 1
    changed = np.unique(doc_of[heads != table.head])
    if not len(changed):
        return
    words = np.isin(doc_of, changed).nonzero()[0]
    some = Tokens.of([tokens.docs[i] for i in changed.tolist()])
    shift = (tokens.bounds[changed] - some.bounds[:-1])[changed.searchsorted(doc_of[words])]
    keys = np.zeros((len(words), len(ATTRS)), np.uint64)
    keys[:, DEP_KEY] = _label_keys(some.docs, deprels)[words]
    split = repeated(token[words]).nonzero()[0].tolist()
    parts = {i: Part(table.form[words[i]], table.surface[words[i]]) for i in split}
    known = None if probabilities is None else probabilities[words]
    arrays = WordArrays(token[words] - shift, words.searchsorted(heads[words]), keys, parts, known)
    write_words(some, arrays, some.preset_starts(), overwrite=False)


def write_candidates(tokens: Tokens, phrases: Ints, heads: Ints, probabilities: Floats) -> None:
    """Each has an entry for each pair of a phrase's token and a possible head's token."""
    lists: dict[int, list[list[float]]] = {}
    distances = (tokens.offset[heads] - tokens.offset[phrases]).tolist()
    rounded = probabilities.astype(np.float64).round(4).tolist()
    for token, *pair in zip(phrases.tolist(), distances, rounded, strict=True):
        lists.setdefault(token, []).append(pair)
    for doc in tokens.docs:
        doc.user_data.setdefault(key(CANDIDATES, 0), None)  # Doc.to_json needs an entry
    tokens.store(CANDIDATES, lists)


def write_labels(
    docs: Sequence[Doc], table: WordTable, deprels: Sequence[str], probabilities: Floats
) -> None:
    """Roots keep their label, and tokens that had a `dep_prob` get the new one.

    Unlike `write_tree`, it leaves whitespace where another parser has hung it.
    """
    tokens, token = Tokens.of(docs), np.asarray(table.token)
    chosen = np.asarray(table.head) != np.arange(len(token))
    split = repeated(token).nonzero()[0]
    places, nths = tokens.places(token[split]), split - token.searchsorted(token[split])
    for word, (doc, offset), nth in zip(split.tolist(), places, nths.tolist(), strict=True):
        entry = stored(doc, WORDS, offset)[nth]
        entry["deprel"] = deprels[word] if chosen[word] else "root"
        chosen[word] &= entry["top"]
    keys: Any = np.concatenate([doc.to_array([DEP]) for doc in docs])  # type: ignore[list-item]
    keys[token[chosen]] = _label_keys(docs, deprels)[chosen]
    for doc, own in zip(docs, np.split(keys, tokens.bounds[1:-1]), strict=True):
        if len(doc):
            doc.from_array([DEP], own)  # type: ignore[arg-type]
    chosen &= ~np.isnan(stored_probabilities(tokens, token)[:, 1])
    write_probabilities(tokens, token[chosen], PROBABILITIES[1], probabilities[chosen])
