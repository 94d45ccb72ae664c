"""Chapter 5 of the German thesis: labels with history, after the head-selection parser."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import spacy

from spacy_depparse_plus.corpus.conllu import DEPREL, HEAD, Sentence
from spacy_depparse_plus.evaluation.analysis import doubled_arguments, label_scores
from spacy_depparse_plus.evaluation.outcome import Outcome, paired_bootstrap
from spacy_depparse_plus.evaluation.tables import Table
from spacy_depparse_plus.training.calibration import calibrate

from .inputs import FUNCTIONS, base_parser
from .lab import Lab, parsed

TREEBANKS = {"German": "de", "Czech": "cs_cltt", "English": "en_ewt"}
# The thesis's LAS on SPMRL, Czech and English, and its F1 of SB, OA and DA.
_ORDERS = {
    "local": ("88.15 / 83.42 / 91.58", "90.3 / 83.6 / 64.7"),
    "linear": ("88.73 / 84.08 / 91.92", "91.4 / 85.3 / 67.7"),
    "breadth_first": ("88.74 / 83.80 / 91.91", "91.9 / 85.4 / 69.3"),
    "tree": ("88.74 / 83.82 / 91.92", "91.2 / 85.1 / 68.6"),
}


def _unlabelled(sentence: Sentence) -> Sentence:
    bare = sentence.bare(tags=True)
    for row, gold in zip(bare.words(), sentence.words(), strict=True):
        row[HEAD], row[DEPREL] = gold[HEAD], "root" if gold[HEAD] == "0" else "dep"
    return bare


def _labeler(lab: Lab, treebank: str, order: str) -> tuple[Outcome, Outcome]:
    """On the parser's trees, and on gold trees."""
    corpus, parser, _ = base_parser(lab, treebank)
    name, base = f"{treebank}-labeler-{order}", str(parser / "biaffine_parser")
    overrides = {"paths.parser": str(parser), "components.history_labeler.model.order": order}
    pipeline: Path = lab.train(name, "experiments/labeler", corpus, overrides, base)

    def on_gold_trees(gold: list[Sentence]) -> str:
        return parsed(spacy.load(pipeline, exclude=["biaffine_parser"]), map(_unlabelled, gold))

    return (
        lab.run(name, "experiments/labeler", corpus, overrides),
        lab.outcome(f"{name}-gold", corpus / "test.conllu", on_gold_trees),
    )


def _beyond_the_thesis(lab: Lab) -> dict[str, Outcome]:
    """The German breadth-first labeler with a component's own aids, and with more training."""
    corpus, parser, _ = base_parser(lab, "de")
    found = {}
    longer = {"training.max_steps": 800, "training.dropout": 0.33}
    for title, name, more in (
        ("calibrated", "breadth_first", {}),
        ("and trained longer", "long", longer),
    ):
        overrides: dict[str, Any] = {"paths.parser": str(parser), **more}
        run = f"de-labeler-{name}", "experiments/labeler", corpus, overrides
        path = lab.train(*run, str(parser / "biaffine_parser"))

        def parse(gold: list[Sentence], path: Path = path) -> str:
            nlp = spacy.load(path, config={"components.history_labeler.unique": ["nsubj", "obj"]})
            calibrate(nlp, corpus / "dev.conllu")
            return parsed(nlp, (sentence.bare(tags=True) for sentence in gold))

        found[title] = lab.outcome(f"de-labeler-{name}-calibrated", corpus / "test.conllu", parse)
    return found


def tables(lab: Lab) -> Iterator[Table]:
    parsers = [base_parser(lab, treebank)[2] for treebank in TREEBANKS.values()]
    found = {x: [_labeler(lab, treebank, x) for treebank in TREEBANKS.values()] for x in _ORDERS}
    rows: list[list] = [
        [
            "UAS of the trees",
            *(x.scores()[0] for x in parsers),
            None,
            None,
            "91.29 / 89.70 / 93.35",
        ],
        ["the parser's labels", *(x.scores()[1] for x in parsers), None, None, None],
    ]
    for order, pairs in found.items():
        gain = paired_bootstrap(parsers[0].right, pairs[0][0].right, parsers[0].gold.sentence_of)
        on_gold = " / ".join(f"{gold.scores()[1]:.2f}" for _, gold in pairs)
        scores = [predicted.scores()[1] for predicted, _ in pairs]
        rows.append([order, *scores, str(gain), on_gold, _ORDERS[order][0]])
    further = _beyond_the_thesis(lab)
    for title, outcome in further.items():
        gain = paired_bootstrap(parsers[0].right, outcome.right, outcome.gold.sentence_of)
        rows.append([title, outcome.scores()[1], None, None, str(gain), None, None])
    yield Table(
        "german-5.1", ["labeler", *TREEBANKS, "gain in German", "on gold trees", "thesis"], rows
    )
    functions = dict(list(FUNCTIONS.items())[:3])
    german = {"the parser's labels": parsers[0]} | {x: pairs[0][0] for x, pairs in found.items()}
    rows = [
        [
            name,
            *(label_scores(outcome, labels, subtypes=True)[3] for labels in functions.values()),
            doubled_arguments(outcome.system),
            _ORDERS[name][1] if name in _ORDERS else None,
        ]
        for name, outcome in (german | further).items()
    ]
    yield Table("german-5.2", ["labeler", *functions, "doubled", "thesis"], rows)
