"""Tokens, lemmas and dependency relations from spaCy."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from importlib.util import find_spec
from itertools import pairwise
from typing import Any

from explainee.errors import MissingExtra, import_extra
from explainee.text.relations import universal_relations
from explainee.text.sentences import Sentence, Token

SPACY_MODELS = {"en": "en_core_web_sm", "de": "de_core_news_sm"}


def has_parser(language: str) -> bool:
    return bool(find_spec("spacy") and find_spec(SPACY_MODELS[language]))


def parse_texts(texts: Sequence[tuple[str, str]], language: str) -> Iterator[Sentence]:
    """A sentence for each pair of id and text."""
    if texts:
        tidy = (" ".join(unicodedata.normalize("NFC", text).split()) for _, text in texts)
        for (id, _), document in zip(texts, _pipeline(language).pipe(tidy, batch_size=128), strict=True):
            yield Sentence(id, _tokens(document, language), _splits_a_word(document))


def parse_tokens(sentences: Iterable[Sequence[str]], language: str) -> Iterator[tuple[Token, ...]]:
    """Annotate sentences that are tokenised already, keeping their tokens."""
    pipeline = _pipeline(language)
    document_class = import_extra("spacy.tokens", "parse").Doc
    documents = (document_class(pipeline.vocab, words=list(forms)) for forms in sentences)
    for document in pipeline.pipe(documents, batch_size=128):
        yield _tokens(document, language)


@cache
def _pipeline(language: str) -> Any:
    if not has_parser(language):
        raise MissingExtra(
            f"Plain text and tables need spaCy (Explainee's 'parse' extra) and its model: python -m spacy "
            f"download {SPACY_MODELS[language]}. CoNLL-U files need neither."
        )
    return import_extra("spacy", "parse").load(SPACY_MODELS[language], exclude=["ner"])


def _tokens(document: Any, language: str) -> tuple[Token, ...]:
    relations = universal_relations(document, language)
    return tuple(
        Token(word.text, word.text if word.is_punct else word.lemma_, relation)
        for word, relation in zip(document, relations, strict=True)
    )


def _splits_a_word(document: Any) -> bool:
    return any(
        not first.whitespace_ and first.text[-1].isalpha() and any(map(str.isalpha, second.text))
        for first, second in pairwise(document)
    )
