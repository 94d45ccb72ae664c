"""From units to sentences of words."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..corpus.layer import WORDS, stored
from ..corpus.tokens import Tokens
from ..corpus.words import canonical
from ..lang.splitting import HYPHENS, KEEP, Part
from ..nn.segmenter import Segmenter
from ..trees.arrays import Bools, Floats, Ints, repeated
from .lexicon import IS_SETTLED, Lexicon
from .text import checked_bounds
from .units import Units, expand

# A longer run with no sentence end is cut.
MAX_RUN = 200


class Sentences(NamedTuple):
    """types, token: (words,), into the lexicon and into the tokens
    parts: by word index, for the words that share their token
    bounds: where each sentence's words start, and the last one's end
    token_starts: (tokens,)
    """

    types: Ints
    token: Ints
    parts: dict[int, Part]
    bounds: Ints
    token_starts: Bools


def segment(tokens: Tokens, units: Units, lexicon: Lexicon, segmenter: Segmenter) -> Sentences:
    start_gain, split_scores = _scores(units, lexicon, segmenter)
    starts = units.opens | (units.free & (start_gain > 0))
    if len(starts) > MAX_RUN:
        _cut_long_runs(starts, np.where(units.free, start_gain, -np.inf))
    token_starts = units.preset.copy()
    token_starts[units.token[starts & ~units.opens_preset]] = True

    replaced = _split_tokens(units, starts, split_scores, lexicon) | _given_words(tokens, units)
    types, unit, parts = expand(units.types, np.ones(len(starts), bool), replaced, lexicon)
    bounds = unit.searchsorted([*starts.nonzero()[0].tolist(), len(starts)])
    return Sentences(types, units.token[unit], parts, checked_bounds(bounds), token_starts)


def _scores(units: Units, lexicon: Lexicon, segmenter: Segmenter) -> tuple[Floats, Floats]:
    """How much likelier a start is than none (units,), and scores (units, splits)."""
    if units.given.all():
        scores = np.zeros((len(units.types), 1), np.float32)
        return scores[:, 0], scores
    table = lexicon.vectors(segmenter.embedding)
    scores = segmenter(table, units.types, units.spaced, units.block).numpy(force=True)
    return scores[:, 1] - scores[:, 0], scores[:, 2:]


def _cut_long_runs(starts: Bools, gain: Floats) -> None:
    """Add starts where they are likeliest. `gain` is -inf where none may be."""
    for start, end in pairwise([*starts.nonzero()[0].tolist(), len(starts)]):
        while end - start > MAX_RUN:
            # Not too early, or a flat run would fall into crumbs.
            first = start + MAX_RUN // 4
            start = first + int(gain[first : start + MAX_RUN + 1].argmax())
            starts[start] = gain[start] > -np.inf


def _split_tokens(
    units: Units, starts: Bools, scores: Floats, lexicon: Lexicon
) -> dict[int, list[Part]]:
    """The words of each unit that is not a whole token and one word."""
    last = np.concatenate([starts[1:], starts[:1]])  # the first unit always starts a sentence
    settled = lexicon.facts[units.types, IS_SETTLED] > 0
    shares_token = repeated(units.token)
    wanted = scores.argmax(1) != KEEP
    chosen = ((wanted | settled | last | shares_token) & ~units.given).nonzero()[0]
    split = lexicon.splitter.split
    replaced = {}
    for unit, type_, is_last, is_wanted, is_settled, shares in zip(
        chosen.tolist(),
        *(column[chosen].tolist() for column in (units.types, last, wanted, settled, shares_token)),
        strict=True,
    ):
        parts = lexicon.contractions.get(type_)
        if parts is None:
            text, stop = canonical(lexicon.texts[type_]), []
            # The stop that ends a sentence is a word, also after `1957` or `usw`.
            if is_last and text[-1] == "." and text[-2:-1].isalnum():
                text, stop = text[:-1], [Part(".", ".")]
            ranked = (-scores[unit]).argsort(kind="stable").tolist() if is_wanted else [KEEP]
            ranked = [HYPHENS] * is_settled + ranked
            parts = next(filter(None, (split(text, kind) for kind in ranked))) + stop
        if shares or len(parts) > 1:
            replaced[unit] = parts
    return replaced


def _given_words(tokens: Tokens, units: Units) -> dict[int, list[Part]]:
    given = units.given.nonzero()[0]
    if not len(given):
        return {}
    places = zip(given.tolist(), tokens.places(units.token[given]), strict=True)
    return {
        unit: [Part(word["form"], word["surface"]) for word in words]
        for unit, (doc, offset) in places
        if (words := stored(doc, WORDS, offset))
    }
