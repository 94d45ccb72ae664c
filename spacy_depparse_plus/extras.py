"""Imports that an extra provides."""

from importlib import import_module
from types import ModuleType


def require(module: str, extra: str) -> ModuleType:
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise ImportError(
            f"This needs the `{extra}` extra ({error}). In a clone of spacy-depparse-plus, "
            f'run: pip install ".[{extra}]"'
        ) from None
