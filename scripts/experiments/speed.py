"""`depparse-plus benchmark --full` for every component, each in a process of its own."""

import json
import subprocess
import sys
from collections.abc import Iterator
from typing import Any

from spacy_depparse_plus.evaluation.tables import Cell, Table

from .lab import Lab

_PIPES = {
    "biaffine": "biaffine_parser",
    "stack pointer": "stackptr_parser",
    "+ labeler": "biaffine_parser,history_labeler",
    "+ reranker": "biaffine_parser,tree_reranker",
}
_GERMAN_PIPES = {"+ PP, fields": "biaffine_parser,pp_reattacher,topo_field_tagger"}
# By pipeline, the words of a round.
_WORDS = {"biaffine": 50_000, "large": 1000}
_OTHERS = 12_500


def _benchmark(*options: str) -> dict[str, Any]:
    command = sys.executable, "-m", "spacy_depparse_plus", "benchmark", "--full", "--json"
    return json.loads(subprocess.check_output([*command, *options]))


def tables(lab: Lab) -> Iterator[Table]:
    for lang, pipelines in ("de", _PIPES | _GERMAN_PIPES), ("tr", _PIPES):
        options = {name: [f"--lang={lang}", f"--pipes={x}"] for name, x in pipelines.items()}
        options["large"] = [f"--lang={lang}", "--size=large"]
        results = [_run(lab, lang, name, given) for name, given in options.items()]
        rows = [
            [name, found.get("unit", "x spaCy"), *(_cell(run[name]) for run in results)]
            for name, found in results[0].items()
            if isinstance(found, dict)
        ]
        yield Table(f"speed-{lang}", ["", "unit", *options], rows)


def _run(lab: Lab, lang: str, name: str, options: list[str]) -> dict[str, Any]:
    stem = f"speed-{lang}-{''.join(filter(str.isalpha, name))}"
    return lab.number(stem, _benchmark, *options, f"--words={_WORDS.get(name, _OTHERS)}")


def _cell(figure: dict[str, float]) -> Cell:
    value = figure.get("ratio") or figure["value"]
    return f"{value:,.0f}" if value >= 100 else f"{value:.{2 + (value < 0.1)}f}"
