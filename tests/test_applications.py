"""Our components inside other people's programs."""

import pickle
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
import spacy
import torch
from helpers import PIPELINES, ROOT, SMALL, annotation, fit, pipeline, run_python, sample_lines
from spacy.pipeline.functions import merge_noun_chunks
from spacy.tokens import Doc, DocBin, Span, Token
from spacy.tokens.underscore import Underscore

from spacy_depparse_plus import read_conllu, to_conllu

GLASS = "Die alte Frau sieht den Mann mit dem Fernglas."


def through_docbin(doc, vocab, **options):
    return next(DocBin().from_bytes(DocBin(docs=[doc], **options).to_bytes()).get_docs(vocab))


def merged(doc, start, end):
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[start:end])
    return doc


@contextmanager
def foreign_extension(kind, name):
    extensions = getattr(Underscore, f"{kind.__name__.lower()}_extensions")
    before = dict(extensions)
    kind.set_extension(name, default=None, force=True)
    try:
        yield
    finally:
        extensions.clear()
        extensions.update(before)


@pytest.mark.parametrize("text", ["Das ist ein Use Case.", "Nom nsubj ROOT VVFIN _ Number Sing VF"])
def test_labels_in_the_text_of_a_memory_zone(text, build, each_de):
    nlp = build("de")
    for own in text, GLASS, text:
        with nlp.memory_zone():
            assert annotation(nlp(own)) == annotation(each_de(own))
    assert annotation(nlp(GLASS)) == annotation(each_de(GLASS))


def test_only_programs_that_use_us_get_extensions():
    code = """
import spacy
from spacy.tokens import Token
from spacy.tokens.underscore import Underscore
import spacy_depparse_plus

nlp = spacy.blank("de")
print(list(Underscore.token_extensions))
nlp.add_pipe("biaffine_parser")
Token.set_extension("field", default="mine")
print(nlp("Ja.")[0]._.field, spacy.explain("nsubj:pass"))
"""
    result = run_python("-c", code)
    assert result.stdout == "[]\nmine nominal subject of a passive\n", result.stderr


def test_unpickled_pipeline_registers_its_extensions(de, tmp_path):
    (tmp_path / "nlp").write_bytes(pickle.dumps(de))
    code = "import pickle; print(pickle.load(open('nlp', 'rb'))('Im Bus.')[0]._.words[1].form)"
    assert run_python("-c", code, cwd=tmp_path).stdout == "dem\n"


@pytest.mark.parametrize("name", ["words", "head_prob", "fixed_head", "field", "pp_candidates"])
def test_values_on_docs_and_spans_stay(name, each_de):
    with foreign_extension(Doc, name), foreign_extension(Span, name):
        doc = each_de.make_doc(GLASS)
        doc._.set(name, "a"), doc[:2]._.set(name, "b")
        assert annotation(each_de(doc)) == annotation(each_de(GLASS))
        assert (doc._.get(name), doc[:2]._.get(name)) == ("a", "b")


@pytest.mark.parametrize("name", ["head_prob", "field", "pp_candidates", "conllu", "full_lemma"])
def test_token_extensions_that_we_do_not_need_stay(name):
    names = "biaffine_parser", "tree_reranker", "history_labeler"
    wanted = to_conllu(pipeline("de", names)(GLASS))
    with foreign_extension(Token, name):
        nlp = pipeline("de", names)
        doc = nlp.make_doc(GLASS)
        doc[0]._.set(name, "mine")
        assert to_conllu(nlp(doc)) == wanted
        assert doc[0]._.get(name) == "mine"


@pytest.mark.parametrize(
    "name, user", [("words", "biaffine_parser"), ("field", "topo_field_tagger")]
)
def test_clash_is_named(name, user):
    earlier = pipeline("de", [user])
    with foreign_extension(Token, name):
        for use in lambda: pipeline("de", [user]), lambda: earlier("Ja."):
            with pytest.raises(ValueError, match=f"{user} needs token._.{name}"):
                use()


