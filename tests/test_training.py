import io
import random
import shutil
from itertools import islice

import numpy as np
import pytest
import spacy
import srsly
import torch
from helpers import (
    SAMPLE,
    SMALL,
    annotation,
    assert_trees,
    fit,
    pipeline,
    sample_lines,
    table,
)
from spacy.cli.train import train
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import fix_random_seed, registry
from transformers import AutoConfig, AutoModel, BertTokenizerFast

from spacy_depparse_plus import read_conllu, to_conllu
from spacy_depparse_plus.nn.pieces import encode_words

CNN = {
    "@architectures": "spacy.HashEmbedCNN.v2",
    **{"width": 32, "depth": 1, "embed_size": 300, "window_size": 1, "maxout_pieces": 2},
    **{"subword_features": True, "pretrained_vectors": None},
}


def with_encoder(kind, encoder):
    if kind in ("transformer", "frozen", "transformer listener"):
        pytest.importorskip("spacy_transformers")
    nlp, model = spacy.blank("tr"), dict(SMALL)
    if kind == "listener":
        nlp.add_pipe("tok2vec", config={"model": CNN})
        model["tok2vec"] = {"@architectures": "spacy.Tok2VecListener.v1", "width": 32}
    elif kind == "transformer listener":
        spans = {"@span_getters": "spacy-transformers.strided_spans.v1", "window": 4, "stride": 3}
        nlp.add_pipe("transformer", config={"model": {"name": encoder, "get_spans": spans}})
        model["tok2vec"] = {
            "@architectures": "spacy-transformers.TransformerListener.v1",
            "pooling": {"@layers": "reduce_mean.v1"},
        }
    elif kind == "tok2vec":
        model["tok2vec"] = CNN
    elif kind == "adapters":
        model["tok2vec"] = {
            "@architectures": "depparse_plus.AdaptedTransformer.v1",
            "name": encoder,
        }
        model["features"] = {"readings": 8}
    elif kind != "own":
        architecture = {"@architectures": "depparse_plus.Transformer.v1"}
        model["tok2vec"] = {**architecture, "name": encoder, "frozen": kind == "frozen"}
    nlp.add_pipe("biaffine_parser", config={"model": model})
    return nlp


@pytest.mark.parametrize(
    "kind",
    ["own", "tok2vec", "listener", "transformer", "frozen", "adapters", "transformer listener"],
)
def test_overfit_save_and_reload(kind, corpus, tiny_bert, tmp_path):
    nlp = with_encoder(kind, tiny_bert)
    examples = list(corpus(nlp))
    scores = fit(nlp, examples).evaluate(examples)
    for name in "dep_las", "sents_f", "words_f", "pos_acc", "tag_acc", "morph_acc":
        assert scores[name] == 1.0, name
    nlp.to_disk(tmp_path / "model")
    text = examples[0].reference.text
    assert annotation(spacy.load(tmp_path / "model")(text)) == annotation(nlp(text))
    for doc in nlp.pipe(["", " \n", f" {text}\n\n{text}"]):
        assert_trees(doc)


@pytest.mark.parametrize(
    "kind, changes",
    [
        ("tok2vec", True),
        ("listener", True),
        ("transformer", True),
        ("adapters", True),
        ("frozen", False),
    ],
)
def test_gradients_reach_the_encoder_unless_frozen(kind, changes, corpus, tiny_bert):
    nlp = with_encoder(kind, tiny_bert)
    examples = list(corpus(nlp))
    model = fit(nlp, examples, steps=2).pipeline[0][1].model
    encoder = model if kind == "listener" else model.get_ref("tok2vec")
    before, optimizer = encoder.to_bytes(), nlp.create_optimizer()
    optimizer.L2 = 0.0
    nlp.update(examples, sgd=optimizer)
    assert (encoder.to_bytes() != before) == changes


def test_transformer_gives_the_same_in_any_batch(corpus, tiny_bert):
    nlp = with_encoder("transformer", tiny_bert)
    fit(nlp, list(corpus(nlp)), steps=5)
    texts = sample_lines("tr")
    assert list(map(to_conllu, nlp.pipe(texts))) == [to_conllu(nlp(text)) for text in texts]


