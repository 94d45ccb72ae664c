"""Reruns the comparisons of the two theses, and writes their tables into the docs."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path

from spacy_depparse_plus.evaluation.tables import Table

from . import attachment, bundled, finetuning, inputs, labelers, pointers, rerankers, speed
from .lab import Lab

EXPERIMENTS: dict[str, Callable[[Lab], Iterator[Table]]] = {
    "inputs": inputs.tables,
    "pointers": pointers.gold_tables,
    "pointer-systems": pointers.system_tables,
    "labelers": labelers.tables,
    "rerankers": rerankers.tables,
    "attachment": attachment.tables,
    "reattacher-trf": bundled.transformer_tables,
    "fields": bundled.field_tables,
    "bundled": bundled.component_tables,
    "finetuning": finetuning.tables,
    "speed": speed.tables,
}


def write_table(table: Table, docs: Path) -> None:
    """Replace the table below the comment `<!-- TITLE -->`, in the page that has it."""
    marked = re.compile(rf"(<!-- {re.escape(table.title)} -->\n)(\|.*\n)*")
    for page in docs.glob("*.md"):
        text, count = marked.subn(lambda x: x[1] + table.markdown(), page.read_text("utf-8"))
        if count:
            page.write_text(text, "utf-8", newline="\n")
