"""Turkish suffixes: their order, and their features as BOUN writes them."""

from typing import NamedTuple

END = "end"
# A treebank may make a word of a CLITIC or a DERIVATION. The latter also makes a new lemma.
INFLECTION, CLITIC, DERIVATION = range(3)


class Suffix(NamedTuple):
    """A step from one state of a word to the next.

    shape: A and I follow vowel harmony, and D and C the voice of the sound before. A first letter
        before `?` stands only where it keeps two vowels or two consonants apart.
    cost: higher for what is rare
    """

    shape: str
    then: str
    features: str = ""
    cost: float = 0.0
    kind: int = INFLECTION


def _persons(
    shapes: str, then: str = END, cost: float = 0.0, kind: int = INFLECTION
) -> list[Suffix]:
    """One set of person endings.

    `shapes` are those of the three persons in the singular and the plural; `-` is silent.
    """
    return [
        Suffix(shape.strip("-"), then, f"Number={number} Person={person}", cost, kind)
        for (number, person), shape in zip(
            [(number, person) for number in ("Sing", "Plur") for person in "123"],
            shapes.split(),
            strict=True,
        )
        if shape != "_"
    ]


def _cases(buffer: str) -> list[Suffix]:
    """After a third person's possessive and after some pronouns, the buffer is an n."""
    vowel_buffer = buffer or "y?"
    return [
        Suffix("", "predicate", "Case=Nom"),
        Suffix(f"{vowel_buffer}I", END, "Case=Acc", 1),
        Suffix(f"{vowel_buffer}A", "predicate", "Case=Dat", 1),
        Suffix(f"{buffer}DA", "relative", "Case=Loc", 1),
        Suffix(f"{buffer}DAn", "predicate", "Case=Abl", 1),
        Suffix("n?In", "relative", "Case=Gen", 1),
        Suffix("y?lA", "predicate", "Case=Ins", 1.5),
        Suffix(f"{buffer}CA", END, "Case=Equ", 4),
    ]


def _possessives(then: str, after_third: str) -> list[Suffix]:
    return [
        Suffix("I?m", then, "Number[psor]=Sing Person[psor]=1", 2),
        Suffix("I?n", then, "Number[psor]=Sing Person[psor]=2", 4),
        Suffix("s?I", after_third, "Number[psor]=Sing Person[psor]=3", 1),
        Suffix("I?mIz", then, "Number[psor]=Plur Person[psor]=1", 2),
        Suffix("I?nIz", then, "Number[psor]=Plur Person[psor]=2", 2),
        Suffix("lArI", after_third, "Number[psor]=Plur Person[psor]=3", 3),
    ]


