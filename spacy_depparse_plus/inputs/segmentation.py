"""From units to sentences of words."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..corpus.stores import WORDS, stored
from ..corpus.tokens import Tokens
from ..corpus.words import canonical
from ..lang.splitting import HYPHENS, KEEP, Part
from ..nn.segmenter import Segmenter
from ..trees.arrays import Bools, Floats, Ints, repeated
from .asides import emoji_among_words, find_fragments, join_lone_emoji, rejoined
from .batches import checked_bounds
from .fixed import fixed_tokens
from .type_cache import IS_SETTLED, TypeCache
from .units import Units, expand

# A longer run with no sentence end is cut.
MAX_RUN = 200


class Sentences(NamedTuple):
    """The words and sentences that the segmenter has found in a batch.

    types, token: (words,), into the type cache and into the tokens
    parts: by word index, for the words that share their token
    bounds: where each sentence's words start, and the last one's end
    token_starts: (tokens,)
    """

    types: Ints
    token: Ints
    parts: dict[int, Part]
    bounds: Ints
    token_starts: Bools


def segment(tokens: Tokens, units: Units, type_cache: TypeCache, segmenter: Segmenter) -> Sentences:
    start_gain, split_scores = _scores(units, type_cache, segmenter)
    fragments, free = find_fragments(units, type_cache), units.free
    if len(fragments):
        is_fixed = fixed_tokens(tokens.docs)
        fragments = fragments[~is_fixed[units.token[fragments]]]
        free = free.copy()
        free[fragments] = False
    starts = units.opens | (free & (start_gain > 0))
    join_lone_emoji(starts, free, units, type_cache)
    if len(starts) > MAX_RUN:
        _cut_long_runs(starts, np.where(free, start_gain, -np.inf))
    token_starts = units.preset.copy()
    token_starts[units.token[starts & ~units.opens_preset]] = True

    replaced = _split_tokens(units, starts, split_scores, type_cache) | _given_words(tokens, units)
    types, kept = units.types.copy(), np.ones(len(starts), bool)
    for unit in reversed(fragments.tolist()):
        whole = rejoined(*(type_cache.texts[i] for i in types[unit - 1 : unit + 1]))
        types[unit - 1], kept[unit] = type_cache.of_texts([whole])[0], False
        replaced.pop(unit - 1, None), replaced.pop(unit, None)
    firsts = [*starts.nonzero()[0].tolist(), len(starts)]
    if (emoji := emoji_among_words(types, np.array(firsts), type_cache)) is not None:
        kept &= ~emoji | (fixed_tokens(tokens.docs)[units.token] | repeated(units.token))
        replaced = {unit: parts for unit, parts in replaced.items() if kept[unit]}
    types, unit, parts = expand(types, kept, replaced, type_cache)
    bounds = checked_bounds(unit.searchsorted(firsts))
    return Sentences(types, units.token[unit], parts, bounds, token_starts)


def _scores(units: Units, type_cache: TypeCache, segmenter: Segmenter) -> tuple[Floats, Floats]:
    """How much likelier a start is than none (units,), and scores (units, splits)."""
    if units.given.all():
        scores = np.zeros((len(units.types), 1), np.float32)
        return scores[:, 0], scores
    table = type_cache.vectors(segmenter.embedding)
    scores = segmenter(table, units.for_segmenter()).numpy(force=True)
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
    units: Units, starts: Bools, scores: Floats, type_cache: TypeCache
) -> dict[int, list[Part]]:
    """The words of each unit that is not a whole token and one word."""
    last = np.concatenate([starts[1:], starts[:1]])  # the first unit always starts a sentence
    settled = type_cache.facts[units.types, IS_SETTLED] > 0
    shares_token = repeated(units.token)
    wanted = scores.argmax(1) != KEEP
    chosen = ((wanted | settled | last | shares_token) & ~units.given).nonzero()[0]
    split = type_cache.splitter.split
    replaced = {}
    for unit, type_, is_last, is_wanted, is_settled, shares in zip(
        chosen.tolist(),
        *(column[chosen].tolist() for column in (units.types, last, wanted, settled, shares_token)),
        strict=True,
    ):
        parts = type_cache.settled.get(type_)
        if parts is None:
            text, stop = canonical(type_cache.texts[type_]), []
            # The stop that ends a sentence is a word, also after `1957` or `usw`.
            if is_last and text[-1] == "." and text[-2:-1].isalnum():
                text, stop = text[:-1], [Part(".", ".")]
            ranked = (-scores[unit]).argsort(kind="stable").tolist() if is_wanted else [KEEP]
            ranked = [HYPHENS] * is_settled + ranked
            found = type_cache.splitter.by_grammar(text) if stop else None
            parts = (found or next(filter(None, (split(text, kind) for kind in ranked)))) + stop
        if parts[1:] and units.is_whole[unit] and any(part.surface for part in parts[1:]):
            continue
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