DAMAGE = {
    "empty": lambda data: b"",
    "cut": lambda data: data[:-100],
    "zeros": lambda data: data[:-1000] + bytes(1000),
}


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("version", ["format-2", "format-3", "now"])
def test_damaged_weights_are_named(damage, version, de, tmp_path):
    folder = tmp_path / "pipeline"
    if version == "now":
        de.to_disk(folder)
    else:
        shutil.copytree(ROOT / "tests" / "stored" / version / "pipeline", folder)
    path = next(folder.glob("*parser/model.safetensors"))
    path.write_bytes(DAMAGE[damage](path.read_bytes()))
    with pytest.raises(ValueError, match="parser.model.safetensors"):
        spacy.load(folder)


def test_one_changed_byte_and_a_lost_calibration_are_named(de, tmp_path):
    de.to_disk(tmp_path)
    (tmp_path / "biaffine_parser" / "calibration.json").unlink()
    with pytest.raises(ValueError, match="calibration.json: it is missing"):
        spacy.load(tmp_path)
    de.to_disk(tmp_path)
    data = bytearray((path := tmp_path / "biaffine_parser" / "model.safetensors").read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)
    with pytest.raises(ValueError, match="model.safetensors: its checksum"):
        spacy.load(tmp_path)


def test_sizes_that_the_bundled_weights_lack(tmp_path):
    nlp = pipeline("de", model={"hidden": 400})
    nlp.to_disk(tmp_path)
    for own in nlp, spacy.load(tmp_path):
        with pytest.raises(ValueError, match="not trained.*hidden = 400"):
            own("Ja.")


def test_failing_batch_warns(de, monkeypatch):
    nlp, texts = pipeline("de"), sample_lines("de")[:3]
    predict = (parser := nlp.get_pipe("biaffine_parser")).predict
    monkeypatch.setattr(parser, "predict", lambda docs: 1 / 0 if docs[1:] else predict(docs))
    with pytest.warns(RuntimeWarning, match="failed on a batch with ZeroDivisionError"):
        assert to_conllu(nlp.pipe(texts)) == to_conllu(de.pipe(texts))


def test_fields_follow_merged_tokens():
    nlp = pipeline("de", PIPELINES["all"], confidence=True)
    text = "Die alte Frau legt das neue Buch auf den runden Tisch, weil sie müde ist."
    before = nlp(text)
    wanted = [(span.text, span.label_) for span in before.spans["fields"]]
    readers = (
        lambda doc: doc,
        Doc.copy,
        lambda doc: through_docbin(doc, nlp.vocab, store_user_data=True),
        lambda doc: pickle.loads(pickle.dumps(doc)),
        lambda doc: Doc(nlp.vocab).from_json(doc.to_json()),
    )
    for read in readers:
        doc = read(merge_noun_chunks(nlp(text)))
        assert [(span.text, span.label_) for span in doc.spans["fields"]] == wanted
    doc = merge_noun_chunks(nlp(text))
    assert doc.spans["fields"][-1].text == wanted[-1][0]
    assert [token._.field for token in doc][:3] == ["VF", "LK", "MF"]
    assert (doc[0]._.head_prob, doc[1]._.head_prob) == (None, before[3]._.head_prob)
    assert doc[doc[4]._.pp_candidates[0][0]].text == "legt"


