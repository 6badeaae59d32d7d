"""Definitions mined from a corpus: short sentences whose subject is a feature."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from os import PathLike
from typing import Any

from explainee.errors import MissingExtra, import_extra
from explainee.files import Source
from explainee.narrative.corpus import Paragraph, paragraphs
from explainee.narrative.glossary import MAX_DEFINITION_CHARACTERS, Entry, Glossary
from explainee.narrative.messages import MAX_CANDIDATES_PER_FEATURE
from explainee.progress import Progress, silent
from explainee.text.parsing import SPACY_MODELS, has_parser

MAX_WORDS = 30
MAX_OTHER_NAMES = 1
MAX_PARSED_PER_FEATURE = 200

# An initial, as in 'H. americanus' or 'U.S. Route', does not end a sentence.
_SENTENCE_END = re.compile(r"(?<!\b[A-Z]\.)(?<=[.!?])\s+(?=[A-Z\"(<-])|\s*\n\s*\n\s*|^Summary : ")
_NOT_PROSE = re.compile(r"<unk>| - |[:=|\x00-\x1f]")
# Taken out of its paragraph, a sentence with one of these points at nothing.
_POINTING = {
    "also",
    "this",
    "these",
    "those",
    "however",
    "another",
    "here",
    "above",
    "below",
    "then",
    "thus",
    "now",
    "example",
}
_DEFINING = {"measure", "mean", "refer", "describe", "denote", "indicate"}


def mine_definitions(
    features: Sequence[str],
    corpora: Iterable[str | PathLike[str] | Source],
    glossary: Glossary | None = None,
    progress: Progress = silent,
) -> Glossary:
    """The glossary with mined definitions added for the features that it does not define."""
    glossary = glossary or Glossary()
    wanted: dict[str, list[str]] = defaultdict(list)
    for feature in features:
        if not glossary.definitions(feature):
            wanted[_key(glossary.name(feature))].append(feature)
    progress(0, "Searching the corpus")
    candidates = list(_candidates(corpora, set(wanted) - {""}))
    found: dict[str, list[tuple[int, int, str, str]]] = defaultdict(list)
    documents = _parser().pipe(sentence for _, sentence, _ in candidates)
    for position, ((name, sentence, paragraph), document) in enumerate(
        zip(candidates, documents, strict=True)
    ):
        progress(position / len(candidates), "Parsing sentences")
        if (rank := _rank(document, name)) is not None:
            # An article about the thing itself defines it better than one that mentions it in passing.
            in_passing = _key(paragraph.title) != name
            found[name].append((2 * rank + in_passing, position, sentence, paragraph.place))
    mined = [
        Entry(feature, definition=sentence, source=place[:MAX_DEFINITION_CHARACTERS])
        for name, sentences in found.items()
        for rank, _, sentence, place in sorted(sentences)[:MAX_CANDIDATES_PER_FEATURE]
        if rank == min(sentences)[0]
        for feature in wanted[name]
    ]
    return Glossary([*glossary.entries, *mined])


def _parser() -> Any:
    if not has_parser("en"):
        raise MissingExtra(
            "Mining definitions needs spaCy (Explainee's 'parse' extra) and its model: "
            f"python -m spacy download {SPACY_MODELS['en']}. A glossary needs neither."
        )
    return import_extra("spacy", "parse").load(SPACY_MODELS["en"], exclude=["ner"])


def _key(phrase: str) -> str:
    """A name whatever its case, article and number."""
    words = re.findall(r"\w+", phrase.casefold())
    return " ".join(
        words[1:] if words[1:] and words[0] in ("a", "an", "the", "your") else words
    ).removesuffix("s")


def _candidates(
    corpora: Iterable[str | PathLike[str] | Source], names: set[str]
) -> Iterator[tuple[str, str, Paragraph]]:
    """Short sentences that open with a name. Parsing is slow, so only these are parsed."""
    longest = max((name.count(" ") + 2 for name in names), default=0)
    seen: dict[str, set[str]] = defaultdict(set)
    for corpus in corpora:
        for paragraph in paragraphs(corpus):
            for words in map(str.split, _SENTENCE_END.split(paragraph.text)):
                sentence = " ".join(words)
                is_short = len(words) <= MAX_WORDS and len(sentence) <= MAX_DEFINITION_CHARACTERS
                if not is_short or not sentence.endswith(".") or _NOT_PROSE.search(sentence):
                    continue
                for name in sorted(names & {_key(" ".join(words[:end])) for end in range(1, longest + 1)}):
                    if sentence not in seen[name] and len(seen[name]) < MAX_PARSED_PER_FEATURE:
                        seen[name].add(sentence)
                        yield name, sentence, paragraph


def _rank(document: Any, name: str) -> int | None:
    """0 for 'X is a ...' and 'X measures ...', 1 for another general statement about X, None for the rest."""
    verb = next(token for token in document if token.dep_ == "ROOT")
    subject = next((child for child in verb.lefts if child.dep_ in ("nsubj", "nsubjpass")), None)
    if subject is None:
        return None
    phrase = document[subject.left_edge.i : subject.right_edge.i + 1]
    # What follows a comma or a bracket is another name for the same thing.
    if _key(re.split(r"[,(]", phrase.text)[0]) != name:
        return None
    if any(token.lower_ == "and" for token in phrase) and "and" not in name.split():
        return None
    finite = next((child for child in verb.lefts if child.dep_ in ("aux", "auxpass")), verb)
    if finite.tag_ not in ("VBZ", "VBP", "MD") or any(
        token.lower_ in _POINTING for token in document[phrase.end :]
    ):
        return None
    other_names = sum(
        is_name for is_name, _ in groupby(token.pos_ == "PROPN" for token in document[phrase.end :])
    )
    if other_names > MAX_OTHER_NAMES:
        return None
    roles = {child.dep_ for child in verb.children}
    if "neg" in roles:
        return None
    return 0 if finite.i == verb.i and ("attr" in roles or verb.lemma_ in _DEFINING) else 1
