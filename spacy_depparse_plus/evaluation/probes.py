"""Scores for what LAS hides: sentences on pages, text in ASCII, and rare features of verbs."""

import textwrap
from collections.abc import Iterable
from itertools import count

from spacy.language import Language

from ..corpus.conllu import FEATS, FORM, UPOS, Row, Sentence
from ..corpus.from_docs import doc_sentences
from ..corpus.to_docs import parsed_docs
from ..lang.spelling import ascii_letters
from .official import score_conllu

_WIDTH, _SHORT = 70, 60
_VERB_FEATURES = {"negation": {"Polarity=Neg"}, "first and second person": {"Person=1", "Person=2"}}


def probe(nlp: Language, sentences: list[Sentence]) -> dict[str, float]:
    """Percentages by name. All but the first are from gold words."""
    gold = [row for sentence in sentences for row in sentence.words()]
    found = [row for sentence in reparsed(nlp, sentences) for row in sentence.words()]
    typed = [
        Sentence(
            [],
            [[*x[:FORM], ascii_letters(x[FORM], nlp.lang or ""), *x[FORM + 1 :]] for x in own.rows],
        )
        for own in sentences
    ]
    wanted, got = ("".join(map(str, own)) for own in (typed, reparsed(nlp, typed)))
    return {
        "sentences on pages": laid_out_score(nlp, sentences),
        "LAS in ASCII": score_conllu(wanted, got)["LAS"]["f1"],
        **{name: _verb_f1(gold, found, values) for name, values in _VERB_FEATURES.items()},
    }


def reparsed(nlp: Language, sentences: list[Sentence]) -> list[Sentence]:
    """The sentences as the pipeline annotates them, given only their words."""
    docs = parsed_docs(nlp, map(Sentence.bare, sentences))
    return [sentence for doc in docs for sentence in doc_sentences(doc, count())]


def _verb_f1(gold: list[Row], found: list[Row], values: set[str]) -> float:
    """Over the gold verbs that have that feature, whatever its value."""
    feature = min(values).partition("=")[0] + "="
    pairs = [
        [values.intersection(row[FEATS].split("|")) for row in rows]
        for rows in zip(gold, found, strict=True)
        if rows[0][UPOS] == "VERB" and feature in rows[0][FEATS]
    ]
    shared = sum(len(wanted & got) for wanted, got in pairs)
    return round(200 * shared / max(sum(len(wanted) + len(got) for wanted, got in pairs), 1), 2)


def laid_out_score(nlp: Language, sentences: Iterable[Sentence]) -> float:
    """The percentage of sentences that are found whole, of those that end in a stop.

    A page has a heading, three wrapped sentences and three bulleted items. The heading and the
    items are short sentences without their stop.
    """
    texts = [text for text in map(Sentence.text, sentences) if text.endswith(".")]
    short = [text[:-1].rstrip() for text in texts if len(text) < _SHORT]
    others = [text for text in texts if len(text) >= _SHORT]
    found = []
    for i in range(min(len(short) // 4, len(others) // 3)):
        heading, *items = short[4 * i : 4 * i + 4]
        prose, items = others[3 * i : 3 * i + 3], [f"- {item}" for item in items]
        lines = textwrap.wrap(
            " ".join(prose), _WIDTH, break_long_words=False, break_on_hyphens=False
        )
        doc = nlp("\n".join([heading, *lines, *items]))
        whole = [sentence.text.split() for sentence in doc.sents]
        found += [text.split() in whole for text in (heading, *prose, *items)]
    return round(100 * sum(found) / max(len(found), 1), 2)