@pytest.mark.parametrize(
    "move, token, head",
    [
        (lambda doc: merged(doc, 0, 3), "Fernglas", "Mann"),
        (lambda doc: merged(merged(doc, 7, 9), 4, 6), "dem Fernglas", "den Mann"),
        (lambda doc: doc[2:].as_doc(copy_user_data=True), "Fernglas", "Mann"),
        (lambda doc: Doc.from_docs([Doc(doc.vocab, ["Ja", "."]), doc]), "Fernglas", "Mann"),
        (lambda doc: Doc(doc.vocab).from_json(doc.to_json(["fixed_head"])), "Fernglas", "Mann"),
        (lambda doc: through_docbin(doc, doc.vocab, store_user_data=True), "Fernglas", "Mann"),
        (lambda doc: Doc(doc.vocab).from_bytes(doc.to_bytes()), "Fernglas", "Mann"),
        (lambda doc: doc[6:].as_doc(copy_user_data=True), "Fernglas", None),
        (lambda doc: merged(doc, 5, 9), "Mann mit dem Fernglas", None),
    ],
)
def test_fixed_heads_follow_their_words(move, token, head, de):
    doc = de.make_doc(GLASS)
    doc[8]._.fixed_head = 5
    doc = de(move(doc))
    fixed = {t.text: doc[t._.fixed_head].text for t in doc if t._.fixed_head is not None}
    assert fixed == ({token: head} if head else {})
    assert all(t.head.i == t._.fixed_head for t in doc if t.text in fixed)


def test_fixed_head_that_was_stored_as_an_index(de):
    doc = de.make_doc(GLASS)
    doc.user_data["._.", "fixed_head", doc[8].idx, None] = 2
    assert (doc[8]._.fixed_head, de(doc)[8].head.i) == (2, 2)


@pytest.mark.parametrize("lang, text", [("de", "Wir gehen ins Kino."), ("tr", "Bu oda temizdir.")])
def test_lost_words_are_named(lang, text):
    doc = pipeline(lang)(text)
    for lost in through_docbin(doc, spacy.blank(lang).vocab), doc[:].as_doc():
        for read in to_conllu, lambda doc: doc[2]._.words:
            with pytest.raises(ValueError, match="lacks the words.*store_user_data"):
                read(lost)
        assert f"3\t{doc[2]}\t" in to_conllu(lost, whole_tokens=True)
    assert "2-3\t" in to_conllu(doc[1:].as_doc(copy_user_data=True))


@pytest.mark.parametrize("lang, text", [("de", GLASS), ("tr", "Yaşlı kadın yeni kitabı okudu.")])
def test_noun_chunks_of_a_sourced_parser(lang, text, tmp_path):
    (tmp_path / "script.py").write_text(f"""
import spacy
from spacy.tokens import DocBin

if __name__ == "__main__":
    nlp, source, text = spacy.blank({lang!r}), spacy.blank({lang!r}), {ascii(text)}
    source.add_pipe("biaffine_parser")
    nlp.add_pipe("biaffine_parser", source=source)
    docs = [*nlp.pipe([text], n_process=2), nlp(text).copy(), source(text)]
    vocabs = [nlp.vocab] + [spacy.blank("de").vocab] * (nlp.lang == "de")
    docs += [next(DocBin(docs=docs).get_docs(vocab)) for vocab in vocabs]
    print(*{{len(list(doc.noun_chunks)) for doc in docs}}, end=" ")
    print({{doc.noun_chunks_iterator.__module__ for doc in docs}})
""")
    result = run_python(tmp_path / "script.py")
    chunks = len(list(pipeline(lang)(text).noun_chunks))
    assert result.stdout == f"{chunks} {{'spacy_depparse_plus.lang.chunks'}}\n", result.stderr


def test_sourced_reranker_asks_its_new_pipeline():
    source = pipeline("de", ["biaffine_parser", "tree_reranker"])
    nlp = pipeline("de", ["stackptr_parser"])
    assert nlp.add_pipe("tree_reranker", source=source).parser is nlp.get_pipe("stackptr_parser")


def test_spans_as_conllu(each_de, tmp_path):
    doc = each_de(" Er sitzt im Bus.Sie liest.\n\nDie E-Mail kam.\n")
    whole = to_conllu(doc)
    assert to_conllu(doc.sents) == whole
    assert to_conllu(list(doc.sents)[-1], first_id=len(list(doc.sents))) in whole
    assert to_conllu(doc[:0]) == ""
    (tmp_path / "a.conllu").write_text(whole, encoding="utf-8")
    assert to_conllu(Doc.from_docs(list(read_conllu(tmp_path / "a.conllu"))).sents) == whole


