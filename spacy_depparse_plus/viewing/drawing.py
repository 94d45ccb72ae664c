"""Trees as SVG, in pages that load nothing else. All text from a file is escaped."""

from collections.abc import Iterable, Sequence
from html import escape

from spacy.displacy import DependencyRenderer

from ..corpus.conllu import DEPREL, FORM, HEAD, UPOS, Sentence

# displaCy's time grows with the square of a sentence, and nobody could read a longer one.
LONGEST = 120
_OPTIONS = {"compact": True, "distance": 100, "word_spacing": 24, "arrow_stroke": 1.5}
_STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; color: #1d2433; max-width: 1180px; margin: 2em auto;
  padding: 0 1em }
h2 { margin-top: 2em; border-bottom: 1px solid #ccd3e0; overflow-wrap: anywhere }
figure { margin: 1.5em 0; overflow-x: auto; border: 1px solid #e8ebf2; padding: .6em }
figure b { display: block; color: #5a6478 }
.tree { overflow: hidden; width: max-content; zoom: .8 }
"""


def page(title: str, body: Iterable[str], style: str = "") -> str:
    return (
        f"<!DOCTYPE html><html lang=en><meta charset=utf-8><title>{escape(title)}</title>"
        "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; "
        "style-src 'unsafe-inline'\"><meta name=viewport content='width=device-width'>"
        f"<style>{_STYLE}{style}</style><h1>{escape(title)}</h1>\n" + "\n".join(body) + "</html>\n"
    )


def drawn(sentence: Sentence, marked: Sequence[bool], name: str) -> str:
    """The arcs of the `marked` words are red. `name` must be unique in the page."""
    rows = sentence.words()
    if len(rows) > LONGEST:
        return f"<p>This tree has over {LONGEST} words, and is not drawn.</p>"
    heads = {i: int(row[HEAD]) - 1 for i, row in enumerate(rows) if row[HEAD] not in ("0", "_")}
    # displaCy escapes a word, but neither its tag nor a label.
    arcs = [
        {
            "start": min(word, head),
            "end": max(word, head),
            "label": escape(rows[word][DEPREL]),
            "dir": "left" if word < head else "right",
        }
        for word, head in heads.items()
    ]
    renderer = DependencyRenderer(_OPTIONS)
    renderer.direction, renderer.lang = "ltr", "und"
    svg = renderer.render_svg(name, [{"text": x[FORM], "tag": escape(x[UPOS])} for x in rows], arcs)
    red = [f"g:has(> #arrow-{name}-{i})" for i, word in enumerate(heads) if marked[word]]
    red += [
        f"#{name} > text:nth-of-type({i + 1})"
        for i, x in enumerate(rows)
        if marked[i] and x[HEAD] == "0"
    ]
    # displaCy leaves room for round arcs, which are three times as high as these.
    spare = max(renderer.highest_level * renderer.distance // 3 - 12, 0)
    style = f"#{name} {{ margin-top: -{spare}px }} {', '.join(red) or 'none'} {{ color: #d1242f }}"
    return f"<div class=tree><style>{style}</style>{svg}</div>"
