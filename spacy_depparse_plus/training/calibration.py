"""Chooses the few numbers of a trained pipeline that come from dev data."""

from itertools import islice
from pathlib import Path

from spacy.language import Language

from ..inputs.features import TAGS
from ..pipes.base import NetworkPipe
from .readers import create_conllu_reader

# Plenty for a few numbers, each of whose values costs a parse.
_PARAGRAPHS = 400


def calibrate(nlp: Language, dev: Path) -> None:
    """Calibrate each of our components. Each sees the dev set as the ones before it leave it."""
    first = nlp.pipeline[0][1]
    tags = isinstance(first, NetworkPipe) and bool(TAGS.keys() & first.network.sizes.features)
    read = create_conllu_reader(dev, gold_words=True, gold_tags=tags)
    examples = list(islice(read(nlp), _PARAGRAPHS))
    for _, component in nlp.pipeline:
        if isinstance(component, NetworkPipe):
            component.calibrate(examples)
        for example in examples:
            component(example.predicted)
