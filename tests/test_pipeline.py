"""The components among others, in batches and processes, and in storage."""

import json
import os
import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest
import spacy
import torch
from helpers import PIPELINES, ROOT, annotation, assert_trees, run_python, sample_lines
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from spacy.tokens import Doc, DocBin

from spacy_depparse_plus import to_conllu
from spacy_depparse_plus.inputs import type_cache
from spacy_depparse_plus.timing.benchmark import made_up_lines

TEXT = "Er sitzt im Bus. Die E-Mail mit dem Bild von der Reise kam 1999."


def test_entities_keep_their_offsets(each_de):
    doc = each_de.make_doc("Sie wohnt am Bodensee.")
    doc.ents = [doc.char_span(13, 21, "LOC")]
    assert [entity.text for entity in each_de(doc).ents] == ["Bodensee"]


@pytest.mark.parametrize("overwrite, wanted", [(False, "X XY Foo=Bar"), (True, "VERB VVFIN Mood")])
def test_earlier_tags_stay_unless_overwritten(overwrite, wanted, build):
    nlp = build("de", overwrite=overwrite)
    doc = nlp.make_doc("Er kocht die Suppe.")
    doc[1].pos_, doc[1].tag_ = "X", "XY"
    doc[1].set_morph("Foo=Bar")
    nlp(doc)
    assert f"{doc[1].pos_} {doc[1].tag_} {doc[1].morph}".startswith(wanted)
    assert doc[0].pos_ == "PRON"


@pytest.mark.parametrize("lang", ["de", "tr"])
def test_result_does_not_depend_on_the_batch(lang, build):
    nlp, texts = build(lang), ["Passt so!!", "", *made_up_lines(lang, 500)]
    alone = [annotation(nlp(text)) for text in texts[:150]]
    assert list(map(annotation, build(lang).pipe(texts)))[:150] == alone
    assert list(map(annotation, nlp.pipe(texts[149::-1], batch_size=37))) == alone[::-1]


def test_repeats(each_de):
    first, *others = map(annotation, each_de.pipe(["Er fährt zur Arbeit."] * 5))
    assert others == [first] * 4


def test_full_cache_changes_nothing(each_de, monkeypatch, build):
    texts = sample_lines("de")
    wanted = to_conllu(each_de.pipe(texts))
    monkeypatch.setattr(type_cache, "MAX_TYPES", 30)
    assert to_conllu(build("de").pipe(texts, batch_size=2)) == wanted


def test_threads_share_a_pipeline(each_de, build):
    texts, nlp = made_up_lines("de", 80), build("de")
    docs = list(map(nlp.make_doc, texts))
    with ThreadPoolExecutor(4) as pool:
        assert to_conllu(pool.map(nlp, docs)) == to_conllu(each_de.pipe(texts))


def test_int8_path_takes_one_of_torchs_threads_and_gives_the_others_back(build, monkeypatch):
    before, seen, embed = torch.get_num_threads(), set(), torch.embedding_bag

    def noting(*arguments, **options):
        seen.add(torch.get_num_threads())
        return embed(*arguments, **options)

    monkeypatch.setattr(torch, "embedding_bag", noting)
    torch.set_num_threads(3)
    try:
        build("de")(TEXT)
        assert (seen, torch.get_num_threads()) == ({1}, 3)
    finally:
        torch.set_num_threads(before)


PROCESSES = """
import multiprocessing, sys, spacy, torch
from helpers import annotation
from spacy_depparse_plus import register_extensions
from spacy_depparse_plus.timing.benchmark import made_up_lines

if __name__ == "__main__":
    multiprocessing.set_start_method(sys.argv[1])
    torch.set_num_threads(2)
    register_extensions()
    nlp = spacy.blank("de")
    for name in sys.argv[3:]:
        nlp.add_pipe(name, config={"tuned": sys.argv[2] == "tuned"})
    pairs = [(text, {"id": i}) for i, text in enumerate(made_up_lines("de", 200))]
    one, two = (
        [
            (doc.text, context, annotation(doc))
            for doc, context in nlp.pipe(pairs, as_tuples=True, n_process=n, batch_size=50)
        ]
        for n in (1, 2)
    )
    print(len(two), one == two)
"""


