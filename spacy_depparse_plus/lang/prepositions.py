"""Prepositional phrases in UD, where the noun carries the arc and the preposition hangs below."""

from collections.abc import Sequence

import numpy as np

from ..trees.arrays import Ints
from .clauses import NO_CLAUSE

NOUNS = ("NOUN", "PROPN")
NOMINAL = (*NOUNS, "PRON", "NUM")
VERBS = ("VERB", "AUX")


def find_phrases(heads: Ints, deprels: Sequence[str], upos: Sequence[str]) -> tuple[Ints, Ints]:
    """The objects, ascending, and their prepositions: the last, where there are two."""
    found = {
        int(heads[word]): word
        for word, deprel in enumerate(deprels)
        if deprel == "case" and upos[word] in ("ADP", "")
    }
    objects = sorted(x for x in found if deprels[x].startswith(("obl", "nmod")) and heads[x] != x)
    return np.array(objects, np.int64), np.array([found[x] for x in objects], np.int64)


def label_under(deprel: str, head_upos: str, is_predicate: bool) -> str:
    """The label of a phrase under a new head. A subtype stays if its label does.

    is_predicate: the head has a copula, and the phrase stands before it
    """
    wanted = "nmod" if head_upos in (*NOMINAL, "X", "SYM", "DET") and not is_predicate else "obl"
    return deprel if deprel.startswith(wanted) else wanted


def field_candidates(
    preposition: int,
    words: Sequence[int],
    upos: Sequence[str],
    fields: Sequence[str],
    owners: Sequence[int],
) -> list[int]:
    """Those of `words` that the rules of de Kok et al. (2017) allow as a phrase's head.

    They are the predicate of its clause, and the nouns before it in its field. A phrase in
    the VF or NF that follows no noun may have been moved there from a noun in the MF.
    """
    clause, field = owners[preposition], fields[preposition]
    if field not in ("VF", "MF", "NF"):
        return []
    displaced = field != "MF" and not (
        preposition - 1 in words and upos[preposition - 1] in NOMINAL
    )

    def allowed(word: int) -> bool:
        if owners[word] != clause or upos[word] not in NOUNS:
            return False
        return (fields[word] == field and word < preposition) or (
            displaced and fields[word] == "MF"
        )

    return [word for word in words if word == clause != NO_CLAUSE or allowed(word)]
