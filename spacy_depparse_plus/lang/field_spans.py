"""From each word's nearest field to the spans of all fields."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby

from .clauses import NO_CLAUSE, clause_heads
from .fields import BESIDE, OUTSIDE


def nested_fields(
    fields: Sequence[str], heads: Sequence[int], deprels: Sequence[str], tags: Sequence[str]
) -> list[tuple[int, int, str]]:
    """The start, end and name of every clause's fields, outer ones first.

    A clause lies in a field of the one above it, by its place among that one's words.
    """
    owners = clause_heads(heads, deprels, tags)
    members: dict[int, dict[int, str]] = defaultdict(dict)
    for word, (owner, field) in enumerate(zip(owners, fields, strict=True)):
        if field != OUTSIDE and tags[word][:1] != "$":
            members[owner][word] = field
    own = {clause: dict(words) for clause, words in members.items()}
    for clause, words in own.items():
        inner, seen = clause, {NO_CLAUSE}
        while inner not in seen and heads[inner] != inner:
            seen.add(inner)
            outer = owners[heads[inner]]
            if outer != NO_CLAUSE and outer in own and not deprels[inner].startswith(BESIDE):
                members[outer] |= dict.fromkeys(words, _field_around(own[outer], inner))
            elif outer == NO_CLAUSE or not deprels[inner].startswith("conj"):
                break
            inner = outer
    gaps = [tag[:1] == "$" or tag == "_SP" for tag in tags]
    spans = list(runs(members.pop(NO_CLAUSE, {}), [False] * len(tags)))
    spans += [span for words in members.values() for span in runs(words, gaps)]
    return sorted(spans, key=lambda span: (span[0], -span[1]))


def _field_around(words: dict[int, str], place: int) -> str:
    """The field that a clause at `place` fills, among the `words` of the clause above it."""
    left = [field for word, field in words.items() if word < place]
    right = [field for word, field in words.items() if word > place]
    if "LK" in right and "LK" not in left:
        return "LV" if right[0] in ("LV", "VF") and left[-1:] != ["VF"] else "VF"
    return "MF" if "MF" in right or ("RK" in right and "RK" not in left) else "NF"


def runs(fields: dict[int, str], gaps: Sequence[bool]) -> Iterator[tuple[int, int, str]]:
    """The unbroken runs of one field. Words at which `gaps` is true break none."""
    for field, group in groupby(sorted(fields), fields.__getitem__):
        start, *others = group
        end = start
        for word in others:
            if not all(gaps[end + 1 : word]):
                yield start, end + 1, field
                start = word
            end = word
        yield start, end + 1, field
