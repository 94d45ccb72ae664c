"""Hashes of a word's spelling. Trained weights depend on every constant in this file."""

from collections.abc import Sequence

import numpy as np

from ..trees.arrays import Ints

FEATURES = 16
# Those that see only the end and the shape of a word.
ENDING_FEATURES = [6, 7, 8, 9, 10, 11, 13, 14, 15]
# The first four letters, and the whole word with its case.
STEM_FEATURES = [3, 12]
MAX_CHARS = 32
_AFFIX = 6
_FROM_END = np.arange(1, _AFFIX + 1)
_SHIFTS = tuple(map(np.uint64, (31, 29, 33)))
_MIX = np.uint64(0x9E3779B97F4A7C15)


def _scramble(values: np.ndarray) -> np.ndarray:
    values = (values ^ (values >> _SHIFTS[0])) * _MIX
    return (values ^ (values >> _SHIFTS[1])) * _MIX


def combined(*columns: Ints) -> np.ndarray:
    """One 64-bit hash for each row of the columns."""
    values = np.ones(len(columns[0]), np.uint64)
    for column in columns:
        values = _scramble(values + column.astype(np.uint64))
    return values ^ (values >> np.uint64(32))


_KEYS = _scramble(np.arange(1, MAX_CHARS + FEATURES + 1, dtype=np.uint64)) | np.uint64(1)
_POSITIONS, _SALTS = _KEYS[:MAX_CHARS], _KEYS[MAX_CHARS:]


def hash_spellings(folded: Sequence[str], casings: Sequence[int]) -> Ints:
    """Hash each word's form, prefixes, suffixes and shape. All digits count as one.

    folded: the words without case, each of at most MAX_CHARS characters
    casings: a small number for the case that each word had
    returns: (words, FEATURES), non-negative
    """
    chars = np.array(folded, dtype=f"U{MAX_CHARS}").view(np.uint32).reshape(-1, MAX_CHARS)
    digits = chars - np.uint32(ord("0")) < 10
    chars[digits] = ord("0")
    lengths = np.fromiter(map(len, folded), np.int64, len(folded))[:, None]
    from_end = lengths - _FROM_END
    endings = chars[np.arange(len(chars))[:, None], from_end] * (from_end >= 0)
    features = np.empty((len(chars), FEATURES), np.uint64)
    # The columns: the whole word, its prefixes from two characters on, its suffixes, and then
    # with its case the whole word, two suffixes and its shape.
    (chars[:, :_AFFIX] * _POSITIONS[:_AFFIX]).cumsum(1, out=features[:, :_AFFIX])
    (endings * _POSITIONS[:_AFFIX]).cumsum(1, out=features[:, _AFFIX : 2 * _AFFIX])
    features[:, 0] = features[:, 12] = chars @ _POSITIONS
    features[:, 13:15] = features[:, 7:9]
    # One shape for hyphenated words of any length, so that a few examples teach how they split.
    sizes = [13 if "-" in text[1:] else min(len(text), 12) for text in folded]
    features[:, 15] = np.array(sizes) * 16 + digits.any(1) * 8
    features[:, 12:] += np.array(casings, np.uint64)[:, None]
    return (_scramble(features + _SALTS) >> _SHIFTS[2]).astype(np.int64)
