"""Mends the Turkish training data. docs/training.md lists the changes and their reasons."""

from collections import Counter, defaultdict
from collections.abc import Collection
from itertools import pairwise

from ..corpus.conllu import Sentence
from ..lang.lexicons import readings
from ..lang.reading import Reading, distance
from ..lang.spelling import lower, normalise
from ..lang.turkish_clitics import kinds_that_are_cut, possible_cuts, rivals
from ..lang.turkish_words import unmarked
from .draft import Draft, Token, Word
from .turkish_commands import derived_commands

_INFLECTED = ("VERB", "NOUN", "PRON", "AUX")
_PLAIN_NAME = "Case=Nom|Number=Sing|Person=3"
_CLOSED = ("DET", "ADV", "ADP", "CCONJ", "SCONJ", "PART", "ADJ", "INTJ")


def repair_turkish(
    train: list[Sentence], related: dict[str, list[Sentence]]
) -> tuple[list[Sentence], dict[str, list[Sentence]]]:
    """The trees of `train` stay. Those of `related` get words for the clitics that BOUN cuts."""
    drafts = list(map(Draft, train))
    usual = _usual_tags(drafts)
    tokens = (x for draft in drafts for x in draft.tokens)
    kinds = kinds_that_are_cut(
        (normalise(x.surface or x.words[0].form), [word.form for word in x.words]) for x in tokens
    )

    def repaired(draft: Draft, is_main: bool) -> Sentence:
        for token in draft.tokens:
            if not is_main and not token.words[1:]:
                _cut_clitics(token, kinds)
            for word in token.words:
                _repair_word(word, usual, is_main=is_main, is_clitic=word is not token.words[0])
        return draft.sentence()

    others = {name: [repaired(Draft(x), False) for x in own] for name, own in related.items()}
    main = [repaired(draft, True) for draft in drafts]
    return [*main, *derived_commands(main)], others


def _usual_tags(drafts: list[Draft]) -> dict[tuple[str, str], tuple[str, str]]:
    """By spelling and UPOS, the commonest XPOS and FEATS that are not empty."""
    seen: defaultdict[tuple[str, str], list[Word]] = defaultdict(list)
    for word in (word for draft in drafts for word in draft.words):
        seen[unmarked(word.form), word.upos].append(word)

    def commonest(values: list[str]) -> str:
        counts = Counter(value for value in values if value != "_")
        return max(counts, key=counts.__getitem__) if 4 * counts.total() > len(values) else "_"

    return {
        key: (commonest([x.xpos for x in words]), commonest([x.feats for x in words]))
        for key, words in seen.items()
    }


def _cut_clitics(token: Token, kinds: Collection[str]) -> None:
    [host] = token.words
    ways = possible_cuts(host.form, kinds)
    if len(ways) > 1 and host.upos == "VERB":  # its lemma tells `var-dı` from `yaz-dı`
        ways = {way for way in ways if way and unmarked(host.lemma) == "var"}
    if len(ways) != 1 or not (sizes := ways.pop()) or host.upos in ("AUX", "ADP", "CCONJ", "SCONJ"):
        return
    bounds = [0, *(len(host.form) - size for size in sizes), len(host.form)]
    token.surface, likeliest = host.form, rivals(host.form)[0]
    host.form, *clitics = (host.form[start:end] for start, end in pairwise(bounds))
    host.bundle = next(
        (x for x in rivals(host.form) if x.lemma == likeliest.lemma), likeliest
    ).bundle
    for form in clitics:
        upos, deprel = ("PART", "dep:der") if unmarked(form).startswith("ki") else ("AUX", "cop")
        token.words.append(Word(form, upos=upos, head=host, deprel=deprel))


def _repair_word(
    word: Word, usual: dict[tuple[str, str], tuple[str, str]], *, is_main: bool, is_clitic: bool
) -> None:
    form, found = unmarked(word.form), readings(normalise(word.form), "tr")
    if form in ("de", "da") and word.upos != "VERB" and word.deprel != "fixed":
        word.lemma, word.bundle, word.xpos = form, "PART", "Emph"
        return
    if form in ("var", "yok") and not is_main:
        word.bundle = found[0].bundle
    if word.upos not in ("PROPN", "X", "NUM") and unmarked(word.lemma) in (x.lemma for x in found):
        word.lemma = lower(word.lemma, "tr")
    if is_clitic and word.upos == "AUX":
        found = tuple(x for x in found if x.lemma == "y")
    xpos, feats = usual.get((form, word.upos), ("_", "_"))
    word.xpos = xpos if word.xpos == "_" else word.xpos
    if word.upos == "VERB" and not any(map(word.value, ("Polarity", "Tense", "VerbForm", "Mood"))):
        word.upos = "NOUN"  # BOUN's tag for many a noun that looks like a verb, as `diken` does
    # The others call participles adjectives, and converbs adverbs.
    is_verb_form = (
        not is_main
        and word.upos in ("ADJ", "ADV")
        and any(x.bundle.startswith("VERB") and x.lemma == word.lemma != form for x in rivals(form))
    )
    if is_verb_form:
        word.upos = "VERB"
    if word.upos in _CLOSED:
        word.feats = feats if not is_main or (word.upos, word.feats) == ("DET", "_") else word.feats
    elif found and (word.upos in _INFLECTED or (word.upos == "PROPN" and not is_main)):
        _follow_grammar(word, found, is_main=is_main)
    elif word.upos == "PROPN" and not is_main:
        word.feats = _PLAIN_NAME


def _follow_grammar(word: Word, found: tuple[Reading, ...], *, is_main: bool) -> None:
    """Give the word the reading that is nearest to its annotation."""
    lemma = unmarked(word.lemma)
    found = (
        tuple(x for x in found if x.bundle.startswith(word.upos) and word.upos == "PRON") or found
    )

    def misfit(reading: Reading) -> float:
        # A tool chose the other treebanks' features, and they call verbal nouns nouns.
        trust = 1.0 if is_main else 0.3
        other_lemma = unmarked(reading.lemma) != lemma
        return trust * distance(word.bundle, reading.bundle) + 2 * other_lemma + reading.cost / 3

    best = min(found, key=misfit)
    upos, feats, *_ = *best.bundle.split("|", 1), "_"
    others = {x.bundle for x in found if x.lemma == best.lemma and x.cost <= best.cost + 0.5}
    if word.upos == "PROPN":
        word.feats = feats if upos == "PROPN" or lemma == unmarked(best.lemma) else _PLAIN_NAME
    elif (word.upos, upos) == ("NOUN", "PROPN") or (word.upos, best.lemma) == ("AUX", "ol"):
        word.feats = feats
    elif not is_main and upos == "NOUN" and len(others) > 1 and word.value("Case") != "Acc":
        word.upos = word.feats = "_"  # the lexicon's readings then serve as partial labels
    elif not is_main or word.upos != "NOUN" or upos == "NOUN":
        # BOUN may strip more suffixes than the lexicon does, as in `sanat` for `sanatçı`.
        is_kept = upos == word.upos in ("NOUN", "VERB") and lemma != unmarked(word.form)
        is_kept &= (
            lemma in [unmarked(x.lemma) for x in readings(lemma, "tr")] and word.lemma.islower()
        )
        word.lemma, word.bundle = word.lemma if is_kept else best.lemma, best.bundle
