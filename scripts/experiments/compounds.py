"""Scores the compound splitter on Wikidata's list of words and their parts."""

from collections.abc import Iterator
from pathlib import Path

from spacy_depparse_plus.corpus.text import read_lines
from spacy_depparse_plus.lang.compounds import compound_parts

_LINKS_AND_AFFIXES = frozenset(
    "e en ens er es n ns s "
    "ab an auf aus be bei ein ent ge miss mit nach um un ur ver vor zu".split()
)
_NOUN_LIKE_SUFFIXES = frozenset("chen heit keit lein ling schaft tum ung ismus".split())


def read_compounds(path: Path) -> Iterator[tuple[str, list[str]]]:
    """The entries that are noun compounds, split whole, with their lexemes in order.

    That drops derivations (`Aachen`, `er`), particles (`ab`, `Art`), phrases, and entries
    with a part missing or out of order.
    """
    for line in read_lines(path):
        word, *given = line.rstrip("\n").split("\t")
        parts = [part for part in given if part.lower() not in _LINKS_AND_AFFIXES]
        if len(parts) < 2 or parts[-1] != given[-1] or not word.replace("-", "").isalpha():
            continue
        head = parts[-1].lower()
        is_noun = word[0].isupper() and parts[-1][0].isupper() and head not in _NOUN_LIKE_SUFFIXES
        if is_noun and word.lower().endswith(head) and word[0].lower() == parts[0][0].lower():
            yield word, parts


def score_splitter(entries: list[tuple[str, list[str]]]) -> dict[str, float]:
    """Score the compound splitter against a list.

    In percent. The list often leaves a part whole that is a compound itself, and a finer
    split of such a part counts as right.
    """
    split = head = whole = 0
    for word, parts in entries:
        found = [part.lower() for part in compound_parts(word)]
        finer = [piece.lower() for part in parts for piece in compound_parts(part)]
        split += len(found) > 1
        head += len(found) > 1 and found[-1] in (parts[-1].lower(), finer[-1])
        whole += found in ([part.lower() for part in parts], finer)
    shares = {"split": split, "right head": head, "all lemmas right": whole}
    return {name: 100 * count / len(entries) for name, count in shares.items()}
