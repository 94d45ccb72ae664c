"""Derives the bundled table of German forms from public lexicons, treebanks and raw text."""

import gzip
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from math import log
from os.path import commonprefix
from pathlib import Path

from spacy_depparse_plus.corpus.conllu import FEATS, FORM, LEMMA, UPOS, Sentence
from spacy_depparse_plus.corpus.text import read_lines
from spacy_depparse_plus.lang.german_words import FORMS
from spacy_depparse_plus.lang.reading import bundle_of, values_of

# A form, its lemma and its bundle.
Entry = tuple[str, str, str]

_CASES = "Nom Acc Dat Gen".split()
_CLOSED = ("DET", "PRON", "ADP", "ADV", "PART", "CCONJ", "SCONJ", "NUM")
_MOST_COST = 9
_PERSONAL = {
    "ich mich mir": "Number=Sing|Person=1",
    "du dich dir": "Number=Sing|Person=2",
    "er ihn ihm": "Gender=Masc|Number=Sing|Person=3",
    "sie sie ihr": "Gender=Fem|Number=Sing|Person=3",
    "es es ihm": "Gender=Neut|Number=Sing|Person=3",
    "es 's": "Gender=Neut|Number=Sing|Person=3",
    "wir uns uns": "Number=Plur|Person=1",
    "ihr euch euch": "Number=Plur|Person=2",
    "sie sie ihnen": "Number=Plur|Person=3",
    "Sie Sie Ihnen": "Person=2|Polite=Form",
}
_POSSESSIVE = "Poss=Yes|PronType=Prs"
# By lemma, the stem of each determiner and its own features.
_DETERMINERS = [
    ("mein", "mein", f"Number[psor]=Sing|Person=1|{_POSSESSIVE}"),
    ("dein", "dein", f"Number[psor]=Sing|Person=2|{_POSSESSIVE}"),
    ("sein", "sein", f"Gender[psor]=Masc,Neut|Number[psor]=Sing|Person=3|{_POSSESSIVE}"),
    ("unser", "unser", f"Number[psor]=Plur|Person=1|{_POSSESSIVE}"),
    ("euer", "eur", f"Number[psor]=Plur|Person=2|{_POSSESSIVE}"),
    ("ihr", "ihr", f"Person=3|{_POSSESSIVE}"),
    ("Ihr", "ihr", f"Person=2|Polite=Form|{_POSSESSIVE}"),
    ("kein", "kein", "PronType=Neg"),
    ("dieser", "dies", "PronType=Dem"),
    ("jener", "jen", "PronType=Dem"),
    ("jeder", "jed", "PronType=Tot"),
    ("welcher", "welch", "PronType=Int,Rel"),
]
_ENDINGS = {"Masc": "er en em es", "Fem": "e e er er", "Neut": "es es em es", "": "e e en er"}


def write_forms(lexicons: Path, sentences: Iterable[Sentence], lines: Iterable[str]) -> None:
    """A lemma's cost follows from how often the `lines` of raw text have its forms."""
    table: defaultdict[str, defaultdict[tuple[str, str], set[str]]] = defaultdict(
        lambda: defaultdict(set)
    )
    for form, lemma, bundle in (*_open_classes(lexicons / "de"), *_closed_classes(sentences)):
        if (
            re.fullmatch(r"'?[^\W\d_]+", form)
            and len(form) == len(form.lower())
            and "," not in lemma
        ):
            table[form.lower()][lemma, bundle.partition("|")[0]].add(bundle)
    counts = _lemma_counts(table, lines)
    numbers: dict[str, int] = {}
    rows = []
    for form in sorted(table, key=lambda form: f"{form}\t".encode()):
        most, entries = max(counts[key] for key in table[form]), []
        for (lemma, upos), bundles in sorted(table[form].items()):
            plain = lemma[0].lower() + lemma[1:]
            kept = len(commonprefix([form, plain]))
            number = numbers.setdefault(" ".join(sorted(bundles)), len(numbers))
            cost = min(round(log((most + 1) / (counts[lemma, upos] + 1))), _MOST_COST)
            entries.append(
                f"{len(form) - kept},{plain[kept:]},{'C' * (plain != lemma)},{number},{cost}"
            )
        rows.append("\t".join([form, *entries]))
    FORMS.write_bytes(gzip.compress("\n".join([*numbers, "", *rows, ""]).encode(), mtime=0))


