"""The analysis as one HTML page."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from html import escape

import numpy as np

from ..evaluation.analysis import CONFUSED, confused_words
from ..evaluation.outcome import Forest, Outcome
from ..evaluation.tables import Table
from ..trees.arrays import UNKNOWN, Bools
from .drawing import LONGEST, drawn, page

_WORST, _EXAMPLES, _CONTEXT = 10, 5, 30
_PLOTTED = ("UAS", "LAS", "precision", "recall", "accuracy")
_STYLE = """
.tables { columns: 520px; column-gap: 3em }
.tables section { break-inside: avoid; padding-top: 1px }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums }
th, td { padding: .15em .5em; text-align: right; border-bottom: 1px solid #e8ebf2 }
th:first-child, td:first-child { text-align: left }
td.bar { width: 24%; background: linear-gradient(90deg, #b9d3f5 var(--value), #f3f5fa 0)
  no-repeat center / calc(100% - .6em) 75% }
"""


def report(outcomes: Mapping[str, Outcome], tables: Mapping[str, Sequence[Table]]) -> str:
    """The page. Both arguments are by heading, which for an outcome is its file's name."""
    body = []
    for number, (heading, own) in enumerate(tables.items()):
        shown = (_table(table, f"confused-{number}") for table in own)
        body += [f"<h2>{escape(heading)}</h2><div class=tables>", *shown, "</div>"]
        if heading in outcomes:
            body += ["<h3>Confused labels</h3><p>The word is red, and its gold head is bold.</p>"]
            body += _examples(outcomes[heading], f"confused-{number}")
            body += ["<h3>The sentences with the most errors</h3><p>Arcs that differ are red.</p>"]
            body += _worst(outcomes[heading])
    return page("Parser errors", body, _STYLE)


def _examples(outcome: Outcome, anchor: str) -> Iterator[str]:
    gold, sentence_of = outcome.gold, outcome.gold.sentence_of.tolist()
    for number, ((wanted, found), words) in enumerate(confused_words(outcome).items()):
        yield f"<h4 id={anchor}-{number}>{escape(wanted)} taken for {escape(found)}</h4><ul>"
        # The shortest sentences are the easiest to follow.
        for word in sorted(words, key=lambda x: len(gold.sentences[sentence_of[x]].rows))[
            :_EXAMPLES
        ]:
            start, end = gold.bounds[(sentence := sentence_of[word]) : sentence + 2]
            marks = {gold.heads[word]: "<b>{}</b>", word: "<span class=marked>{}</span>"}
            near = range(max(start, word - _CONTEXT), min(end, word + _CONTEXT))
            text = " ".join(marks.get(i, "{}").format(escape(gold.forms[i])) for i in near)
            yield f"<li>{text} <small>(line {gold.sentences[sentence].line})</small></li>"
        yield "</ul>"


def _table(table: Table, anchor: str) -> str:
    """`anchor` starts the ids of the examples to which the confused labels lead."""

    def cell(column: str, text: str) -> str:
        bar = f' class=bar style="--value:{text}%"' if column in _PLOTTED and text else ""
        return f"<td{bar}>{escape(text)}</td>"

    header, *rows = table.texts()
    lines = ["".join(f"<th>{escape(text)}</th>" for text in header)]
    lines += ["".join(map(cell, header, row)) for row in rows]
    if table.title == CONFUSED:
        links = (f"<td><a href=#{anchor}-{i}>examples</a></td>" for i in range(len(rows)))
        lines[1:] = map(str.__add__, lines[1:], links)
    inside = "".join(f"<tr>{line}</tr>" for line in lines)
    return f"<section><h3>{escape(table.title)}</h3><table>{inside}</table></section>"


def _worst(outcome: Outcome) -> Iterator[str]:
    gold, system = outcome.gold, outcome.system
    errors = np.bincount(gold.sentence_of, ~outcome.right) * (np.diff(gold.bounds) <= LONGEST)
    wrong, sentence_of = np.ones(len(system.heads), bool), system.sentence_of
    wrong[outcome.match[outcome.right]] = False
    for i in (-errors).argsort(kind="stable")[: min(_WORST, np.count_nonzero(errors))].tolist():
        words = outcome.match[gold.bounds[i] : gold.bounds[i + 1]]
        found = np.unique(sentence_of[words[words != UNKNOWN]]).tolist()
        yield (
            f"<figure><figcaption>Line {gold.sentences[i].line} of the gold file: "
            f"{errors[i]:.0f} of {len(words)} words are wrong.</figcaption>"
            f"<b>gold</b>{_drawn(gold, [i], ~outcome.right)}"
            f"<b>system</b>{_drawn(system, found, wrong)}</figure>"
        )


def _drawn(forest: Forest, sentences: Iterable[int], marked: Bools) -> str:
    marks = {i: marked[forest.bounds[i] : forest.bounds[i + 1]].tolist() for i in sentences}
    return "".join(drawn(forest.sentences[i], own) for i, own in marks.items())
