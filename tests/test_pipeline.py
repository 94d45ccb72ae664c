"""The component among others, in batches and processes, and in storage."""

import json
import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest
import spacy
from helpers import annotation, assert_trees, pipeline, run_python, sample_lines
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from spacy.tokens import Doc, DocBin

from spacy_depparse_plus import to_conllu
from spacy_depparse_plus.evaluation.benchmark import made_up_lines
from spacy_depparse_plus.pipes import lexicon

TEXT = "Er sitzt im Bus. Die E-Mail kam 1999."


def test_entities_keep_their_offsets(de):
    doc = de.make_doc("Sie wohnt am Bodensee.")
    doc.ents = [doc.char_span(13, 21, "LOC")]
    assert [entity.text for entity in de(doc).ents] == ["Bodensee"]


@pytest.mark.parametrize("overwrite, wanted", [(False, "X XY Foo=Bar"), (True, "VERB VVFIN Mood")])
def test_earlier_tags_stay_unless_overwritten(overwrite, wanted):
    nlp = pipeline("de", overwrite=overwrite)
    doc = nlp.make_doc("Er kocht die Suppe.")
    doc[1].pos_, doc[1].tag_ = "X", "XY"
    doc[1].set_morph("Foo=Bar")
    nlp(doc)
    assert f"{doc[1].pos_} {doc[1].tag_} {doc[1].morph}".startswith(wanted)
    assert doc[0].pos_ == "PRON"


@pytest.mark.skipif(not spacy.util.is_package("de_core_news_sm"), reason="needs de_core_news_sm")
@pytest.mark.parametrize("exclude", [[], ["parser"]])
def test_host_pipeline(exclude):
    nlp, text = spacy.load("de_core_news_sm", exclude=exclude), "Anna Berg sieht im Mai den Rhein."

    def kept(doc):
        return [(t.ent_type_, t.lemma_, t.tag_, t.pos_, str(t.morph)) for t in doc]

    before = kept(nlp(text))
    nlp.add_pipe("biaffine_parser")
    doc = nlp(text)
    assert kept(doc) == before
    assert [t.dep_ for t in doc if t.head.text == "sieht"] == "nsubj ROOT obl obj punct".split()


@pytest.mark.parametrize("lang", ["de", "tr"])
def test_result_does_not_depend_on_the_batch(lang, request):
    nlp, texts = request.getfixturevalue(lang), ["Passt so!!", "", *made_up_lines(lang, 500)]
    alone = [to_conllu(nlp(text)) for text in texts]
    assert list(map(to_conllu, pipeline(lang).pipe(texts))) == alone
    assert list(map(to_conllu, nlp.pipe(texts[::-1], batch_size=37))) == alone[::-1]


def test_repeats(de):
    first, *others = map(annotation, de.pipe(["Er fährt zur Arbeit."] * 5))
    assert others == [first] * 4


def test_full_cache_changes_nothing(de, monkeypatch):
    texts = sample_lines("de")
    wanted = to_conllu(de.pipe(texts))
    monkeypatch.setattr(lexicon, "MAX_TYPES", 30)
    assert to_conllu(pipeline("de").pipe(texts, batch_size=2)) == wanted


def test_threads_share_a_pipeline(de):
    texts, nlp = made_up_lines("de", 200), pipeline("de")
    docs = list(map(nlp.make_doc, texts))
    with ThreadPoolExecutor(4) as pool:
        assert to_conllu(pool.map(nlp, docs)) == to_conllu(de.pipe(texts))


PROCESSES = """
import multiprocessing, sys, spacy, torch
from spacy_depparse_plus.evaluation.benchmark import made_up_lines

if __name__ == "__main__":
    multiprocessing.set_start_method(sys.argv[1])
    torch.set_num_threads(2)
    nlp = spacy.blank("de")
    nlp.add_pipe("biaffine_parser", config={"tuned": sys.argv[2] == "tuned"})
    pairs = [(text, {"id": i}) for i, text in enumerate(made_up_lines("de", 200))]
    one, two = (
        [
            (doc.text, context, [(t.head.i, t.dep_, t._.words) for t in doc])
            for doc, context in nlp.pipe(pairs, as_tuples=True, n_process=n, batch_size=50)
        ]
        for n in (1, 2)
    )
    print(len(two), one == two)
"""


@pytest.mark.parametrize("start, path", [("fork", "tuned"), ("fork", "plain"), ("spawn", "tuned")])
def test_processes(start, path, tmp_path):
    (tmp_path / "script.py").write_text(PROCESSES)
    result = run_python(tmp_path / "script.py", start, path)
    assert result.stdout.split() == ["200", "True"], result.stderr


def through_docbin(doc):
    data = DocBin(docs=[doc], store_user_data=True).to_bytes()
    return next(DocBin().from_bytes(data).get_docs(spacy.blank("de").vocab))


def through_json(doc):
    return Doc(doc.vocab).from_json(json.loads(json.dumps(doc.to_json(underscore=["words"]))))


@pytest.mark.parametrize("text", [TEXT, "Er kocht."])
@pytest.mark.parametrize(
    "store", [through_docbin, through_json, lambda doc: pickle.loads(pickle.dumps(doc))]
)
def test_docs_survive_storage(de, text, store):
    assert annotation(store(de(text))) == annotation(de(text))


def test_pipeline_survives_storage(de, tmp_path):
    pipeline("de").to_disk(tmp_path)
    sourced = spacy.blank("de")
    sourced.add_pipe("biaffine_parser", source=de)
    copies = spacy.load(tmp_path), pipeline("de").from_bytes(de.to_bytes()), sourced
    for nlp in (*copies, pickle.loads(pickle.dumps(de))):
        assert annotation(nlp(TEXT)) == annotation(de(TEXT))


def test_newer_format_is_refused(de, tmp_path):
    de.to_disk(tmp_path)
    path = tmp_path / "biaffine_parser" / "model.safetensors"
    with safe_open(path, "pt") as file:
        spec = json.loads(file.metadata()["spec"])
    tensors = {name: tensor.clone() for name, tensor in load_file(path).items()}
    save_file(tensors, path, {"spec": json.dumps({**spec, "format_version": 99})})
    with pytest.raises(ValueError, match="format version 99.*Upgrade"):
        spacy.load(tmp_path)


def test_bare_initialize_keeps_the_weights(de):
    nlp = pipeline("de")
    nlp.initialize()
    assert annotation(nlp(TEXT)) == annotation(de(TEXT))


def test_parsing_again_changes_nothing(de):
    doc = de(de(TEXT))
    assert_trees(doc)
    assert annotation(doc) == annotation(de(TEXT))


def test_language_without_weights_names_the_remedy():
    with pytest.raises(ValueError, match="no weights are bundled for the language 'fr'.*train"):
        pipeline("fr")("Il pleut.")


def test_other_programs_load_nothing_heavy():
    code = "import spacy, sys; spacy.blank('en'); print(*sys.modules)"
    modules = run_python("-c", code).stdout.split()
    assert "spacy_depparse_plus.plugin" in modules
    assert not {"onnxruntime", "onnx", "spacy_depparse_plus.nn"} & set(modules)


def test_docs_of_other_vocabs(de):
    docs = [spacy.blank("de")(TEXT), de.make_doc(TEXT), spacy.blank("de")(TEXT)]
    assert list(map(annotation, pipeline("de").pipe(docs))) == [annotation(de(TEXT))] * 3


def test_memory_zones(de):
    nlp = pipeline("de")
    for _ in range(2):
        with nlp.memory_zone():
            assert annotation(nlp(TEXT)) == annotation(de(TEXT))
