"""The rules of Universal Dependencies that its validator checks on a tree."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from ..trees.arrays import Bools, Ints
from ..trees.repair import crossing
from .clauses import UNIVERSAL, universal

UPOS = "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X".split()
# The rules know a word by its class: its part of speech, none, or one of two special cases.
UNTAGGED, NEGATION, NO_COPULA = range(len(UPOS), len(UPOS) + 3)
# By language, the lemmas that the validator accepts for an AUX, and for a copula.
AUXILIARIES = {
    "de": frozenset("dürfen haben können mögen müssen sein sollen tun werden wollen".split()),
    "tr": frozenset("bil bulun değil dur i mi null ol y".split()),
}
_COPULAS = {"de": frozenset(["sein"]), "tr": AUXILIARIES["tr"]}

_ONLY = {
    "det": "DET PRON",
    "nummod": "NUM NOUN SYM",
    "advmod": "ADV ADJ CCONJ DET PART SYM",
    "expl": "PRON DET PART",
    "aux": "AUX",
    "cop": "AUX PRON DET SYM",
    "punct": "PUNCT",
    "goeswith": "",  # it asks more of its words than a tree can give
}
_NEVER = {
    "case": "PROPN ADJ PRON DET NUM AUX",
    "mark": "NOUN PROPN ADJ PRON DET NUM AUX INTJ",
    "cc": "NOUN PROPN ADJ PRON DET NUM VERB AUX INTJ",
    "fixed": "PROPN",
}
_ANYWHERE = "goeswith reparandum conj punct"
# The only dependents that a function word may have, besides a negation.
_DEPENDENTS = {
    **dict.fromkeys(["case", "mark", "clf"], f"{_ANYWHERE} fixed cc advmod obl"),
    **dict.fromkeys(["aux", "cop"], f"{_ANYWHERE} fixed cc"),
    "det": f"{_ANYWHERE} fixed cc advmod obl det case clf flat compound discourse parataxis",
    "cc": f"{_ANYWHERE} fixed",
    "fixed": _ANYWHERE,
    "goeswith": "",
    "punct": "punct",
}
_RIGHTWARD = "conj fixed flat goeswith appos"
# A nominal with one of these labels is no predicate, unless it has a subject or a copula.
_ARGUMENTS = "nsubj obj iobj obl vocative dislocated expl nmod"
# All labels that the rules tell apart.
_NUMBERS = {
    x: i for i, x in enumerate([*sorted(UNIVERSAL - {"root"}), "nsubj:outer", "csubj:outer"])
}


def word_class(upos: str, feats: str, lemma: str, lang: str) -> int:
    if upos in ("PART", "ADV") and "Polarity=Neg" in feats:
        return NEGATION
    if upos == "AUX" and lemma and lemma not in _COPULAS.get(lang, [lemma]):
        return NO_COPULA
    return UPOS.index(upos) if upos in UPOS else UNTAGGED


class Rules:
    """The rules as tables over a list of labels. The root's label is the one after the last.

    fits: (classes, labels), whether a word of a class may have a label
    """

    def __init__(self, deprels: Sequence[str]) -> None:
        self.root = len(deprels)
        labels = [*map(universal, deprels), "root"]

        def among(names: str) -> Bools:
            return np.isin(labels, names.split())

        def may_have(upos: str, label: str) -> bool:
            if upos == "PUNCT":
                return label in ("punct", "root")
            return (
                upos in _ONLY.get(label, upos).split() and upos not in _NEVER.get(label, "").split()
            )

        rows = {upos: np.array([may_have(upos, label) for label in labels]) for upos in UPOS}
        special = ~among("goeswith"), rows["PART"], rows["AUX"] & ~among("cop")
        self.fits = np.array([*rows.values(), *special])
        self._may_head = np.array([among(_DEPENDENTS.get(x, " ".join(labels))) for x in labels])
        self._rightward, self._argument = among(_RIGHTWARD), among(_ARGUMENTS)
        self._punct, self._advmod, self._obl = among("punct"), among("advmod"), among("obl")
        self._clausal, self._fixed = among("cop nsubj csubj"), among("fixed")
        self._nominal = np.isin(
            range(len(self.fits)), [UPOS.index(x) for x in ("NOUN", "PROPN", "PRON")]
        )
        # An outer subject is UD's own way to give a predicate a second one.
        is_inner = np.array([not x.endswith(":outer") for x in (*deprels, "root")])
        # 1 for a subject and 2 for an object, of which a head has one each.
        self._role = (among("nsubj csubj") & is_inner) + 2 * among("obj")

    def faults(self, heads: Ints, labels: Ints, classes: Ints) -> tuple[Bools, Bools]:
        """Which words' arcs break a rule, and for which of them the head's label is to blame too.

        heads, labels, classes: (words,), of any number of sentences
        """
        words, above, role = np.arange(len(heads)), labels[heads], self._role[labels]
        shared = ~self._may_head[above, labels]
        if np.count_nonzero(shared):
            shared &= ~(self._advmod[labels] & (classes == NEGATION)) | self._punct[above]
        modifies = self._obl[labels] & self._argument[above] & self._nominal[classes[heads]]
        if np.count_nonzero(modifies):
            shared |= modifies & (np.bincount(heads, self._clausal[labels])[heads] == 0)
        place = 3 * heads + role
        found = shared | ~self.fits[classes, labels] | (np.bincount(place)[place] > 1) & (role > 0)
        found |= self._rightward[labels] & (heads > words)
        found |= self._fixed[labels] & (classes[heads] == UPOS.index("PROPN"))
        marks = self._punct[labels].nonzero()[0]
        found[marks] |= crossing(heads, marks)
        return found, shared


def find_faults(
    words: Sequence[tuple[str, str, str]], heads: Ints, deprels: Sequence[str], lang: str
) -> Bools:
    """Which words' arcs break a rule. `words` has the UPOS, features and lemma of each."""
    classes = {word: word_class(*word, lang) for word in set(words)}
    numbers = {
        x: _NUMBERS.get(x, _NUMBERS.get(universal(x), _NUMBERS["dep"])) for x in set(deprels)
    }
    labels = np.array(list(map(numbers.get, deprels)))
    labels[heads == np.arange(len(heads))] = len(_NUMBERS)
    return _general_rules().faults(heads, labels, np.array(list(map(classes.get, words))))[0]


@cache
def _general_rules() -> Rules:
    return Rules(list(_NUMBERS))
