"""Tokens with scores, from any tool."""

import json
import math
from collections.abc import Iterable, Iterator, Sequence
from os import PathLike
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, StrictInt, StrictStr, ValidationError, model_validator

from explainee.errors import InputError
from explainee.progress import Progress, silent
from explainee.text import Sentence, Token
from explainee.text.parsing import has_parser, parse_tokens
from explainee.text.readers import MAX_SENTENCES, MAX_TOKEN_CHARACTERS, TABLE_SUFFIXES

if TYPE_CHECKING:
    from explainee.files import Source

Normalization = Literal["sum", "max"]
NORMALIZATIONS: tuple[Normalization, ...] = ("sum", "max")

# More than a study can show, because what a classifier explains is often a whole review.
MAX_SCORED_TOKENS = 1000
FORMAT_VERSION = 1

Text = Annotated[str, Field(min_length=1, max_length=MAX_TOKEN_CHARACTERS)]
Score = Annotated[float, Field(allow_inf_nan=False, strict=True)]


class ScoredSentence(BaseModel):
    """One line of a scores file. Fields of other tools are kept."""

    model_config = ConfigDict(extra="allow")

    id: StrictStr | StrictInt | None = None
    tokens: Annotated[list[Text], Field(min_length=1, max_length=MAX_SCORED_TOKENS)]
    scores: list[Score]
    signed_scores: list[Score] | None = None
    flagged: bool = False
    lemmas: list[str] | None = None
    relations: list[str] | None = None
    has_multiword: bool = False
    language: Literal["en", "de"] | None = None
    format_version: Literal[1] = 1

    @model_validator(mode="after")
    def _one_for_each_token(self) -> Self:
        for name in ("scores", "signed_scores", "lemmas", "relations"):
            if (values := getattr(self, name)) is not None and len(values) != len(self.tokens):
                raise ValueError(f"there are {len(self.tokens)} tokens but {len(values)} {name}")
        if "\0" in "".join([str(self.id), *self.tokens, *(self.lemmas or ()), *(self.relations or ())]):
            raise ValueError("text must not hold the null character")
        return self


def scored_sentence(**fields: Any) -> ScoredSentence:
    try:
        return ScoredSentence(**fields)
    except ValidationError as error:
        from explainee.files.documents import first_problem

        raise InputError(first_problem(error)) from error


def scores_line(sentence: Sentence, language: str, **fields: Any) -> str:
    """A line of the scores file that `read_scores` reads."""
    return (
        json.dumps(sentence.to_json() | fields | {"language": language, "format_version": FORMAT_VERSION})
        + "\n"
    )


def annotate(
    sentences: Sequence[ScoredSentence], language: str, progress: Progress = silent
) -> list[tuple[Token, ...]]:
    """The tokens with each sentence's own lemmas and relations, else spaCy's, else none."""
    bare = (sentence.tokens for sentence in sentences if sentence.relations is None)
    parsed = parse_tokens(bare, language) if has_parser(language) else None
    annotated = []
    for done, sentence in enumerate(sentences):
        progress(done / len(sentences), "Parsing sentences")
        if sentence.relations is None and parsed:
            annotated.append(next(parsed))
        else:
            lemmas = sentence.lemmas or sentence.tokens
            annotated.append(
                tuple(map(Token, sentence.tokens, lemmas, sentence.relations or [""] * len(lemmas)))
            )
    return annotated


def normalize(scores: Iterable[float], by: Normalization = "sum") -> list[float]:
    """Absolute values that sum to 1, as in the paper, or whose largest is 1. All zeros stay zeros."""
    if by not in NORMALIZATIONS:
        raise InputError(f"Scores are normalized by 'sum' or 'max', not {by!r}.")
    sizes = [abs(float(score)) for score in scores]
    if not all(map(math.isfinite, sizes)):
        raise InputError("Every score must be a finite number.")
    if not any(sizes):
        return sizes
    largest = max(sizes)
    shares = [size / largest for size in sizes]
    total = sum(shares) if by == "sum" else 1
    return [share / total for share in shares]


def read_scores(
    path: "str | PathLike[str] | Source", normalization: Normalization | None = None
) -> list[tuple[int, ScoredSentence]]:
    """Each sentence with its row, from JSON Lines or from a table with a row for each token.

    Without a normalization, the scores must lie in [0, 1]. With one, those read become `signed_scores`.
    """
    from explainee.files import Source, read_json_lines

    source = Source.open(path)
    is_table = source.suffix in TABLE_SUFFIXES
    sentences = []
    for row, sentence in _from_table(source) if is_table else read_json_lines(source, ScoredSentence):
        if normalization:
            signed = sentence.signed_scores or sentence.scores
            changes = {"scores": normalize(sentence.scores, normalization), "signed_scores": signed}
            sentence = sentence.model_copy(update=changes)
        elif outside := [score for score in sentence.scores if not 0 <= score <= 1]:
            raise source.error(
                f"the score {outside[0]:g} is not between 0 and 1. Have the scores normalized by sum or max.",
                row,
            )
        sentences.append((row, sentence))
        if len(sentences) > MAX_SENTENCES:
            raise source.error(f"more than the limit of {MAX_SENTENCES:,} sentences.")
    if not sentences:
        raise source.error("there are no sentences in it.")
    return sentences


def _from_table(source: "Source") -> Iterator[tuple[int, ScoredSentence]]:
    from explainee.files import read_table

    table = read_table(source, required=("id", "token", "score"))
    ids, tokens, scores = table.text("id"), table.text("token"), table.numbers("score")
    continued = (ids == ids.shift()) | ~ids.duplicated()
    table.require("id", continued, "came earlier. Keep the rows of a sentence together and in order")
    for id, rows in ids.groupby(ids, sort=False).groups.items():
        try:
            yield int(rows[0]), scored_sentence(id=id, tokens=list(tokens[rows]), scores=list(scores[rows]))
        except InputError as error:
            raise source.error(str(error), int(rows[0])) from error