def test_bert_whose_config_names_no_type(corpus, tiny_bert, tmp_path):
    folder = shutil.copytree(tiny_bert, tmp_path / "old")
    config = srsly.read_json(folder / "config.json")
    del config["model_type"]
    vocab = BertTokenizerFast.from_pretrained(folder).get_vocab()
    (folder / "vocab.txt").write_text("\n".join(sorted(vocab, key=vocab.get)), encoding="utf-8")
    (folder / "tokenizer.json").unlink()
    srsly.write_json(folder / "config.json", config)
    nlp = with_encoder("transformer", str(folder))
    fit(nlp, list(corpus(nlp)), steps=2).to_disk(tmp_path / "model")
    assert annotation(spacy.load(tmp_path / "model")("Bu oda.")) == annotation(nlp("Bu oda."))


def test_base_brings_its_transformer(corpus, tiny_bert, tmp_path):
    nlp, other = with_encoder("transformer", tiny_bert), with_encoder("frozen", tiny_bert)
    examples = list(corpus(nlp))
    fit(nlp, examples, steps=5).to_disk(tmp_path)
    parser = other.get_pipe("biaffine_parser")
    parser.initialize(lambda: examples, base=str(tmp_path / "biaffine_parser"))
    texts = sample_lines("tr")
    assert to_conllu(other.pipe(texts)) == to_conllu(nlp.pipe(texts))
    assert parser.model.get_ref("tok2vec").attrs["frozen"]


def test_pickled_transformer_is_refused(corpus, tiny_bert):
    nlp = with_encoder("transformer", tiny_bert)
    model = fit(nlp, list(corpus(nlp)), steps=0).get_pipe("biaffine_parser").model
    [shim] = model.get_ref("tok2vec").shims
    torch.save(shim.module.state_dict(), pickled := io.BytesIO())
    stored = {**srsly.msgpack_loads(shim.to_bytes()), "state": pickled.getvalue()}
    with pytest.raises(ValueError, match="pickle"):
        shim.from_bytes(srsly.msgpack_dumps(stored))


