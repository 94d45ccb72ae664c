"""Adds to a training sentence what edited prose lacks: emoji, markup, bullets and gender forms."""

import re
from collections.abc import Collection
from random import Random

from ..corpus.conllu import Sentence
from .draft import Draft, Token, Word

EMOJI = [*"😀😂😊😍😉😢😡🙈🙏👍👎🎉🔥❤✨🤔😎🥰😅💪☀🚀", ":)", ":-)", ";)", ":(", ":D", "<3"]
BULLETS = [*"--*•–·+"]
_EMPHASIS = ["**", "**", "*", "_", "`", "__"]
_PERSON = re.compile(r"[A-ZÄÖÜ]\w{2,}(er|ent|ant|ist|or|eur)(n|en)?")
_NO_PERSON = re.compile(r"(?i).*(meter|kinder|männer|länder|häuser|wörter|bücher|bilder|ämter)n?")
_GENDER_MARKS = [":innen", ":innen", "*innen", "_innen", "Innen", "/-innen"]


def decorated(sentence: Sentence, lang: str, deprels: Collection[str], random: Random) -> Sentence:
    """The sentence, now and then with additions. They use only the treebank's own `deprels`."""
    shares = {_emoji: 0.03, _number: 0.008} if "discourse" in deprels else {}
    shares |= {_emphasis: 0.025, _hashtag: 0.008, _bullet: 0.012} if "punct" in deprels else {}
    shares |= {_gender_form: 0.1} if lang == "de" else {}
    if not (changes := [change for change, share in shares.items() if random.random() < share]):
        return sentence
    draft = Draft(sentence)
    if draft.root:
        for change in changes:
            change(draft, random)
    return draft.sentence(*sentence.comments)


def _mark(draft: Draft, form: str, head: Word | None, upos: str, deprel: str) -> Word:
    """A new word. It has STTS's tag for other punctuation, if the sentence has that tag set."""
    is_stts = any(word.xpos in ("$.", "$,", "NN") for word in draft.words)
    xpos = {"PUNCT": "$(", "NUM": "CARD"}.get(upos, "XY") if is_stts else "_"
    return Word(form, form, upos, xpos, "NumType=Card" if upos == "NUM" else "_", head, deprel)


def _emoji(draft: Draft, random: Random) -> None:
    last = draft.tokens[-1].words[0]
    if last.form == "." and last.head and not draft.children(last) and random.random() < 0.7:
        draft.tokens.pop()
    draft.tokens[-1].spaced = True
    at = 0 if random.random() < 0.2 else len(draft.tokens)
    for form in random.choices(EMOJI, k=random.choice([1, 1, 1, 2, 3])):
        draft.tokens.insert(at, Token([_mark(draft, form, draft.root, "SYM", "discourse")]))


def _emphasis(draft: Draft, random: Random) -> None:
    """Around a word and what it heads just before it."""
    if not (heads := [x for x in draft.words if x.upos in ("NOUN", "PROPN", "ADJ", "DET", "ADV")]):
        return
    head, marks = random.choice(heads), random.choice(_EMPHASIS)
    first = last = draft.place(head)
    while first and draft.tokens[first - 1].words[0].head is head and random.random() < 0.6:
        first -= 1
    opening, closing = (
        [Token([_mark(draft, x, head, "PUNCT", "punct")], False) for x in marks] for _ in "12"
    )
    closing[-1].spaced, draft.tokens[last].spaced = draft.tokens[last].spaced, False
    draft.tokens[first : last + 1] = [*opening, *draft.tokens[first : last + 1], *closing]


def _hashtag(draft: Draft, random: Random) -> None:
    """Put a `#` before a noun. spaCy makes a token of it."""
    if nouns := [x for x in draft.words if x.upos in ("NOUN", "PROPN")]:
        noun = random.choice(nouns)
        draft.tokens.insert(
            draft.place(noun), Token([_mark(draft, "#", noun, "PUNCT", "punct")], False)
        )


def _bullet(draft: Draft, random: Random) -> None:
    mark = _mark(draft, random.choice([*BULLETS, "#", ">"]), draft.root, "PUNCT", "punct")
    draft.tokens.insert(0, Token([mark]))


def _number(draft: Draft, random: Random) -> None:
    number = random.choice(["{}.", "{}.", "{}.1", "2.{}"]).format(random.randint(1, 9))
    draft.tokens.insert(0, Token([_mark(draft, number, draft.root, "NUM", "discourse")]))


def _gender_form(draft: Draft, random: Random) -> None:
    for word in draft.words:
        is_plural = word.upos == "NOUN" and word.value("Number") == "Plur"
        found = _PERSON.fullmatch(word.form)
        if (
            is_plural
            and found
            and word.value("Gender") == "Masc"
            and not _NO_PERSON.fullmatch(word.form)
        ):
            word.form = word.form[: found.end(1)] + random.choice(_GENDER_MARKS)
