"""Reads the letters after a Turkish stem as suffixes, with their harmony and sound changes."""

from functools import cache, lru_cache
from operator import itemgetter
from typing import NamedTuple

from .reading import Cuts
from .spelling import ascii_letters
from .turkish_suffixes import DERIVATION, END, GRAMMAR, INFLECTION, Suffix

VOWELS = "aeıioöuü"
_VOICELESS = "çfhkpsşt"
_HIGH = dict(zip(VOWELS, "ıiıiuüuü", strict=True))
_LOW = dict(zip(VOWELS, "aeaeaeae", strict=True))
# What a spelling asks of the suffix after it: `kitab` needs a vowel, and `kitap` anything else.
ANY, VOWEL, NO_VOWEL, PROGRESSIVE, GLIDE = range(5)


class Stem(NamedTuple):
    """All that decides which suffixes can follow a word's beginning, and how they sound.

    vowel: the last one, which sets the harmony
    last: the kind of its last sound: "a" for a vowel, "t" if voiceless and else "d"
    """

    state: str
    vowel: str
    last: str
    needs: int = ANY


# One way to read the letters after a stem, as a plain tuple because there are very many:
# - its cost
# - its features, with `POS` for the part of speech. A later value replaces an earlier one.
# - its cuts, as in a Reading
# - how many letters before the end the last derivation starts, and its full spelling
Ending = tuple[float, str, Cuts, tuple[int, str] | None]
# A suffix's text, the stem that it makes, its cost and features with those of any silent suffixes
# before it, its name if it can be cut off, and its full spelling if it makes a new lemma.
_Step = tuple[str, Stem, float, str, str, str]
_END_OF_WORD: tuple[Ending, ...] = ((0.0, "", (), None),)
# A made-up word can have any number of causatives, each of which has two readings.
_MOST_ENDINGS = 12


def last_sound(letter: str) -> str:
    return "a" if letter in VOWELS else "t" if letter in _VOICELESS else "d"


def last_vowel(text: str, default: str = "e") -> str:
    return next((letter for letter in reversed(text) if letter in VOWELS), default)


def spellings(
    text: str, stem: Stem, *, is_verbal: bool, before: str = "e"
) -> list[tuple[str, Stem]]:
    """A verb stem that ends in a or e loses it before `Iyor`, as in `bekl-iyor`.

    before: the vowel that then sets the harmony, if `text` has no other
    """
    found = [(text, stem)]
    if is_verbal and text[-1] in "ae":
        vowel = last_vowel(text[:-1], before)
        found.append((text[:-1], Stem(stem.state, vowel, "d", PROGRESSIVE)))
    return found


@cache
def _sounded(shape: str, vowel: str, last: str) -> str:
    if "?" in shape:
        shape = shape[0] * ((shape[0] == "I") != (last == "a")) + shape[2:]
    text = ""
    for letter in shape:
        is_hard = last == "t"
        choices = {"A": _LOW[vowel], "I": _HIGH[vowel], "D": "dt"[is_hard], "C": "cç"[is_hard]}
        text += (letter := choices.get(letter, letter))
        vowel, last = letter if letter in VOWELS else vowel, last_sound(letter)
    return text


def _fits(suffix: Suffix, text: str, stem: Stem) -> bool:
    opens_with_vowel, is_progressive = text[0] in VOWELS, suffix.shape == "I?yor"
    if stem.last == "a" and (opens_with_vowel or (is_progressive and stem.vowel in "ae")):
        return False
    wanted = {VOWEL: opens_with_vowel, NO_VOWEL: not opens_with_vowel}
    return (wanted | {PROGRESSIVE: is_progressive, GLIDE: text[0] == "y"}).get(stem.needs, True)


def _spelled_suffix(suffix: Suffix, text: str, stem: Stem) -> list[tuple[str, Stem]]:
    """Each spelling of a suffix that sounds as `text`, with the stem that it makes."""
    after = Stem(suffix.then, last_vowel(text, stem.vowel), last_sound(text[-1]))
    if text[1:].endswith("k"):
        soft = after._replace(last="d", needs=VOWEL)
        return [(text, after._replace(needs=NO_VOWEL)), (f"{text[:-1]}ğ", soft)]
    return spellings(text, after, is_verbal=suffix.then in ("negative", "VERB"), before=stem.vowel)


@cache
def next_steps(stem: Stem, plain: bool) -> dict[str, list[_Step]]:
    """By first letter, each suffix that can follow. The key "" holds the ways to end the word."""
    steps: dict[str, list[_Step]] = {}
    if stem.state == END and stem.needs in (ANY, NO_VOWEL):
        steps[""] = [("", stem, 0.0, "", "", "")]
    for suffix in GRAMMAR[stem.state]:
        _, _, features, cost, kind = suffix
        if not suffix.shape:
            for letter, later in next_steps(stem._replace(state=suffix.then), plain).items():
                steps.setdefault(letter, []).extend(
                    [(x[0], x[1], cost + x[2], f"{features} {x[3]}", x[4], x[5]) for x in later]
                )
        elif _fits(suffix, text := _sounded(suffix.shape, stem.vowel, stem.last), stem):
            name, derivation = suffix.shape * (kind != INFLECTION), text * (kind == DERIVATION)
            for spelled, after in _spelled_suffix(suffix, text, stem):
                spelled = ascii_letters(spelled, "tr") if plain else spelled
                steps.setdefault(spelled[0], []).append(
                    (spelled, after, cost, features, name, derivation)
                )
    return steps


def endings(stem: Stem, rest: str, plain: bool) -> list[Ending]:
    """The likeliest ways to read `rest` as suffixes. `plain` text lacks its letters' marks."""
    found = []
    for text, after, cost, features, name, derivation in next_steps(stem, plain).get(rest[:1], ()):
        if rest.startswith(text):
            cut = ((len(rest), name),) if name else ()
            derived = (len(rest), derivation) if derivation else None
            for more, later, cuts, last in (
                _later(after, rest[len(text) :], plain) if rest else _END_OF_WORD
            ):
                found.append((cost + more, f"{features} {later}", cut + cuts, last or derived))
    return sorted(found, key=itemgetter(0))[:_MOST_ENDINGS] if found[1:] else found


_later = lru_cache(2**16)(lambda *arguments: tuple(endings(*arguments)))
