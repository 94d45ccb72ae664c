"""Writes words and their tree to Docs."""

from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from spacy.attrs import DEP, HEAD, LEMMA, MORPH, POS, TAG
from spacy.symbols import SPACE, SYM, X, punct
from spacy.vocab import Vocab

from ..lang.marks import is_emoji
from ..lang.spelling import normalise
from ..lang.splitting import Part
from ..trees.arrays import UNKNOWN, Bools, Floats, Ints, changes, depths
from .stores import (
    CANDIDATES,
    PROBABILITIES,
    WORDS,
    StoredWord,
    is_foreign,
    key,
    keys_at,
    keys_of,
    stored,
)
from .tokens import Keys, Tokens
from .whole_tokens import TAGS, whole_tags

# The columns of WordArrays.keys, as spaCy and as the word layer name them.
ATTRS = [POS, TAG, MORPH, LEMMA, DEP]
POS_KEY, TAG_KEY, MORPH_KEY, LEMMA_KEY, DEP_KEY = range(len(ATTRS))


class WordArrays(NamedTuple):
    """The words of `Tokens`.

    token: (words,), ascending; whitespace has no word, and nor have the tokens that
        `inputs/asides.py` describes
    head: (words,); a root has its own index, and a word without a head UNKNOWN
    keys: (words, ATTRS), string keys, 0 where not set
    parts: by word index, the spelling of at least those words that share their token
    probabilities: (words, PROBABILITIES), NaN where not known
    """

    token: Ints
    head: Ints
    keys: Keys
    parts: dict[int, Part]
    probabilities: Floats | None = None


def write_words(tokens: Tokens, words: WordArrays, starts: Bools, *, overwrite: bool) -> None:
    """Set the tree, and with it the sentence `starts` (tokens,), and the tags that are free."""
    index = np.arange(len(words.token))
    known = words.head != UNKNOWN
    head = np.where(known, words.head, index)
    top = _top_words(words.token, head, words.keys[:, DEP_KEY] == punct)
    owners = words.token[top]
    keys, token_head = _attach_whitespace(tokens, owners, starts)
    keys[owners], token_head[owners] = words.keys[top], words.token[head[top]]
    if len(owners) < len(starts):
        _attach_asides(tokens, owners, starts, keys, token_head)

    is_top = np.zeros(len(index), bool)
    is_top[top] = True
    stays = np.bincount(words.token, ~(is_top & is_top[head]), len(starts)) > 0
    entries = _entries(tokens, words, stays[words.token].nonzero()[0], is_top)
    vocab, earlier_tags = tokens.docs[0].vocab, tokens.tags * np.uint64(not overwrite)
    if not overwrite:
        _keep_earlier_words(tokens, entries, earlier_tags)
    for token, entry in entries.items():
        if entry[1:]:
            _describe_whole(entry, keys[token], vocab)
    keys[:, :DEP_KEY] = np.where(earlier_tags != 0, earlier_tags, keys[:, :DEP_KEY])

    arcs = (token_head - np.arange(len(starts))).view(np.uint64)
    array: Any = np.concatenate([keys, arcs[:, None]], 1)
    bounds = tokens.bounds.tolist()
    outdated = [x for x in (WORDS, CANDIDATES, *PROBABILITIES) if not is_foreign(x)]
    for doc, start, end in zip(tokens.docs, bounds, bounds[1:], strict=False):
        if end > start:
            doc.from_array([*ATTRS, HEAD], array[start:end])
            for old in keys_of(doc, *outdated):
                del doc.user_data[old]
            doc.user_data[key(WORDS, 0)] = None  # Doc.to_json refuses a store with no entry
    tokens.store(WORDS, entries)
    if words.probabilities is not None:
        for store, values in zip(PROBABILITIES, words.probabilities[top].T, strict=True):
            write_probabilities(tokens, owners, store, values)


def write_probabilities(tokens: Tokens, owners: Ints, store: str, values: Floats) -> None:
    """Store a probability on each of some tokens.

    owners: (values,), ascending tokens. Where a value is NaN, nothing is written.
    """
    known = ~np.isnan(values)
    owners, rounded = owners[known], values[known].astype(np.float64).round(4).tolist()
    keys = keys_at(store, tokens.offset[owners].tolist())
    bounds = owners.searchsorted(tokens.bounds).tolist()
    for doc, start, end in zip(tokens.docs, bounds, bounds[1:], strict=False):
        doc.user_data.update(zip(keys[start:end], rounded[start:end], strict=True))


def _top_words(token: Ints, head: Ints, is_punct: Bools) -> Ints:
    """Each token's word nearest the root, whose arcs always form a tree over the tokens.

    Punctuation that heads nothing comes last: the stop of `1957.` may hang on the root.
    """
    first = changes(token)
    if first.all():
        return np.arange(len(token))
    is_punct[head] = False
    rank = depths(head) + is_punct * len(token)
    return (token * (2 * len(token)) + rank).argsort(kind="stable")[first]


