"""Derives the bundled table of Turkish roots from public lexicons and from treebanks."""

import gzip
from collections import Counter
from collections.abc import Iterator
from math import log
from pathlib import Path

from spacy_depparse_plus.corpus.conllu import FORM, LEMMA, UPOS, Sentence
from spacy_depparse_plus.corpus.text import read_lines
from spacy_depparse_plus.lang.turkish_endings import (
    GLIDE,
    NO_VOWEL,
    VOWEL,
    VOWELS,
    Stem,
    last_sound,
    last_vowel,
    spellings,
)
from spacy_depparse_plus.lang.turkish_suffixes import END
from spacy_depparse_plus.lang.turkish_words import ROOTS, unmarked

_INFLECTED = ("NOUN", "ADJ", "NUM", "VERB", "ADV")
_VOICED = dict(zip("pçtkg", "bcdğğ", strict=True))
_FRONTED = dict(zip("aıou", "eiöü", strict=True))
_UNSEEN_COST = 11.0
_MAIN_WEIGHT, _LEAST_COUNT = 4, 3
_PRONOUN = "POS=PRON PronType={} Number={} Person={}".format
_THIRD = "POS=PRON Number[psor]=Sing Person[psor]=3 Number=Sing Person=3"
# Words with forms of their own: their spellings, lemma, features, and the state that they are in.
_IRREGULAR = [
    *(
        row
        for lemma, number, person, dative, genitive in [
            ("ben", "Sing", 1, "bana", "benim"),
            ("sen", "Sing", 2, "sana", "senin"),
            ("biz", "Plur", 1, "bize", "bizim"),
            ("siz", "Plur", 2, "size", "sizin"),
        ]
        for own in [_PRONOUN("Prs", number, person)]
        for row in [
            (f"{lemma} {lemma}ler" if number == "Plur" else lemma, lemma, own, "case"),
            (dative, lemma, f"{own} Case=Dat", "predicate"),
            (genitive, lemma, f"{own} Case=Gen", "relative"),
            (f"{genitive}le", lemma, f"{own} Case=Ins", "predicate"),
        ]
    ),
    *(
        row
        for lemma, kind in [("o", "Prs"), ("o", "Dem"), ("bu", "Dem"), ("şu", "Dem")]
        for row in [
            (lemma, lemma, _PRONOUN(kind, "Sing", 3), "n case"),
            (f"{lemma}nunla", lemma, _PRONOUN(kind, "Sing", 3) + " Case=Ins", "predicate"),
            (f"{lemma}nlar", lemma, _PRONOUN(kind, "Plur", 3), "case"),
        ]
    ),
    *((x, x, "POS=PRON PronType=Dem", "number") for x in ("bura", "şura", "ora")),
    *((x, x, "POS=PRON PronType=Int", "number") for x in ("ne", "kim", "nere", "hangi")),
    ("ney", "ne", "POS=PRON PronType=Int", "number"),
    ("kendi", "kendi", "POS=PRON PronType=Prs", "number"),
    ("kendi", "kendi", f"{_THIRD} PronType=Prs", "n case"),
    *((x, x, f"{_THIRD} PronType=Ind", "n case") for x in ("biri", "birbiri", "hiçbiri", "çoğu")),
    ("hepsi", "hep", f"{_THIRD} PronType=Ind", "n case"),
    ("birisi", "biri", f"{_THIRD} PronType=Ind", "n case"),
    ("birbir", "birbiri", "POS=PRON", "number"),
    ("hiçbir", "hiçbiri", "POS=PRON", "number"),
    *((x, x, "POS=PRON PronType=Ind", "number") for x in ("hep", "bazı", "kimi")),
    *((x, x, "POS=NOUN", "number") for x in ("herkes", "kimse")),
    ("suy", "su", "POS=NOUN", "number"),
    ("var", "var", "POS=NOUN Number=Sing Person=3 Polarity=Pos", "predicate"),
    ("yok", "yok", "POS=NOUN Number=Sing Person=3 Polarity=Neg", "predicate"),
    ("değil", "değil", "POS=AUX Polarity=Neg Tense=Pres", "long person"),
    ("mı mi mu mü", "mi", "POS=AUX Aspect=Imp Tense=Pres", "long person"),
    ("idi", "i", "POS=AUX Aspect=Perf Evident=Fh Tense=Past", "short person"),
    ("imiş", "i", "POS=AUX Evident=Nfh Tense=Past", "person"),
    ("ise", "i", "POS=AUX Mood=Cnd", "short person"),
    ("iken", "i", "POS=AUX VerbForm=Conv", END),
    ("de", "de", "POS=PART", END),
    ("da", "da", "POS=PART", END),
    ("ki kü", "ki", "POS=PART", END),
    ("ki", "ki", "POS=PART", "after ki"),
]