def _lemma_counts(table: dict, lines: Iterable[str]) -> Counter[tuple[str, str]]:
    """A form's count is shared among its lemmas, by how common their other forms make them."""
    words = Counter(word for line in lines for word in re.findall(r"(?<=[\w,] )\w+", line))
    counts: Counter[tuple[str, str]] = Counter()
    for _ in range(2):
        earlier, counts = counts, Counter()
        for word, count in words.items():
            own = [
                key
                for key in table.get(word.lower(), ())
                if key[0][0].isupper() == word[0].isupper()
            ]
            total = sum(earlier[key] + 1 for key in own)
            counts.update({key: count * (earlier[key] + 1) / total for key in own})
    return counts


def _open_classes(folder: Path) -> Iterator[Entry]:
    for name in "morphy", "wiktionary_nouns":
        for line in read_lines(folder / f"{name}.tsv.gz"):
            form, lemma, upos, feats = (
                line.split()[:4] if line.count(" ") == 0 else ["", "", "PRON", ""]
            )
            if upos in ("DET", "PRON"):  # their lemmas and features are not those of UD
                continue
            cases, _, rest = feats.removeprefix("Case=").partition("|")
            choices = (
                [f"Case={x}|{rest}" for x in cases.split(",")]
                if feats.startswith("Case=")
                else [feats]
            )
            for own in choices:
                yield form, lemma, f"{upos}|{own}".removesuffix("|_").rstrip("|")
            if lemma == "werden" and upos == "AUX":
                yield form, lemma, f"{upos}|{feats}|Voice=Pass"
            if feats == "Mood=Ind|Number=Plur|Person=3|Tense=Pres|VerbForm=Fin":
                yield form, lemma, f"{upos}|Mood=Imp|Person=2|Polite=Form|VerbForm=Fin"


def _closed_classes(sentences: Iterable[Sentence]) -> Iterator[Entry]:
    def entry(form: str, lemma: str, features: str) -> Entry:
        return form, lemma, bundle_of(values_of(features))

    for forms, features in _PERSONAL.items():
        lemma = forms.split()[0]
        for case, form in zip(_CASES, forms.split(), strict=False):
            yield entry(form, lemma, f"PRON|Case={case}|{features}|PronType=Prs")
            if case != "Nom" and form[0] in "mdue" and "Person=3" not in features:
                yield entry(form, lemma, f"PRON|Case={case}|{features}|PronType=Prs|Reflex=Yes")
    yield entry("'s", "es", f"PRON|Case=Nom|{_PERSONAL['es es ihm']}|PronType=Prs")
    for case, form in zip(_CASES, ["wer", "wen", "wem", "wessen"], strict=True):
        yield entry(form, "wer", f"PRON|Case={case}|Number=Sing|PronType=Int,Rel")
    for lemma, stem, features in _DETERMINERS:
        for gender, endings in _ENDINGS.items():
            for case, ending in zip(_CASES, endings.split(), strict=True):
                is_bare = not lemma.endswith(("ser", "ner", "der", "her")) or lemma == "unser"
                is_bare &= (gender, case) in (("Masc", "Nom"), ("Neut", "Nom"), ("Neut", "Acc"))
                for own in [gender] if gender else ["Masc", "Fem", "Neut"]:
                    agreement = f"Case={case}|Gender={own}|Number={'Sing' if gender else 'Plur'}"
                    yield entry(
                        lemma if is_bare else stem + ending, lemma, f"DET|{agreement}|{features}"
                    )
    rows = (row for sentence in sentences for row in sentence.words() if row[UPOS] in _CLOSED)
    seen = Counter(
        (x[FORM].lower(), x[LEMMA], f"{x[UPOS]}|{x[FEATS]}".removesuffix("|_")) for x in rows
    )
    yield from (
        key
        for key, count in seen.items()
        if count > 1 and key[1].islower() and key[2] != "ADV|Degree=Pos"
    )
