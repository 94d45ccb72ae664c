"""Fast and accurate dependency parsing of German and Turkish for spaCy."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .corpus.extensions import register_extensions
    from .corpus.from_docs import to_conllu
    from .corpus.to_docs import read_conllu
    from .pipes.replace import replace_parser

__all__ = ["read_conllu", "register_extensions", "replace_parser", "to_conllu"]
_HOMES = {
    "read_conllu": ".corpus.to_docs",
    "register_extensions": ".corpus.extensions",
    "replace_parser": ".pipes.replace",
    "to_conllu": ".corpus.from_docs",
}


def __getattr__(name: str) -> Any:
    # On demand, because every spaCy program imports this package for its factories.
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name], __name__), name)
