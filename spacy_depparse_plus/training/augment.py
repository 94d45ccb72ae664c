"""Rewrites training sentences the way people type, and keeps their trees right."""

import re
from collections.abc import Callable, Collection
from itertools import cycle
from random import Random

from ..corpus.conllu import FORM, HEAD, ID, MISC, UPOS, Row, Sentence
from ..lang.spelling import ascii_letters, lower, normalise, upper
from .decorations import decorated

# The share of paragraphs that get each change.
_NO_STOP, _NO_STOPS, _LOWER, _UPPER, _SPACED, _QUOTES = 0.3, 0.03, 0.04, 0.02, 0.03, 0.3
_ASCII, _OTHER_SHARP_S = 0.12, 0.06
_OLD_SHARP_S = re.compile(r"(?<=[aeiouäöü])ss(?![aeiouäöüy])")


def augment(
    paragraph: list[Sentence], lang: str, deprels: Collection[str], random: Random
) -> list[Sentence]:
    paragraph = [decorated(sentence, lang, deprels, random) for sentence in paragraph]
    if random.random() < _ASCII:
        paragraph = _rewritten(paragraph, FORM, lambda form: ascii_letters(form, lang))
    elif lang == "de" and random.random() < _OTHER_SHARP_S:
        paragraph = _rewritten(paragraph, FORM, random.choice([_swiss, _old]))
    if random.random() < _NO_STOPS:
        paragraph = [without_stop(sentence) for sentence in paragraph]
    elif random.random() < _NO_STOP:
        paragraph = [*paragraph[:-1], without_stop(paragraph[-1])]
    if random.random() < _LOWER:
        paragraph = _rewritten(paragraph, FORM, lambda form: lower(form, lang))
    elif random.random() < _UPPER:
        paragraph = _rewritten(paragraph, FORM, lambda form: upper(form, lang))
    if random.random() < _QUOTES:
        # Styles that normalising leaves apart, or that the tokenizer cuts differently.
        quotes = cycle(random.choice([["'"], ["``", "''"]]))
        paragraph = _rewritten(
            paragraph, FORM, lambda x: next(quotes) if normalise(x) == '"' else x
        )
    if random.random() < _SPACED:
        paragraph = _rewritten(paragraph, MISC, lambda misc: misc.replace("SpaceAfter=No", "_"))
    return paragraph


def _swiss(form: str) -> str:
    return form.replace("ß", "ss")


def _old(form: str) -> str:
    """As before the reform of 1996: `daß`, `mußte`."""
    return _OLD_SHARP_S.sub("ß", form)


def without_stop(sentence: Sentence) -> Sentence:
    *rows, last = sentence.rows
    is_leaf = all(row[HEAD] != last[ID] for row in rows)
    if rows and last[FORM] in (".", "!", "?") and is_leaf and sentence.tokens()[-1][0] is last:
        return sentence._replace(rows=rows)
    return sentence


def with_whole_compounds(sentence: Sentence) -> Sentence:
    """Join `E`, `-`, `Mail` into one word, where a single arc leaves them."""
    rows, i = sentence.rows, 1
    while i < len(rows) - 1:
        left, hyphen, right = group = rows[i - 1 : i + 2]
        ids = [row[ID] for row in group]
        outward = [row for row in group if row[HEAD] not in ids]
        glued = all("SpaceAfter=No" in row[MISC] for row in (left, hyphen))
        if hyphen[FORM] != "-" or not glued or len(outward) != 1 or right[UPOS] == "PUNCT":
            i += 1
        elif not all(map(str.isdigit, ids)) or any("." in row[ID] for row in rows):
            break
        else:
            form = "".join(row[FORM] for row in group)
            whole = [ids[0], form, *right[2:HEAD], *outward[0][HEAD:MISC], right[MISC]]
            rows = [
                _renumbered(row, int(ids[0])) for row in (*rows[: i - 1], whole, *rows[i + 2 :])
            ]
    return sentence._replace(rows=rows)


def _renumbered(row: Row, joined: int) -> Row:
    """After the two words that follow word `joined` became part of it."""

    def moved(number: str) -> str:
        return str(max(int(number) - 2, min(int(number), joined))) if number != "_" else number

    row = list(row)
    row[ID], row[HEAD] = "-".join(map(moved, row[ID].split("-"))), moved(row[HEAD])
    return row


def _rewritten(
    paragraph: list[Sentence], column: int, change: Callable[[str], str]
) -> list[Sentence]:
    return [
        sentence._replace(
            rows=[[*row[:column], change(row[column]), *row[column + 1 :]] for row in sentence.rows]
        )
        for sentence in paragraph
    ]
