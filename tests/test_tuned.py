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
from spacy_depparse_plus.nn.biaffine import Biaffine
from spacy_depparse_plus.nn.bilstm import INPUT_BOUND, BiLSTM, lstm_step
from spacy_depparse_plus.nn.indexing import take
from spacy_depparse_plus.nn.int8 import quantized
from spacy_depparse_plus.nn.tracing import Traced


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


class Scaled(torch.nn.Module):
    traced = ("forward",)

    def __init__(self):
        super().__init__()
        self.table, self.norm = torch.nn.Parameter(torch.randn(9, 8)), torch.nn.LayerNorm(8)

    def forward(self, vectors, rows, unused):
        vectors = self.norm(vectors + take(self.table, rows)).clamp(-1.0, 1.0) / 2.0
        left, right = torch.nn.functional.leaky_relu(vectors, 0.1).split([3, 5], -1)
        state, cell = lstm_step(vectors, left.split([2, 1], -1)[0])
        padded = torch.nn.functional.pad(right.relu(), (0, 1), value=1.0)
        return torch.cat([state, cell, padded], -1).flatten(1), vectors.flatten(0, 1)


@settings(max_examples=10)
@given(st.integers(0, 999))
def test_traced_methods_equal_plain_ones_on_any_shape(seed):
    torch.manual_seed(seed)
    plain = Scaled().requires_grad_(False)
    tuned = quantized(plain)
    for shape in (1, 1), (3, 7):
        inputs = torch.randn(*shape, 8), torch.randint(9, shape).numpy(), None
        torch.testing.assert_close(tuned(*inputs), plain(*inputs))


def test_int8_biaffine_is_close_and_exact_by_row():
    torch.manual_seed(0)
    plain = Biaffine(12, 30).requires_grad_(False)
    tuned, (left, right) = quantized(plain), torch.randn(2, 50, 12)
    torch.testing.assert_close(tuned(left, right), plain(left, right), atol=0.1, rtol=0)
    assert torch.equal(tuned(left, right)[-1:], tuned(left[-1:], right[-1:]))


def test_int8_linear_gives_a_row_of_zeros_its_bias():
    plain = torch.nn.Linear(20, 5).requires_grad_(False)
    assert torch.equal(quantized(plain)(torch.zeros(1, 20))[0], plain.bias)


@pytest.mark.parametrize("dims", [(0,), (1,), (-2,), (0, 1), (1, 2), (0, -2), (2, 3), (-3, -2)])
def test_traced_flatten_is_torchs(dims):
    tensor = torch.arange(120.0).view(2, 3, 4, 5)
    assert torch.equal(Traced(lambda x: x.flatten(*dims))(tensor), tensor.flatten(*dims))
