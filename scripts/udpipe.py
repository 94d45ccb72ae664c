"""UDPipe 1, as a peer that is trained on our corpora."""

from collections.abc import Callable, Sequence
from typing import Any

from spacy_depparse_plus.corpus.conllu import Sentence
from spacy_depparse_plus.extras import require

# UDPipe's tokenizer, tagger and parser, each with half or less of its default epochs.
_UDPIPE_OPTIONS = "epochs=10", "iterations=5;use_lemma=0;provide_lemma=0", "iterations=5"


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
