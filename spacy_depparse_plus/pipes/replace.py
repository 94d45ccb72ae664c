"""`replace_parser`, which puts our parser into a loaded pipeline."""

from typing import Any

from spacy.language import Language

from .parser import BiaffineParser
from .weights import BASE

_PARSERS = "parser", "beam_parser", "biaffine_parser", "stackptr_parser"
_TAGGERS = "tagger", "morphologizer", "senter", "sentencizer"
_LEMMATIZERS = "lemmatizer", "trainable_lemmatizer"
_ENCODERS = "tok2vec", "transformer", "curated_transformer"
# An attribute rule with only these completes the work of the old tagger and parser.
_STOCK_MATCHES = {"TAG", "DEP", "IS_SPACE"}
_STOCK_VALUES = {"TAG", "POS", "MORPH", "DEP"}
_OUTDATED_SCORES = "dep_", "sents_", "tag_", "pos_", "morph_", "lemma_", "speed"


def replace_parser(
    nlp: Language,
    config: dict[str, Any] | None = None,
    *,
    source: Language | None = None,
    **settings: Any,
) -> Language:
    """Let our parser give a pipeline its sentences, trees, tags and lemmas, and return it.

    The components that gave those are removed, and so is an encoder that only they used.

    config, settings: of `biaffine_parser`, as a dictionary or by name
    source: a trained pipeline whose parser to take, in place of the bundled one
    """
    factories, config = dict(nlp.pipe_factories), (config or {}) | settings
    listened = [name for name, x in nlp.components if getattr(x, "listening_components", None)]
    name = _add_parser(nlp, config, source)
    parser: BiaffineParser = nlp.get_pipe(name)  # type: ignore[assignment]
    if (inventory := parser.weights.inventory) is None:
        nlp.remove_pipe(name)
        raise parser.weights.missing()
    replaced = _PARSERS + _TAGGERS + (_LEMMATIZERS if inventory.lemma_endings else ())
    for old, factory in factories.items():
        if factory in replaced or (factory == "attribute_ruler" and not _keep_own_rules(nlp, old)):
            nlp.remove_pipe(old)
    for old in listened:
        if factories[old] in _ENCODERS and not nlp.get_pipe(old).listening_components:  # type: ignore[attr-defined]
            nlp.remove_pipe(old)
    if parser.factory not in nlp.component_names:
        nlp.rename_pipe(name, parser.factory)
    scores = nlp.meta.get("performance", {})
    nlp.meta["performance"] = {
        k: v for k, v in scores.items() if not k.startswith(_OUTDATED_SCORES)
    }
    return nlp


def _add_parser(nlp: Language, config: dict[str, Any], source: Language | None) -> str:
    """Add it under a free name, where the old parser is, and return that name."""
    factories, name = nlp.pipe_factories, "_replacement"
    # The entity recognizer keeps to the sentences.
    places = [
        x
        for kinds in (_PARSERS, _TAGGERS, ["ner"])
        for x in nlp.component_names
        if factories[x] in kinds
    ]
    place = {"name": name, "before": places[0] if places else None}
    if source is None:
        nlp.add_pipe(BASE, config=config, **place)  # type: ignore[arg-type]
        return name
    own = [x for x, component in source.components if isinstance(component, BiaffineParser)]
    if not own or config:
        raise ValueError("`source` must have one of our parsers, which brings its own settings.")
    nlp.add_pipe(own[-1], source=source, **place)  # type: ignore[arg-type]
    return name


def _keep_own_rules(nlp: Language, name: str) -> bool:
    """Take the rules for the old tags out of an attribute ruler. False if it has no others."""
    ruler: Any = nlp.get_pipe(name)
    rules = [rule for rule in ruler.patterns if not _is_stock(rule)]
    ruler.clear()
    ruler.add_patterns(rules)
    return bool(rules)


def _is_stock(rule: dict[str, Any]) -> bool:
    matched = {key.upper() for pattern in rule["patterns"] for token in pattern for key in token}
    return matched <= _STOCK_MATCHES and {x.upper() for x in rule["attrs"]} <= _STOCK_VALUES
