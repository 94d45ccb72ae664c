"""Lays sentences out as people write documents, and notes where each of them starts."""

import re
import textwrap
from collections.abc import Callable, Sequence
from random import Random

from ..lang.spelling import ascii_letters, lower, upper
from .decorations import BULLETS, EMOJI
from .phrases import PHRASES

# Stands before each sentence, until `starts_of` takes it out.
START = "\x01"
_NUMBERINGS = ["{}.", "{}.", "{})", "({})", "{}-"]
_SHORT, _LONGEST_HEADING = 110, 70
_GLUED_MARK = re.compile(rf"""(?<=[^\s{START}])(\.(?=["”“)]? {START}|$)|[!?,:;"”)])""")
_CUT = re.compile(r"\w{2,4}?[^aeıioöuüäy\W]+(?=[aeıioöuüä]\w{2})")
_LAST_STOP = re.compile(r"[.!?]+$")


def starts_of(page: str) -> tuple[str, list[int]]:
    """The page's text, and the offsets of its sentences."""
    places = [found.start() - i for i, found in enumerate(re.finditer(START, page))]
    return page.replace(START, ""), places


def wrapped(text: str, width: int, first: str = "", later: str = "") -> str:
    """A text in wrapped lines.

    `first` and `later` are the indents.
    """
    options = {"break_long_words": False, "break_on_hyphens": False}
    return textwrap.fill(text, width, initial_indent=first, subsequent_indent=later, **options)  # type: ignore[arg-type]


def broken_lines(sentences: Sequence[str], random: Random) -> str:
    """A treebank's paragraph with line breaks, and with no other change."""
    width, lines = random.randint(35, 100), [""]
    for sentence in sentences:
        if sentence[0] in BULLETS or not _LAST_STOP.search(sentence):
            lines += [sentence, ""]
        else:
            lines[-1] += f" {sentence}"
    return "\n".join(wrapped(line.strip(), width) for line in lines if line) or " ".join(sentences)


