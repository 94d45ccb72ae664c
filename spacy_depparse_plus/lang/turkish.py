"""A Turkish word's stem and suffixes by rule alone, for the thesis's `suffixes` feature."""

import re

_SOUNDS = {"A": "[ae]", "I": "[ıiuü]", "D": "[dt]", "C": "[cç]", "K": "[kğ]"}
_HARMONY = str.maketrans({x: name for name, sounds in _SOUNDS.items() for x in sounds[1:-1]})
# A word has at most one suffix of each slot, in this order.
_SLOTS = [
    "lIK|lI|sIz|CI|lAş|lAn",  # derivation
    "DIr",  # causative
    "Il|In(?=[dm])",  # passive
    "y?Abil|y?AmA|mA",  # ability, negation
    "m?I?yor|y?AcAK|mIş|DIK|DI|mAlI|mAktA|mAK|mA|y?An|y?Ip|y?ArAk|y?IncA|Ir|z",  # tense, nominals
    "lAr",
    "I?mIz|I?nIz|Im|In|s?I",  # possessive
    "n?DAn|n?DA|n?In|y?lA|[yn]?[ıiuü]|[yn]?A|CA",  # case
    "ki",
    "y?DI|y?mIş|y?sA|y?ken",  # copula
    "y?Im|sInIz|sIn|y?Iz|nIz|lAr",  # person
    "DIr",
]
# Only a name's apostrophe marks a stem of under three letters.
_MORPHS = re.compile(
    "([^']+(?=')|[^']{3,}?)'?"
    + "".join(f"({slot.translate(str.maketrans(_SOUNDS))})?" for slot in _SLOTS)
)


def stem_and_suffixes(folded: str) -> list[str]:
    """The shortest stem that known suffixes follow in their order, then those suffixes.

    It uses no dictionary, so it also cuts stems that end like a suffix. Suffixes are
    spelled without their harmony: `kitaplarımızda` gives `kitap lAr ImIz DA`.
    """
    found = _MORPHS.fullmatch(folded)
    if not found:
        return [folded]
    return [found[1], *(part.translate(_HARMONY) for part in found.groups()[1:] if part)]
