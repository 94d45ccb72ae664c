"""Tokens that are no words: stops, quotes, brackets, bullets and emoji."""

import re

(
    NO_MARK,
    DOUBLE_QUOTE,
    SINGLE_QUOTE,
    OPENING_QUOTE,
    CLOSING_QUOTE,
    OPENING_BRACKET,
    CLOSING_BRACKET,
    STOP,
    COLON,
    COMMA,
    BULLET,
    EMOJI,
    HYPHEN_AT_END,
) = range(13)

_EMOJI = re.compile(
    "[\u2600-\u27bf\u231a\u231b\u23e9-\u23fa\u2b50\u2b55\U0001f000-\U0001faff]+"
    r"|[:;]'?-?[()DPp]\)*|\^\^|<3"
)
_PLAIN = {
    '"': DOUBLE_QUOTE,
    "'": SINGLE_QUOTE,
    ":": COLON,
    **dict.fromkeys("([{", OPENING_BRACKET),
    **dict.fromkeys(")]}", CLOSING_BRACKET),
    **dict.fromkeys([*".!?", "..."], STOP),
    **dict.fromkeys(",;", COMMA),
    **dict.fromkeys("-–•·*+#>▪■◦", BULLET),
}
# Only these say which way they face. In other styles, each shape is used for both.
_FACING = {"``": OPENING_QUOTE, "''": CLOSING_QUOTE}
_NUMBERING = re.compile(r"\d{1,2}\.(\d{1,2}\.?)*")


def is_emoji(normalised: str) -> bool:
    """True for emoticons too."""
    return _EMOJI.fullmatch(normalised) is not None


def mark_of(text: str, normalised: str) -> int:
    """The kind of a token that is not all letters and digits."""
    if mark := _FACING.get(text) or _PLAIN.get(normalised):
        return mark
    if text[-1] in "-‐\xad" and normalised.rstrip("-")[-2:].isalpha():
        return HYPHEN_AT_END
    return BULLET if _NUMBERING.fullmatch(normalised) else EMOJI * is_emoji(normalised)
