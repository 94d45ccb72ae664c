"""Mends the German training data. docs/training.md lists the changes and their reasons."""

from itertools import pairwise
from pathlib import Path

from ..corpus.conllu import Sentence, read_sentences
from ..lang.lexicons import readings
from ..lang.reading import POS, VERBAL, bundle_of, distance, values_of
from ..lang.spelling import normalise
from .draft import Draft, Word

# Commands, questions and the second person, which the treebanks all but lack.
_OWN_SENTENCES = Path(__file__).with_name("sentences") / "de.conllu"
_MONTHS = frozenset(
    "Januar Februar März April Mai Juni Juli August September Oktober November Dezember".split()
)
_SPEAKERS = {"ich": ("Sing", "1"), "du": ("Sing", "2"), "wir": ("Plur", "1")}


def repair_german(
    train: list[Sentence], related: dict[str, list[Sentence]]
) -> tuple[list[Sentence], dict[str, list[Sentence]]]:
    others = {name: [_repaired(x, is_main=False) for x in own] for name, own in related.items()}
    return [*(_repaired(x, is_main=True) for x in train), *read_sentences(_OWN_SENTENCES)], others


def _repaired(sentence: Sentence, *, is_main: bool) -> Sentence:
    draft = Draft(sentence)
    _join_ordinals(draft)
    for day, month in pairwise(draft.words):
        if month.form in _MONTHS and day.form[-1] == "." and day.form[:-1].isdigit():
            _hang_on_month(draft, day, month)
    for word in draft.words:
        if word.upos in VERBAL and not word.value("Foreign"):
            _follow_grammar(draft, word, is_main=is_main)
        elif word.upos == "ADV" and word.deprel != "compound:prt":
            _tell_adjective_from_adverb(word, is_main=is_main)
        elif word.value("Definite") == "Def" and word.deprel.startswith(("nsubj", "obj")):
            _set(word, POS="PRON", Definite="", PronType="Dem,Rel")
        if word.upos in ("NOUN", "ADJ", "VERB") and (word.lemma == word.form or "|" in word.lemma):
            _look_up_lemma(word)
    return draft.sentence()


def _set(word: Word, **values: str) -> None:
    word.bundle = bundle_of(values_of(word.bundle) | values)


def _tell_adjective_from_adverb(word: Word, *, is_main: bool) -> None:
    """An adjective that modifies a verb is still one, as most of GSD has it."""
    found = {x.bundle: x for x in reversed(readings(normalise(word.form), "de"))}
    adjective = found.get("ADJ|Degree=Pos") or found.get("ADJ|Degree=Cmp")
    if adjective and (word.xpos == "ADJD" if is_main else "ADV" not in found):
        word.bundle, word.lemma = adjective.bundle, adjective.lemma
    elif word.feats == "Degree=Pos":
        word.feats = "_"


def _look_up_lemma(word: Word) -> None:
    """GSD repeats the form of a word that its lemmatizer did not know, as `Mails`."""
    found = [x for x in readings(normalise(word.form), "de") if x.bundle.startswith(word.upos)]
    if found and word.lemma not in (x.lemma for x in found):
        word.lemma = min(found, key=lambda x: distance(word.bundle, x.bundle) + x.cost).lemma


def _join_ordinals(draft: Draft) -> None:
    """PUD has some days as `31` and `.`, which spaCy and GSD keep whole."""
    for number, stop, month in zip(draft.words, draft.words[1:], draft.words[2:], strict=False):
        if number.form.isdigit() and stop.form == "." and month.form in _MONTHS:
            if not draft.children(stop):
                number.form += "."
                del draft.tokens[draft.place(stop)]
                draft.tokens[draft.place(number)].spaced = True


def _hang_on_month(draft: Draft, day: Word, month: Word) -> None:
    """As in GSD: the month heads the day, the article and the preposition."""
    if month.head is day:
        month.head, month.deprel = day.head, day.deprel
    elif day.head is not month:
        return
    for child in draft.children(day):
        child.head = month
    day.head, day.deprel, day.upos, day.lemma = month, "amod", "ADJ", day.form
    articles = [x for x in draft.children(month, "det") if x.value("Case")]
    if articles:
        _set(month, Case=articles[0].value("Case"), Gender="Masc", Number="Sing")
        _set(
            day, Case=month.value("Case"), Degree="Pos", Gender="Masc", Number="Sing", NumType="Ord"
        )


def _follow_grammar(draft: Draft, verb: Word, *, is_main: bool) -> None:
    """A verb agrees with `ich`, `du` and `wir`, and has features that its form can have."""
    predicate = verb.head if verb.deprel.startswith(("aux", "cop")) and verb.head else verb
    for subject in draft.children(predicate, "nsubj", "nsubj:pass"):
        speaker = _SPEAKERS.get(subject.form.lower())
        if speaker and verb.value("Person") == "3" and not draft.children(subject, "conj"):
            # Who took `habe` for a third person took it for a subjunctive too.
            mood = "Ind" if verb.value("Tense") == "Pres" else verb.value("Mood")
            _set(verb, Number=speaker[0], Person=speaker[1], Mood=mood)
    if not is_main:
        # PUD leaves VerbForm out, and marks a participle by its tense alone.
        form = "Fin" if verb.value("Mood") else "Part" if verb.value("Tense") == "Past" else "Inf"
        _set(verb, VerbForm=form, Tense=verb.value("Tense") * (form == "Fin"))
        _set(verb, Voice="Pass" * (verb.deprel == "aux:pass"))
    kind = f"VerbForm={verb.value('VerbForm')}"
    found = [x for x in readings(normalise(verb.form), "de") if kind in x.bundle.split("|")]
    if found:
        best = min(found, key=lambda x: distance(verb.bundle, x.bundle) + x.cost / 9)
        verb.bundle = bundle_of(
            values_of(best.bundle) | {x: verb.value(x) for x in (POS, "Typo", "Voice")}
        )
