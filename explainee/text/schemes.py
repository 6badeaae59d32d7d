"""Which scheme a file's dependency labels follow, and its words in the shape that `relations` reads."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial

from explainee.text.relations import universal_relations

UNIVERSAL = (
    *("acl", "advcl", "advmod", "amod", "appos", "aux", "case", "cc", "ccomp", "clf", "compound", "conj"),
    *("cop", "csubj", "dep", "det", "discourse", "dislocated", "expl", "fixed", "flat", "goeswith", "iobj"),
    *("list", "mark", "nmod", "nsubj", "nummod", "obj", "obl", "orphan", "parataxis", "punct", "reparandum"),
    *("root", "vocative", "xcomp"),
)
_FIRST_VERSION = {
    "auxpass": "aux:pass",
    "csubjpass": "csubj:pass",
    "dobj": "obj",
    "foreign": "flat:foreign",
    "mwe": "fixed",
    "name": "flat:name",
    "neg": "advmod",
    "nsubjpass": "nsubj:pass",
    "remnant": "orphan",
}


@dataclass(eq=False)
class Word:
    """With the names that spaCy gives a token's attributes."""

    i: int
    form: str
    lemma_: str
    pos_: str
    tag_: str
    dep_: str
    head: "Word" = field(init=False, repr=False)
    """The root is its own."""
    children: list["Word"] = field(default_factory=list, repr=False)

    def __post_init__(self) -> None:
        self.head = self

    @property
    def ancestors(self) -> Iterator["Word"]:
        word = self
        while word.head is not word:
            word = word.head
            yield word


def link(words: Sequence[Word], heads: Sequence[str]) -> None:
    """A head that is no word of the sentence, or would close a circle, is left out."""
    by_number = {str(word.i + 1): word for word in words}
    for word, number in zip(words, heads, strict=True):
        head = by_number.get(number, word)
        if head is not word and word not in head.ancestors:
            word.head = head
            head.children.append(word)


@dataclass(frozen=True)
class Scheme:
    name: str
    """Empty for Universal Dependencies as it is today."""
    telling_labels: Collection[str]
    translate: Callable[[Sequence[Word]], list[str]]


def _from_first_version(words: Sequence[Word]) -> list[str]:
    def relation(word: Word) -> str:
        if word.dep_.partition(":")[0] == "nmod" and word.head.pos_ in ("VERB", "ADJ", "ADV"):
            return word.dep_.replace("nmod", "obl")
        return _FIRST_VERSION.get(word.dep_, word.dep_)

    return list(map(relation, words))


_OTHERS = (
    Scheme("TIGER", ("sb", "nk", "mo", "oa", "oc", "pd"), partial(universal_relations, language="de")),
    Scheme(
        "spaCy's English models",
        ("prep", "pobj", "attr", "acomp", "poss", "relcl", "npadvmod", "prt"),
        partial(universal_relations, language="en"),
    ),
    Scheme("an older scheme", _FIRST_VERSION, _from_first_version),
)


def scheme_of(labels: set[str]) -> Scheme:
    """A stray label in a file that has those of today's scheme too makes no other."""
    if labels.isdisjoint(("obj", "obl", "nsubj:pass")):
        for scheme in _OTHERS:
            if labels.intersection(scheme.telling_labels):
                return scheme
    return Scheme("", (), lambda words: [word.dep_ for word in words])


def is_foreign(relation: str) -> bool:
    return relation.partition(":")[0] not in UNIVERSAL
