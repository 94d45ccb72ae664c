"""What each released format version stored must still open. Never regenerate these files."""

from pathlib import Path

import pytest
import spacy
from spacy.tokens import DocBin

from spacy_depparse_plus import to_conllu

VERSIONS = sorted((Path(__file__).parent / "stored").iterdir())


@pytest.mark.parametrize("folder", VERSIONS, ids=lambda folder: folder.name)
def test_pipeline_and_docbin(folder):
    nlp, wanted = spacy.load(folder / "pipeline"), (folder / "wanted.conllu").read_text("utf-8")
    docs = list(DocBin().from_disk(folder / "docs.spacy").get_docs(nlp.vocab))
    assert to_conllu(docs) == wanted
    assert to_conllu(nlp.pipe(doc.text for doc in docs)) == wanted
    for doc in docs:
        for stored, new in zip(doc, nlp(doc.text), strict=True):
            assert stored._.head_prob == pytest.approx(new._.head_prob, abs=0.02)
            assert stored._.pp_candidates[:1] == [
                pytest.approx(x, abs=0.02) for x in new._.pp_candidates[:1]
            ]


def test_fixed_head_of_format_4(de):
    [doc, *_] = DocBin().from_disk(VERSIONS[3] / "docs.spacy").get_docs(de.vocab)
    assert [token._.fixed_head for token in doc[:2]] == [1, None]
