"""Topological fields by rule, from UD labels and STTS tags. A root is its own head.

The bracket verbs of each clause divide it: VF LK MF RK NF where the finite verb comes first
or second, and C MF RK NF where it comes last.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from .clauses import NO_CLAUSE, clause_heads

OUTSIDE = "O"
FIELDS = (OUTSIDE, "VF", "LK", "MF", "RK", "NF", "C", "KOORD", "LV")

_RELATIVE = ("PRELS", "PRELAT")
_ASKING = ("PWS", "PWAT", "PWAV")
_ARGUMENTS = ("nsubj", "obj", "iobj", "expl", "obl:arg")
_RESUMPTIVE = frozenset("da dann so der die das den dem dessen deren denen dort".split())
# Clauses with these labels stand beside their head's clause, not in one of its fields.
BESIDE = ("conj", "parataxis")


class _Tree(NamedTuple):
    """A German tree, with what the field rules ask about it."""

    heads: Sequence[int]
    deprels: Sequence[str]
    tags: Sequence[str]
    lowered: Sequence[str]
    owners: list[int]

    def constituent(self, word: int, clause: int) -> int:
        """The ancestor of `word` that hangs on a verb or the predicate of its clause."""
        while word != clause and self.heads[word] != clause and not self.is_verb(self.heads[word]):
            word = self.heads[word]
        return word

    def is_verb(self, word: int) -> bool:
        return self.tags[word][:1] == "V"

    def is_finite(self, word: int) -> bool:
        return self.is_verb(word) and self.tags[word][2:] in ("FIN", "IMP")


def nearest_fields(
    heads: Sequence[int], deprels: Sequence[str], tags: Sequence[str], lowered: Sequence[str]
) -> list[str]:
    """The field of each word in the innermost clause that holds it."""
    tree = _Tree(heads, deprels, tags, lowered, clause_heads(heads, deprels, tags))
    clauses = defaultdict(list)
    for word, owner in enumerate(tree.owners):
        if owner != NO_CLAUSE and tags[word][:1] != "$":
            clauses[owner].append(word)
    fields, verb_last = [OUTSIDE] * len(heads), set()
    for clause, words in sorted(clauses.items()):
        follows = deprels[clause] == "conj" and tree.owners[heads[clause]] in verb_last
        found = _clause_fields(tree, clause, words, follows)
        if "LK" not in found.values():
            verb_last.add(clause)
        for word, field in found.items():
            fields[word] = field
    # Punctuation is in a field that goes on after it.
    solid = [word for word, tag in enumerate(tags) if tag[:1] != "$"]
    for left, right in zip(solid, solid[1:], strict=False):
        if fields[left] == fields[right] and tree.owners[left] == tree.owners[right]:
            fields[left:right] = [fields[left]] * (right - left)
    return fields


def _clause_fields(tree: _Tree, clause: int, words: list[int], follows: bool) -> dict[int, str]:
    """The fields of one clause's words.

    `follows`: it is conjoined to a clause whose verb comes last.
    """
    tags, deprels = tree.tags, tree.deprels
    fields: dict[int, str] = {}
    while len(words) > 1:
        word = words[0]
        if tags[word] == "KON" and tree.heads[word] == clause:
            fields[word] = "KOORD"
        elif tags[word] in ("ITJ", "PTKANT") or deprels[word] in ("vocative", "discourse"):
            fields[word] = OUTSIDE
        else:
            break
        words = words[1:]
    verbal = [
        word
        for word in words
        if tree.is_verb(word)
        or tags[word] == "PTKZU"
        or (tags[word] == "PTKVZ" and tree.is_verb(tree.heads[word]))
    ]
    if not verbal:
        return fields
    finite = next(filter(tree.is_finite, verbal), None)
    opening = _complementizer(tree, clause, [word for word in words if word < verbal[0]])
    if finite is None and any(deprels[x].startswith("nsubj") for x in words) and not opening:
        # A plural or a past form is easily tagged as an infinitive or a participle.
        is_early = any(deprels[x].startswith(_ARGUMENTS) for x in words if x > verbal[0])
        finite = verbal[0] if is_early and tags[verbal[0]] != "PTKZU" else None
    if finite is not None and _is_left_bracket(tree, clause, words, finite, opening, follows):
        opening = [finite]
        before = [word for word in words if word < finite]
        fields |= dict.fromkeys(before, "VF") | {finite: "LK"}
        if before[1:] and tree.lowered[before[-1]] in _RESUMPTIVE and tags[before[-1] - 1] == "$,":
            fields |= dict.fromkeys(before[:-1], "LV")
    else:
        fields |= dict.fromkeys(opening, "C")
    closing = [word for word in verbal if word not in opening]
    last = max((word for word in closing if word > max(opening, default=-1)), default=len(tags))
    if last == len(tags):  # with no right bracket, only a comma shows where a comparison leaves
        marks = (x for x in words if x > max(opening, default=0) and tags[x] == "KOKOM")
        last = next((x - 1 for x in marks if tags[x - 1] == "$,"), last)
    rest = {word: "NF" if word > last else "MF" for word in words}
    return rest | fields | dict.fromkeys(closing, "RK")


def _complementizer(tree: _Tree, clause: int, before: list[int]) -> list[int]:
    """The conjunction or the relative or asking phrase, with what stands before it."""
    for place, word in enumerate(before[:4]):
        tag, deprel = tree.tags[word], tree.deprels[word]
        if tag in ("KOUS", "KOUI") or (deprel == "mark" and tree.heads[word] == clause):
            two = tree.tags[word + 1] == "KOUS"  # a verb follows, so there is a next word
            return before[: place + 1 + two]
        relative = tag in ("PDS", "ART") and place < 2 and tree.deprels[clause].startswith("acl")
        relative &= tree.constituent(word, clause) == word
        if tag in _RELATIVE or tag in _ASKING or relative or tree.lowered[word] == "je":
            end = max(word, tree.constituent(word, clause))
            return [other for other in before if other <= (word if end == clause else end)]
    return []


def _is_left_bracket(
    tree: _Tree, clause: int, words: list[int], finite: int, opening: list[int], follows: bool
) -> bool:
    before = [word for word in words if word < finite]
    after = [word for word in words if word > finite]
    if not before:
        return not follows or bool(after)
    has_arguments_after = any(
        tree.deprels[word].startswith(_ARGUMENTS) or tree.tags[word] == "PTKVZ" or word == clause
        for word in after
        if not tree.is_verb(word)
    )
    if opening:
        is_question = not any(tree.tags[word] in (*_RELATIVE, "KOUS") for word in opening)
        is_root = tree.heads[clause] == clause or tree.deprels[clause] in BESIDE
        is_main = is_question and is_root and not follows
        return opening == before and (has_arguments_after or is_main)
    if follows:
        return has_arguments_after
    constituents = {tree.constituent(word, clause) for word in before}
    return bool(after) or len(constituents) < 2 or tree.heads[clause] == clause
