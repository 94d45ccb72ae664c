"""What the segmenter sees of a text's layout: its lines, and its quotes and brackets."""

import numpy as np

from ..lang import marks
from ..trees.arrays import Bools, Ints

# The cues about quotes and brackets. 0 stands for none.
OPENS, CLOSES, CLOSES_INSERT, IN_PHRASE, IN_SPEECH, IN_BRACKETS = range(1, 7)
# A mark further away than this many units is not the other half of a pair.
_LONGEST_PAIR = 80
_PAIRED = {
    **dict.fromkeys([marks.DOUBLE_QUOTE, marks.OPENING_QUOTE, marks.CLOSING_QUOTE], '"'),
    **dict.fromkeys([marks.OPENING_BRACKET, marks.CLOSING_BRACKET], "("),
    marks.SINGLE_QUOTE: "'",
}
_LENGTHS = np.array([12, 20, 28, 36, 46, 58, 72, 85, 110])
_FILLS = np.array([0.4, 0.6, 0.75, 0.9, 1.0])
_NEAR_LINES = 3
# Where each kind of cue starts in the segmenter's table.
_FIRST_WIDTH_CUE = 8
_FIRST_LINE_CUE = _FIRST_WIDTH_CUE + (len(_LENGTHS) + 1) * (len(_FILLS) + 1)


def pair_cues(mark: Ints, is_lower: Ints, spaced: Ints, opens: Bools) -> Ints:
    """Whether each unit opens or closes a pair of quotes or brackets, or stands inside one.

    All arrays are (units,). No pair reaches past a unit that `opens` a block.
    """
    cues = np.zeros(len(mark), np.int64)
    places = ((mark > marks.NO_MARK) & (mark <= marks.CLOSING_BRACKET)).nonzero()[0].tolist()
    if not places:
        return cues
    kinds, gaps, blocks = (
        [*mark.tolist(), marks.STOP],
        spaced.tolist(),
        [*opens.cumsum().tolist(), -1],
    )
    waiting: dict[str, int] = {}
    for i in places:
        pair = _PAIRED[kinds[i]]
        first = waiting.pop(pair, -1)
        is_awaited = first >= 0 and blocks[first] == blocks[i] and i - first <= _LONGEST_PAIR
        is_first = blocks[i - 1] != blocks[i]
        before = is_first or gaps[i - 1] or cues[i - 1] == OPENS or kinds[i - 1] == marks.COLON
        after = gaps[i] or kinds[i + 1] in (marks.STOP, marks.COMMA, marks.CLOSING_BRACKET)
        if not _closes(kinds[i], bool(before), bool(after), is_awaited):
            cues[i], waiting[pair] = OPENS, i
            continue
        cues[i] = CLOSES
        if is_awaited:
            leads = blocks[first - 1] != blocks[first] or cues[first - 1] == CLOSES
            cues[i] = (
                CLOSES if leads or kinds[first - 1] in (marks.STOP, marks.COLON) else CLOSES_INSERT
            )
            goes_on = blocks[i + 1] == blocks[i] and (
                is_lower[i + 1] or kinds[i + 1] == marks.COMMA
            )
            inside = cues[first + 1 : i]
            inside[inside == 0] = (
                IN_BRACKETS if pair == "(" else IN_PHRASE if goes_on else IN_SPEECH
            )
    return cues


def _closes(mark: int, gap_before: bool, gap_after: bool, is_awaited: bool) -> bool:
    if mark not in (marks.DOUBLE_QUOTE, marks.SINGLE_QUOTE):
        return mark in (marks.CLOSING_QUOTE, marks.CLOSING_BRACKET)
    return is_awaited if gap_before == gap_after else gap_after


def line_cues(
    start: Ints, end: Ints, indent: Ints, mark: Ints, is_broken: Bools, opens: Bools
) -> Ints:
    """Two cues for each unit after a single line break, on the line before it. Others get 0.

    start, end: (units,), their places in the text
    indent: (units,), the width of the whitespace that opens their line, if they are its first
    returns: (2, units)
    """
    firsts = (opens | is_broken).nonzero()[0]
    lasts, block = np.append(firsts[1:], len(start)) - 1, opens.cumsum()[firsts]
    indents, lengths = indent[firsts], end[lasts] - start[firsts] + indent[firsts]
    widest = lengths.copy()
    for step in range(1, _NEAR_LINES + 1):
        together = block[step:] == block[:-step]
        widest[step:] = np.maximum(widest[step:], lengths[:-step] * together)
        widest[:-step] = np.maximum(widest[:-step], lengths[step:] * together)
    # A line that was wrapped had no room for the next word.
    fill = (lengths[:-1] + 1 + (end - start)[firsts[1:]]) / widest[:-1].clip(min=1)
    width = _LENGTHS.searchsorted(lengths[:-1]) * (len(_FILLS) + 1) + _FILLS.searchsorted(fill)

    stops = (mark == marks.STOP).cumsum()
    follows = np.where(opens[firsts], 0, 1 + (mark[firsts - 1] == marks.STOP))
    has_stop = stops[lasts] - (mark[lasts] == marks.STOP) > stops[firsts]
    kind = (follows * 2 + has_stop) * 2 + (mark[firsts] == marks.BULLET)
    line = kind[:-1] * 3 + 1 + np.sign(indents[1:] - indents[:-1])
    cues = np.zeros((2, len(start)), np.int64)
    cues[:, firsts[1:]] = (_FIRST_WIDTH_CUE + width, _FIRST_LINE_CUE + line) * ~opens[firsts[1:]]
    return cues
