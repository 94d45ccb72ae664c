"""From CoNLL-U to Docs."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from spacy.attrs import SENT_START
from spacy.language import Language
from spacy.parts_of_speech import IDS as POS_IDS
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..lang.chunks import give_noun_chunks
from ..lang.splitting import Part
from ..trees.arrays import UNKNOWN
from .annotate import ATTRS, WordArrays, write_words
from .conllu import (
    DEPREL,
    FEATS,
    FIELD_KEY,
    FORM,
    HEAD,
    LEMMA,
    MISC,
    UPOS,
    XPOS,
    Sentence,
    has_space_after,
    read_sentences,
)
from .extensions import COMPUTED, claim, register
from .fields import given_field
from .stores import FIELD, KEEP_ARCS, SOURCE, WORDS, key
from .text import Source
from .tokens import Tokens


def read_conllu(
    source: Source, vocab: Vocab | None = None, *, encoding: str = "utf-8"
) -> Iterator[Doc]:
    """One Doc for each sentence of a CoNLL-U or CoNLL-U Plus file.

    Pass `nlp.vocab` to run the Docs through `nlp`; a parser then keeps their words.
    Raises a ValueError that names the file and line of a fault.
    """
    register(*COMPUTED)
    if vocab is None:
        give_noun_chunks(vocab := Vocab())
    return (sentences_to_doc([sentence], vocab) for sentence in read_sentences(source, encoding))


def parsed_docs(nlp: Language, sentences: Iterable[Sentence]) -> Iterator[Doc]:
    """What a pipeline makes of each sentence's given words."""
    return nlp.pipe(sentences_to_doc([sentence], nlp.vocab) for sentence in sentences)


def sentences_to_doc(
    sentences: Sequence[Sentence], vocab: Vocab, *, keep_arcs: bool = False
) -> Doc:
    """A Doc of the surface tokens, with all that it takes to write the sentences back.

    keep_arcs: for one sentence, whose heads and labels our components then leave as they are
    """
    claim("Reading CoNLL-U", WORDS, SOURCE)
    texts: list[str] = []
    spaces: list[bool] = []
    owners: list[int] = []
    heads: list[int] = []
    keys: list[tuple[int, ...]] = []
    parts: dict[int, Part] = {}
    firsts = []
    add, add_morph = vocab.strings.add, vocab.morphology.add
    for sentence in sentences:
        firsts.append(len(texts))
        before = len(heads) - 1
        # Beside other features, `_` says that a word has none. Alone, it says nothing.
        featured = any(row[FEATS] != "_" for row in sentence.rows)
        for token, words in sentence.tokens():
            for word in words:
                if len(words) > 1:
                    parts[len(heads)] = Part(word[FORM], token[FORM] if word is words[0] else "")
                attached = word[HEAD] != "_" and word[DEPREL] != "_"
                head = int(word[HEAD]) if attached else UNKNOWN
                deprel = "ROOT" if word[DEPREL] == "root" else word[DEPREL]
                keys.append(
                    (
                        POS_IDS.get(word[UPOS], 0),
                        add(word[XPOS]) if word[XPOS] != "_" else 0,
                        add_morph(word[FEATS]) if featured else 0,
                        add(word[LEMMA]) if word[LEMMA] != "_" else 0,
                        add(deprel) if attached else 0,
                    )
                )
                heads.append(before + head if head > 0 else len(heads) if attached else UNKNOWN)
                owners.append(len(texts))
            texts.append(token[FORM])
            spaces.append(has_space_after(token))
        spaces[-1] = len(firsts) < len(sentences)
    doc = Doc(vocab, words=texts, spaces=spaces)
    starts = np.zeros(len(doc), bool)
    starts[firsts] = True
    key_array = np.array(keys, np.uint64).reshape(-1, len(ATTRS))
    arrays = WordArrays(np.array(owners), np.array(heads), key_array, parts)
    write_words(Tokens.of([doc]), arrays, starts, overwrite=True)
    # The sentences hold even where the heads are missing or give several roots.
    doc.from_array([SENT_START], np.where(starts, 1, -1).view(np.uint64))  # type: ignore[arg-type]
    for first, sentence in zip(firsts, sentences, strict=True):
        source = {"comments": sentence.comments, "rows": sentence.rows}
        doc.user_data[key(SOURCE, doc[first].idx)] = source | ({KEEP_ARCS: []} if keep_arcs else {})
        if sentence.fields or any(FIELD_KEY in row[MISC] for row in sentence.rows):
            claim("Reading topological fields", FIELD)
            for i, (token, words) in enumerate(sentence.with_fields_in_misc().tokens(), first):
                doc.user_data[key(FIELD, doc[i].idx)] = given_field([token, *words])
    return doc
