"""Chapter 7 of the German thesis: reranking the lists of the head-selection parser."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import spacy
from spacy.language import Language

from spacy_depparse_plus.evaluation.tables import Table
from spacy_depparse_plus.pipes.candidates import Candidates
from spacy_depparse_plus.training.jackknife import jackknife
from spacy_depparse_plus.training.once import ensure_built
from spacy_depparse_plus.training.readers import create_conllu_reader
from spacy_depparse_plus.trees.arrays import Ints

from .inputs import base_parser
from .lab import Lab
from .labelers import TREEBANKS

_K, _FOLDS = 50, 3
_SIZES = 1, 2, 5, 10, 20, 50
_KINDS: dict[str, dict[str, Any]] = {
    "IORNN": {"kind": "iornn", "depth": 0, "node_width": 64},
    "RCNN-shared, BiLSTMs": {"kind": "rcnn_shared", "depth": 2},
    "GCN": {"kind": "gcn"},
    "RCNN": {"kind": "rcnn", "depth": 0, "node_width": 32},
    "RCNN-shared": {"kind": "rcnn_shared", "depth": 0},
}
# The thesis's gain in LAS over its baseline, alone and in the mixture, at k = 10.
_THESIS: dict[str, list[str | None]] = {
    "de": ["-0.74 / -0.49", "-0.55 / +0.11", "+0.26 / +0.54", None, None],
    "cs_cltt": ["-0.88 / -0.31", "-1.26 / -0.07", "-0.42 / +0.13"],
    "en_ewt": ["+0.25 / +0.61 (UAS)", "+0.30 / +0.47 (UAS)", "+0.78 / +0.78 (UAS)"],
}


def _reranker(lab: Lab, treebank: str, name: str) -> Path:
    corpus, parser, _ = base_parser(lab, treebank)

    def make(path: Path) -> None:
        config, steps = lab.configs / "experiments/head-selection.cfg", lab.steps or 300
        overrides = {"training.max_steps": steps}
        jackknife(config, corpus, path, folds=_FOLDS, k=_K, gpu=lab.gpu, overrides=overrides)

    listed = ensure_built(corpus.with_name(f"{corpus.name}-lists"), make)
    overrides = {f"components.tree_reranker.model.{k}": v for k, v in _KINDS[name].items()}
    run = "-".join([treebank, *name.lower().split(", ")])
    return lab.train(run, "experiments/reranker", listed, overrides | {"paths.parser": str(parser)})


def _ranked(nlp: Language, treebank: Path) -> tuple[Candidates, np.ndarray, Ints, Ints]:
    """The lists with the gold tree in front, their scores, and the wrong heads and arcs."""
    reranker: Any = nlp.get_pipe("tree_reranker")
    reranker.cfg["k"] = _K
    examples = list(create_conllu_reader(treebank, gold_tags=True)(nlp))
    list(reranker.parser.pipe(example.predicted for example in examples))
    trees, heads, deprels = reranker.with_gold(examples)
    found = reranker.candidates(trees.text.docs, trees.table).after(heads, deprels)
    return (
        found,
        reranker.rank(trees, found),
        found.errors(heads, None),
        found.errors(heads, deprels),
    )


def _measured(pipeline: Path, corpus: Path) -> dict[str, Any]:
    nlp = spacy.load(pipeline)
    dev, test = (_ranked(nlp, corpus / f"{split}.conllu") for split in ("dev", "test"))

    def part(ranked: tuple, rows: slice) -> tuple[Candidates, np.ndarray, Ints]:
        found, own, _, errors = ranked
        return found._replace(scores=found.scores[rows]), own[rows], errors[rows]

    def las(rows: slice, weight: float) -> float:
        found, own, errors = part(test, rows)
        return (
            100
            - 100 * np.take_along_axis(errors, found.best(own, weight), 0).sum() / found.bounds[-1]
        )

    scores: list[Any] = []
    for k in 10, _K:
        found, own, errors = part(dev, rows := slice(1, k + 1))
        weight = found.best_weight(own, errors)
        scores += [las(rows, 1.0), f"{las(rows, weight):.2f} ({weight:.2f})"]
    _, _, heads, arcs = test
    oracle = [
        (
            100 - 100 * arcs[1 : k + 1].min(0).sum() / test[0].bounds[-1],
            100 * (heads[1 : k + 1].min(0) == 0).mean(),
        )
        for k in _SIZES
    ]
    return {"scores": [*scores, las(slice(11), 1.0)], "oracle": oracle}


def tables(lab: Lab) -> Iterator[Table]:
    header = [
        "reranker",
        "alone, k = 10",
        "mixture",
        "alone, k = 50",
        "mixture",
        "with gold",
        "thesis",
    ]
    oracles = []
    for language, treebank in TREEBANKS.items():
        corpus, rows = base_parser(lab, treebank)[0], []
        for name, paper in zip(_KINDS, _THESIS[treebank], strict=False):
            pipeline = _reranker(lab, treebank, name)
            result = lab.number(pipeline.parent.name, _measured, pipeline, corpus)
            rows.append([name, *result["scores"], paper])
        first = ["the parser", *[result["oracle"][0][0]] * 4, None, None]
        yield Table(f"reranking-{treebank}", header, [first, *rows])
        oracles.append([language, *(f"{las:.2f} / {gold:.0f}%" for las, gold in result["oracle"])])
    yield Table("oracle", ["k", *map(str, _SIZES)], oracles)
