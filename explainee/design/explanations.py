"""What an item can hold as an explanation. A positive score or weight speaks for the prediction."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from explainee.design.limits import Wording
from explainee.design.part import Label, Part, PictureName

MAX_TOKENS = 1_000
MAX_TEXT_CHARACTERS = 20_000
MAX_FEATURES = 200

Token = Annotated[str, Field(min_length=1, max_length=200)]
Weight = Annotated[tuple[Wording, float], Field(strict=False)]
"""A feature's name and its effect."""


class TokenScores(Part):
    """A score for each token."""

    type: Literal["token_scores"] = "token_scores"
    tokens: list[Token] | None = Field(default=None, min_length=1, max_length=MAX_TOKENS)
    """Left out in word rating, where the item has the tokens."""
    scores: list[float] = Field(max_length=MAX_TOKENS)

    @model_validator(mode="after")
    def _one_score_a_token(self) -> Self:
        if self.tokens is not None and len(self.tokens) != len(self.scores):
            raise ValueError(f"the tokens number {len(self.tokens)}, but the scores {len(self.scores)}")
        return self

    def scaled(self) -> list[float]:
        """So that the largest is 1 or −1."""
        largest = max(map(abs, self.scores), default=0) or 1
        return [round(score / largest, 5) for score in self.scores]


class RandomScores(Part):
    """A uniform random score for each token, drawn anew for each trial. Only for word rating."""

    type: Literal["random_scores"] = "random_scores"


class Text(Part):
    """Words, which are shown with their line breaks."""

    type: Literal["text"] = "text"
    text: str = Field(min_length=1, max_length=MAX_TEXT_CHARACTERS)


class FeatureWeights(Part):
    """Named features with their effects."""

    type: Literal["feature_weights"] = "feature_weights"
    weights: list[Weight] = Field(min_length=1, max_length=MAX_FEATURES)


class Justification(Part):
    """The reasons for a prediction, as a text and as the key features' effects."""

    type: Literal["justification"] = "justification"
    text: str = Field(max_length=MAX_TEXT_CHARACTERS)
    weights: list[Weight] = Field(max_length=MAX_FEATURES)


class Picture(Part):
    """One of the study's pictures."""

    type: Literal["picture"] = "picture"
    file: PictureName
    description: Label | None = None
    """What a screen reader says in its place."""


Explanation = Annotated[
    TokenScores | RandomScores | Text | FeatureWeights | Justification | Picture, Field(discriminator="type")
]
