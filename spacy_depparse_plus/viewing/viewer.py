"""A page with each sentence's tree, its doubtful arcs, its fields and its next-best trees."""

from collections.abc import Iterator, Sequence
from html import escape
from itertools import count
from math import exp

from spacy.displacy import SpanRenderer
from spacy.tokens import Doc, Span

from ..corpus.conllu import DEPREL, HEAD, Sentence
from ..corpus.from_docs import doc_sentences
from ..corpus.kbest import Tree, ranked
from ..corpus.stores import SPANS
from ..lang.clauses import universal
from ..pipes.parser import BiaffineParser
from .drawing import LONGEST, drawn

# An arc is doubtful where its head and label are less likely than this to be right.
DOUBT = 0.75
STYLE = "summary { cursor: pointer; color: #1f5fbf } .spans { padding: .3em 0 1em; zoom: .9 }"
_COLORS = {
    "VF": "#ffd9a0",
    "LK": "#f7a8a8",
    "C": "#f7a8a8",
    "MF": "#b9d3f5",
    "RK": "#d7b9f5",
    "NF": "#b7e4c0",
}


def _arcs(sentence: Sentence) -> list[tuple[str, str]]:
    return [(row[HEAD], universal(row[DEPREL])) for row in sentence.words()]


def _differences(sentence: Sentence, other: Sentence) -> list[bool]:
    return [own != theirs for own, theirs in zip(_arcs(sentence), _arcs(other), strict=True)]


def has_tree(sentence: Sentence) -> bool:
    return any(row[HEAD] != "_" for row in sentence.words())


def figure(sentence: Sentence, marked: Sequence[bool], number: int, more: str = "") -> str:
    text = sentence.text()
    caption = f"<figcaption>{number}. {escape(text[:2000])}</figcaption>"
    return f"<figure>{caption}{drawn(sentence, marked)}{more}</figure>"


def figures(
    doc: Doc, parser: BiaffineParser, given: Sentence | None, k: int, numbers: Iterator[int]
) -> Iterator[str]:
    """The HTML figure of each sentence of a Doc.

    given: the file's own tree, which is then drawn, with the parser's objections marked
    """
    sents = [sent for sent in doc.sents if sent.root._.words]
    lists = parser.kbest_of_docs([doc], k + 1)
    for sent, found, trees in zip(sents, doc_sentences(doc, count()), lists, strict=True):
        number, shown = next(numbers), given or found
        if len(shown.words()) > LONGEST:
            yield figure(shown, [], number)
            continue
        marked = _differences(shown, found) if given else _doubts(sent)
        others = _others(shown, trees, k)
        yield figure(shown, marked, number, _fields(sent) + others)


def _doubts(sent: Span) -> list[bool]:
    unsure = (((x._.head_prob or 1) * (x._.dep_prob or 1) < DOUBT, x._.words) for x in sent)
    return [is_unsure for is_unsure, words in unsure for _ in words]


def _others(shown: Sentence, trees: list[Tree], k: int) -> str:
    pairs = zip(ranked(shown, trees), trees, strict=True)
    others = [(x, tree.score) for x, tree in pairs if any(_differences(x, shown))][:k]
    parts = [
        f"<b>{exp(score):.1%}</b>{drawn(other, _differences(other, shown))}"
        for other, score in others
    ]
    return (
        f"<details><summary>The next best trees</summary>{''.join(parts)}</details>"
        if parts
        else ""
    )


def _fields(sent: Span) -> str:
    spans = [
        {
            "start_token": x.start - sent.start,
            "end_token": x.end - sent.start,
            "label": escape(x.label_),
        }
        for x in sent.doc.spans.get(SPANS, ())
        if sent.start <= x.start and x.end <= sent.end
    ]
    renderer = SpanRenderer({"colors": _COLORS})
    return renderer.render_spans([token.text for token in sent], spans, None) if spans else ""
