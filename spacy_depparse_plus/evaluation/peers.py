"""The parsers that we compare with: spaCy's own, and UDPipe 1."""

from collections.abc import Callable, Iterable, Sequence
from itertools import cycle, islice
from random import Random
from typing import Any

import spacy
from spacy.cli.init_config import init_config
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import fix_random_seed, load_model_from_config, minibatch
from spacy.vocab import Vocab

from ..corpus.conllu import Sentence
from ..corpus.words import read_words
from ..extras import require

SPACY_MODEL = "de_core_news_sm"
SPACY_PIPES = ["tok2vec", "tagger", "morphologizer", "parser"]
# UDPipe's tokenizer, tagger and parser, each with half or less of its default epochs.
_UDPIPE_OPTIONS = "epochs=10", "iterations=5;use_lemma=0;provide_lemma=0", "iterations=5"


def installed_spacy() -> Language | None:
    if not spacy.util.is_package(SPACY_MODEL):
        return None
    return spacy.load(SPACY_MODEL, enable=SPACY_PIPES)


def train_spacy(lang: str, docs: Iterable[Doc], *, steps: int) -> Language:
    """spaCy's efficiency config, trained on the words and trees of `docs`, eight at a step."""
    fix_random_seed(0)
    config = init_config(lang=lang, pipeline=SPACY_PIPES[1:], optimize="efficiency", silent=True)
    docs = list(docs)
    # The default drops labels seen under 30 times, which leaves none in a small sample.
    config["components"]["parser"]["min_action_freq"] = min(30, 1 + len(docs) // 30)
    nlp = load_model_from_config(config, auto_fill=True)
    references = [word_doc(doc, nlp.vocab) for doc in docs]
    examples = [Example(Doc(nlp.vocab, [t.text for t in doc]), doc) for doc in references]
    optimizer = nlp.initialize(lambda: examples)
    random = Random(0)
    shuffled = (eg for pool in cycle([examples]) for eg in random.sample(pool, len(pool)))
    for batch in islice(minibatch(shuffled, 8), steps):
        nlp.update(batch, sgd=optimizer, drop=config["training"]["dropout"])
    return nlp


def word_doc(doc: Doc, vocab: Vocab) -> Doc:
    """A Doc whose tokens are the words of `doc`, for a parser that knows no word layer."""
    table = read_words(doc)
    deps = ["ROOT" if deprel == "root" else deprel for deprel in table.deprel]
    tags = {"pos": table.upos, "tags": [x or "_" for x in table.xpos], "morphs": table.feats}
    columns: dict[str, Any] = {k: list(v) for k, v in {**tags, "heads": table.head}.items()}
    return Doc(vocab, list(table.form), deps=deps, **columns)


def train_udpipe(train: Sequence[Sentence], dev: Sequence[Sentence]) -> bytes:
    udpipe = require("ufal.udpipe", "compare")

    def converted(sentences: Sequence[Sentence]) -> Any:
        reader, result = udpipe.InputFormat.newConlluInputFormat(), udpipe.Sentences()
        reader.setText("".join(map(str, sentences)))
        while reader.nextSentence(sentence := udpipe.Sentence()):
            result.append(sentence)
        return result

    data = converted(train), converted(dev)
    return udpipe.Trainer.train("morphodita_parsito", *data, *_UDPIPE_OPTIONS)


def load_udpipe(path: str) -> Callable[[str, str], str]:
    """A function from text and its format, `tokenize` or `conllu`, to CoNLL-U."""
    udpipe = require("ufal.udpipe", "compare")
    model, default = udpipe.Model.load(path), udpipe.Pipeline.DEFAULT
    return lambda text, kind: udpipe.Pipeline(model, kind, default, default, "conllu").process(text)
