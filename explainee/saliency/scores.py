"""Tokens with scores, from any tool."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from os import PathLike
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, StrictInt, StrictStr, ValidationError, model_validator

from explainee.arguments import as_share, checks_options, finite_numbers, is_share
from explainee.design.limits import MAX_WORD_CHARACTERS
from explainee.errors import InputError
from explainee.pieces import MERGED, are_pieces, words
from explainee.progress import Progress, silent
from explainee.text import Sentence, Token
from explainee.text.parsing import has_parser, parse_tokens
from explainee.text.readers import MAX_SENTENCES, TABLE_SUFFIXES, require_few_sentences
from explainee.wording import counted

if TYPE_CHECKING:
    from explainee.files import Source

Normalization = Literal["sum", "max"]
NORMALIZATIONS: tuple[Normalization, ...] = ("sum", "max")

# More than a study can show, because what a classifier explains is often a whole review.
MAX_SCORED_TOKENS = 1000
MAX_PIECES = 4 * MAX_SCORED_TOKENS
FORMAT_VERSION = 1
LANGUAGE_CODE = r"^[A-Za-z]{2,3}([-_][A-Za-z0-9]{2,8}){0,3}$"

Text = Annotated[str, Field(min_length=1, max_length=MAX_WORD_CHARACTERS)]
Piece = Annotated[str, Field(max_length=MAX_WORD_CHARACTERS)]
Score = Annotated[float, Field(allow_inf_nan=False, strict=True)]


class ScoredSentence(BaseModel):
    """One line of a scores file. Fields of other tools are kept."""

    model_config = ConfigDict(extra="allow")

    id: StrictStr | StrictInt | None = None
    tokens: Annotated[list[Text], Field(min_length=1, max_length=MAX_SCORED_TOKENS)]
    scores: list[Score]
    signed_scores: list[Score] | None = None
    draw_signs: bool = False
    """Whether pictures show the signs of `signed_scores`. Otherwise they show sizes, as in the paper."""
    flagged: bool = False
    lemmas: list[str] | None = None
    relations: list[str] | None = None
    has_multiword: bool = False
    language: Annotated[str, Field(pattern=LANGUAGE_CODE)] | None = None
    gaps: list[str] | None = None
    """The text before each token and after the last, where pieces were merged."""
    format_version: Literal[1] = 1

    @model_validator(mode="after")
    def _one_for_each_token(self) -> Self:
        for name in ("scores", "signed_scores", "lemmas", "relations"):
            if (values := getattr(self, name)) is not None and len(values) != len(self.tokens):
                raise ValueError(f"there are {len(self.tokens)} tokens but {len(values)} {name}")
        if self.gaps is not None and len(self.gaps) != len(self.tokens) + 1:
            raise ValueError("there must be one more gap than there are tokens")
        if "\0" in "".join([str(self.id), *self.tokens, *(self.lemmas or ()), *(self.relations or ())]):
            raise ValueError("text must not hold the null character")
        return self

    @property
    def signed(self) -> list[float]:
        return with_signs(self.scores, self.signed_scores if self.draw_signs else None)


class _Line(ScoredSentence):
    """As a file has it, where pieces can be empty, and more than the words that they make."""

    tokens: Annotated[list[Piece], Field(min_length=1, max_length=MAX_PIECES)]


def with_signs(sizes: Sequence[float], signs: Sequence[float] | None) -> list[float]:
    return [-size if size and sign < 0 else size for size, sign in zip(sizes, signs or sizes, strict=True)]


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
    sentences: Sequence[ScoredSentence], language: str, progress: Progress = silent, *, parse: bool = True
) -> list[tuple[Token, ...]]:
    """The tokens with each sentence's own lemmas and relations, else spaCy's, else none."""
    bare = (sentence.tokens for sentence in sentences if sentence.relations is None)
    parsed = parse_tokens(bare, language) if parse and has_parser(language) else None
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


@checks_options
def normalize(scores: Iterable[float], by: Normalization = "sum") -> list[float]:
    """Absolute values that sum to 1, as in the paper, or whose largest is 1. All zeros stay zeros."""
    if by not in NORMALIZATIONS:
        raise InputError(f"Scores are normalized by 'sum' or 'max', not {by!r}.")
    sizes = list(map(abs, finite_numbers(scores)))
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
    A file of word pieces is merged into words, and normalized by "max" unless another way is named.
    """
    from explainee.files import Source, read_json_lines

    source = Source.open(path)
    is_table = source.suffix in TABLE_SUFFIXES
    lines = list(
        islice(_from_table(source) if is_table else read_json_lines(source, _Line), MAX_SENTENCES + 1)
    )
    require_few_sentences(source, len(lines))
    if not lines:
        raise source.error("there are no sentences in it.")
    if any(_has_pieces(line) for _, line in lines):
        normalization = normalization or "max"
    sentences = []
    for row, line in lines:
        try:
            sentences.append((row, _in_words(line, normalization)))
        except InputError as error:
            raise source.error(str(error), row) from error
    scored = (
        (each.id or row, " ".join(map("{} ({:.2g})".format, each.tokens, each.scores)))
        for row, each in sentences
    )
    source.understood.show(counted(len(sentences), "sentence"), ("id", "tokens and scores"), scored)
    return sentences


def _has_pieces(line: _Line) -> bool:
    """Tokens that a parser has annotated are words, whatever they look like."""
    return line.relations is None and line.gaps is None and are_pieces(line.tokens)


def _in_words(line: _Line, normalization: Normalization | None) -> ScoredSentence:
    fields = line.model_dump(exclude_unset=True)
    raw, signed = line.scores, line.signed_scores or line.scores
    if _has_pieces(line):
        merged = words(line.tokens, signed)
        raw = signed = merged.scores
        fields |= {"tokens": merged.tokens, "gaps": merged.gaps}
        fields.pop("lemmas", None)
    if normalization:
        fields |= {"scores": normalize(raw, normalization), "signed_scores": signed}
        if min(raw) < 0:
            fields["draw_signs"] = True
    elif outside := [score for score in raw if not is_share(score)]:
        raise InputError(
            f"the score {outside[0]:.9g} is not between 0 and 1. Have the scores normalized by sum or max."
        )
    else:
        fields["scores"] = list(map(as_share, raw))
    return scored_sentence(**fields)


def notes_on_merging(sentences: Iterable[ScoredSentence]) -> list[str]:
    return [MERGED] if any(sentence.gaps for sentence in sentences) else []


def _from_table(source: "Source") -> Iterator[tuple[int, _Line]]:
    from explainee.files import Groups, Limits, read_table
    from explainee.files.documents import first_problem

    limits = Limits(groups=Groups("id", "sentence", MAX_SENTENCES, MAX_PIECES))
    table = read_table(source, required=("id", "token", "score"), limits=limits, may_be_ours=False)
    ids = table.labels("id")
    require_few_sentences(source, ids.nunique())
    tokens = table.text("token")
    scores = table.numbers("score")
    continued = (ids == ids.shift()) | ~ids.duplicated()
    table.require("id", continued, "came earlier. Keep the rows of a sentence together and in order")
    for id, rows in ids.groupby(ids, sort=False).groups.items():
        try:
            yield int(rows[0]), _Line(id=id, tokens=list(tokens[rows]), scores=list(scores[rows]))
        except ValidationError as error:
            raise source.error(first_problem(error), int(rows[0])) from error
