"""The pipeline that we compare with: spaCy's own."""

from collections.abc import Iterable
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

from ..corpus.words import read_words

SPACY_MODEL = "de_core_news_sm"
SPACY_PIPES = ["tok2vec", "tagger", "morphologizer", "parser"]


def installed_spacy() -> Language | None:
    if not spacy.util.is_package(SPACY_MODEL):
        return None
    return spacy.load(SPACY_MODEL, enable=SPACY_PIPES)


def train_spacy(lang: str, docs: Iterable[Doc], *, steps: int) -> Language:
    """Train spaCy's efficiency config on the words and trees of `docs`, eight at a step."""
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
