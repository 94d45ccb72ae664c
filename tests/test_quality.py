"""Tests that notice a loss of accuracy, which leaves every output well formed."""

from pathlib import Path

import numpy as np
import pytest
import spacy
import torch
from helpers import (
    DATA,
    PIPELINES,
    SAMPLE,
    SMALL,
    case_faults,
    fit,
    needs_data,
    pipeline,
    read_cases,
    sample_lines,
    table,
)
from spacy.training import Example
from spacy.util import registry

from spacy_depparse_plus import read_conllu
from spacy_depparse_plus.corpus.conllu import read_sentences
from spacy_depparse_plus.evaluation.official import score_pipeline
from spacy_depparse_plus.evaluation.outcome import Forest, Outcome
from spacy_depparse_plus.nn.hidden import hidden_matrices
from spacy_depparse_plus.training.calibration import calibrate

READER = registry.readers.get("depparse_plus.Conllu.v1")


@pytest.mark.parametrize("names", PIPELINES)
@pytest.mark.parametrize("lang, least", [("de", 138), ("tr", 71)])
def test_floor_on_the_cases(lang, least, names):
    nlp = pipeline(lang, PIPELINES[names])
    cases = [case for case in read_cases("kinds") if case["lang"] == lang]
    assert sum(not case_faults(nlp, case) for case in cases) >= least


def test_floor_on_the_sample(each_de):
    scores = score_pipeline(each_de, SAMPLE / "train.conllu")["raw_text"]
    assert scores["LAS"] > 95 and scores["UPOS"] > 98


@needs_data
@pytest.mark.parametrize("names", PIPELINES)
@pytest.mark.parametrize(
    "lang, path, step, floors",
    [
        ("de", "de_gsd/dev", 1, {"LAS": 84, "UPOS": 95, "UFeats": 88.8, "Lemmas": 97.5}),
        ("tr", "tr_boun/dev", 6, {"LAS": 70.2, "UPOS": 93, "UFeats": 88.5, "Lemmas": 94}),
    ],
)
def test_floors_on_the_dev_sets(lang, path, step, floors, names, tmp_path):
    """The Turkish models have learned from the other sentences of that file."""
    sentences = list(read_sentences(Path(DATA) / "ud" / f"{path}.conllu"))[step - 1 :: step]
    (tmp_path / "dev").write_text("".join(map(str, sentences)), encoding="utf-8")
    scores = score_pipeline(pipeline(lang, PIPELINES[names]), tmp_path / "dev")["gold_words"]
    assert all(scores[name] > floor for name, floor in floors.items()), scores


def test_parser_writes_the_main_treebanks_convention(tmp_path):
    (tmp_path / "related").mkdir()
    for name, label in ("train", "nsubj"), ("related/a", "obj"), ("related/b", "obl"):
        rows = table(f"1 Ev _ NOUN _ _ 2 {label}", "2 yandı _ VERB _ _ 0 root")
        (tmp_path / f"{name}.conllu").write_text(rows * (1 + 2 * (label != "nsubj")), "utf-8")
    nlp = pipeline("tr", model=SMALL)
    read = READER(tmp_path / "train.conllu", related=tmp_path / "related")
    assert fit(nlp, list(read(nlp)))("Ev yandı")[0].dep_ == "nsubj"


def test_las_counts_labels_but_not_their_subtypes(tmp_path):
    rows = (
        "1 Er _ _ _ _ 2 nsubj",
        "2 isst _ _ _ _ 0 root",
        "3 es _ _ _ _ 2 obj",
        "4 . _ _ _ _ 2 punct",
    )
    (gold := tmp_path / "gold").write_text(text := table(*rows))
    (system := tmp_path / "system").write_text(
        text.replace("obj", "obl").replace("nsubj", "nsubj:x")
    )
    vocab = spacy.blank("de").vocab
    example = Example(*(next(read_conllu(path, vocab)) for path in (system, gold)))
    scores = registry.scorers.get("depparse_plus.WordScorer.v1")()([example])
    assert (scores["dep_uas"], scores["dep_las"]) == (1, 0.75)
    forests = (Forest.of(list(read_sentences(path))) for path in (gold, system))
    assert Outcome.of(*forests).scores() == (100, 75)


