"""Derives commands from Turkish statements. BOUN has no `bekleme` that means "don't wait"."""

import re
from collections.abc import Iterable, Iterator
from itertools import cycle, pairwise

from ..corpus.conllu import Sentence
from ..lang.lexicons import readings
from ..lang.spelling import upper
from ..lang.turkish_endings import last_vowel
from .draft import Draft

_PAST = re.compile(r"([a-zçğıöşü]{2,})[dt][ıiuü](?:[mnk]|n[ıiuü]z|l[ae]r)?")
# After a back vowel and after a front one.
_ENDINGS = [("ma", "me")] * 4 + [("", ""), ("mayın", "meyin")]
_KEPT = ("obj", "obl", "advmod", "iobj", "compound", "compound:lvc", "punct")
_MOST_WORDS = 12


def derived_commands(sentences: Iterable[Sentence]) -> Iterator[Sentence]:
    """Each clause in the simple past loses its subject, and its verb becomes an imperative."""
    endings = cycle(_ENDINGS)
    for draft in map(Draft, sentences):
        verb = draft.root
        if not verb or verb.value("Polarity") != "Pos" or verb.value("Voice") == "Pass":
            continue
        if not (past := _PAST.fullmatch(verb.form)) or verb.value("Aspect") != "Perf":
            continue
        kept = [
            x for x in draft.children(verb, *_KEPT) if x.upos != "PUNCT" or x is draft.words[-1]
        ]
        words = {verb, *(word for child in kept for word in draft.subtree(child))}
        draft.tokens = [token for token in draft.tokens if words.issuperset(token.words)]
        for token, following in pairwise(draft.tokens):
            token.spaced = following.words[0].form not in ",.!?:"
        verb.form = past[1] + next(endings)[last_vowel(past[1]) in "eiöü"]
        found = [x for x in readings(verb.form, "tr") if "Mood=Imp" in x.bundle]
        is_whole = 2 < len(words) == len(draft.words) <= _MOST_WORDS
        if found and is_whole and draft.words[0].upos != "PUNCT":
            verb.lemma, verb.bundle, first = found[0].lemma, found[0].bundle, draft.tokens[0]
            first.words[0].form = upper(first.words[0].form[0], "tr") + first.words[0].form[1:]
            first.surface = upper(first.surface[:1], "tr") + first.surface[1:]
            yield draft.sentence("# Model-labelled, by rule from a gold tree.")
