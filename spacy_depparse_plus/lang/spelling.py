"""The normalised spelling that networks see."""

import re
import unicodedata
from typing import Any

# Control characters, soft hyphens, zero-width and direction marks, variation selectors, BOMs.
_INVISIBLE = re.compile(
    r"[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u034f\u061c\u180e\u200b-\u200f"
    r"\u202a-\u202e\u2060-\u206f\ufe00-\ufe0f\ufeff]"
)
_PLAIN = str.maketrans(
    dict.fromkeys("„“”‟«»″〝〞", '"')
    | dict.fromkeys("‚‘’‛‹›′ʼ`´", "'")
    | dict.fromkeys("‐‑−", "-")
    | dict.fromkeys("—―‒", "–")
)
_DOTLESS_I_LANGUAGES = ("tr", "az")
_ASCII: dict[str, dict[int, Any]] = {
    "de": dict(zip(map(ord, "äöüÄÖÜß"), "ae oe ue Ae Oe Ue ss".split(), strict=True)),
    "tr": str.maketrans("çğıöşüâîûÇĞİÖŞÜÂÎÛ", "cgiosuaiuCGIOSUAIU"),
}


def visible(text: str) -> str:
    return _INVISIBLE.sub("", text)


def normalise(text: str) -> str:
    """One spelling for all ways to type a token. Empty for whitespace and invisible tokens."""
    if text.isalnum() and "ʼ" not in text:
        return unicodedata.normalize("NFKC", text)
    plain = unicodedata.normalize("NFKC", visible(text).translate(_PLAIN))
    # Python lowers İ to an i with a second dot, which then stays in text that it has lowered.
    return "".join(plain.split()).replace("''", '"').replace("i\u0307", "i")


def extent(normalised: str) -> int:
    """A length whose sum over a text is the same however the text is cut into tokens."""
    return len(normalised) + normalised.count('"')  # it may have been two apostrophes


def lower(text: str, lang: str) -> str:
    if lang in _DOTLESS_I_LANGUAGES:
        text = text.replace("I", "ı")
    return text.replace("İ", "i").lower()


def upper(text: str, lang: str) -> str:
    return (text.replace("i", "İ") if lang in _DOTLESS_I_LANGUAGES else text).upper()


def fold(text: str, lang: str) -> str:
    """Lower case, with ß as ss: capitals, Swiss and older German spelling all differ in it."""
    return lower(text, lang).replace("ß", "ss")


def ascii_letters(text: str, lang: str) -> str:
    """As typed on a keyboard that lacks the language's own letters."""
    return text.translate(_ASCII.get(lang, {}))
