"""The shipped configs, under spaCy's own tools and in the steps that few people run."""

import shutil

import numpy as np
import pytest
import spacy
import srsly
from helpers import ROOT, SAMPLE, assert_trees, run_python
from spacy.cli.debug_config import debug_config
from spacy.cli.debug_data import debug_data
from spacy.cli.debug_model import debug_model
from spacy.util import load_config, load_model_from_config

from spacy_depparse_plus.corpus.conllu import read_sentences
from spacy_depparse_plus.training import prepare, readers

CONFIGS = ROOT / "configs"
TINY = [f"--components.biaffine_parser.model.{x}" for x in ("rows=512", "hidden=14", "depth=1")]


@pytest.fixture
def sample(tmp_path):
    prepare.prepare("de_sample", tmp_path / "corpus", downloads=tmp_path, data=ROOT / "assets")
    return tmp_path / "corpus"


@pytest.mark.parametrize("path", sorted(CONFIGS.rglob("*.cfg")), ids=lambda x: x.stem)
def test_spacy_can_debug(path, sample, de, tiny_bert, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(readers, "_EPOCH", 20)
    config = load_config(path)
    if "Transformer.v1" in (text := config.to_str()) and "Adapted" not in text:
        pytest.importorskip("spacy_transformers")
    de.to_disk(tmp_path / "parser")
    given = {
        "paths": {"corpus": str(sample), "silver": None, "associations": None},
        "vars": {"encoder": tiny_bert, "revision": None, "layers": 0, "frozen_layers": 0},
        "nlp": {"lang": "de"},
    }
    given["paths"]["parser"] = str(tmp_path / "parser")
    overrides = {
        f"{block}.{key}": value
        for block, values in given.items()
        for key, value in values.items()
        if key in config.get(block, {})
    }
    if config["initialize"]["vectors"]:
        (vectors := spacy.blank("de")).vocab.set_vector("Hund", np.ones(4, "f"))
        vectors.to_disk(sample / "vectors")
    debug_config(path, overrides=overrides)
    try:
        debug_data(path, config_overrides=overrides, silent=False, no_format=True)
    except SystemExit:  # it finds the sample too small
        pass
    assert "20 training docs" in capsys.readouterr().out


def test_spacy_can_debug_the_model_and_resume(sample, capsys):
    config = load_config(CONFIGS / "fast.cfg", overrides={"paths.corpus": str(sample)})
    nlp = load_model_from_config(config)
    debug_model(config.interpolate(), config["training"], nlp, nlp.get_pipe("biaffine_parser"))
    assert "model looks good" in capsys.readouterr().out
    assert nlp.resume_training().learn_rate > 0


def test_train_after_and_jackknife(cli, sample, tmp_path):
    options = "--training.max_steps=2", "--training.batcher.size=200"
    command = "jackknife", CONFIGS / "fast.cfg", sample, "lists", "--folds=2", "--k=3"
    assert cli("workflow", *command, *options, *TINY)[0] == 0
    for sentence in read_sentences(tmp_path / "lists" / "train.conllu"):
        assert len(srsly.json_loads(sentence.comments[-1].removeprefix("# kbest = "))) == 3

    assert cli("workflow", "train", CONFIGS / "fast.cfg", sample, "first", *options, *TINY)[0] == 0
    command = "train", CONFIGS / "bundled/labeler.cfg", sample, "both", "--after=first/model-best"
    assert cli("workflow", *command, *options, "--paths.silver=null")[0] == 0
    nlp, first = (spacy.load(tmp_path / x / "model-best") for x in ("both", "first"))
    assert nlp.pipe_names == ["biaffine_parser", "history_labeler"]
    assert nlp.get_pipe("history_labeler").calibration.keys() == {"bonus", "temperature"}
    assert_trees(doc := nlp("Er fährt heute zum Markt."))
    assert [t.head.i for t in doc] == [t.head.i for t in first(doc.text)]


def test_bundling_writes_into_the_clone(cli, sample, tmp_path):
    clone, work = tmp_path / "clone", tmp_path / "work"
    for name in "spacy_depparse_plus", "scripts":
        skipped = shutil.ignore_patterns("tr", "large", "__pycache__")
        shutil.copytree(ROOT / name, clone / name, ignore=skipped)
    shutil.copytree(sample, work / "corpus" / "de")
    description = work / "corpus" / "de" / "corpus.json"
    srsly.write_json(description, srsly.read_json(description) | {"license": "CC BY-SA 4.0"})
    command = "train", CONFIGS / "fast.cfg", sample, work / "training/de-tiny", "--steps=2"
    assert cli("workflow", *command, *TINY)[0] == 0
    command = "bundle", "de", "tiny", "--command=bundle-de", f"--work={work}"
    result = run_python("-m", "scripts", *command, cwd=clone)
    assert result.returncode == 0, result.stderr
    folder = clone / "spacy_depparse_plus/models/de/biaffine_parser"
    assert "`spacy project run bundle-de`" in (folder / "README.md").read_text(encoding="utf-8")
    assert (folder / "model.safetensors").stat().st_size < 3_000_000
    command = "parse", "--lang=de", SAMPLE / "test.conllu"
    bundled = run_python("-m", "spacy_depparse_plus", *command, cwd=clone).stdout
    assert "\troot\t" in bundled and bundled != cli(*command)[1]


def test_german_workflow_adds_its_components(cli, sample, tmp_path):
    """A German corpus gives every component the bundled segmenter."""
    description = sample / "corpus.json"
    srsly.write_json(description, srsly.read_json(description) | {"has_segmenter": True})
    assert (
        cli("workflow", "train", CONFIGS / "fast.cfg", sample, "fast", "--steps=1", *TINY)[0] == 0
    )
    for name, after, *more in (
        ("reattacher", "fast", "--paths.associations=null"),
        ("fields", "reattacher"),
    ):
        command = "train", CONFIGS / f"bundled/{name}.cfg", sample, name, "--steps=1"
        assert (
            cli("workflow", *command, f"--after={after}/model-best", "--paths.silver=null", *more)[
                0
            ]
            == 0
        )
    assert spacy.load(tmp_path / "fields/model-best")("Er kocht.")[0]._.field
