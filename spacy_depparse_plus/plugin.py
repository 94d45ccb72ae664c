"""Declares the factories. Every spaCy program imports this module, so it loads nothing heavy."""

from collections.abc import Callable
from typing import Any

from spacy.language import Language
from thinc.api import Model

Scorer = Callable[..., Any] | None


def _defaults(architecture: str, scorer: str = "WordScorer", **settings: Any) -> dict[str, Any]:
    return {
        "model": {"@architectures": f"depparse_plus.{architecture}.v1"},
        **settings,
        "tuned": True,
        "scorer": {"@scorers": f"depparse_plus.{scorer}.v1"},
    }


_PARSER_SETTINGS: dict[str, Any] = {"overwrite": False, "confidence": False, "line_breaks": "auto"}
_PARSER: dict[str, Any] = {
    "assigns": [
        *("token.head", "token.dep", "token.is_sent_start", "doc.sents"),
        *("token.pos", "token.tag", "token.morph", "token.lemma", "token._.words"),
        *("token._.head_prob", "token._.dep_prob"),
    ],
    "default_score_weights": {
        "dep_las": 1.0,
        **dict.fromkeys(["dep_uas", "sents_f", "words_f", "pos_acc", "tag_acc"], 0.0),
        **dict.fromkeys(["morph_acc", "lemma_acc"], 0.0),
    },
}


_AFTER_PARSER: dict[str, Any] = {
    "requires": ["token.head", "token.dep"],
    "default_score_weights": {"dep_las": 1.0, "dep_uas": 0.0},
}


@Language.factory(
    "biaffine_parser",
    default_config=_defaults("BiaffineParser", size="small", encoder=None, **_PARSER_SETTINGS),
    **_PARSER,
)
def make_biaffine_parser(
    nlp: Language,
    name: str,
    model: Model,
    size: str,
    encoder: str | None,
    overwrite: bool,
    confidence: bool,
    line_breaks: str,
    tuned: bool,
    scorer: Scorer,
) -> Any:
    from .pipes.large import model_of_size
    from .pipes.parser import BiaffineParser

    model = model_of_size(model, nlp.vocab.lang, size, encoder)
    settings = {"overwrite": overwrite, "confidence": confidence, "line_breaks": line_breaks}
    return BiaffineParser(nlp, model, name, scorer=scorer, size=size, tuned=tuned, **settings)


@Language.factory(
    "stackptr_parser",
    default_config=_defaults("StackPointerParser", beam=3, **_PARSER_SETTINGS),
    **_PARSER,
)
def make_stackptr_parser(
    nlp: Language,
    name: str,
    model: Model,
    beam: int,
    overwrite: bool,
    confidence: bool,
    line_breaks: str,
    tuned: bool,
    scorer: Scorer,
) -> Any:
    from .pipes.parser import StackPointerParser

    settings = {"overwrite": overwrite, "confidence": confidence, "line_breaks": line_breaks}
    return StackPointerParser(nlp, model, name, scorer=scorer, beam=beam, tuned=tuned, **settings)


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

    return HistoryLabeler(nlp, model, name, scorer=scorer, unique=unique, tuned=tuned)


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
    default_config=_defaults("FieldTagger", "FieldScorer", line_breaks="auto"),
    assigns=["token._.field", "doc.spans"],
    default_score_weights={"field_acc": 1.0},
)
def make_topo_field_tagger(
    nlp: Language, name: str, model: Model, line_breaks: str, tuned: bool, scorer: Scorer
) -> Any:
    from .pipes.topo_field_tagger import FieldTagger

    return FieldTagger(nlp, model, name, scorer=scorer, line_breaks=line_breaks, tuned=tuned)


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

    return PPReattacher(nlp, model, name, scorer=scorer, mode=mode, tuned=tuned)