def _attach_whitespace(tokens: Tokens, owners: Ints, starts: Bools) -> tuple[Keys, Ints]:
    """Keys and heads for all tokens as whitespace: on the last word of the sentence so far.

    Failing that, on the next word. In a sentence with no word, on an invisible token that
    spaCy does not count as whitespace, or else on the first token.
    """
    count = len(starts)
    keys, head = np.zeros((count, len(ATTRS)), np.uint64), np.arange(count)
    if len(owners) < count:
        sentence = np.append(starts.cumsum() - 1, UNKNOWN)
        neighbours = np.append(owners, count)  # index -1 and the end both give the sentinel
        place = owners.searchsorted(head)
        head = starts.nonzero()[0][sentence[:-1]]
        unspaced = np.append((tokens.is_space == 0).nonzero()[0], count)
        for word in unspaced[unspaced.searchsorted(head)], neighbours[place], neighbours[place - 1]:
            head = np.where(sentence[word] == sentence[:-1], word, head)
        vocab = tokens.docs[0].vocab
        keys[:] = (
            SPACE,
            vocab.strings.add("_SP"),
            vocab.morphology.add(""),
            0,
            vocab.strings.add("dep"),
        )
        keys[head == np.arange(count), DEP_KEY] = vocab.strings.add("ROOT")
    return keys, head


def _attach_asides(tokens: Tokens, owners: Ints, starts: Bools, keys: Keys, head: Ints) -> None:
    """An emoji hangs on the root, and the rest of a word that a line end has cut on its start."""
    is_aside = tokens.is_space == 0
    is_aside[owners] = False
    vocab, roots = tokens.docs[0].vocab, None
    for token in is_aside.nonzero()[0].tolist():
        spelling = normalise(vocab.strings[tokens.orth[token]])
        tag = vocab.strings.add("XY") if vocab.lang == "de" else 0
        if is_emoji(spelling):
            if roots is None:
                roots = (head == np.arange(len(head))).nonzero()[0][starts.cumsum() - 1]
            head[token], own = roots[token], (SYM, tokens.orth[token], "discourse")
        elif spelling:
            own = X, 0, "goeswith"
        else:
            continue
        # A model that gives no lemmas gives none here either.
        lemma = own[1] if keys[head[token], LEMMA_KEY] else 0
        keys[token] = own[0], tag, keys[token, MORPH_KEY], lemma, vocab.strings.add(own[2])


def _describe_whole(words: list[StoredWord], keys: Keys, vocab: Vocab) -> None:
    """Change the `keys` of a token's top word to those of the whole token."""
    strings = vocab.strings
    for column, (tag, old) in enumerate(zip(whole_tags(words), keys.tolist(), strict=False)):
        if tag != strings[old]:
            keys[column] = vocab.morphology.add(tag) if column == MORPH_KEY else strings.add(tag)


def _keep_earlier_words(tokens: Tokens, entries: dict[int, list[StoredWord]], tags: Keys) -> None:
    """Give the entries the tags that the same words had before.

    tags: (tokens, TAGS), the tokens' own. Those that only follow from the words are cleared,
        because another word may now be the top one.
    """
    places = tokens.places(np.array(list(entries))) if entries else []
    for (token, entry), (doc, offset) in zip(entries.items(), places, strict=True):
        earlier = stored(doc, WORDS, offset)
        if earlier and [word["form"] for word in earlier] == [word["form"] for word in entry]:
            for new, old in zip(entry, earlier, strict=True):
                new.update({name: old[name] for name in TAGS if old.get(name)})  # type: ignore[typeddict-item]
            if entry[1:]:
                own = [doc.vocab.strings[key] for key in tags[token].tolist()]
                tags[token, np.equal(own, whole_tags(earlier))] = 0


def _entries(
    tokens: Tokens, words: WordArrays, chosen: Ints, is_top: Bools
) -> dict[int, list[StoredWord]]:
    """What to store, by token, for the `chosen` words."""
    if not len(chosen):
        return {}
    strings = tokens.docs[0].vocab.strings
    token, head = words.token[chosen], words.head[chosen]
    distance = tokens.offset[words.token[head]] - tokens.offset[token]
    place = head - words.token.searchsorted(words.token[head])
    columns = (token, chosen, head, distance, place, words.keys[chosen])
    rows = zip(*(column.tolist() for column in columns), strict=True)
    entries: dict[int, list[StoredWord]] = {}
    for owner, group in groupby(rows, lambda row: row[0]):
        entry = entries[owner] = []
        for _, word, target, chars, nth, keys in group:
            form, surface = words.parts.get(word) or [strings[tokens.orth[owner]]] * 2
            upos, xpos, feats, lemma, deprel = [strings[key] for key in keys]
            entry.append(
                {
                    "form": form,
                    "surface": surface,
                    "lemma": lemma,
                    "upos": upos,
                    "xpos": xpos,
                    "feats": feats,
                    "head": None if target == UNKNOWN else [chars, nth],
                    "deprel": "root" if deprel == "ROOT" else deprel,
                    "top": bool(is_top[word]),
                }
            )
    return entries