def write_roots(lexicons: Path, main: list[Sentence], related: list[Sentence]) -> None:
    """A root's cost follows from how often the treebanks have it as a lemma."""
    listed = list(_listed(lexicons / "tr" / "zemberek_roots.tsv.gz"))
    verbs = {unmarked(lemma) for lemma, upos, _ in listed if upos == "VERB"}
    rows = [row for sentence in main for row in sentence.words()] * _MAIN_WEIGHT
    for row in (row for sentence in related for row in sentence.words()):
        # These tag a participle by its use, and a noun with a copula as a verb.
        is_verb = unmarked(row[LEMMA]) in verbs and row[LEMMA] != "var"
        if is_verb == (row[UPOS] == "VERB") or (is_verb and row[FORM] == row[LEMMA]):
            rows.append(row)
    tagged = Counter((unmarked(row[LEMMA]), row[UPOS]) for row in rows)
    counts: Counter[tuple[str, bool]] = Counter()
    for (lemma, upos), count in tagged.items():
        counts[lemma, upos == "VERB"] += count
    # The other sources don't say how a root changes, so they add only those that are new.
    attested = [
        (*key, "") for key, n in tagged.items() if n >= _LEAST_COUNT and key[1] in ("NOUN", "ADJ")
    ]
    known = {(unmarked(lemma), upos) for lemma, upos, _ in listed}
    taken = verbs | {form for forms, *_ in _IRREGULAR for form in forms.split()}
    for lemma, upos, _ in [*_listed(lexicons / "tr" / "google_roots.tsv.gz"), *attested]:
        if (unmarked(lemma), upos) not in known and lemma.isalpha() and lemma not in taken:
            known.add((unmarked(lemma), upos))
            listed.append((lemma, upos, ""))
    table: dict[str, list[str]] = {}
    for lemma, upos, notes in sorted(x for x in set(listed) if x[0][1:]):
        cost = _UNSEEN_COST - log(1 + 8 * counts[unmarked(lemma), upos == "VERB"])
        for spelling, stem in _stems(unmarked(lemma), upos, set(notes.split(","))):
            features = "" if upos in _INFLECTED else f"POS={upos}"
            table.setdefault(spelling, []).append(_entry(unmarked(lemma), cost, features, stem))
    for forms, lemma, features, state in _IRREGULAR:
        for form in forms.split():
            stem = Stem(state, last_vowel(form), last_sound(form[-1]))
            table.setdefault(form, []).append(_entry(lemma, 0.0, features, stem))
    text = "".join("\t".join([key, *entries]) + "\n" for key, entries in sorted(table.items()))
    ROOTS.write_bytes(gzip.compress(text.encode(), mtime=0))


def _listed(path: Path) -> Iterator[tuple[str, str, str]]:
    """The lemma, part of speech and notes of each root that is no name or abbreviation."""
    for line in read_lines(path):
        lemma, _, upos, _, notes = line.rstrip("\n").split("\t")
        if lemma.isalpha() and lemma.islower() and upos not in ("PROPN", "PRON", "X", "AUX"):
            if not notes.endswith(("ABBR", "APOS", "ORD", "DIST")):
                yield lemma, upos, notes


def _entry(lemma: str, cost: float, features: str, stem: Stem) -> str:
    return ",".join([lemma, f"{cost:.1f}", features, *map(str, stem)])


def _stems(root: str, upos: str, notes: set[str]) -> Iterator[tuple[str, Stem]]:
    """Each spelling of a root. The `notes` are Zemberek's attributes."""
    vowel = last_vowel(root)
    vowel = _FRONTED.get(vowel, vowel) if "InverseHarmony" in notes else vowel
    stem = Stem(upos if upos in _INFLECTED else "predicate", vowel, last_sound(root[-1]))
    if "CompoundP3sg" in notes:
        yield root, stem._replace(state="possessed noun")
    if root in ("de", "ye") and upos == "VERB":
        yield f"{root[0]}i", stem._replace(vowel="i", needs=GLIDE)
    changed = root[:-2] + root[-1] if "LastVowelDrop" in notes else root
    is_long = sum(letter in VOWELS for letter in root) > 1 or root.endswith("nk")
    is_soft = is_long and upos != "VERB" and not notes & {"NoVoicing", "InverseHarmony"}
    if root[-1] in _VOICED and (is_soft or "Voicing" in notes):
        changed = changed[:-1] + ("g" if root.endswith("nk") else _VOICED[root[-1]])
    changed += changed[-1] * ("Doubling" in notes)
    if changed == root:
        yield from spellings(root, stem, is_verbal=upos == "VERB")
        return
    yield changed, stem._replace(last=last_sound(changed[-1]), needs=VOWEL)
    # The lexicons mark too few exceptions to rule out the plain spelling before a vowel.
    is_sure = root[-1] in _VOICED and ("Voicing" in notes or (root[-1] == "k" and is_soft))
    yield root, stem._replace(needs=NO_VOWEL) if is_sure else stem
