"""`depparse-plus benchmark --full` for every component, each in a process of its own."""

import json
import subprocess
import sys
from collections.abc import Iterator
from statistics import median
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
# By pipeline, the words of a round and the runs. One run's figures vary by up to a fifth.
_EFFORT = {"biaffine": (50_000, 3), "large": (1000, 1)}
_OTHERS = 12_500, 1


def _benchmark(*options: str) -> dict[str, Any]:
    command = sys.executable, "-m", "spacy_depparse_plus", "benchmark", "--full", "--json"
    return json.loads(subprocess.check_output([*command, *options]))


def tables(lab: Lab) -> Iterator[Table]:
    for lang, pipelines in ("de", _PIPES | _GERMAN_PIPES), ("tr", _PIPES):
        options = {name: [f"--lang={lang}", f"--pipes={x}"] for name, x in pipelines.items()}
        options["large"] = [f"--lang={lang}", "--size=large"]
        results = [_runs(lab, lang, name, given) for name, given in options.items()]
        rows = [
            [name, found.get("unit", "x spaCy"), *(_cell(runs, name) for runs in results)]
            for name, found in results[0][0].items()
            if isinstance(found, dict)
        ]
        yield Table(f"speed-{lang}", ["", "unit", *options], rows)


def _runs(lab: Lab, lang: str, name: str, options: list[str]) -> list[dict[str, Any]]:
    words, runs = _EFFORT.get(name, _OTHERS)
    stem = f"speed-{lang}-{''.join(filter(str.isalpha, name))}"
    return [
        lab.number(f"{stem}-{i}", _benchmark, *options, f"--words={words}") for i in range(runs)
    ]


def _cell(runs: list[dict[str, Any]], name: str) -> Cell:
    value = median(run[name].get("ratio") or run[name]["value"] for run in runs)
    return f"{value:,.0f}" if value >= 100 else f"{value:.2f}"
