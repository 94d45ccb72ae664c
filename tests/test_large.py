"""The large size. Its tests download the German encoder, and use the Turkish one if it is there."""

import pickle
import sys
from pathlib import Path

import pytest
import spacy
from helpers import (
    SMALL,
    annotation,
    assert_trees,
    case_faults,
    fit,
    pipeline,
    read_cases,
    run_python,
    sample_lines,
)
from huggingface_hub import try_to_load_from_cache

from spacy_depparse_plus import to_conllu

TURKISH = "FacebookAI/xlm-roberta-large", "c23d21b0620b635a76227c604d44e43a9f0ee389"


@pytest.fixture(scope="module")
def large():
    nlp = pipeline("de", size="large", confidence=True)
    try:
        nlp("Ja.")
    except OSError as error:
        pytest.skip(str(error))
    return nlp


def assert_cases_hold(nlp):
    cases = [case for case in read_cases("kinds") if case["lang"] == nlp.lang]
    failed = [case["id"] for case in cases if case_faults(nlp, case)]
    assert len(failed) <= 0.05 * len(cases), failed
    for case in read_cases("text"):
        assert case["lang"] != nlp.lang or not case_faults(nlp, case), case["id"]


def test_german(large, tmp_path):
    """In one test, so that one process loads the encoder."""
    assert_cases_hold(large)
    texts = ["", " \n", "🙂", *sample_lines("de"), "Wort " * 700]
    alone = [annotation(large(text)) for text in texts]
    assert list(map(annotation, large.pipe(texts))) == alone

    doc = large.make_doc("Sie sieht den Mann mit dem Fernglas.")
    doc[6]._.fixed_head = 3
    trees = large.pipeline[0][1].kbest(next(large(doc).sents), 3)
    assert [tree.heads[6] for tree in trees] == [4] * 3
    assert annotation(pickle.loads(pickle.dumps(large))(texts[3])) == alone[3]

    large.to_disk(tmp_path / "saved")
    code = (
        "import spacy, sys; from spacy_depparse_plus import to_conllu;"
        "print(ascii(to_conllu(spacy.load(sys.argv[1])(sys.argv[2]))))"
    )
    offline = {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path), "HF_HUB_CACHE": str(tmp_path)}
    result = run_python("-c", code, tmp_path / "saved", texts[3], env=offline)
    assert result.stdout.strip() == ascii(to_conllu(large(texts[3]))), result.stderr
    assert not result.stderr

    names = "biaffine_parser", "tree_reranker", "pp_reattacher", "history_labeler"
    from_folder = pipeline(
        "de", names, size="large", encoder=str(tmp_path / "saved/biaffine_parser/encoder")
    )
    assert_trees(doc := from_folder("Du liest ein Buch über Wale."))
    assert (doc[1].lemma_, doc[1].morph.get("Person")) == ("lesen", ["2"])

    arguments = "-m", "spacy_depparse_plus", "parse", "--lang=de", "--size=large", "-"
    result = run_python(*arguments, input="Ja.", env=offline)
    assert result.returncode == 1
    assert "Could not download the encoder deepset/gbert-base" in result.stderr
    assert "--encoder" in result.stderr and "Traceback" not in result.stderr


@pytest.mark.skipif(
    not try_to_load_from_cache(TURKISH[0], "model.safetensors", revision=TURKISH[1]),
    reason="the Turkish encoder has not been downloaded",
)
def test_turkish():
    assert_cases_hold(pipeline("tr", size="large"))


@pytest.mark.parametrize(
    "lang, config, message",
    [
        ("de", {"size": "huge"}, "size must be one of"),
        ("en", {"size": "large"}, "not bundled for the language 'en'"),
        ("de", {"size": "large", "model": {"hidden": 400}}, "its own model"),
        ("de", {"encoder": "folder"}, 'for the size "large"'),
        ("de", {"size": "large", "encoder": "missing"}, "missing has no model.safetensors"),
    ],
)
def test_wrong_settings_name_their_remedy(lang, config, message):
    with pytest.raises(ValueError, match=message):
        pipeline(lang, **config)("Ja.")


def test_another_encoder_is_refused(tiny_bert):
    with pytest.raises(ValueError, match="holds another encoder"):
        pipeline("de", size="large", encoder=tiny_bert)("Ja.")


def test_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(ImportError, match=r"\.\[transformers\]"):
        pipeline("de", size="large")


def test_trained_adapters_keep_their_encoder(corpus, tiny_bert, tmp_path):
    def blank(encoder):
        nlp = spacy.blank("tr")
        tok2vec = {"@architectures": "depparse_plus.AdaptedTransformer.v1", "name": encoder}
        nlp.add_pipe("biaffine_parser", config={"model": {**SMALL, "tok2vec": tok2vec}})
        return nlp

    nlp, text = blank(tiny_bert), "Bu oda temizdir."
    fit(nlp, list(corpus(nlp)), steps=10).to_disk(tmp_path / "saved")
    assert annotation(blank("/no/such/folder").from_bytes(nlp.to_bytes())(text)) == annotation(
        nlp(text)
    )
    spacy.load(tmp_path / "saved").to_disk(tmp_path / "saved")
    assert annotation(spacy.load(tmp_path / "saved")(text)) == annotation(nlp(text))
    Path(tmp_path, "saved/biaffine_parser/encoder/model.safetensors").unlink()
    with pytest.raises(ValueError, match="encoder is missing"):
        spacy.load(tmp_path / "saved")
