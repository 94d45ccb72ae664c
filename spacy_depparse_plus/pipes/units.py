"""The segmenter's input: tokens without whitespace, and what is settled about their sentences."""

from typing import NamedTuple

import numpy as np

from ..corpus.layer import has_given_words
from ..corpus.tokens import Tokens
from ..lang.splitting import Part
from ..trees.arrays import Bools, Ints, changes, offsets
from .lexicon import BREAKS, HAS_PIECES, LENGTH, Lexicon


class Units(NamedTuple):
    """A unit is a token as the tokenizer would have cut its normalised spelling.

    types: into the lexicon
    token: the index of its token
    spaced: 1 where whitespace follows
    opens_preset: a sentence start was set here or in the whitespace before
    opens: that, or a blank line comes before
    free: whether a sentence starts here is the segmenter's choice
    given: its Doc has given words
    preset: (tokens,), true where a sentence start was set before us
    """

    types: Ints
    token: Ints
    spaced: Ints
    opens_preset: Bools
    opens: Bools
    free: Bools
    given: Bools
    preset: Bools

    @property
    def block(self) -> Ints:
        return self.opens.cumsum() - 1


def find_units(tokens: Tokens, lexicon: Lexicon, *, keep_given: bool = True) -> Units:
    """Without `keep_given`, the tokens of Docs from CoNLL-U are split like any others."""
    types = lexicon.of_tokens(tokens.orth.tolist(), tokens.docs[0].vocab.strings)
    facts = lexicon.facts[types]
    lengths = tokens.bounds[1:] - tokens.bounds[:-1]
    given = np.array([keep_given and has_given_words(doc) for doc in tokens.docs]).repeat(lengths)
    preset = tokens.preset_starts()

    solid = (facts[:, LENGTH] > 0) | given
    odd = (facts[:, HAS_PIECES].astype(bool) & ~given).nonzero()[0].tolist()
    types, token, _ = expand(types, solid, {i: lexicon.pieces[types[i]] for i in odd}, lexicon)
    opens_token = changes(token)
    opens_preset = changes(preset.cumsum()[token])
    opens = opens_preset.copy()
    free = opens_token & ~opens & (tokens.preset_start[token] == 0)
    breaks = facts[:, BREAKS].cumsum()[token]
    opens[1:] |= free[1:] & (breaks[1:] - breaks[:-1] > 1)
    # Where a Doc ends, what follows in the batch must not matter.
    spaced = np.ones(len(token), np.int64)
    spaced[:-1] = (tokens.spaced[token[:-1]] | (token[1:] - token[:-1] > 1)) & opens_token[1:]
    spaced[:-1] |= opens[1:]
    return Units(types, token, spaced, opens_preset, opens, free & ~opens, given[token], preset)


def expand(
    types: Ints, kept: Bools, replaced: dict[int, list[Part]], lexicon: Lexicon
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
    types[list(placed)] = lexicon.of_texts([part.form for part in placed.values()])
    return types, origin, placed