def test_edits_of_a_token_with_several_words_are_written(each_de):
    doc = each_de("Die E-Mail kam zum Chef.")
    before = to_conllu(doc)
    doc[1].lemma_, doc[1].pos_ = "Nachricht", "X"
    doc[3].set_morph("Foo=Bar")
    for _ in range(2):
        changed = [x.split("\t") for x in to_conllu(doc).split("\n") if x not in before]
        assert [changed[0][2:4], changed[1][1:6:4]] == [["Nachricht", "X"], ["zu", "Foo=Bar"]]
        assert len(changed) == 2
        each_de(doc)


@pytest.mark.parametrize("lang", ["de", "tr"])
def test_every_label_is_explained(lang):
    nlp = pipeline(lang, PIPELINES["all"])
    labels = {label for _, component in nlp.pipeline for label in component.labels}
    labels |= set(nlp.get_pipe("biaffine_parser").network.inventory.tags) - {""}
    assert len(labels) > 80 and all(map(spacy.explain, labels))


def test_kbest_reads_only_its_sentence():
    class Unlisted(dict):
        def __iter__(self):
            pytest.fail("all of the Doc's data was read")

    nlp = pipeline("de", confidence=True)
    doc, kbest = nlp("Es regnet. Sie sieht den Mann 🙂. Gut."), nlp.pipeline[0][1].kbest
    sent = list(doc.sents)[1]
    wanted = kbest(nlp(sent.text), 3)
    doc.user_data = Unlisted(doc.user_data)
    assert kbest(sent, 3) == wanted


def test_kbest_of_a_later_sentence_with_a_tok2vec(corpus):
    nlp = spacy.blank("tr")
    tok2vec = nlp.get_pipe_config("tok2vec")["model"] if nlp.add_pipe("tok2vec") else None
    nlp = pipeline("tr", model={**SMALL, "tok2vec": tok2vec})
    doc = fit(nlp, list(corpus(nlp)), steps=2)("Bu oda.\n\nEvin dün kapısı kırıldı")
    parser = nlp.get_pipe("biaffine_parser")
    assert [parser.kbest(sent, 2) for sent in doc.sents] == parser.kbest_of_docs([doc], 2)


FORKS = """
import multiprocessing, threading, spacy, torch
from spacy_depparse_plus.timing.benchmark import made_up_lines

def child():
    assert len(nlp("Er kocht.")) == 3 and torch.get_num_threads() == 4

def parse():
    while not done:
        nlp(" ".join(made_up_lines("de", 20)))

torch.set_num_threads(4)
nlp, done = spacy.blank("de"), False
nlp.add_pipe("biaffine_parser")
nlp("Ja.")
(thread := threading.Thread(target=parse)).start()
for _ in range(10):
    (process := multiprocessing.get_context("fork").Process(target=child, daemon=True)).start()
    process.join(20)
    print(process.exitcode, end="")
done = True
"""


def test_fork_while_another_thread_parses():
    result = run_python("-c", FORKS)
    assert result.stdout == "0" * 10, result.stderr


def test_thread_pool_leaves_torchs_threads(de):
    before, texts = torch.get_num_threads(), [" ".join(sample_lines("de"))] * 12
    torch.set_num_threads(4)
    try:
        with ThreadPoolExecutor(4) as pool:
            assert set(pool.map(lambda text: de(text) and torch.get_num_threads(), texts)) == {4}
        with ThreadPoolExecutor(1) as pool:
            assert pool.submit(torch.get_num_threads).result() == torch.get_num_threads() == 4
    finally:
        torch.set_num_threads(before)


def test_only_cuda_counts_as_a_gpu(de, corpus, monkeypatch):
    from spacy_depparse_plus.architectures import bridge

    monkeypatch.setattr(bridge, "get_torch_default_device", lambda: torch.device("mps"))
    assert annotation(pipeline("de")(GLASS)) == annotation(de(GLASS))
    nlp = pipeline("tr", model=SMALL)
    assert fit(nlp, list(corpus(nlp)))("Bu oda temizdir.")[1].dep_ == "nsubj"
