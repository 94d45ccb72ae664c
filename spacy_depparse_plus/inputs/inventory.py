"""Collects from training data what a network will be able to predict."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
from spacy.tokens import Doc

from ..corpus.words import WordTable, read_words
from ..lang.clauses import is_universal
from ..lang.german import CONTRACTIONS
from ..lang.lemmas import Lemmatizer
from ..lang.spelling import fold, normalise
from ..lang.splitting import MAX_ENDING, SPLITS
from ..lang.turkish_clitics import kinds_that_are_cut
from ..nn.spec import Inventory
from ..trees.arrays import UNKNOWN

# The key in a reference Doc's `user_data` that names a related treebank. Their trees are
# learned under an embedding of their own; their XPOS, often another tag set, is not learned.
TREEBANK = "treebank"
MAIN = ""
# A bundle that only related treebanks have must be this frequent to be worth its cost.
_RELATED_MINIMUM = 5
# Of the first sentences, up to this share may break a rule by a slip, and not by design.
_CHECKED, _INVALID = 1000, 0.1
_HYPHENATED = re.compile(r"\w-(?=\w)")


def treebank_of(doc: Doc) -> str:
    return doc.user_data.get(TREEBANK, MAIN)


def bundles_of(table: WordTable) -> list[str]:
    pairs = zip(table.upos, table.feats, strict=True)
    return [f"{upos}|{feats}" if feats else upos for upos, feats in pairs]


def collect_inventory(
    references: Iterable[Doc], lang: str, *, with_lemmas: bool = False
) -> Inventory:
    deprels: set[str] = set()
    tags, treebanks = {""}, {MAIN}
    bundles: Counter[str] = Counter()
    surfaces: Counter[str] = Counter()
    multiwords: Counter[tuple[str, ...]] = Counter()
    lemmas: Counter[tuple[str, str, str]] = Counter()
    cut_hyphens = kept_hyphens = 0
    faults: list[int] = []
    for doc in references:
        table, treebank = read_words(doc), treebank_of(doc)
        treebanks.add(treebank)
        deprels.update(table.deprel)
        doc_bundles = bundles_of(table)
        bundles.update(doc_bundles)
        joints = len(_HYPHENATED.findall(doc.text))
        kept = sum(len(_HYPHENATED.findall(form)) for form in table.surface if "-" in form)
        cut_hyphens, kept_hyphens = cut_hyphens + joints - kept, kept_hyphens + kept
        if treebank == MAIN:
            bundles.update(dict.fromkeys(doc_bundles, _RELATED_MINIMUM))
            tags.update(table.xpos)
            if len(faults) < _CHECKED and table.form and UNKNOWN not in table.head:
                found = table.faults(np.array(table.head), table.deprel, lang)
                faults += table.by_sentence(found).tolist()
            surfaces.update(fold(normalise(text), lang) for text in table.surface)
            multiwords.update(_multiword_tokens(table, lang))
            tagged = zip(map(normalise, table.form), doc_bundles, table.lemma, strict=True)
            lemmas.update(word for word in tagged if with_lemmas and all(word))
    contractions, endings = {}, {}
    for (surface, *words), count in reversed(multiwords.most_common()):
        ending = "".join(words[1:])
        if surface != words[0] + ending:
            if count > 1 and 2 * count > surfaces[surface]:
                contractions[surface] = words
        elif len(ending) <= MAX_ENDING:
            endings[ending] = [len(word) for word in words[1:]]
    if lang == "de" and any(surface in CONTRACTIONS for surface, *_ in multiwords):
        contractions |= CONTRACTIONS
    lemmatizer = Lemmatizer.learned(lemmas, lang)
    return Inventory(
        deprels=sorted(deprels - {"", "root"}),
        bundles=sorted(name for name, n in bundles.items() if name and n >= _RELATED_MINIMUM)
        or [""],
        tags=sorted(tags),
        treebanks=sorted(treebanks),
        contractions=contractions,
        endings=endings,
        hyphens=cut_hyphens > 2 * kept_hyphens,
        splits=SPLITS,
        clitics=_clitics(surfaces, multiwords) if lang == "tr" else [],
        lemma_words=lemmatizer.words,
        lemma_endings=lemmatizer.endings,
        is_valid_ud=is_universal(deprels - {""})
        and sum(map(bool, faults)) <= _INVALID * len(faults),
    )


def extended(base: Inventory, new: Inventory) -> Inventory:
    """The new labels follow those of `base`, which keep their places."""
    lists = {
        name: list(dict.fromkeys(getattr(base, name) + getattr(new, name)))
        for name in ("deprels", "bundles", "tags", "treebanks", "fields")
    }
    tables = {
        x: getattr(base, x) | getattr(new, x) for x in ("endings", "contractions", "lemma_words")
    }
    # The base has seen more endings than a few new sentences can show.
    tables["lemma_endings"] = new.lemma_endings | base.lemma_endings
    return replace(base, **lists, **tables, is_valid_ud=base.is_valid_ud and new.is_valid_ud)  # type: ignore[arg-type]


def _clitics(surfaces: Counter[str], multiwords: Counter[tuple[str, ...]]) -> list[str]:
    cut = [(surface, words) for surface, *words in multiwords.elements()]
    whole = surfaces - Counter(surface for surface, _ in cut)
    return kinds_that_are_cut(
        [*cut, *((surface, [surface]) for surface in whole.elements() if surface)]
    )


def _multiword_tokens(table: WordTable, lang: str) -> Iterator[tuple[str, ...]]:
    """Each one's surface, then its words, all folded."""
    for first, end in table.surface_spans(0, len(table.form)):
        if end > first + 1:
            texts = table.surface[first], *table.form[first:end]
            yield tuple(fold(normalise(text), lang) for text in texts)
