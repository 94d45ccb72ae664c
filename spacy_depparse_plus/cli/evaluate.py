"""`depparse-plus evaluate`"""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from ..corpus.conllu import FORM, HEAD, Sentence, read_sentences
from ..corpus.text import InputError
from ..evaluation.analysis import analyse, compare
from ..evaluation.official import Scores, score_conllu
from ..evaluation.outcome import Forest, Outcome
from ..viewing.report import report
from .clashes import check_output
from .options import Encoding
from .output import open_output


def evaluate(
    gold: Annotated[str, typer.Argument(help="The CoNLL-U file with the right trees.")],
    system: Annotated[str, typer.Argument(help='The one to score; "-" is standard input.')],
    other: Annotated[str | None, typer.Argument(help="A second system, to compare.")] = None,
    analyze: Annotated[bool, typer.Option("--analyze", help="Show where the errors are.")] = False,
    train: Annotated[
        str | None, typer.Option(help="The training treebank, whose words count as known.")
    ] = None,
    html: Annotated[Path | None, typer.Option(help="Write the analysis to this page.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    encoding: Encoding = "utf-8",
) -> None:
    """Print the CoNLL 2018 scores. The files need the same text, not the same tokens."""
    check_output(html, [gold, system, other, train])
    files = {f"first: {system}": system, f"second: {other}": other} if other else {system: system}
    right = _trees(gold, encoding)
    found = {name: _trees(file, encoding) for name, file in files.items()}
    scores = {
        name: score_conllu(_text(right), _text(trees), (gold, files[name]))
        for name, trees in found.items()
    }
    outcomes, tables = {}, {}
    if analyze or train or html or other:
        forest = Forest.of(right)
        outcomes = {name: Outcome.of(forest, Forest.of(trees)) for name, trees in found.items()}
        if other:
            tables["Comparison"] = [compare(*outcomes.values())]
    if analyze or train or html:
        words = (x.words() for x in read_sentences(train, encoding)) if train else None
        known = None if words is None else {row[FORM] for rows in words for row in rows}
        tables |= {name: analyse(outcome, known) for name, outcome in outcomes.items()}
    if html:
        with open_output(html) as (stream, _):
            stream.write(report(outcomes, tables).encode())
    shown = {name: own for name, own in tables.items() if analyze or train or name not in files}
    if as_json:
        records = {name: {x.title: x.records() for x in own} for name, own in shown.items()}
        systems: list[dict[str, Any]] = [scores[name] | records.get(name, {}) for name in files]
        both = {"first": systems[0], "second": systems[-1], **records.get("Comparison", {})}
        print(json.dumps(both if other else systems[0], indent=2))
        return
    for name in dict.fromkeys([*files, *shown]):
        if other:
            print(f"# {name}\n")
        if name in scores:
            _print_scores(scores[name])
        for table in shown.get(name, ()):
            print(f"\n{table.title}\n{table.markdown(aligned=True)}", end="")
        if other:
            print()


def _print_scores(scores: Scores) -> None:
    print(f"{'Metric':<10}{'Precision':>10}{'Recall':>10}{'F1':>10}")
    for metric, values in scores.items():
        print(f"{metric:<10}" + "".join(f"{value:>10.2f}" for value in values.values()))


def _text(sentences: list[Sentence]) -> str:
    return "".join(map(str, sentences))


def _trees(file: str, encoding: str) -> list[Sentence]:
    sentences = list(read_sentences(file, encoding))
    if not sentences:
        raise InputError(file, 1, "the file has no sentences")
    for sentence in sentences:
        heads = [row[HEAD] for row in sentence.words()]
        if "_" in heads or heads.count("0") != 1:
            raise InputError(file, sentence.line, "scoring needs every head, and a single root")
    return sentences
