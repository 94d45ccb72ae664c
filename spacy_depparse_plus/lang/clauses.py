"""UD's labels, and the clauses of a German tree with STTS tags. A root is its own head."""

from collections.abc import Iterable, Sequence

NO_CLAUSE = -1
AUXILIARIES = ("aux", "cop")
UNIVERSAL = frozenset(
    "acl advcl advmod amod appos aux case cc ccomp clf compound conj cop csubj dep det discourse "
    "dislocated expl fixed flat goeswith iobj list mark nmod nsubj nummod obj obl orphan "
    "parataxis punct reparandum root vocative xcomp".split()
)


def universal(deprel: str) -> str:
    return deprel.partition(":")[0]


def is_universal(labels: Iterable[str]) -> bool:
    """Whether the labels of a Doc's tokens are all of UD."""
    return all(x == "ROOT" or universal(x) in UNIVERSAL for x in set(labels))


def clause_heads(heads: Sequence[int], deprels: Sequence[str], tags: Sequence[str]) -> list[int]:
    """For each word, the predicate of its nearest clause, or NO_CLAUSE.

    A bare infinitive or participle that completes another verb, as in `kommen lassen`, is
    part of that verb's clause.
    """
    opens = [tag[:1] == "V" for tag in tags]
    marked = set()
    for word, (head, deprel, tag) in enumerate(zip(heads, deprels, tags, strict=True)):
        if deprel.startswith(AUXILIARIES) and head != word:
            opens[head] |= tag[:1] == "V"
            opens[word] = False
        if tag == "PTKZU" or (
            tag[:1] == "V" and deprel.startswith(AUXILIARIES) and tag[2:] == "FIN"
        ):
            marked.add(head)
    for word, deprel in enumerate(deprels):
        if deprel == "xcomp" and tags[word][2:] in ("INF", "PP") and word not in marked:
            opens[word] = False
    owners = [word if is_head else None for word, is_head in enumerate(opens)]
    for word in range(len(heads)):
        path = []
        while owners[word] is None:
            path.append(word)
            owners[word] = NO_CLAUSE  # which stays at a root, and ends a cycle
            word = heads[word]
        for below in path:
            owners[below] = owners[word]
    return owners  # type: ignore[return-value]
