"""`depparse-plus benchmark --full` for every component, each in a process of its own."""

import json
import subprocess
import sys
from collections.abc import Iterator
from typing import Any

from ..evaluation.tables import Cell, Table
from .lab import Lab

_PIPES = {
    "biaffine": "biaffine_parser",
    "stack pointer": "stackptr_parser",
    "+ labeler": "biaffine_parser,history_labeler",
    "+ reranker": "biaffine_parser,tree_reranker",
}
_GERMAN_PIPES = {"+ PP, fields": "biaffine_parser,pp_reattacher,topo_field_tagger"}
# A transformer gets a twentieth of each input.
_TRANSFORMER_WORDS = 2500


def _benchmark(*options: str) -> dict[str, Any]:
    command = sys.executable, "-m", "spacy_depparse_plus", "benchmark", "--full", "--json"
    return json.loads(subprocess.check_output([*command, *options]))


def tables(lab: Lab) -> Iterator[Table]:
    for lang, pipelines in ("de", _PIPES | _GERMAN_PIPES), ("tr", _PIPES):
        transformer = lab.needed(f"training/{lang}-trf/model-best", f"train-{lang}-trf")
        options = {name: [f"--lang={lang}", f"--pipes={x}"] for name, x in pipelines.items()}
        options["transformer"] = [f"--model={transformer}", f"--words={_TRANSFORMER_WORDS}"]
        results = [
            lab.number(f"speed-{lang}-{''.join(filter(str.isalpha, name))}", _benchmark, *given)
            for name, given in options.items()
        ]
        rows = [
            [name, found.get("unit", "x spaCy"), *(_cell(result[name]) for result in results)]
            for name, found in results[0].items()
            if isinstance(found, dict)
        ]
        yield Table(f"speed-{lang}", ["", "unit", *options], rows)


def _cell(found: dict[str, Any]) -> Cell:
    value = found["ratio"] if "ratio" in found else found["value"]
    return f"{value:,.0f}" if value >= 100 else f"{value:.2f}"