def test_muon_takes_an_orthogonal_step_downhill(corpus):
    nlp = pipeline("tr", model=SMALL)
    examples = list(corpus(nlp))
    network = fit(nlp, examples, steps=3).get_pipe("biaffine_parser").network
    matrices = [network.get_parameter(name) for name in hidden_matrices(network)]
    before = [matrix.detach().clone() for matrix in matrices]
    nlp.update(examples, sgd=False)
    gradients = [matrix.grad.clone() for matrix in matrices]
    make = registry.optimizers.get("depparse_plus.AdamW.v1")
    nlp.get_pipe("biaffine_parser").finish_update(
        make(learn_rate=1.0, weight_decay=0, orthogonal=True)
    )
    assert len(matrices) == 6
    for matrix, old, gradient in zip(matrices, before, gradients, strict=True):
        step = matrix.detach() - old
        assert (step * gradient).sum() < 0
        assert 0.6 < torch.linalg.matrix_norm(step, 2) / (0.2 * max(step.shape) ** 0.5) < 1.3


def test_dropout_follows_its_rate(corpus):
    nlp = pipeline("tr", model=SMALL)
    examples = list(corpus(nlp))
    fit(nlp, examples, steps=20)
    losses = [nlp.update(examples, drop=x, sgd=False)["biaffine_parser"] for x in (0, 0.6, 0.6, 0)]
    assert losses[0] == losses[3] < min(losses[1:3]) and losses[1] != losses[2]


def brier_scores(nlp, gold):
    docs = nlp.pipe(example.predicted for example in gold(nlp))
    pairs = [
        (x._.head_prob - (x.head.i == y.head.i)) ** 2
        for doc, example in zip(docs, gold(nlp), strict=True)
        for x, y in zip(doc, example.reference, strict=True)
    ]
    return np.mean(pairs)


def test_calibration_chooses_the_best_temperature():
    nlp, gold = pipeline("de", confidence=True), READER(SAMPLE / "train.conllu", gold_words=True)
    (parser := nlp.get_pipe("biaffine_parser")).calibrate(list(gold(nlp)))
    chosen, others = brier_scores(nlp, gold), []
    for parser.calibration["heads"] in 0.7, 1.45, 3:
        others.append(brier_scores(nlp, gold))
    assert chosen <= min(others) + 1e-3 < max(others)


def test_labeler_follows_its_calibration():
    nlp = pipeline("de", ["biaffine_parser", "history_labeler"], confidence=True)
    labeler, text = nlp.get_pipe("history_labeler"), sample_lines("de")[0]

    def relabelled(**calibration):
        doc = nlp(text, disable=["history_labeler"])
        labeler(nlp(text))  # its weights and calibration are loaded on first use
        doc[0].dep_ = "vocative"
        labeler.calibration.update(calibration)
        return labeler(doc)[0]

    assert relabelled(bonus=50, temperature=1).dep_ == "vocative"
    assert relabelled(bonus=0, temperature=1).dep_ != "vocative"
    assert relabelled(temperature=3)._.dep_prob < relabelled(temperature=0.5)._.dep_prob


def test_dev_set_may_have_an_emoji(tmp_path):
    rows = "1 :) _ SYM _ _ 3 discourse", "2 Er _ PRON _ _ 3 nsubj", "3 kocht _ VERB _ _ 0 root"
    (tmp_path / "dev.conllu").write_text(table(*rows))
    calibrate(nlp := pipeline("de", PIPELINES["all"]), tmp_path / "dev.conllu")
    labeler = nlp.get_pipe("history_labeler")
    [example] = READER(tmp_path / "dev.conllu", gold_words=True)(nlp)
    nlp(example.predicted)
    _, heads, deprels = labeler.with_gold([example])
    assert (heads.tolist(), deprels) == ([1, 1], ["nsubj", "root"])
