"""The int8 path against the plain one."""

import os
from pathlib import Path

import numpy as np
import pytest
import torch
from helpers import DATA, needs_data, pipeline, run_python, sample_lines
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_depparse_plus import to_conllu
from spacy_depparse_plus.evaluation.official import score_conllu, score_pipeline
from spacy_depparse_plus.nn.bilstm import INPUT_BOUND, BiLSTM
from spacy_depparse_plus.nn.int8 import quantized


def encoder_and_input(seed, lengths, gain=1.0):
    torch.manual_seed(seed)
    encoder = BiLSTM(width=10, hidden=14, depth=2).eval().requires_grad_(False)
    for weights in encoder.parameters():
        weights *= gain
    vectors = torch.randn(len(lengths), max(lengths), 10).clamp(-INPUT_BOUND, INPUT_BOUND)
    return encoder, vectors, np.array(lengths)


LENGTHS = st.lists(st.integers(1, 30), min_size=1, max_size=8)


@settings(max_examples=30)
@given(st.integers(0, 999), LENGTHS)
def test_int8_lstm_is_close_to_float_without_padding(seed, lengths):
    encoder, vectors, array = encoder_and_input(seed, lengths)
    plain, tuned = encoder(vectors, array), quantized(encoder)(vectors, array)
    for i, n in enumerate(lengths):
        alone = encoder(vectors[i : i + 1, :n], array[i : i + 1])[0]
        torch.testing.assert_close(plain[i, :n], alone)
        torch.testing.assert_close(tuned[i, :n], alone, atol=0.02, rtol=0)


@settings(max_examples=60)
@given(st.integers(0, 999), LENGTHS, st.sampled_from([1.0, 10.0, 100.0]))
def test_int8_lstm_is_exact_in_any_batch_even_when_saturated(seed, lengths, gain):
    encoder, vectors, array = encoder_and_input(seed, lengths, gain)
    tuned = quantized(encoder)
    together = tuned(vectors, array)
    for i, n in enumerate(lengths):
        assert torch.equal(together[i, :n], tuned(vectors[i : i + 1, :n], array[i : i + 1])[0])


@pytest.mark.parametrize("count", [1, 7, 2000])
def test_int8_linear_is_close_and_exact_by_row(count):
    torch.manual_seed(0)
    plain = torch.nn.Sequential(torch.nn.Linear(300, 500)).requires_grad_(False)
    tuned, rows = quantized(plain), torch.randn(count, 300) * torch.rand(count, 1)
    torch.testing.assert_close(tuned(rows), plain(rows), atol=0.05, rtol=0)
    assert torch.equal(tuned(rows)[-1:], tuned(rows[-1:]))


@pytest.mark.parametrize("lang", ["de", "tr"])
def test_paths_agree_on_the_samples(lang, request):
    texts = sample_lines(lang)
    plain = to_conllu(pipeline(lang, tuned=False).pipe(texts))
    tuned = to_conllu(request.getfixturevalue(lang).pipe(texts))
    assert score_conllu(plain, tuned)["LAS"]["f1"] > 97


@needs_data
@pytest.mark.parametrize("lang, treebank", [("de", "de_gsd"), ("tr", "tr_boun")])
def test_paths_are_within_a_fifth_of_a_point(lang, treebank):
    path = Path(DATA) / "ud" / treebank / "dev.conllu"
    plain, tuned = (score_pipeline(pipeline(lang, tuned=x), path) for x in (False, True))
    assert all(abs(plain[given]["LAS"] - tuned[given]["LAS"]) <= 0.2 for given in plain)


def test_same_trees_with_torch_limited_to_avx2(de):
    text = " ".join(sample_lines("de"))
    limits = {"ATEN_CPU_CAPABILITY": "avx2", "ONEDNN_MAX_CPU_ISA": "AVX2"}
    command = "-m", "spacy_depparse_plus", "parse", "--lang", "de", "-"
    result = run_python(*command, input=text, env=os.environ | limits)
    assert score_conllu(to_conllu(de(text)), result.stdout)["LAS"]["f1"] > 99


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_gpu_gives_the_trees_of_the_plain_path():
    text = " ".join(sample_lines("de"))
    code = (
        "import spacy, sys, spacy_depparse_plus as d; spacy.require_gpu(); nlp = spacy.blank('de');"
        "nlp.add_pipe('biaffine_parser'); print(d.to_conllu(nlp(sys.stdin.read())), end='')"
    )
    plain = to_conllu(pipeline("de", tuned=False)(text))
    assert score_conllu(plain, run_python("-c", code, input=text).stdout)["LAS"]["f1"] > 99
