"""Finds a word's lemma from its spelling and from the tags that its context has given it."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from math import inf
from os.path import commonprefix

from .lexicons import lexemes, readings
from .reading import COST_WEIGHT, OTHER_CLASS, POS, values_of
from .spelling import lower, normalise

# A form, its bundle and its lemma.
Example = tuple[str, str, str]

_LONGEST_ENDING = 7
_MAX_LETTERS = 80
_NOMINAL = ("NOUN", "PROPN")
_NAMES = ("PROPN", "X")


class Lemmatizer:
    """Asks the treebank's own words first, then the lexicon, and then the word's ending.

    words: lemmas by `form UPOS` or `form bundle`, where the other two sources are wrong
    endings: edits by `ending UPOS` or `ending bundle`; see `_edit`
    """

    def __init__(self, lang: str, words: dict[str, str], endings: dict[str, str]) -> None:
        self.lang, self.words, self.endings = lang, words, endings

    def __call__(self, text: str, bundle: str) -> str:
        form, upos = normalise(text), values_of(bundle)[POS]
        is_word = text.isalnum() or (any(map(str.isalnum, form)) and not text.split()[1:])
        if len(form) > _MAX_LETTERS or not is_word:
            return unicodedata.normalize("NFC", " ".join(text.split()))
        key = self._key(form, upos)
        if lemma := self.words.get(f"{key} {bundle}") or self.words.get(f"{key} {upos}"):
            return lemma
        if not form.isalpha() and not any(map(str.isalpha, form)):
            return form
        if upos in _NAMES and self.lang in _NAME_LEMMAS:
            return _NAME_LEMMAS[self.lang](form, values_of(bundle))
        # An acronym keeps its capitals.
        return self._listed(form, bundle) or (
            form if form[1:].isupper() else self._guessed(form, bundle)
        )

    def _key(self, form: str, upos: str) -> str:
        return form if upos in _NAMES else lower(form, self.lang)

    def _listed(self, form: str, bundle: str) -> str:
        """The lemma whose readings are nearest to the bundle."""
        # In German, a noun's lemma has a capital and a verb's an ending, so no other will do.
        is_strict, is_noun = self.lang == "de", bundle.startswith("NOUN")
        best, least = "", OTHER_CLASS if is_strict else inf
        for lemma, cost, inflections in lexemes(form, self.lang):
            # Of lemmas that are equally likely, the word itself is the safest.
            misfit = inflections.misfit(bundle) + COST_WEIGHT * cost + 0.01 * (lemma != form)
            if misfit < least and not (
                is_strict and is_noun != inflections.options[0][0].startswith(_NOMINAL)
            ):
                best, least = lemma, misfit
        return best

    def _guessed(self, form: str, bundle: str) -> str:
        plain = lower(form, self.lang)
        for key in _ending_keys(plain, bundle):
            if (edit := self.endings.get(key)) and (lemma := _edited(form, plain, edit)):
                return lemma
        return form

    @classmethod
    def learned(cls, examples: Mapping[Example, int], lang: str) -> "Lemmatizer":
        """From how often a treebank has each example."""
        # Some treebanks list several lemmas, as `Stunde|Stunden`.
        examples = {key: count for key, count in examples.items() if "|" not in key[2]}
        votes: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for form, bundle, lemma in examples:
            plain = lower(form, lang)
            edit = _edit(plain, lemma, lower(lemma, lang))
            for key in _ending_keys(plain, bundle):
                if len(key.partition(" ")[0]) >= int(edit.split(" ")[2]):
                    votes[key][edit] += 1
        self = cls(lang, {}, {})
        # Shortest first, so that a longer ending is kept only where it changes the result.
        for key in sorted(votes, key=lambda key: (key.index(" "), "|" in key)):
            ending, _, bundle = key.partition(" ")
            before = next(filter(None, map(self.endings.get, _ending_keys(ending, bundle))), "")
            [(edit, count)] = votes[key].most_common(1)
            if count > votes[key][before] and (count > 1 or not before or len(ending) > 2):
                self.endings[key] = edit
        for is_whole_bundle in False, True:
            self._learn_words(examples, is_whole_bundle)
        return self

    def _learn_words(self, examples: Mapping[Example, int], is_whole_bundle: bool) -> None:
        wanted: defaultdict[str, Counter[str]] = defaultdict(Counter)
        right: Counter[str] = Counter()
        for (form, bundle, lemma), count in examples.items():
            upos = values_of(bundle)[POS]
            key = f"{self._key(form, upos)} {bundle if is_whole_bundle else upos}"
            wanted[key][lemma] += count
            right[key] += count * (self(form, bundle) == lemma)
        best = {key: lemmas.most_common(1)[0] for key, lemmas in wanted.items()}
        self.words |= {key: lemma for key, (lemma, count) in best.items() if count > right[key]}


def _german_name(form: str, values: dict[str, str]) -> str:
    """The lemma of a German name.

    Only a genitive and a plural differ from their lemma.
    """
    if values.get("Case") != "Gen" and values.get("Number") != "Plur":
        return form
    listed = [x for x in readings(form, "de") if x.lemma[0].isupper() and x.bundle != "PROPN"]
    agreeing = (
        x
        for x in listed
        if all(values_of(x.bundle).get(k) == values.get(k) for k in ("Case", "Number"))
    )
    if values.get("Case") == "Gen" and form.endswith("s"):
        is_lemma = (
            any(x.lemma == form for x in listed) or form[-2:] in ("ss", "us") or len(form) < 4
        )
        return next((x.lemma for x in agreeing), form if is_lemma else form[:-1].rstrip("'"))
    return next((x.lemma for x in agreeing), form) if values.get("Number") == "Plur" else form


def _turkish_name(form: str, values: dict[str, str]) -> str:
    """A name ends at its apostrophe. BOUN takes a possessed one, as `Bakanlığı`, for its noun."""
    name = form.partition("'")[0] or form
    if values.get("Person[psor]") == "3":
        return next((x.lemma for x in readings(name, "tr") if "Person[psor]=3" in x.bundle), name)
    if name == form and (values.get("Number") == "Plur" or values.get("Case", "Nom") != "Nom"):
        lemmas = (x.lemma for x in readings(form, "tr") if x.bundle.startswith("NOUN"))
        return next((form[: len(x)] for x in lemmas if lower(form, "tr").startswith(x)), form)
    return name


_NAME_LEMMAS = {"de": _german_name, "tr": _turkish_name}


def _ending_keys(plain: str, bundle: str) -> Iterator[str]:
    """The longest ending first, and with the whole bundle before its part of speech alone."""
    upos = values_of(bundle)[POS]
    for size in range(min(len(plain), _LONGEST_ENDING), -1, -1):
        ending = plain[len(plain) - size :]
        yield f"{ending} {bundle}"
        yield f"{ending} {upos}"


def _edit(plain: str, lemma: str, plain_lemma: str) -> str:
    """Whether to keep the case, the prefix to drop, how many last letters to drop, what to add."""
    skipped = max(range(4), key=lambda n: len(commonprefix([plain[n:], plain_lemma])) - 2 * bool(n))
    kept = len(commonprefix([plain[skipped:], plain_lemma]))
    case = "lower" if lemma == plain_lemma else "same"
    return f"{case} {plain[:skipped]} {len(plain) - skipped - kept} {lemma[kept:]}"


def _edited(form: str, plain: str, edit: str) -> str:
    """Empty where the edit does not fit."""
    case, prefix, dropped, added = edit.split(" ", 3)
    text = plain if case == "lower" or len(plain) != len(form) else form
    stem = text[len(prefix) : max(len(text) - int(dropped), 0)]
    return stem + added if stem and plain.startswith(prefix) else ""
