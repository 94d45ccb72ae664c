"""Trees as SVG, in pages that load nothing else. All text from a file is escaped."""

from collections.abc import Iterable, Sequence
from html import escape

from ..corpus.conllu import DEPREL, FEATS, FORM, HEAD, LEMMA, UPOS, XPOS, Row, Sentence

# Nobody could follow the arcs of a longer sentence.
LONGEST = 120
# In pixels: a word's row, the room for each level of arcs, and the most for all levels.
_ROW, _LEVEL, _ARCS = 20, 14, 220
_STYLE = f"""
body {{ font: 15px/1.45 system-ui, sans-serif; color: #1d2433; max-width: 1180px; margin: 2em auto;
  padding: 0 1em }}
h2 {{ margin-top: 2em; border-bottom: 1px solid #ccd3e0; overflow-wrap: anywhere }}
figure {{ margin: 1.5em 0; overflow-x: auto; border: 1px solid #e8ebf2; padding: .6em }}
figure > b, details > b {{ display: block; color: #5a6478 }}
.tree {{ display: flex; margin: .5em 0 }}
.tree svg {{ flex: none; fill: none; stroke: currentColor; stroke-width: 1.3 }}
.words {{ display: grid; grid: auto-flow {_ROW}px / repeat(5, max-content); column-gap: 1.1em;
  font-size: 14px; line-height: {_ROW}px; white-space: pre; padding-left: .4em }}
.words div {{ display: contents }}
.words b ~ span {{ color: #5a6478; font-size: 13px }}
.marked {{ color: #d1242f }}
"""


def page(title: str, body: Iterable[str], style: str = "") -> str:
    return (
        f"<!DOCTYPE html><html lang=en><meta charset=utf-8><title>{escape(title)}</title>"
        "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; "
        "style-src 'unsafe-inline'\"><meta name=viewport content='width=device-width'>"
        f"<style>{_STYLE}{style}</style><h1>{escape(title)}</h1>\n" + "\n".join(body) + "</html>\n"
    )


def drawn(sentence: Sentence, marked: Sequence[bool]) -> str:
    """A tree with a row for each word, so that any sentence fits the page's width.

    The arcs and labels of the `marked` words are red.
    """
    rows = sentence.words()
    if len(rows) > LONGEST:
        return f"<p>This tree has over {LONGEST} words, and is not drawn.</p>"
    heads = {i: int(row[HEAD]) - 1 for i, row in enumerate(rows) if row[HEAD] != "_"}
    levels = _levels({word: head for word, head in heads.items() if head >= 0})
    depth = max(levels.values(), default=0) + 1
    step = min(_LEVEL, _ARCS // depth) or 1
    width, paths = depth * step + 6, []
    for word, head in heads.items():
        end = word * _ROW + _ROW // 2
        # An arc leaves its head beside the arrow that points to it. The root's comes from the edge.
        start = head * _ROW + _ROW // 2 + (5 if word > head else -5)
        line = f"M0 {end}" if head < 0 else f"M{width} {start}h-{levels[word] * step + 4}V{end}"
        paths.append(f'<path d="{line}H{width}m-5 -3l5 3l-5 3"{_marking(marked[word])} />')
    svg = f'<svg width="{width + 1}" height="{len(rows) * _ROW}">{"".join(paths)}</svg>'
    return f"<div class=tree>{svg}<div class=words>{''.join(map(_word, rows, marked))}</div></div>"


def _levels(heads: dict[int, int]) -> dict[int, int]:
    """How far out each word's arc lies: beyond every shorter arc that it overlaps."""
    levels, taken = {}, [0] * LONGEST
    for word in sorted(heads, key=lambda word: abs(word - heads[word])):
        first, last = sorted([word, heads[word]])
        levels[word] = max(taken[first:last]) + 1
        taken[first:last] = [levels[word]] * (last - first)
    return levels


def _word(row: Row, is_marked: bool) -> str:
    """A word's label, form, lemma, tags and features."""
    label, lemma, upos, xpos, feats = (
        "" if row[i] == "_" else escape(row[i]) for i in (DEPREL, LEMMA, UPOS, XPOS, FEATS)
    )
    details = lemma, f"{upos} {xpos}", feats.replace("|", " ")
    cells = "".join(f"<span>{text}</span>" for text in details)
    return f"<div{_marking(is_marked)}><span>{label}</span><b>{escape(row[FORM])}</b>{cells}</div>"


def _marking(is_marked: bool) -> str:
    return " class=marked" * bool(is_marked)
