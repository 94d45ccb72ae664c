"""Declares the factories. Every spaCy program imports this module, so it loads nothing heavy."""

from collections.abc import Callable
from typing import Any

from spacy.language import Language
from thinc.api import Model

from .corpus.layer import register_extensions

register_extensions()


@Language.factory(
    "biaffine_parser",
    assigns=[
        *("token.head", "token.dep", "token.is_sent_start", "doc.sents"),
        *("token.pos", "token.tag", "token.morph", "token._.words"),
    ],
    default_config={
        "model": {"@architectures": "depparse_plus.BiaffineParser.v1"},
        "overwrite": False,
        "tuned": True,
        "scorer": {"@scorers": "depparse_plus.WordScorer.v1"},
    },
    default_score_weights={
        "dep_las": 1.0,
        **dict.fromkeys(["dep_uas", "sents_f", "words_f", "pos_acc", "tag_acc", "morph_acc"], 0.0),
    },
)
def make_biaffine_parser(
    nlp: Language,
    name: str,
    model: Model,
    overwrite: bool,
    tuned: bool,
    scorer: Callable[..., Any] | None,
) -> Any:
    from .pipes.biaffine_parser import BiaffineParser

    return BiaffineParser(nlp.vocab, model, name, overwrite=overwrite, tuned=tuned, scorer=scorer)