def test_every_word_gets_its_own_pieces_from_some_window(tiny_bert):
    class Echo(torch.nn.Linear):
        def forward(self, ids, attention_mask):
            assert ids.shape[1] <= 12
            return (ids[..., None].float(),)

    tokenizer, rng = BertTokenizerFast.from_pretrained(tiny_bert), random.Random(0)
    for count in range(1, 40):
        words = ["".join(rng.choices("abcdef", k=rng.randint(1, 13))) for _ in range(count)]
        bounds = np.unique([0, count // 3, count])
        vectors = encode_words(Echo(1, 1).eval(), tokenizer, words, bounds, window=12)
        pieces = tokenizer(words, add_special_tokens=False)["input_ids"]
        assert vectors[:, 0].tolist() == [(ids[0] + ids[-1]) / 2 for ids in pieces]


@pytest.mark.parametrize("kind", ["bert", "camembert", "electra", "roberta", "xlm-roberta"])
def test_packed_training_batches_give_the_vectors_of_inference(kind, tiny_bert):
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2}
    no_dropout = {"hidden_dropout_prob": 0.0, "attention_probs_dropout_prob": 0.0}
    config = AutoConfig.for_model(
        kind, vocab_size=200, num_hidden_layers=2, pad_token_id=0, **sizes, **no_dropout
    )
    model, tokenizer = AutoModel.from_config(config), BertTokenizerFast.from_pretrained(tiny_bert)
    words, bounds = "Der alte Hund sucht den Ball".split() * 6, np.array([0, 1, 4, 6, 20, 25, 36])
    packed, plain = (
        encode_words(model.train(mode), tokenizer, words, bounds, window=100)
        for mode in (True, False)
    )
    torch.testing.assert_close(packed, plain, atol=1e-4, rtol=0)


@pytest.mark.parametrize("orthogonal", [False, True])
def test_our_optimizer_fits(corpus, orthogonal):
    fix_random_seed(0)
    nlp, make = with_encoder("own", None), registry.optimizers.get("depparse_plus.AdamW.v1")
    examples = list(corpus(nlp))
    optimizer = nlp.initialize(lambda: examples, sgd=make(learn_rate=0.01, orthogonal=orthogonal))
    for _ in range(60):
        nlp.update(examples, sgd=optimizer)
    assert nlp.evaluate(examples)["dep_las"] == 1.0


def test_training_on_plain_examples_with_gaps():
    nlp = spacy.blank("en")
    nlp.add_pipe("biaffine_parser", config={"model": SMALL})
    gold = {"heads": [1, 1, None, 1, 1], "deps": ["nsubj", "ROOT", None, "dep", "obj"]}
    example = Example.from_dict(Doc(nlp.vocab, ["She", "reads", "old", "\n", "books"]), gold)
    doc = fit(nlp, [example])("She reads old books")
    assert [(t.dep_, t.head.i, t.pos_) for t in doc if t.text != "old"] == [
        ("nsubj", 1, ""),
        ("ROOT", 1, ""),
        ("obj", 1, ""),
    ]


def test_unknown_label_names_the_remedy():
    nlp = pipeline("de")
    example = Example.from_dict(nlp.make_doc("Er kocht"), {"heads": [1, 1], "deps": ["sb", "ROOT"]})
    with pytest.raises(ValueError, match=r"without the labels \['sb'\].*Initialize"):
        nlp.update([example], sgd=nlp.resume_training())


def test_augmented_paragraphs_keep_valid_trees(tmp_path):
    nlp = spacy.blank("de")
    compound = table(
        "1 S _ NOUN _ _ 3 compound _ SpaceAfter=No",
        "2 - _ PUNCT _ _ 1 punct _ SpaceAfter=No",
        "3 Bahnen _ NOUN _ _ 4 nsubj",
        "4 fahren _ VERB _ _ 0 root",
        "5-6 im",
        "5 in _ ADP _ _ 7 case",
        "6 dem _ DET _ _ 7 det",
        "7 Takt _ NOUN _ _ 4 obl",
    )
    sample = (SAMPLE / "dev.conllu").read_text(encoding="utf-8")
    (tmp_path / "train.conllu").write_text(sample + compound, encoding="utf-8")
    reader = registry.readers.get("depparse_plus.Mixture.v1")(tmp_path / "train.conllu")
    examples = list(islice(reader(nlp), 400))
    texts = [example.reference.text for example in examples]
    for change in str.isupper, str.islower, lambda x: x[-1].isalpha(), lambda x: " ." in x:
        assert any(map(change, texts))
    arcs = {(t.text, t.dep_, t.head.text) for example in examples for t in example.reference}
    assert ("S-Bahnen", "nsubj", "fahren") in arcs
    assert {head for text, _, head in arcs if text == "Takt"} == {"fahren"}
    assert [example.predicted.text.split() for example in examples] == list(map(str.split, texts))
    assert any("\n" in example.predicted.text for example in examples)
    for odd in "ae", "**", "#":
        assert any(odd in text for text in texts), odd
    written = to_conllu(example.reference for example in examples)
    (tmp_path / "a.conllu").write_text(written, encoding="utf-8")
    for doc in islice(read_conllu(tmp_path / "a.conllu"), 200):
        assert_trees(doc)


@pytest.mark.parametrize("frozen", [True, False])
def test_spacy_train_sources_and_freezes(de, frozen, tmp_path):
    de.to_disk(tmp_path / "base")
    config = spacy.blank("de").config.copy()
    config["nlp"]["pipeline"] = ["biaffine_parser", "senter"]
    config["components"] = {
        "biaffine_parser": {"source": str(tmp_path / "base")},
        "senter": {"factory": "senter"},
    }
    reader = {"@readers": "depparse_plus.Conllu.v1", "path": str(SAMPLE / "train.conllu")}
    config["corpora"] = {"train": reader, "dev": reader}
    config["training"] |= {"max_steps": 2, "frozen_components": ["biaffine_parser"] * frozen}
    config.to_disk(tmp_path / "config.cfg")
    train(tmp_path / "config.cfg", tmp_path / "out")
    trained = spacy.load(tmp_path / "out" / "model-last").get_pipe("biaffine_parser")
    assert (trained.to_bytes() == de.get_pipe("biaffine_parser").to_bytes()) == frozen
    assert trained.labels == de.get_pipe("biaffine_parser").labels
