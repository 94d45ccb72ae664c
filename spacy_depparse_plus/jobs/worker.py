"""What a process does with a chunk of records."""

import gc
import json
import re
import threading
from collections.abc import Iterator
from itertools import chain, dropwhile, repeat
from typing import Any, NamedTuple

from spacy.language import Language
from spacy.tokens import Doc, DocBin

from ..corpus.conllu import Sentence
from ..corpus.from_docs import doc_sentences
from ..corpus.kbest import ranked
from ..corpus.text import printable
from ..pipes.loading import load_pipeline
from ..pipes.parser import last_parser
from ..pipes.tree_pipe import TreePipe
from .records import BY_LINE, MAX_CHARACTERS, Record

# A vocab never forgets a word, and a memory zone would turn off the tokenizer's cache. So
# the pipeline is loaded anew once its vocab has grown by this many strings.
MAX_NEW_STRINGS = 250_000
# Stands for a sentence's number, which only the writer knows. No valid text holds it.
_NUMBER = "\ud800"
_RESERVED = re.compile(r"(text|sent_id|newdoc|newpar|kbest|global|wordless_doc)\b|kbest_")
_PLAIN_KEY = re.compile(r"[\w:.-]+")


class Settings(NamedTuple):
    """All that a worker needs to load the pipeline and to write its result."""

    lang: str | None
    model: str | None
    pipes: str | None
    size: str | None = None
    encoder: str | None = None
    line_breaks: str | None = None
    overwrite: bool = False
    keep_arcs: bool = False
    kbest: int | None = None
    docbin: bool = False


class Result(NamedTuple):
    """What a chunk of records gives.

    sentences: each as the pieces between which its number goes. For a record with fields and
        no words, there is only a comment.
    faults: the file, line and cause of each record that could not be parsed
    """

    sentences: list[list[str]]
    docbin: bytes
    tokens: int
    faults: list[tuple[str, int, str]]


_lock = threading.Lock()
_loaded: dict[Settings, tuple[Language, int]] = {}


def pipeline(settings: Settings) -> Language:
    """The process's own, which is loaded once."""
    with _lock:
        nlp, strings = _loaded.get(settings, (None, 0))
        if nlp is None or len(nlp.vocab.strings) > strings + MAX_NEW_STRINGS:
            del nlp
            forget_pipeline()
            config: dict[str, Any] = {
                "overwrite": settings.overwrite or None,
                "line_breaks": settings.line_breaks,
            }
            nlp = load_pipeline(*settings[:5], **config)
            nlp.max_length = MAX_CHARACTERS
            if settings.kbest:
                _check_kbest(nlp)
            _loaded[settings] = nlp, len(nlp.vocab.strings)
        return nlp


def _check_kbest(nlp: Language) -> None:
    parser = last_parser(nlp, "--kbest")
    later = dropwhile(lambda pair: pair[1] is not parser, nlp.pipeline)
    if names := [name for name, component in later if isinstance(component, TreePipe)]:
        raise ValueError(
            f"--kbest writes the parser's own trees, which {names[0]} would not change. Leave "
            "out one of the two."
        )


def forget_pipeline() -> None:
    if _loaded:
        _loaded.clear()
        gc.collect()  # its parts refer to each other


def parse_chunk(settings: Settings, records: list[Record]) -> Result:
    nlp, faults = pipeline(settings), []

    def parsed(some: list[Record]) -> list[tuple[Record, Doc]]:
        options = {"keep_arcs": settings.keep_arcs, "keep_offsets": settings.docbin}
        inputs = (record.for_pipeline(nlp, **options) for record in some)
        return list(zip(some, nlp.pipe(inputs), strict=True))

    try:
        pairs = parsed(records)
    except ValueError:
        nlp("A")  # a fault of the pipeline itself ends the run
        pairs = []
        for record in records:
            try:
                pairs += parsed([record])
            except ValueError as error:
                faults.append((printable(record.source), record.line, str(error)))
    tokens = sum(len(doc) for _, doc in pairs)
    if settings.docbin:
        for record, doc in pairs:
            if record.fields is not None:
                doc.user_data["fields"] = json.dumps(record.fields, ensure_ascii=False)
        docbin = DocBin(docs=[doc for _, doc in pairs], store_user_data=True)
        return Result([], docbin.to_bytes(), tokens, faults)
    texts = chain.from_iterable(_texts(nlp, *pair, settings.kbest) for pair in pairs)
    return Result([text.split(_NUMBER) for text in texts], b"", tokens, faults)


def _texts(nlp: Language, record: Record, doc: Doc, k: int | None) -> Iterator[str]:
    sentences: list[Sentence] = list(doc_sentences(doc, repeat(_NUMBER)))
    if not sentences:
        return iter([f"# wordless_doc = {_shown(record.fields)}\n"] if record.fields else [])
    if record.format in BY_LINE:
        sentences[0].comments.remove("# newpar")
    if record.fields is not None:
        sentences[0].comments[:0] = _comments(record.fields)
    if not k:
        return map(str, sentences)
    lists = map(ranked, sentences, last_parser(nlp, "--kbest").kbest_of_docs([doc], k))
    return ("".join(map(str, trees)) for trees in lists)


def _shown(value: Any) -> str:
    """A field's value on one line: as it is if it is plain text, and otherwise as JSON."""
    if isinstance(value, str) and value and value.isprintable() and value == value.strip():
        return value
    text = json.dumps(value, ensure_ascii=False)
    return text if text.isprintable() else json.dumps(value)


def _comments(fields: dict[str, Any]) -> list[str]:
    """What could pass for CoNLL-U's own comments, or break the line, is renamed or quoted."""

    def named(key: str) -> str:
        if not _PLAIN_KEY.fullmatch(key):
            return json.dumps(key).replace("=", r"\u003d")
        return f"meta::{key}" if _RESERVED.match(key) else key

    opening = f"# newdoc id = {_shown(fields['id'])}" if "id" in fields else "# newdoc"
    return [opening, *(f"# {named(k)} = {_shown(v)}" for k, v in fields.items() if k != "id")]
