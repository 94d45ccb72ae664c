"""Topological fields in Docs and in CoNLL-U."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from spacy.attrs import DEP, HEAD, IDX, IS_PUNCT, IS_SPACE, LOWER, TAG
from spacy.tokens import Doc, Span

from ..lang.clauses import is_universal
from ..lang.field_spans import nested_fields, runs
from ..lang.fields import FIELDS, OUTSIDE, nearest_fields
from .conllu import FIELD_KEY, MISC, Row
from .following_spans import FollowingSpans
from .stores import FIELD, SPANS, key, stored_at

_GIVEN = re.compile(rf"(?:^|\|){FIELD_KEY}([^|]*)")
# The rules go by the verbs, whose tags also tell STTS from other tag sets, such as PUD's.
_STTS_VERB = re.compile("V[VAM](FIN|IMP|INF|IZU|PP)")
# TüBa-D/Z's names for the verb complex, and its finer fields.
_OTHER_NAMES = {"VC": "RK", "VCE": "RK", "MFE": "MF", "PARORD": "KOORD", "UNK": OUTSIDE}
_NAMES = {name: name for name in FIELDS} | _OTHER_NAMES


def given_field(rows: Sequence[Row]) -> str | None:
    """The innermost field in the MISC of a token's rows, where `NF-MF` is an MF in an NF."""
    for row in rows:
        if found := _GIVEN.search(row[MISC]):
            known = [_NAMES[name] for name in re.split("[-,.]", found[1]) if name in _NAMES]
            return known[-1] if known else OUTSIDE
    return None


def _tree(doc: Doc) -> tuple[list[int], list[str], list[str]] | None:
    """The tokens' heads, labels and tags, if the labels are UD's and the tags are STTS."""
    array: Any = doc.to_array([HEAD, DEP, TAG, IS_PUNCT, IS_SPACE])  # type: ignore[list-item]
    name = {key: doc.vocab.strings[key] for key in set(array[:, 1:3].ravel().tolist())}
    deprels = [name[key] for key in array[:, 1].tolist()]
    tags = [name[key] for key in array[:, 2].tolist()]
    if not is_universal(deprels) or not all(tags):
        return None
    if any(tag[0] == "V" and not _STTS_VERB.match(tag) for tag in set(tags)):
        return None
    for token in array[:, 3:].any(1).nonzero()[0].tolist():
        tags[token] = tags[token] if tags[token][0] == "$" else "$("
    return (array[:, 0].view(np.int64) + np.arange(len(doc))).tolist(), deprels, tags


def reference_fields(doc: Doc) -> list[str | None]:
    """Each token's field: as given, or failing that by rule from the tree, which makes it
    model-labelled. None where there is neither.
    """
    given = stored_at(doc, FIELD, doc.to_array(IDX).tolist())
    if any(given) or not len(doc) or (tree := _tree(doc)) is None:
        return given
    lowered = [doc.vocab.strings[key] for key in doc.to_array(LOWER).tolist()]
    return list(nearest_fields(*tree, lowered))


def write_fields(doc: Doc, fields: Sequence[str | None], starts: list[int]) -> None:
    """Set `token._.field` and the spans, which nest if the Doc has a UD tree."""
    offsets = doc.to_array(IDX).tolist()
    doc.user_data.update(zip([key(FIELD, x) for x in offsets], fields, strict=True))
    if len(doc) and (tree := _tree(doc)):
        spans = nested_fields([field or OUTSIDE for field in fields], *tree)
    else:
        gaps = [field is None for field in fields]
        spans = []
        for start, end in pairwise([*starts, len(doc)]):
            inside = {i: x for i in range(start, end) if (x := fields[i]) and x != OUTSIDE}
            spans += runs(inside, gaps)
    doc.spans[SPANS] = FollowingSpans(doc, SPANS, [Span(doc, *span) for span in spans])
