"""Chapter 6 of the German thesis: PP attachment, after the head-selection parser."""

from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np
import spacy

from spacy_depparse_plus.corpus.conllu import DEPREL, HEAD, Sentence
from spacy_depparse_plus.evaluation.analysis import prepositional_phrases
from spacy_depparse_plus.evaluation.outcome import Forest, Outcome, percent
from spacy_depparse_plus.evaluation.tables import Cell, Table
from spacy_depparse_plus.lang.prepositions import find_phrases
from spacy_depparse_plus.training.once import ensure_built
from spacy_depparse_plus.training.readers import create_conllu_reader
from spacy_depparse_plus.training.triples import write_associations

from .inputs import base_parser
from .lab import Lab, parsed

_MODEL = "components.pp_reattacher.model"
_WORDS = {"word": 100, "tag": 40}
_REP = {"kind": "pp_rep", "depth": 0, "arc_width": 256, "features": _WORDS}
_BERT = {
    "@architectures": "depparse_plus.Transformer.v1",
    "name": "deepset/gbert-base",
    "frozen": True,
}
# The settings, whether it has fields and association scores, and the thesis's accuracy.
_SYSTEMS: dict[str, tuple[dict[str, Any], bool, bool, float | None]] = {
    "PP-REP, no fields": (_REP, False, False, None),
    "PP-REP": (_REP, True, False, 82.68),
    "PP-REP-AUX": (_REP, True, True, 83.46),
    "PP-BIAFFINE": ({}, False, False, 83.17),
    "PP-BIAFFINE, fields": ({}, True, False, 83.38),
    "PP-BIAFFINE, fields, scores": ({}, True, True, 84.91),
    "PP-BIAFFINE, BERT": ({"tok2vec": _BERT}, False, False, 86.94),
    "PP-BIAFFINE, BERT, fields, scores": ({"tok2vec": _BERT}, True, True, 87.19),
}
_TRIPLES = 1000
_SMALL_TREEBANKS = 2000, 5000, 10_000


def associations(lab: Lab) -> Path:
    silver = lab.needed("corpus/de/silver", "distil-de")
    path = silver.with_name("associations.safetensors")
    return ensure_built(path, lambda new: write_associations(silver, "de", new))


def _pipeline(lab: Lab, system: str, corpus: Path | None = None) -> Path:
    full, parser, _ = base_parser(lab, "de")
    model, has_fields, has_scores, _ = _SYSTEMS[system]
    model = model | {"features": _WORDS | ({"field": 20} if has_fields else {})}
    overrides = {f"{_MODEL}.{key}": value for key, value in model.items()}
    overrides["paths.parser"] = str(parser)
    if has_scores:
        overrides["paths.associations"] = str(associations(lab))
    if "tok2vec" in model:
        overrides |= {"training.max_steps": 100, "training.batcher.size": 500}
    name = "-".join([(corpus or full).name, *system.lower().replace(",", "").split()])
    return lab.train(name, "experiments/reattacher", corpus or full, overrides)


def _reattached(lab: Lab, pipeline: Path, mode: str = "all") -> Outcome:
    def parse(gold: list[Sentence]) -> str:
        nlp = spacy.load(pipeline, config={"components.pp_reattacher.mode": mode})
        return parsed(nlp, (sentence.bare(tags=True) for sentence in gold))

    test = base_parser(lab, "de")[0] / "test.conllu"
    return lab.outcome(f"{pipeline.parent.name}-{mode}", test, parse)


def _scores(outcome: Outcome) -> list[Cell]:
    return [outcome.scores(prepositional_phrases(outcome.gold))[0], outcome.scores()[0]]


def _by_the_rules(pipeline: Path, test: Path) -> list[float | None]:
    """The share of right heads among the candidates from gold trees and from parsed ones,
    and the accuracy on the gold phrases that have a choice with the right head in it.
    """
    nlp = spacy.load(pipeline)
    component: Any = nlp.get_pipe("pp_reattacher")
    examples = list(create_conllu_reader(test, gold_tags=True)(nlp))
    list(nlp.get_pipe("topo_field_tagger").pipe(x.reference for x in examples))  # type: ignore[attr-defined]
    list(nlp.pipe((x.predicted for x in examples), disable=["pp_reattacher"]))
    gold = component.read(x.reference for x in examples)
    wanted = find_phrases(gold.heads, gold.table.deprel, gold.table.upos)[0]
    shares = []
    for trees in component.read(x.predicted for x in examples), gold:
        phrases = component.phrases(*trees, add_own=False)
        objects = phrases.objects[phrases.phrase_of]
        right = phrases.candidates == gold.heads[objects]
        shares.append(percent(np.isin(wanted, objects[right])))
    scores = component.score_pairs(gold.text, phrases)
    lists = zip(*(np.split(x, phrases.bounds[1:-1]) for x in (scores, right)), strict=True)
    return [*shares, percent(np.array([y[x.argmax()] for x, y in lists if len(x) > 1 and y.any()]))]


