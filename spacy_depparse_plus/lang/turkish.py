"""Tells a Turkish verb's own tense from a copula, which is spelled the same."""

import re
from collections.abc import Iterable

from .spelling import fold

_VERBAL_NOUN = re.compile(r"\b(\w{2,}?)m(?:ak|ek|aya|eye|ası|esi)")
_TENSE = re.compile(r"[dt][ıiuü](?!r)|m[ıiuü]ş|s[ae]")


def verb_stems(lines: Iterable[str]) -> set[str]:
    """The stems that a text has in a verbal noun, as `git` in `gitmek`."""
    stems = {stem for line in lines for stem in _VERBAL_NOUN.findall(fold(line, "tr"))}
    return stems - {"var"}  # far more often "there is" than "arrive"


def is_plain_verb(host: str, ending: str, stems: set[str]) -> bool:
    """True for `git` and `miş`, which are one word, unlike `gidiyor` and `muş`."""
    return fold(host, "tr") in stems and _TENSE.match(fold(ending, "tr")) is not None
