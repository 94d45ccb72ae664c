import os
import subprocess
import sys
from pathlib import Path

import pytest
import spacy

ROOT = Path(__file__).parents[1]
SAMPLE = ROOT / "assets" / "ud" / "de_sample"
# Read before the tests clear it.
DATA = os.environ.get("DEPPARSE_DATA")
needs_data = pytest.mark.skipif(not DATA, reason="DEPPARSE_DATA names no treebanks")


def pipeline(lang, **config):
    nlp = spacy.blank(lang)
    nlp.add_pipe("biaffine_parser", config=config)
    return nlp


def sample_lines(lang):
    path = ROOT / "spacy_depparse_plus" / "evaluation" / "samples" / f"{lang}.txt"
    return path.read_text(encoding="utf-8").splitlines()


def annotation(doc):
    return [
        (t.text, t.head.i, t.dep_, t.pos_, t.tag_, str(t.morph), t.is_sent_start, t._.words)
        for t in doc
    ]


def assert_trees(doc):
    """Each sentence is one tree, over tokens and over words, and whitespace heads no word."""
    for sent in doc.sents:
        assert [t.i for t in sent if t.dep_ == "ROOT"] == [t.i for t in sent if t.head == t]
        _assert_tree([0 if t.head == t else t.head.i - sent.start + 1 for t in sent])
        assert all(t.dep_ and (t.is_space or not t.head.is_space) for t in sent)
        if words := [word for t in sent for word in t._.words]:
            _assert_tree([word.head for word in words])


def _assert_tree(heads):
    assert heads.count(0) == 1
    assert all(0 <= head <= len(heads) for head in heads)
    reached = {0}
    while len(reached) <= len(heads):
        below = {word for word, head in enumerate(heads, 1) if head in reached} - reached
        assert below, "the heads form a cycle"
        reached |= below


def run_python(*arguments, **options):
    options = {"capture_output": True, "encoding": "utf-8", "timeout": 240, **options}
    return subprocess.run([sys.executable, *map(str, arguments)], **options)


def assert_valid(conllu, lang, folder):
    path = folder / "validated.conllu"
    path.write_text(conllu, encoding="utf-8")
    code = "import sys; from udtools.cli import main; sys.exit(main())"
    result = run_python("-c", code, "--lang", lang, "--level", "2", path)
    assert result.returncode == 0, result.stdout + result.stderr


def table(*rows):
    """CoNLL-U from rows whose columns are separated by spaces; missing ones are `_`."""
    lines = [row if row[:1] in "#" else "\t".join((row.split() + ["_"] * 10)[:10]) for row in rows]
    return "\n".join([*lines, "\n"])