def _only_triples(sentences: list[Sentence]) -> str:
    """Keeps two arcs of each of the first phrases, and the sentences that have them."""
    kept: list[Sentence] = []
    count = 0
    for sentence in sentences:
        forest, bare = Forest.of([sentence]), sentence.bare(tags=True)
        found = find_phrases(forest.heads, forest.labels.tolist(), forest.upos.tolist())
        words = np.stack(found, 1)[: _TRIPLES - count]
        for word in words.ravel():
            bare.words()[word][HEAD : DEPREL + 1] = sentence.words()[word][HEAD : DEPREL + 1]
        kept, count = kept + [bare] * bool(len(words)), count + len(words)
    return "".join(map(str, kept))


def _first_words(sentences: list[Sentence], words: int) -> str:
    totals = accumulate(len(sentence.words()) for sentence in sentences)
    return "".join(str(x) for x, total in zip(sentences, totals, strict=True) if total <= words)


def tables(lab: Lab) -> Iterator[Table]:
    corpus, _, parser = base_parser(lab, "de")
    pipelines = {system: _pipeline(lab, system) for system in _SYSTEMS}
    by_rules = {
        system: lab.number(path.parent.name, _by_the_rules, path, corpus / "test.conllu")
        for system, path in list(pipelines.items())[:3]
    }
    rows: list[Any] = [
        [x, y[2], z] for (x, y), z in zip(by_rules.items(), (82.0, 84.1, 86.8), strict=True)
    ]
    yield Table("german-6.5", ["system", "accuracy", "thesis"], rows)
    header = ["system", "right heads", "UAS", "thesis"]
    from_parsed, from_gold, _ = by_rules["PP-REP"]
    rows = [
        ["the parser", *_scores(parser), 86.17],
        ["coverage of the rules, gold trees", from_gold, None, 82.73],
        ["coverage of the rules, parsed trees", from_parsed, None, 80.45],
    ]
    for system, paper in ("PP-REP", 84.91), ("PP-REP-AUX", 85.59):
        every, some = (_reattached(lab, pipelines[system], x) for x in ("all", "nouns_and_verbs"))
        rows.append([f"{system}, all", *_scores(every), _SYSTEMS[system][3]])
        rows.append([f"{system}, nouns and verbs", *_scores(some), paper])
    yield Table("german-6.13", header, rows)
    rows = [rows[0]] + [
        [system, *_scores(_reattached(lab, path)), _SYSTEMS[system][3]]
        for system, path in list(pipelines.items())[3:]
    ]
    teacher = lab.needed("training/de-trf/model-best", "train-de-trf")
    with_bert = lab.outcome(
        "de-trf",
        corpus / "test.conllu",
        lambda gold: parsed(spacy.load(teacher), (x.bare() for x in gold)),
    )
    yield Table("german-6.15", header, [*rows, ["a parser with BERT", *_scores(with_bert), 88.35]])
    rows = []
    for words in _SMALL_TREEBANKS:
        small = lab.reduced(corpus, str(words), lambda x: _first_words(x, words))  # noqa: B023
        outcome = lab.run(
            small.name, "experiments/head-selection", small, {"training.max_steps": 200}
        )
        rows.append(["parser", words, _scores(outcome)[0]])
    rows.append(["parser", 41_000, _scores(parser)[0]])
    triples = _pipeline(lab, "PP-BIAFFINE, BERT", lab.reduced(corpus, "triples", _only_triples))
    rows.append(
        [
            f"PP-BIAFFINE, BERT, {_TRIPLES} triples",
            2 * _TRIPLES,
            _scores(_reattached(lab, triples))[0],
        ]
    )
    yield Table("german-6.9", ["system", "annotated arcs", "right heads"], rows)
