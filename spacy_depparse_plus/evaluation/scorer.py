"""The scores of `spacy train` and `spacy evaluate`.

They follow CoNLL 2018, where punctuation counts and subtypes don't, and need no extra.
The official script differs in two ways: it can align words inside a token that was split
wrongly, and it compares only the universal features.
"""

from collections import Counter
from collections.abc import Callable, Iterable
from itertools import pairwise
from typing import Any

from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import registry

from ..corpus.fields import reference_fields
from ..corpus.words import read_words
from ..lang.clauses import universal
from ..trees.arrays import UNKNOWN


@registry.scorers("depparse_plus.WordScorer.v1")
def make_word_scorer() -> Callable[..., dict[str, float | None]]:
    return score_words


def score_words(examples: Iterable[Example], **_: Any) -> dict[str, float | None]:
    """F1 of each kind of annotation; None for a kind that the references lack."""
    shared: Counter[str] = Counter()
    total: Counter[str] = Counter()
    annotated = set()
    for example in examples:
        predicted = _annotations(example.predicted)
        for name, gold in _annotations(example.reference).items():
            shared[name] += len(gold & predicted[name])
            total[name] += len(gold) + len(predicted[name])
            if any(value for _, value in gold):
                annotated.add(name)
    return {name: 2 * shared[name] / total[name] if name in annotated else None for name in total}


def _annotations(doc: Doc) -> dict[str, set[tuple[Any, Any]]]:
    """Pairs of a place in the text and a value."""
    table = read_words(doc)
    chars = table.char_bounds().tolist()
    places: list[tuple[int, int, int]] = []
    for span, surface in zip(pairwise(chars), table.surface, strict=True):
        places.append((*span, 0) if surface else (*places[-1][:2], places[-1][2] + 1))
    heads = [None if head == UNKNOWN else places[head] for head in table.head]
    arcs = zip(heads, table.deprel, strict=True)
    columns: dict[str, Iterable[Any]] = {
        "dep_las": [head and (head, universal(deprel)) for head, deprel in arcs],
        "dep_uas": heads,
        "words_f": places,
        "pos_acc": table.upos,
        "tag_acc": table.xpos,
        "morph_acc": table.feats,
        "lemma_acc": table.lemma,
    }
    found = {name: set(zip(places, column, strict=True)) for name, column in columns.items()}
    return {**found, "sents_f": {(chars[a], chars[b]) for a, b in pairwise(table.bounds)}}  # type: ignore[dict-item]


@registry.scorers("depparse_plus.FieldScorer.v1")
def make_field_scorer() -> Callable[..., dict[str, float | None]]:
    return score_fields


def score_fields(examples: Iterable[Example], **_: Any) -> dict[str, float | None]:
    """The share of reference tokens with the right nearest field, without punctuation."""
    right = []
    for example in examples:
        aligned = example.alignment.y2x
        for token, field in zip(
            example.reference, reference_fields(example.reference), strict=True
        ):
            if field and not token.is_punct and not token.is_space:
                found = [
                    example.predicted[i]._.field for i in aligned[token.i].ravel()[:1].tolist()
                ]
                right.append(found == [field])
    return {"field_acc": sum(right) / len(right) if right else None}
