"""Looks a German word up in a table of inflected forms."""

import gzip
import re
from bisect import bisect_right
from collections.abc import Iterable
from functools import cache
from itertools import islice, product

from .reading import MODELS, Inflections, Lexeme

# First a line for each set of bundles, then a blank line, then the forms in lower case and in
# order. After each form come its entries: how many letters to drop and what to add for the
# lemma, whether that has a capital, the number of its set of bundles, and its cost.
FORMS = MODELS / "de" / "forms.tsv.gz"
MAX_LETTERS = 80
_PAGE = 2048
_SHORTEST_HEAD, _SHORTEST_MODIFIER = 4, 3
_OTHER_CASE_COST, _NAME_COST = 2.0, 6.0
_TYPED = re.compile("(ae|oe|ue|ss|ß)")
_TYPED_UMLAUT = re.compile("[aouAOU][eE]")
_MEANT = {"ae": "ä", "oe": "ö", "ue": "ü", "ss": "ß", "ß": "ss"}
_MOST_SPELLINGS = 16
_GENDER_MARK = re.compile(r"(.{3,}?)(?:[:*_]i|/-?i|(?<=[a-zß])I)n(?:nen)?")
_NAME = Inflections([("PROPN", 0.0, ())])
_FEMININE = [
    Inflections(
        (f"NOUN|Case={x}|Gender=Fem|Number={number}", 0.0, ()) for x in ("Acc", "Dat", "Gen", "Nom")
    )
    for number in ("Sing", "Plur")
]


class _Table:
    """Searches the file's bytes. A dictionary would take ten times the time and the memory."""

    def __init__(self) -> None:
        head, _, self._rows = gzip.decompress(FORMS.read_bytes()).partition(b"\n\n")
        lines = head.decode().splitlines()
        self.inflections = [Inflections((x, 0.0, ()) for x in line.split()) for line in lines]
        rows = self._rows = b"\n" + self._rows
        self._starts = [rows.rfind(b"\n", 0, i + 1) for i in range(0, len(rows) - 1, _PAGE)]
        self._firsts = [rows[i : rows.find(b"\t", i) + 1] for i in self._starts]

    def entries(self, form: str) -> list[str]:
        key = f"\n{form}\t".encode()
        page = self._starts[max(bisect_right(self._firsts, key) - 1, 0)]
        if (start := self._rows.find(key, page, page + 2 * _PAGE)) < 0:
            return []
        start += len(key)
        return self._rows[start : self._rows.find(b"\n", start)].decode().split("\t")


_table = cache(_Table)


def _spellings(form: str) -> Iterable[str]:
    """The form, and then what it may stand for in ASCII, Swiss or older spelling."""
    if not (parts := _TYPED.split(form))[1:]:
        return parts
    choices = [(x, _MEANT[x]) if x in _MEANT else (x,) for x in parts]
    return map("".join, islice(product(*choices), _MOST_SPELLINGS))


def with_umlauts(word: str) -> str:
    """`für` for `fuer`, where the table has only that. Other words stay as they are."""
    if len(word) > MAX_LETTERS or not word.isascii() or not _TYPED_UMLAUT.search(word):
        return word
    found = next(filter(_table().entries, _spellings(form := word.lower())), form)
    if found == form or word[1:] not in (form[1:], form[1:].upper()):
        return word
    return found.upper() if word.isupper() else found.capitalize() if word[0].isupper() else found


def _listed(form: str, *, is_lower: bool) -> list[Lexeme]:
    """The readings that the table lists for a form.

    `form` is in lower case, and `is_lower` tells whether the word was.
    """
    table, found = _table(), []
    for spelling in _spellings(form):
        for entry in table.entries(spelling):
            dropped, added, capital, bundles, cost = entry.split(",")
            lemma = spelling[: len(spelling) - int(dropped)] + added
            lemma = lemma[0].upper() + lemma[1:] if capital else lemma
            own = int(cost) + (spelling != form) + _OTHER_CASE_COST * (bool(capital) == is_lower)
            found.append((lemma, own, table.inflections[int(bundles)]))
    return found


def _compound(word: str) -> list[Lexeme]:
    """An unknown word inflects as its longest known end does."""
    form, is_lower = word.lower(), word.islower()
    for start in range(_SHORTEST_MODIFIER, len(word) - _SHORTEST_HEAD + 1):
        heads = _listed(form[start:], is_lower=is_lower)
        if heads := [x for x in heads if x[2].options[0][0].startswith(("NOUN", "ADJ", "VERB"))]:
            name = (word, heads[0][1] + _NAME_COST, _NAME)
            return [(_joined(word[:start], x), cost, own) for x, cost, own in heads] + [
                name
            ] * word[0].isupper()
    return []


def _joined(modifier: str, head: str) -> str:
    if modifier.endswith("-"):
        return modifier + head
    whole = (modifier + head).lower()
    return whole.capitalize() if head[0].isupper() else whole


def german_lexemes(word: str) -> list[Lexeme]:
    """The lemmas that a normalised word can have."""
    if not 0 < len(word) <= MAX_LETTERS or len(word) != len(form := word.lower()):
        return []
    if form.endswith(("in", "innen")) and _GENDER_MARK.fullmatch(word):
        return [(word.removesuffix("nen"), 0.0, _FEMININE[word.endswith("nen")])]
    return _listed(form, is_lower=word == form) or _compound(word)
