"""What an item can hold as an explanation."""

from typing import Annotated, Literal

from pydantic import Field

from explainee.design.part import Part


class TokenScores(Part):
    """A score for each token of the item."""

    type: Literal["token_scores"] = "token_scores"
    scores: list[Annotated[float, Field(ge=0, le=1)]]


class RandomScores(Part):
    """A uniform random score for each token, drawn anew for each trial."""

    type: Literal["random_scores"] = "random_scores"


class Justification(Part):
    """The reasons for a prediction."""

    type: Literal["justification"] = "justification"
    text: str = Field(max_length=20_000)
    weights: list[Annotated[tuple[str, float], Field(strict=False)]] = Field(max_length=50)
    """Each key feature's name and effect. A positive effect speaks for the prediction."""


Explanation = Annotated[TokenScores | RandomScores | Justification, Field(discriminator="type")]
