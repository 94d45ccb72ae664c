import json
from pathlib import Path

import pytest
from helpers import assert_trees

LINES = (Path(__file__).parent / "cases" / "text.jsonl").read_text(encoding="utf-8").splitlines()
CASES = [json.loads(line) for line in LINES]


def arcs_without_whitespace(doc):
    kept = [t for t in doc if not t.is_space]
    return [(kept.index(t.head), t.dep_) for t in kept]


@pytest.mark.parametrize("case", CASES, ids=[case["id"] for case in CASES])
def test_case(case, each_de, each_tr):
    nlp = each_de if case["lang"] == "de" else each_tr
    doc = nlp(case["text"])
    assert doc.text == case["text"]
    assert_trees(doc)
    found = {
        "sentences": lambda: len(list(doc.sents)),
        "root": lambda: next(doc.sents).root.text,
        "noun_chunks": lambda: [chunk.text for chunk in doc.noun_chunks],
        "words": lambda: {
            t.text: [word.form for word in t._.words] for t in doc if t.text in case["words"]
        },
    }
    for name in found.keys() & case.keys():
        assert found[name]() == case[name]
    for arc in case.get("arcs", []):
        assert arc in [[t.text, t.dep_.partition(":")[0], t.head.text] for t in doc]
    if "same_as" in case:
        assert arcs_without_whitespace(doc) == arcs_without_whitespace(nlp(case["same_as"]))