_PAST = "Aspect=Perf Evident=Fh Tense=Past"
_AORIST = "Aspect=Hab Tense=Pres"
_THIRD = "Number=Sing Person=3"
_TENSES = [
    Suffix("DI", "short person", _PAST, 1),
    Suffix("mIş", "long person", "Evident=Nfh Tense=Past", 1.5),
    Suffix("mIş", END, f"Aspect=Imp {_THIRD} VerbForm=Part", 1.5),
    Suffix("I?yor", "long person", "Aspect=Prog Tense=Pres", 1),
    Suffix("mAktA", "long person", "Aspect=Prog Tense=Pres", 2),
    Suffix("y?AcAk", "long person", "Aspect=Imp Tense=Fut", 1.5),
    Suffix("y?AcAk", END, f"Aspect=Prosp {_THIRD} VerbForm=Part", 2),
    Suffix("mAlI", "long person", "Mood=Nec", 2),
    Suffix("sA", "short person", "Mood=Des", 2.5),
    Suffix("y?A", "optative", "Mood=Opt", 3),
    *(
        x._replace(features=f"Mood=Imp {x.features}")
        for x in _persons("_ - sIn _ y?In sInlAr", cost=3)
    ),
    Suffix("y?InIz", END, "Mood=Imp Number=Plur Person=2", 3),
    Suffix("sAnA", END, "Mood=Imp Number=Sing Person=2", 5),
    Suffix("sAnIzA", END, "Mood=Imp Number=Plur Person=2", 5),
    Suffix("y?An", "participle", "Tense=Pres VerbForm=Part", 1.5),
    Suffix("DIk", "possessed participle", "Aspect=Perf Tense=Past VerbForm=Part", 1.5),
    Suffix("y?AcAk", "possessed participle", "Aspect=Imp Tense=Fut VerbForm=Part", 2),
    Suffix("mA", "number", "VerbForm=Vnoun", 2),
    Suffix("y?Iş", "number", "VerbForm=Vnoun", 3.5),
    Suffix("mAk", "case", "VerbForm=Vnoun", 1.5),
    *(
        Suffix(shape, END, "VerbForm=Conv", 2)
        for shape in ("y?Ip", "y?ArAk", "y?IncA", "y?IncAyA", "DIkçA", "y?AlI", "y?AsIyA")
    ),
]
_COPULAS = [
    Suffix("y?DI", "short person", "Evident=Fh Tense=Past", 2.5, CLITIC),
    Suffix("y?mIş", "person", "Evident=Nfh Tense=Past", 3, CLITIC),
    Suffix("y?sA", "short person", "Mood=Cnd", 3, CLITIC),
    Suffix("y?ken", END, "VerbForm=Conv", 3, CLITIC),
    Suffix("DIr", END, "", 2, CLITIC),
    Suffix("DIrlAr", END, "Number=Plur", 3, CLITIC),
]
_LONG_PERSONS = "y?Im sIn - y?Iz sInIz lAr"
_VOICES = [
    Suffix("", "polarity"),
    Suffix("y?Abil", "positive", "Mood=Pot Polarity=Pos", 1.5),
    Suffix("y?A", "negation", "Mood=Pot", 1.5),
    Suffix("y?Iver", "positive", "Polarity=Pos", 4),
]
# By state, the suffixes that can come next. A root starts in the state of its part of speech.
GRAMMAR: dict[str, list[Suffix]] = {
    "NOUN": [Suffix("", "number", "POS=NOUN"), Suffix("", "derivation")],
    "ADJ": [
        Suffix("", "predicate", "POS=ADJ"),
        Suffix("", "number", "POS=NOUN", 1.5),
        Suffix("", "derivation"),
    ],
    "NUM": [
        Suffix("", END, "POS=NUM NumType=Card"),
        Suffix("", "number", "POS=NUM", 1),
        Suffix("I?ncI", "predicate", "POS=NUM NumType=Ord", 1),
        Suffix("ş?Ar", END, "POS=NUM NumType=Dist", 3),
        Suffix("", "derivation"),
    ],
    "PROPN": [Suffix("", "number", "POS=PROPN"), Suffix("", "derivation")],
    # As in `Üniversitesi'nde`, whose possessive stands before the apostrophe.
    "possessed name": [
        Suffix("", "n case", f"POS=PROPN {_THIRD} Number[psor]=Sing Person[psor]=3")
    ],
    "possessed noun": [Suffix("", "n case", f"POS=NOUN {_THIRD} Number[psor]=Sing Person[psor]=3")],
    "derivation": [
        Suffix("lIk", "NOUN", "", 5, DERIVATION),
        Suffix("CI", "NOUN", "", 5, DERIVATION),
        Suffix("lI", "ADJ", "", 4, DERIVATION),
        Suffix("sIz", "ADJ", "", 4, DERIVATION),
        Suffix("CA", END, "POS=ADV", 5, DERIVATION),
        *(Suffix(shape, "ADJ", "", 6, DERIVATION) for shape in ("sAl", "CIk")),
        *(Suffix(shape, "VERB", "", 6, DERIVATION) for shape in ("lA", "lAn", "lAş")),
    ],
    "number": [
        Suffix("", "possessive", _THIRD),
        Suffix("lAr", "possessive", "Number=Plur Person=3", 1),
        Suffix("lArI", "n case", "Number=Plur Person=3 Number[psor]=Plur Person[psor]=3", 3),
    ],
    "possessive": [Suffix("", "case"), *_possessives("case", "n case")],
    "case": _cases(""),
    "n case": _cases("n"),
    "relative": [Suffix("", "predicate"), Suffix("ki", "after ki", "", 1.5, CLITIC)],
    "after ki": [
        Suffix("", "predicate"),
        Suffix("", "n case", "", 2),
        Suffix("lAr", "case", "Number=Plur", 2),
    ],
    "predicate": [
        Suffix("", END),
        *_COPULAS,
        *_persons("y?Im sIn _ y?Iz sInIz _", "certainty", 4, CLITIC),
    ],
    "VERB": [Suffix("", "causative", "POS=VERB"), Suffix("y?IcI", "ADJ", "", 5, DERIVATION)],
    "ADV": [Suffix("", "predicate", "POS=ADV"), Suffix("ki", "after ki", "POS=ADJ", 3, CLITIC)],
    "causative": [
        Suffix("", "passive"),
        *(Suffix(shape, "causative", "Voice=Cau", 2.5) for shape in ("DIr", "t")),
        *(Suffix(shape, "causative", "Voice=Cau", 5) for shape in ("Ir", "Ar", "It")),
    ],
    "passive": [
        *_VOICES,
        *(Suffix(shape, "ability", "Voice=Pass", 1.5) for shape in ("Il", "I?n", "I?nIl")),
    ],
    "ability": _VOICES,
    "polarity": [Suffix("", "positive", "Polarity=Pos"), Suffix("", "negation")],
    "positive": [
        *_TENSES,
        *(Suffix(shape, "long person", _AORIST, 2) for shape in ("I?r", "Ar")),
    ],
    "negation": [
        Suffix("mA", "negative", "Polarity=Neg", 1),
        Suffix("mAz", "long person", f"Polarity=Neg {_AORIST}", 2),
        *(
            x._replace(features=f"Polarity=Neg {_AORIST} {x.features}")
            for x in _persons("mAm _ _ mAyIz _ _", cost=3)
        ),
        Suffix("mAdAn", END, "Polarity=Neg VerbForm=Conv", 2),
        Suffix("mAksIzIn", END, "Polarity=Neg VerbForm=Conv", 2),
    ],
    "negative": [*_TENSES, Suffix("yAbil", "positive", "Mood=Pot", 2)],
    "optative": [*_persons("yIm _ _ lIm _ _"), *_persons("_ sIn - _ sInIz lAr", "after person", 3)],
    "short person": _persons("m n - k nIz lAr", "after person"),
    "long person": [
        *_persons(_LONG_PERSONS, "certainty"),
        *(x._replace(features=f"{_THIRD} {x.features}") for x in _COPULAS),
        Suffix("lAr", "plural copula"),
        Suffix("CAsInA", END, "VerbForm=Conv", 3),
    ],
    "plural copula": [
        x._replace(then=END, features=f"{x.features} Number=Plur Person=3") for x in _COPULAS
    ],
    "person": _persons(_LONG_PERSONS),
    "after person": [Suffix("", END), *(x._replace(cost=4) for x in _COPULAS[:3])],
    "certainty": [Suffix("", END), Suffix("DIr", END, "", 3, CLITIC)],
    "participle": [Suffix("", "predicate"), Suffix("", "number", "", 2)],
    "possessed participle": [
        Suffix("", END, "", 1),
        *_possessives(END, END),
        Suffix("", "number", "", 0.5),
    ],
    # A word that has been cut from its host.
    "clitic": [
        Suffix("y?DI", "short person", f"POS=AUX {_PAST}"),
        *(x._replace(features=f"POS=AUX {x.features}") for x in _COPULAS[1:4]),
        *(
            Suffix(shape, END, f"POS=AUX Aspect=Perf Mood=Gen Number={number} Person=3 Tense=Pres")
            for shape, number in (("DIr", "Sing"), ("DIrlAr", "Plur"), ("lArDIr", "Plur"))
        ),
        *(
            x._replace(features=f"POS=AUX Tense=Pres {x.features}")
            for x in _persons("y?Im sIn _ y?Iz sInIz _", cost=2)
        ),
    ],
    END: [],
}
