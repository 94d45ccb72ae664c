"""What a component needs to know about the pipeline that it stands in."""

import sys

from spacy.language import Language
from spacy.pipeline import DependencyParser


def linking_pipeline() -> Language | None:
    """The pipeline that is setting an attribute of the component which asks, if one is.

    spaCy tells a sourced component nothing about its new pipeline, but sets its name from there.
    """
    setter = sys._getframe(2)
    if setter.f_code.co_name != "_link_components":
        return None
    return nlp if isinstance(nlp := setter.f_locals.get("self"), Language) else None


def other_parsers(nlp: Language, component: object) -> tuple[list[str], list[str]]:
    """The names of spaCy's own parsers that run before a component, and after it."""
    before: list[str] = []
    after: list[str] = []
    side = before
    for name, other in nlp.pipeline:
        if other is component:
            side = after
        elif isinstance(other, DependencyParser):
            side.append(name)
    return (before, after) if side is after else ([], [])
