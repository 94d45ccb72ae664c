"""Cuts raw paragraphs into sentences, by counting what stands before and after their stops."""

import re
from collections import Counter
from collections.abc import Iterable

from ..lang.spelling import lower

_WORD = re.compile(r"([^\W\d_]+)(\.?)")
_INNER_WORD = re.compile(r"(?<=[a-zçğıöşüäß,] )[^\W\d_]+")
# A word, its stop with any closing marks, and the first word after the space and opening marks.
_END = re.compile(
    r"""(?<![^\s.!?])([^\s.!?]*)([.!?]+)["'“”«»‘’‹›)]*( +)(?=["'„“«»‚‘‹›(]*([^\W_]+|§))"""
)
_UNSURE_END = re.compile(r"[?!] [a-zäöüçşı]")
_ORDINAL = re.compile(r"\d{1,3}|[IVXLC]+")
_LEAST_COUNT, _STOP_SHARE, _LONGEST_ABBREVIATION = 5, 0.9, 5


class Counts:
    """What counting a text tells about its stops.

    abbreviations: short words that nearly always have a stop, and seldom end a line
    """

    def __init__(self, lines: Iterable[str], lang: str) -> None:
        self._lang = lang
        self._inner: Counter[str] = Counter()
        seen: Counter[tuple[str, str]] = Counter()
        last: Counter[str] = Counter()
        for line in lines:
            seen.update(words := _WORD.findall(line))
            last.update(word for word, _ in words[-1:])
            self._inner.update(_INNER_WORD.findall(line))
        self.abbreviations = {
            word
            for (word, stop), count in seen.items()
            if stop and count >= _LEAST_COUNT and len(word) <= _LONGEST_ABBREVIATION
            if count >= _STOP_SHARE * (count + seen[word, ""]) and 4 * last[word] < count
        }

    def is_lower_inside(self, word: str) -> bool:
        """Whether a capital on the word shows that it starts a sentence."""
        return self._inner[lower(word, self._lang)] > 8 * self._inner[word] + 2

    def sentences(self, paragraph: str) -> list[str]:
        found, start = [], 0
        for end in _END.finditer(paragraph):
            word, stop, _, following = end.groups()
            word = word.lstrip("(„“\"'")
            is_doubtful = stop == "." and (
                len(word) < 2 or word in self.abbreviations or _ORDINAL.fullmatch(word)
            )
            if following[0].isupper():
                is_end = not is_doubtful or self.is_lower_inside(following)
            else:  # a number or a section's sign
                is_end = not (following[0].islower() or is_doubtful) and self._inner[word] > 1
            if is_end:
                found.append(paragraph[start : end.start(3)])
                start = end.end()
        return [*found, paragraph[start:]]

    def is_whole(self, sentence: str) -> bool:
        """False for what may be part of a sentence, as up to an abbreviation, or may be two."""
        *before, last = sentence.split()[-2:]
        is_ordinal = _ORDINAL.fullmatch(last[:-1]) and not (before and before[0][0].isupper())
        is_initial = len(last) < 3 and not last[0].isdigit()
        is_cut = bool(is_ordinal) or is_initial or last[:-1].lstrip("(") in self.abbreviations
        # In old drama and in chat, a sentence may go on in lower case or may not.
        is_cut |= _UNSURE_END.search(sentence) is not None
        return last[-1] in ".!?\"'“”«»)" and not is_cut and not sentence[0].islower()
