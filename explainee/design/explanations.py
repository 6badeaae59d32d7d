"""What an item can hold as an explanation. A positive score or weight speaks for the prediction."""

import json
from typing import Annotated, Any, Literal, Self

from pydantic import Field, JsonValue, model_validator

from explainee.design.limits import AtMost, Wording
from explainee.design.part import Label, Part, PictureName

MAX_TOKENS = 1_000
MAX_TEXT_CHARACTERS = 20_000
MAX_FEATURES = 200
MAX_RECORD_FIELDS = 500
MAX_OPTION_CHARACTERS = 1_000
MAX_PARTS = 20
MAX_MAP_CHARACTERS = 100_000
MAX_DATA_CHARACTERS = 100_000

Token = Annotated[str, Field(min_length=1, max_length=200)]
Weight = Annotated[tuple[Wording, float], Field(strict=False)]
"""A feature's name and its effect."""
Words = Annotated[str, Field(max_length=MAX_TEXT_CHARACTERS)]
Record = Annotated[
    list[Annotated[tuple[Words, Words], Field(strict=False)]], Field(max_length=MAX_RECORD_FIELDS)
]
"""Pairs of a field's name and its value."""
AnswerText = Annotated[str, Field(min_length=1), AtMost(MAX_OPTION_CHARACTERS)]
"""A class, an option, an open answer, or a number as text."""


def is_absent(value: Any) -> bool:
    """Say whether a field can be left out of a file, so that files without its feature stay short."""
    return value is None or value == []


class BaseExplanation(Part):
    prediction: AnswerText | None = Field(default=None, exclude_if=is_absent)
    """Takes the place of the item's own, in the conditions that show this explanation."""
    confidence: float | None = Field(default=None, ge=0, le=1, exclude_if=is_absent)
    """Likewise."""

    @property
    def brings_advice(self) -> bool:
        return self.prediction is not None or self.confidence is not None


class TokenScores(BaseExplanation):
    """A score for each token."""

    type: Literal["token_scores"] = "token_scores"
    tokens: list[Token] | None = Field(default=None, min_length=1, max_length=MAX_TOKENS)
    """Left out in word rating, where the item has the tokens."""
    scores: list[float] = Field(max_length=MAX_TOKENS)

    @model_validator(mode="after")
    def _one_score_a_token(self) -> Self:
        if self.tokens is not None and len(self.tokens) != len(self.scores):
            raise ValueError(
                f"there are {len(self.tokens)} tokens but {len(self.scores)} scores. Give one score for "
                "each token"
            )
        return self

    def scaled(self) -> list[float]:
        """So that the largest is 1 or −1."""
        largest = max(map(abs, self.scores), default=0) or 1
        return [round(score / largest, 5) for score in self.scores]


class RandomScores(BaseExplanation):
    """A uniform random score for each token, drawn anew for each trial. Only for word rating."""

    type: Literal["random_scores"] = "random_scores"


class Text(BaseExplanation):
    """Words, which are shown as Markdown, or as they are with their line breaks."""

    type: Literal["text"] = "text"
    text: str = Field(min_length=1, max_length=MAX_TEXT_CHARACTERS)


class FeatureWeights(BaseExplanation):
    """Named features with their effects."""

    type: Literal["feature_weights"] = "feature_weights"
    weights: list[Weight] = Field(min_length=1, max_length=MAX_FEATURES)


class Justification(BaseExplanation):
    """The reasons for a prediction, as a text and as the key features' effects."""

    type: Literal["justification"] = "justification"
    text: str = Field(max_length=MAX_TEXT_CHARACTERS)
    weights: list[Weight] = Field(max_length=MAX_FEATURES)


class Picture(BaseExplanation):
    """One of the study's pictures."""

    type: Literal["picture"] = "picture"
    file: PictureName
    description: Label | None = None
    """What a screen reader says in its place."""


class Map(BaseExplanation):
    """A grid of scores, which is stretched over the case's picture."""

    type: Literal["map"] = "map"
    png: str = Field(max_length=MAX_MAP_CHARACTERS)
    """A greyscale PNG in Base64, of at most 256 pixels a side. 128 is a score of 0, 255 is 1, and 1 is −1."""
    signed: bool = False
    """Whether any score is negative."""


class Fields(BaseExplanation):
    """A record, as one part among others."""

    type: Literal["fields"] = "fields"
    fields: Record


class Data(BaseExplanation):
    """Any JSON, which only the researcher's own display can show."""

    type: Literal["data"] = "data"
    data: JsonValue

    @model_validator(mode="after")
    def _is_small_and_finite(self) -> Self:
        if len(json.dumps(self.data, ensure_ascii=False, allow_nan=False)) > MAX_DATA_CHARACTERS:
            raise ValueError(f"the data can have at most {MAX_DATA_CHARACTERS:,} characters as JSON")
        return self


Piece = Annotated[
    Text | Fields | Picture | TokenScores | FeatureWeights | Justification | Map, Field(discriminator="type")
]


class Section(Part):
    """One part of an input or of an explanation."""

    heading: Wording = ""
    content: Piece

    @model_validator(mode="after")
    def _brings_no_advice(self) -> Self:
        if self.content.brings_advice:
            raise ValueError("a prediction or a confidence stands beside the parts, and not in one of them")
        return self


class Parts(BaseExplanation):
    """Several texts, records, pictures or scores. An explanation that only brings a prediction has none."""

    type: Literal["parts"] = "parts"
    parts: list[Section] = Field(max_length=MAX_PARTS)

    @model_validator(mode="after")
    def _is_not_empty(self) -> Self:
        if not self.parts and not self.brings_advice:
            raise ValueError("the list of parts is empty")
        return self


Explanation = Annotated[
    TokenScores | RandomScores | Text | FeatureWeights | Justification | Picture | Map | Parts | Data,
    Field(discriminator="type"),
]


def pieces_of(explanation: BaseExplanation) -> list[BaseExplanation]:
    """Return what each of an explanation's parts holds, or else the explanation itself."""
    return [each.content for each in explanation.parts] if isinstance(explanation, Parts) else [explanation]
