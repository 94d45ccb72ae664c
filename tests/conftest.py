import string
import sys

import pytest
from helpers import PIPELINES, TREES, pipeline
from hypothesis import HealthCheck, settings
from spacy.util import registry
from transformers import BertConfig, BertModel, BertTokenizerFast

from spacy_depparse_plus import register_extensions
from spacy_depparse_plus.cli import main

# The tests compare every extension, also those that a pipeline does not write.
register_extensions()

settings.register_profile(
    "quick",
    derandomize=True,
    deadline=None,
    max_examples=150,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def de():
    return pipeline("de")


@pytest.fixture(scope="session")
def tr():
    return pipeline("tr")


@pytest.fixture(scope="session", params=PIPELINES)
def build(request):
    """Makes each of the pipelines for which the guarantees are tested."""
    names = PIPELINES[request.param]
    return lambda lang, **config: pipeline(lang, names, confidence=len(names) > 1, **config)


@pytest.fixture(scope="session")
def each_de(build):
    return build("de")


@pytest.fixture(scope="session")
def each_tr(build):
    return build("tr")


@pytest.fixture(autouse=True)
def no_local_data(monkeypatch):
    monkeypatch.delenv("DEPPARSE_DATA", raising=False)


@pytest.fixture
def corpus(tmp_path):
    (tmp_path / "train.conllu").write_text(TREES, encoding="utf-8")
    return registry.readers.get("depparse_plus.Conllu.v1")(tmp_path / "train.conllu")


@pytest.fixture(scope="session")
def tiny_bert(tmp_path_factory):
    """A stand-in encoder that spells words letter by letter and has few positions."""
    folder = tmp_path_factory.mktemp("bert")
    letters = [*string.ascii_letters, *"ıü."]
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{x}" for x in letters)]
    (folder / "vocab.txt").write_text("\n".join(pieces), encoding="utf-8")
    BertTokenizerFast.from_pretrained(folder, do_lower_case=False).save_pretrained(folder)
    sizes = {"hidden_size": 32, "intermediate_size": 32, "max_position_embeddings": 40}
    config = BertConfig(vocab_size=len(pieces), num_hidden_layers=1, num_attention_heads=2, **sizes)
    BertModel(config).save_pretrained(folder)
    return str(folder)


@pytest.fixture
def cli(monkeypatch, capsys, tmp_path):
    """Runs a command in `tmp_path`. Gives its exit message or status, output and errors."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["depparse-plus", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return run