@pytest.mark.parametrize(
    "start, path, names",
    [
        ("fork", "tuned", "all"),
        ("fork", "tuned", "stackptr"),
        ("fork", "plain", "biaffine"),
        ("spawn", "tuned", "all"),
    ],
)
def test_processes(start, path, names, tmp_path):
    (tmp_path / "script.py").write_text(PROCESSES)
    found = os.environ | {"PYTHONPATH": str(ROOT / "tests")}
    result = run_python(tmp_path / "script.py", start, path, *PIPELINES[names], env=found)
    assert result.stdout.split() == ["200", "True"], result.stderr


def through_docbin(doc):
    data = DocBin(docs=[doc], store_user_data=True).to_bytes()
    return next(DocBin().from_bytes(data).get_docs(spacy.blank("de").vocab))


def through_json(doc):
    set_ones = list({name[1] for name in doc.user_data})
    return Doc(doc.vocab).from_json(json.loads(json.dumps(doc.to_json(underscore=set_ones))))


@pytest.mark.parametrize("text", [TEXT, "Er kocht."])
@pytest.mark.parametrize(
    "store", [through_docbin, through_json, lambda doc: pickle.loads(pickle.dumps(doc))]
)
def test_docs_survive_storage(each_de, text, store):
    assert annotation(store(each_de(text))) == annotation(each_de(text))


def test_pipeline_survives_storage(each_de, tmp_path, build):
    build("de").to_disk(tmp_path)
    sourced = spacy.blank("de")
    for name in each_de.pipe_names:
        sourced.add_pipe(name, source=each_de)
    copies = spacy.load(tmp_path), build("de").from_bytes(each_de.to_bytes()), sourced
    for nlp in (*copies, pickle.loads(pickle.dumps(each_de))):
        assert annotation(nlp(TEXT)) == annotation(each_de(TEXT))


def test_newer_format_is_refused(de, tmp_path):
    de.to_disk(tmp_path)
    path = tmp_path / "biaffine_parser" / "model.safetensors"
    with safe_open(path, "pt") as file:
        spec = json.loads(file.metadata()["spec"])
    tensors = {name: tensor.clone() for name, tensor in load_file(path).items()}
    save_file(tensors, path, {"spec": json.dumps({**spec, "format_version": 99})})
    with pytest.raises(ValueError, match="format version 99.*Upgrade"):
        spacy.load(tmp_path)


def test_bare_initialize_keeps_the_weights(each_de, build):
    nlp = build("de")
    nlp.initialize()
    assert annotation(nlp(TEXT)) == annotation(each_de(TEXT))


def test_parsing_again_changes_nothing(each_de):
    doc = each_de(each_de(TEXT))
    assert_trees(doc)
    assert annotation(doc) == annotation(each_de(TEXT))


def test_language_without_weights_names_the_remedy(build):
    with pytest.raises(ValueError, match="no weights are bundled for the language 'fr'.*train"):
        build("fr")("Il pleut.")


def test_other_programs_load_nothing_heavy():
    code = "import spacy, sys; spacy.blank('en'); print(*sys.modules)"
    modules = run_python("-c", code).stdout.split()
    assert "spacy_depparse_plus.plugin" in modules
    assert not {"onnxruntime", "onnx", "numba", "spacy_depparse_plus.nn"} & set(modules)


def test_default_path_compiles_nothing():
    code = "import spacy, sys; n = spacy.blank('de'); n.add_pipe('biaffine_parser'); n('Ja, so.')"
    assert run_python("-c", f"{code}; print('numba' in sys.modules)").stdout == "False\n"


def test_onnx_runtime_keeps_no_telemetry(tmp_path):
    code = "import spacy; n = spacy.blank('de'); n.add_pipe('biaffine_parser'); print(n('Ja.'))"
    kept = {k: v for k, v in os.environ.items() if not k.startswith(("ORT_", "XDG_", "CI"))}
    assert run_python("-c", code, env=kept | {"HOME": str(tmp_path)}).stdout == "Ja.\n"
    assert not list(tmp_path.iterdir())


def test_docs_of_other_vocabs(each_de, build):
    docs = [spacy.blank("de")(TEXT), each_de.make_doc(TEXT), spacy.blank("de")(TEXT)]
    assert list(map(annotation, build("de").pipe(docs))) == [annotation(each_de(TEXT))] * 3


def test_memory_zones(each_de, build):
    nlp = build("de")
    for _ in range(2):
        with nlp.memory_zone():
            assert annotation(nlp(TEXT)) == annotation(each_de(TEXT))