class Pages:
    """Lays sentences out as random pages.

    sources: lists of sentences, of which each page takes one
    abbreviations: with their stop, beside those in `phrases.py`
    """

    def __init__(
        self, sources: list[list[str]], abbreviations: list[str], lang: str, random: Random
    ) -> None:
        self._sources, self._abbreviations = sources, abbreviations
        self._weights = [len(source) ** 0.5 for source in sources]
        self._lang, self._random, self._phrases = lang, random, PHRASES.get(lang)
        self._source, self._width = sources[0], 0

    def page(self) -> str:
        random = self._random
        [self._source] = random.choices(self._sources, self._weights)
        self._width = random.choice([random.randint(28, 100), random.randint(55, 85), 10**6])
        kinds: dict[Callable[[], str], float] = {self._prose: 4, self._section: 3, self._list: 2.5}
        kinds |= {self._lines: 0.7, self._chat: 3}
        kinds |= {self._dialogue: 2.5, self._letter: 0.7} if self._phrases else {}
        blocks = [
            kind()
            for kind in random.choices(list(kinds), list(kinds.values()), k=random.randint(1, 3))
        ]
        page = random.choice(["\n", "\n", "\n\n"]).join(blocks)
        return self._retyped(page)

    def _retyped(self, text: str) -> str:
        """Now and then without the language's own letters, or with spaces around its marks."""
        if self._now(0.05):
            text = _GLUED_MARK.sub(r" \1", text)
        return ascii_letters(text, self._lang) if self._now(0.05) else text

    def paragraph(self, treebank: list[str]) -> str:
        """Five sentences on one line, of which some may lack their stop.

        A treebank's text shows its conventions, but is too small to show many such gaps.
        """
        random, sentences = self._random, []
        for _ in range(5):
            if treebank and self._now(0.3):
                sentences.append(random.choice(treebank))
            else:
                [self._source] = random.choices(self._sources, self._weights)
                bare = self._now(0.15) and self._bare(_SHORT) + "," * self._now(0.12)
                sentences.append(bare or self._sentence())
        return self._retyped(" ".join(START + sentence for sentence in sentences))

    def _now(self, share: float) -> bool:
        return self._random.random() < share

    def _phrase(self, kind: str) -> str:
        return self._random.choice(getattr(self._phrases, kind).split("|")).format(self._name())

    def _name(self) -> str:
        words = self._random.choice(self._source).split()
        return self._random.choice(
            [x for x in words[1:] if x.istitle() and x.isalpha()] or ["Maria"]
        )

    def _sentence(self, longest: int = 400) -> str:
        for _ in range(20):
            if len(sentence := self._random.choice(self._source)) <= longest:
                break
        if self._phrases and self._now(0.1):
            sentence = self._with_abbreviation(sentence.split(" "))
        words = sentence.split(" ")
        if words[1:] and words[-1][:-1].istitle() and words[-1][-1] == "." and self._now(0.1):
            number = self._random.choice(
                [self._random.randint(1, 12), self._random.randint(1, 120)]
            )
            sentence = f"{sentence[:-1]} {number}."
        return sentence

    def _with_abbreviation(self, words: list[str]) -> str:
        at = self._random.randrange(len(words))
        word = words[at]
        if not at:
            added = self._title() if self._now(0.4) else self._reference()
            words[0] = f"{upper(added[0], self._lang)}{added[1:]} {lower(word, self._lang)}"
        elif at == len(words) - 1 and self._lang == "de" and word[:-1].islower():
            words[at] = f"{word[:-1]} {self._phrase('enders')}"
        elif words[at - 1][-1:].isalpha():
            words[at] = f"{self._abbreviation(words[at - 1], word)} {word}"
        return " ".join(words)

    def _abbreviation(self, before: str, after: str) -> str:
        """One that can stand between these words, with any name or number that it needs."""
        if self._now(0.25):
            return self._reference()
        if self._now(0.3):
            return self._random.choice(self._abbreviations)
        if self._now(0.15):  # any word can be a name
            return f"{self._phrase('titles')} {after.strip('.!?').title()}"
        if after[:1].isupper():
            return self._phrase(self._random.choice(["titles", "modifiers"]))
        if before[0].isupper() and self._now(0.6):
            second = f" {self._name()} {self._phrase('after_names')}" * self._now(0.4)
            return self._phrase("after_names") + second
        return self._phrase(self._random.choice(["enders", "modifiers"]))

    def _title(self) -> str:
        return f"{self._phrase('titles')} {self._name()}"

    def _reference(self) -> str:
        """An abbreviation and a number. Some are made up, from a word cut before a vowel."""
        number, cut = (
            self._random.randint(1, self._random.choice([9, 300])),
            _CUT.match(self._name()),
        )
        known = not cut or self._now(0.8)
        return f"{self._phrase('references') if known else f'{cut[0]}.'} {number}"  # type: ignore[index]

    def _bare(self, longest: int) -> str:
        """A sentence without its stop, or a few of its words."""
        text = _LAST_STOP.sub("", self._sentence(longest)) or "A"
        if self._now(0.6) and len(text) <= longest:
            return text
        words = [word for word in text.split() if word.isalpha()] or ["A"]
        ends = [
            i
            for i, word in enumerate(words)
            if word[0].isupper() or (self._lang != "de" and len(word) > 4)
        ]
        end = self._random.choice(ends[1:] or [len(words) - 1]) + 1
        text = " ".join(words[max(end - self._random.choice([1, 1, 2, 2, 3, 4]), 0) : end])
        return upper(text[0], self._lang) + text[1:]

    def _run(self, most: int) -> str:
        sentences = [self._sentence() for _ in range(self._random.randint(1, most))]
        sentences = [f"({x})" if self._now(0.025) and x[-1] in ".!?" else x for x in sentences]
        gap = "" if self._now(0.04) else " "
        return gap.join(START + x for x in sentences)

    def _prose(self) -> str:
        return wrapped(self._run(5), self._width, "   " * self._now(0.1))

    def _section(self) -> str:
        random, heading = self._random, self._bare(min(_LONGEST_HEADING, self._width - 8))
        first, second = random.randint(1, 9), random.randint(1, 12)
        marks = [
            "# ",
            "## ",
            "### ",
            f"{first}. ",
            f"{first}.{second} ",
            f"{first}.{second}. ",
            f"{first} ",
        ]
        if self._phrases:
            marks.append(f"{self._phrase('sections')} {second} ")
            if self._now(0.08):
                heading = self._dateline()
        heading = random.choice(
            [heading] * 8
            + [upper(heading, self._lang), f"**{heading}**", f"{heading}:", heading.title()]
        )
        return f"{START}{random.choice(marks) * self._now(0.35)}{heading}\n{self._prose()}"

    def _dateline(self) -> str:
        day, month, year = (self._random.randint(*x) for x in ((1, 28), (1, 12), (1950, 2030)))
        dates = [
            f"{day}{'.' * (self._lang == 'de')} {self._phrase('months')} {year}",
            f"{day:02}.{month:02}.{year}",
        ]
        return f"{self._name()}, " * self._now(0.6) + self._random.choice(dates)

    def _list(self) -> str:
        random = self._random
        mark, indent = (
            random.choice([*BULLETS, *_NUMBERINGS, "{letter})", "- [ ]"]),
            "  " * self._now(0.2),
        )
        has_stops, is_lower = self._now(0.35), self._now(0.12)
        lines = [f"{START}{self._bare(_SHORT)}:"] if self._now(0.3) else []
        for number in range(1, random.randint(3, 6)):
            item = self._sentence(200) if has_stops else self._bare(_SHORT)
            item = lower(item[0], self._lang) + item[1:] if is_lower else item
            item += f" {self._run(1)}" if has_stops and self._now(0.15) else ""
            item = f"{START}{mark.format(number, letter='abcdef'[number - 1])} {item}"
            lines.append(wrapped(item, self._width, indent, indent + "  " * self._now(0.7)))
        return "\n".join(lines)

    def _lines(self) -> str:
        """A sentence on each line, or the bare items of a list."""
        make = self._sentence if self._now(0.6) else lambda: self._bare(35)
        return "\n".join(START + make() for _ in range(self._random.randint(2, 5)))

    def _chat(self) -> str:
        random, is_lower, messages = self._random, self._now(0.5), []
        for _ in range(random.randint(2, 4)):
            text = self._sentence(_SHORT)
            bare, emoji = (
                _LAST_STOP.sub("", text),
                "".join(random.choices(EMOJI, k=1 if self._now(0.8) else 2)),
            )
            ends = [
                f"{bare}!",
                f"{bare}!!!",
                f"{bare}?!",
                f"{bare}...",
                f"{bare}??",
                f"{text} {emoji}",
            ]
            text = f"{bare}?" if self._now(0.1) else text
            text = random.choice([text] * 6 + [f"{bare} {emoji}"] * 3 + ends)
            messages.append(START + (lower(text, self._lang) if is_lower else text))
        return random.choice("   \n").join(messages)

    def _dialogue(self) -> str:
        random, turns = self._random, []
        (opening, closing), has_dashes = tuple(self._phrase("quotes")), self._now(0.12)
        for _ in range(random.randint(2, 4)):
            speech = self._sentence(_SHORT)
            if has_dashes:
                turns.append(f"{START}{'–' if opening == '„' else '-'} {speech}")
            elif self._now(0.25) or speech[-1] not in ".!?" or speech[0] in '"„“»«':
                turns.append(START + speech)
            elif self._now(0.3):
                speech = (
                    speech.removesuffix(".")
                    if self._now(0.9 if self._lang == "de" else 0.5)
                    else speech
                )
                turns.append(f"{START}{opening}{speech}{closing}{self._phrase('tags')}")
            else:
                speech += f" {START}{self._sentence(_SHORT)}" * self._now(0.1)
                turns.append(
                    f"{START}{self._phrase('leads') * self._now(0.3)}{opening}{speech}{closing}"
                )
        if has_dashes or self._now(0.35):
            return "\n".join(wrapped(turn, self._width) for turn in turns)
        return wrapped(" ".join(turns), self._width)

    def _letter(self) -> str:
        greeting, body = self._phrase("greetings"), self._prose().strip()
        if greeting.endswith(",") and self._lang == "de":
            body = body[:2].lower() + body[2:]
        lines = [
            greeting,
            body[1:],
            self._phrase("closings"),
            " ".join(self._name() for _ in "12"[: self._random.randint(1, 2)]),
        ]
        lines += [self._bare(30), f"Tel. 0{self._random.randint(10**7, 10**9)}"] * self._now(0.3)
        return "\n".join(START + line for line in lines)
