"""Notices a parsed Doc that was stored or cut without the words of its multiword tokens."""

from spacy.attrs import DEP
from spacy.tokens import Doc, Span, Token

from ..lang.clauses import is_universal
from ..lang.german import CONTRACTIONS
from ..lang.spelling import fold, normalise
from ..lang.turkish_clitics import may_have_clitic, possible_cuts
from .stores import WORDS, key, keys_of


def check_words(text: Doc | Span) -> None:
    """Raises a ValueError if a token of a UD tree should have several words, and has none."""
    doc = text.doc
    # Whatever writes words leaves an entry, at the first token unless the Doc was cut.
    if key(WORDS, 0) in doc.user_data:
        return
    lost = next((token for token in text if token.dep and _has_several_words(token)), None)
    if lost is None or keys_of(doc, WORDS):
        return
    if is_universal(doc.vocab.strings[x] for x in set(doc.to_array(DEP).tolist()) if x):
        raise ValueError(
            f"The Doc lacks the words of tokens such as {lost.text!r}. Keep them with "
            "DocBin(store_user_data=True) or Span.as_doc(copy_user_data=True), or parse it again. "
            "If its tree is another parser's, call to_conllu with whole_tokens=True."
        )


def _has_several_words(token: Token) -> bool:
    spelling = normalise(token.text)
    # A Doc that was loaded into a bare vocab has no language.
    if token.lang_ in ("de", "") and token.pos_ == "ADP" and fold(spelling, "de") in CONTRACTIONS:
        return True
    if token.lang_ not in ("tr", "") or not may_have_clitic(spelling):
        return False
    return any(possible_cuts(spelling, None))
