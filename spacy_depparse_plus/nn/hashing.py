"""Hashes of a word's spelling. Trained weights depend on every constant in this file."""

from collections.abc import Sequence

import numpy as np

from ..trees.arrays import Ints

FEATURES = 16
# Those that see only the end and the shape of a word.
ENDING_FEATURES = [6, 7, 8, 9, 10, 11, 13, 14, 15]
MAX_CHARS = 32
_AFFIX = 6
_MIX = np.uint64(0x9E3779B97F4A7C15)


def _scramble(values: np.ndarray) -> np.ndarray:
    values = (values ^ (values >> np.uint64(31))) * _MIX
    return (values ^ (values >> np.uint64(29))) * _MIX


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
    strings = np.array(folded, dtype=f"U{MAX_CHARS}")
    chars = strings.view(np.uint32).reshape(-1, MAX_CHARS)
    lengths = np.char.str_len(strings)[:, None]
    digits = chars - np.uint32(ord("0")) < 10
    chars[digits] = ord("0")
    case = np.array(casings, np.uint64)[:, None]
    from_end = lengths - np.arange(1, _AFFIX + 1)
    endings = chars[np.arange(len(chars))[:, None], from_end] * (from_end >= 0)
    whole = (chars @ _POSITIONS)[:, None]
    prefixes = (chars[:, :_AFFIX] * _POSITIONS[:_AFFIX]).cumsum(1)
    suffixes = (endings * _POSITIONS[:_AFFIX]).cumsum(1)
    # One shape for hyphenated words of any length, so that a few examples teach how they split.
    size = np.where((chars[:, 1:] == ord("-")).any(1, keepdims=True), 13, np.minimum(lengths, 12))
    shape = (size * 2 + digits.any(1, keepdims=True)).astype(np.uint64)
    cased = np.concatenate([whole, suffixes[:, 1:3], shape << np.uint64(3)], 1) + case
    features = np.concatenate([whole, prefixes[:, 1:], suffixes, cased], 1)
    return (_scramble(features + _SALTS) >> np.uint64(33)).astype(np.int64)
