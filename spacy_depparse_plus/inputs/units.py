"""The segmenter's input: tokens without whitespace, and what is settled about their sentences."""

from typing import NamedTuple

import numpy as np

from ..corpus.stores import KEEP_TOKENS, has_given_words
from ..corpus.tokens import Tokens
from ..lang.splitting import Part
from ..nn.segmenter import SegmenterInput
from ..trees.arrays import Bools, Ints, changes, offsets
from .layout import CLOSES, CLOSES_INSERT, line_cues, pair_cues
from .type_cache import BREAKS, HAS_PIECES, INDENT, IS_LOWER, LENGTH, MARK, TypeCache

LINE_BREAKS = ("auto", "sentence", "space")
_INSIDE = 1  # spaCy's number for a token that goes on with an entity


class Units(NamedTuple):
    """A unit is a token as the tokenizer would have cut its normalised spelling.

    types: into the type cache
    token: the index of its token
    spaced: 1 where whitespace follows
    cues: (3, units), about the layout
    is_broken: a line break comes before
    opens_preset: a sentence start was set here or in the whitespace before
    opens: that, or the line breaks before it end a sentence
    free: whether a sentence starts here is the segmenter's choice
    given: its Doc has given words
    is_whole: its Doc has given tokens, which only a multiword token's words may divide
    preset: (tokens,), true where a sentence start was set before us
    """

    types: Ints
    token: Ints
    spaced: Ints
    cues: Ints
    is_broken: Bools
    opens_preset: Bools
    opens: Bools
    free: Bools
    given: Bools
    is_whole: Bools
    preset: Bools

    def for_segmenter(self) -> SegmenterInput:
        return SegmenterInput(self.types, self.spaced, self.cues, self.opens.cumsum())


def find_units(
    tokens: Tokens, type_cache: TypeCache, *, keep_given: bool = True, line_breaks: str = "auto"
) -> Units:
    """The segmenter's input for the tokens of a batch.

    Without `keep_given`, the tokens of Docs from CoNLL-U are split like any others.
    """
    types = type_cache.of_tokens(tokens.orth.tolist(), tokens.docs[0].vocab.strings)
    facts = type_cache.facts[types]
    lengths = tokens.bounds[1:] - tokens.bounds[:-1]
    given = np.array([keep_given and has_given_words(doc) for doc in tokens.docs]).repeat(lengths)
    is_whole = np.array([KEEP_TOKENS in doc.user_data for doc in tokens.docs]).repeat(lengths)
    preset = tokens.preset_starts()

    solid = (facts[:, LENGTH] > 0) | given
    odd = (facts[:, HAS_PIECES].astype(bool) & ~(given | is_whole)).nonzero()[0].tolist()
    types, token, _ = expand(
        types, solid, {i: type_cache.pieces[types[i]] for i in odd}, type_cache
    )
    opens_token = changes(token)
    opens_preset = changes(preset.cumsum()[token])
    opens = opens_preset.copy()
    free = (
        opens_token & ~opens & ((tokens.preset_start == 0) & (tokens.entity_iob != _INSIDE))[token]
    )
    breaks = facts[:, BREAKS].cumsum()[token]
    breaks[1:] -= breaks[:-1].copy()
    opens |= free & (breaks > (line_breaks != "sentence"))
    # Where a Doc ends, what follows in the batch must not matter.
    spaced = np.ones(len(token), np.int64)
    spaced[:-1] = (tokens.spaced[token[:-1]] | (token[1:] - token[:-1] > 1)) & opens_token[1:]
    spaced[:-1] |= opens[1:]

    own, cues, is_broken = (
        type_cache.facts[types],
        np.zeros((3, len(token)), np.int64),
        (breaks > 0) & ~opens,
    )
    cues[0] = pair_cues(own[:, MARK], own[:, IS_LOWER], spaced, opens)
    if line_breaks == "auto" and np.count_nonzero(is_broken):
        start = tokens.offset[token]
        indent = facts[token - 1, INDENT] * (start > 0)
        cues[1:] = line_cues(start, start + own[:, LENGTH], indent, own[:, MARK], is_broken, opens)
    free &= ~opens & (cues[0] != CLOSES) & (cues[0] != CLOSES_INSERT)
    choices = opens_preset, opens, free, given[token], is_whole[token]
    return Units(types, token, spaced, cues, is_broken, *choices, preset)


def expand(
    types: Ints, kept: Bools, replaced: dict[int, list[Part]], type_cache: TypeCache
) -> tuple[Ints, Ints, dict[int, Part]]:
    """Drop items and replace others by their parts.

    returns: the new types, the item that each comes from, and the parts by their new index
    """
    if not replaced:
        origin = kept.nonzero()[0]
        return types[origin], origin, {}
    counts = kept.astype(np.int64)
    items = list(replaced)
    counts[items] = [len(parts) for parts in replaced.values()]
    origin = np.arange(len(types)).repeat(counts)
    firsts = zip(offsets(counts)[items].tolist(), replaced.values(), strict=True)
    placed = {i: part for first, parts in firsts for i, part in enumerate(parts, first)}
    types = types[origin]
    types[list(placed)] = type_cache.of_texts([part.form for part in placed.values()])
    return types, origin, placed
