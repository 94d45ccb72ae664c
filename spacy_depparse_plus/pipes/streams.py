"""How a stream of Docs goes through a component."""

import warnings
from collections.abc import Callable, Iterable, Iterator

from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc

# Enough to fill the buckets, and little enough that a batch's arrays reuse the last one's memory.
_BATCH_TOKENS = 15_000


def annotated(
    stream: Iterable[Doc], size: int, annotate: Callable[[list[Doc]], None], owner: TrainablePipe
) -> Iterator[Doc]:
    """The Docs, annotated in batches. Where one fails, only its faulty Doc goes to the handler."""
    for docs in _batches(stream, size):
        try:
            annotate(docs)
        except Exception as error:
            yield from _one_by_one(docs, error, annotate, owner)
        else:
            yield from docs


def _one_by_one(
    docs: list[Doc], error: Exception, annotate: Callable[[list[Doc]], None], owner: TrainablePipe
) -> Iterator[Doc]:
    is_explained = False
    for doc in docs:
        try:
            annotate([doc])
        except Exception as own:
            is_explained = True
            owner.get_error_handler()(owner.name, owner, [doc], own)
        else:
            yield doc
    if not is_explained:
        warnings.warn(
            f"{owner.name} failed on a batch with {error!r}, but on none of its Docs alone. It "
            "has taken them one by one, which is much slower.",
            RuntimeWarning,
            stacklevel=2,
        )


def _batches(stream: Iterable[Doc], size: int) -> Iterator[list[Doc]]:
    """Lists of up to `size` Docs that share their vocab."""
    docs: list[Doc] = []
    tokens = 0
    for doc in stream:
        if docs and doc.vocab is not docs[0].vocab:
            yield docs
            docs, tokens = [], 0
        docs.append(doc)
        tokens += len(doc)
        if len(docs) >= size or tokens >= _BATCH_TOKENS:
            yield docs
            docs, tokens = [], 0
    if docs:
        yield docs
