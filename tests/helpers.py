import json
import os
import subprocess
import sys
from html.parser import HTMLParser
from itertools import product
from pathlib import Path

import numpy as np
import pytest
import spacy
from spacy.util import fix_random_seed

from spacy_depparse_plus.trees.arrays import UNKNOWN

ROOT = Path(__file__).parents[1]
# Last, so that the tests take the installed package, and only `scripts` from here.
sys.path.append(str(ROOT))
SAMPLE = ROOT / "assets" / "ud" / "de_sample"
# Read before the tests clear it.
DATA = os.environ.get("DEPPARSE_DATA")
needs_data = pytest.mark.skipif(not DATA, reason="DEPPARSE_DATA names no treebanks")
needs_spacy_transformers = pytest.mark.skipif(
    sys.version_info < (3, 11), reason="spacy-transformers needs Python 3.11"
)


GERMAN_ONLY = ["pp_reattacher", "topo_field_tagger"]
# The pipelines for which every guarantee is tested.
PIPELINES = {
    "biaffine": ["biaffine_parser"],
    "stackptr": ["stackptr_parser"],
    "all": [
        "biaffine_parser",
        "tree_reranker",
        "pp_reattacher",
        "history_labeler",
        "topo_field_tagger",
    ],
}


def pipeline(lang, names=("biaffine_parser",), **config):
    """`config` is for the first component."""
    nlp = spacy.blank(lang)
    for name in names:
        if lang == "de" or name not in GERMAN_ONLY:
            nlp.add_pipe(name, config={} if nlp.pipe_names else config)
    return nlp


def sample_lines(lang):
    path = ROOT / "spacy_depparse_plus" / "timing" / "samples" / f"{lang}.txt"
    return path.read_text(encoding="utf-8").splitlines()


EXTENSIONS = ["words", "head_prob", "dep_prob", "field", "pp_candidates"]


def annotation(doc):
    return [
        (t.text, t.head.i, t.dep_, t.pos_, t.tag_, str(t.morph), t.lemma_, t.is_sent_start)
        + tuple(map(t._.get, EXTENSIONS))
        for t in doc
    ] + [(span.start, span.end, span.label_) for span in doc.spans.get("fields", ())]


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


def read_cases(name):
    lines = (ROOT / "tests" / "cases" / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines]


def _arcs_without_whitespace(doc):
    kept = [t for t in doc if not t.is_space]
    return [(kept.index(t.head), t.dep_) for t in kept]


def case_faults(nlp, case):
    """The keys of a case that the pipeline does not satisfy."""
    doc = nlp(case["text"])
    assert doc.text == case["text"]
    assert_trees(doc)
    texts, named = [sent.text.strip() for sent in doc.sents], {t.text: t for t in doc}
    arcs = [[t.text, x, t.head.text] for t in doc for x in (t.dep_, t.dep_.partition(":")[0])]
    tags = {text: {t.pos_, t.tag_, *t.morph} for text, t in named.items()}
    holds = {
        "sentences": lambda wanted: wanted in (texts, len(texts)),
        "root": lambda wanted: next(doc.sents).root.text == wanted,
        "noun_chunks": lambda wanted: [chunk.text for chunk in doc.noun_chunks] == wanted,
        "words": lambda wanted: {x: [w.form for w in named[x]._.words] for x in wanted} == wanted,
        "lemmas": lambda wanted: {x: named[x].lemma_ for x in wanted} == wanted,
        "tags": lambda wanted: all(set(wanted[x].split()) <= tags[x] for x in wanted),
        "arcs": lambda wanted: all(arc in arcs for arc in wanted),
        "same_as": lambda text: (
            _arcs_without_whitespace(doc) == _arcs_without_whitespace(nlp(text))
        ),
    }
    return [key for key in holds.keys() & case.keys() if not holds[key](case[key])]


def run_python(*arguments, **options):
    options = {"capture_output": True, "encoding": "utf-8", "timeout": 240, **options}
    return subprocess.run([sys.executable, *map(str, arguments)], **options)


def assert_valid(conllu, lang, folder, level=2):
    path = folder / "validated.conllu"
    path.write_text(conllu, encoding="utf-8")
    code = "import sys; from udtools.cli import main; sys.exit(main())"
    result = run_python("-c", code, "--lang", lang, "--level", level, "--no-warnings", path)
    assert result.returncode == 0, result.stdout + result.stderr


def table(*rows):
    """CoNLL-U from rows whose columns are separated by spaces; missing ones are `_`."""
    lines = [row if row[:1] in "#" else "\t".join((row.split() + ["_"] * 10)[:10]) for row in rows]
    return "\n".join([*lines, "\n"])


def fit(nlp, examples, steps=60):
    fix_random_seed(0)
    optimizer = nlp.initialize(lambda: examples)
    optimizer.learn_rate = 0.01
    for _ in range(steps):
        nlp.update(examples, sgd=optimizer)
    return nlp


SMALL = {"rows": 2048, "width": 32, "hidden": 30, "depth": 1, "arc_width": 32, "label_width": 12}
TREES = (
    table(
        "1 Bu _ DET D _ 2 det",
        "2 oda _ NOUN N Case=Nom 3 nsubj",
        "3-4 temizdir _ _ _ _ _ _ _ SpaceAfter=No",
        "3 temiz _ ADJ A _ 0 root",
        "4 dir _ AUX C Person=3 3 cop",
        "5 . _ PUNCT P _ 3 punct",
    )
    + table(
        "1 Evin _ NOUN N Case=Gen 3 nmod:poss",
        "2 dün _ ADV B _ 4 advmod",
        "3 kapısı _ NOUN N Case=Nom 4 nsubj",
        "4 kırıldı _ VERB V _ 0 root _ SpaceAfter=No",
        "5 . _ PUNCT P _ 4 punct",
    )
)  # fmt: skip


def walked_depth(heads, word):
    for depth in range(len(heads)):
        if heads[word] == word:
            return depth
        word = heads[word]
    return UNKNOWN


def is_tree(heads):
    roots = sum(head == word for word, head in enumerate(heads))
    return roots == 1 and all(walked_depth(heads, word) >= 0 for word in range(len(heads)))


ALL_TREES = {
    n: np.array([heads for heads in product(range(n), repeat=n) if is_tree(heads)])
    for n in range(1, 7)
}


ENCODER = {"rows": 2048, "width": 32, "hidden": 30, "depth": 1}


def fit_alone(nlp, component, examples, steps, **settings):
    fix_random_seed(0)
    component.initialize(lambda: examples, **settings)
    optimizer = nlp.create_optimizer()
    optimizer.learn_rate = 0.01
    for _ in range(steps):
        component.update(examples, sgd=optimizer)


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)

    def handle_data(self, data):
        self.text += data
