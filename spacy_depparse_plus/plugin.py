"""Declares the factories. Every spaCy program imports this module, so it loads nothing heavy."""

from collections.abc import Callable
from typing import Any

from spacy.language import Language
from thinc.api import Model

from .corpus.layer import register_extensions

register_extensions()

Scorer = Callable[..., Any] | None


def _defaults(architecture: str, scorer: str = "WordScorer", **settings: Any) -> dict[str, Any]:
    return {
        "model": {"@architectures": f"depparse_plus.{architecture}.v1"},
        **settings,
        "tuned": True,
        "scorer": {"@scorers": f"depparse_plus.{scorer}.v1"},
    }


_PARSER: dict[str, Any] = {
    "assigns": [
        *("token.head", "token.dep", "token.is_sent_start", "doc.sents"),
        *("token.pos", "token.tag", "token.morph", "token._.words"),
        *("token._.head_prob", "token._.dep_prob"),
    ],
    "default_score_weights": {
        "dep_las": 1.0,
        **dict.fromkeys(["dep_uas", "sents_f", "words_f", "pos_acc", "tag_acc", "morph_acc"], 0.0),
    },
}


_AFTER_PARSER: dict[str, Any] = {
    "requires": ["token.head", "token.dep"],
    "default_score_weights": {"dep_las": 1.0, "dep_uas": 0.0},
}


@Language.factory(
    "biaffine_parser",
    default_config=_defaults("BiaffineParser", overwrite=False, confidence=False),
    **_PARSER,
)
def make_biaffine_parser(
    nlp: Language,
    name: str,
    model: Model,
    overwrite: bool,
    confidence: bool,
    tuned: bool,
    scorer: Scorer,
) -> Any:
    from .pipes.parser import BiaffineParser

    settings = {"overwrite": overwrite, "confidence": confidence, "tuned": tuned}
    return BiaffineParser(nlp.vocab, model, name, scorer=scorer, **settings)


@Language.factory(
    "stackptr_parser",
    default_config=_defaults("StackPointerParser", beam=3, overwrite=False, confidence=False),
    **_PARSER,
)
def make_stackptr_parser(
    nlp: Language,
    name: str,
    model: Model,
    beam: int,
    overwrite: bool,
    confidence: bool,
    tuned: bool,
    scorer: Scorer,
) -> Any:
    from .pipes.parser import StackPointerParser

    settings = {"beam": beam, "overwrite": overwrite, "confidence": confidence, "tuned": tuned}
    return StackPointerParser(nlp.vocab, model, name, scorer=scorer, **settings)


@Language.factory(
    "history_labeler",
    default_config=_defaults("HistoryLabeler", unique=["nsubj", "obj"]),
    assigns=["token.dep"],
    **_AFTER_PARSER,
)
def make_history_labeler(
    nlp: Language, name: str, model: Model, unique: list[str], tuned: bool, scorer: Scorer
) -> Any:
    from .pipes.history_labeler import HistoryLabeler

    return HistoryLabeler(nlp.vocab, model, name, scorer=scorer, unique=unique, tuned=tuned)


@Language.factory(
    "tree_reranker",
    default_config=_defaults("TreeReranker", k=16, loss="average_margin", margin=0.0, sample=10),
    assigns=["token.head", "token.dep"],
    **_AFTER_PARSER,
)
def make_tree_reranker(
    nlp: Language,
    name: str,
    model: Model,
    k: int,
    loss: str,
    margin: float,
    sample: int,
    tuned: bool,
    scorer: Scorer,
) -> Any:
    from .pipes.tree_reranker import TreeReranker

    settings = {"k": k, "loss": loss, "margin": margin, "sample": sample, "tuned": tuned}
    return TreeReranker(nlp, model, name, scorer=scorer, **settings)


@Language.factory(
    "topo_field_tagger",
    default_config=_defaults("FieldTagger", "FieldScorer"),
    assigns=["token._.field", "doc.spans"],
    default_score_weights={"field_acc": 1.0},
)
def make_topo_field_tagger(
    nlp: Language, name: str, model: Model, tuned: bool, scorer: Scorer
) -> Any:
    from .pipes.topo_field_tagger import FieldTagger

    return FieldTagger(nlp.vocab, model, name, scorer=scorer, tuned=tuned)


@Language.factory(
    "pp_reattacher",
    default_config=_defaults("PhraseAttacher", mode="all"),
    assigns=["token.head", "token.dep", "token._.pp_candidates"],
    **_AFTER_PARSER,
)
def make_pp_reattacher(
    nlp: Language, name: str, model: Model, mode: str, tuned: bool, scorer: Scorer
) -> Any:
    from .pipes.pp_reattacher import PPReattacher

    return PPReattacher(nlp.vocab, model, name, scorer=scorer, mode=mode, tuned=tuned)
