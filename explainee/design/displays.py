"""How an explanation is shown."""

from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, model_validator

from explainee.design import explanations
from explainee.design.part import Part

Palette = Literal["red-blue", "blue-orange", "purple-green", "green-red"]
"""The colours of positive and of negative scores. Only green-red is unsafe for colour-blind readers."""
ColourScale = Literal["score", "rank"]
FONT_SIZES = range(10, 41)


class BaseDisplay(Part):
    draws: ClassVar[tuple[type[Part], ...]]
    """The kinds of explanation that it can show."""
    type: str

    def can_show(self, explanation: object) -> bool:
        return isinstance(explanation, self.draws)


class SizedDisplay(BaseDisplay):
    top_k: int | None = Field(default=None, ge=1, le=explanations.MAX_TOKENS, title="Top k")
    """Show only so many of the strongest scores or weights. Empty shows all; highlights mark a fifth."""
    font_size: int | None = Field(default=None, ge=FONT_SIZES[0], le=FONT_SIZES[-1])
    """In pixels. Empty takes the usual size."""


class TokenDisplay(SizedDisplay):
    draws = (explanations.TokenScores, explanations.RandomScores)
    signed: bool = False
    """Give negative scores the palette's second colour. Otherwise only their size is shown."""
    palette: Palette = "red-blue"
    """The colours of positive and of negative scores. All but green-red suit colour-blind readers."""


class Heatmap(TokenDisplay):
    """Each token in a fixed-width font, on a colour whose saturation is its score."""

    type: Literal["heatmap"] = "heatmap"
    scale: ColourScale = Field(default="score", title="Colour by")
    """By rank, the tokens get evenly spaced shades in the order of their scores. Their sizes are lost."""
    key: bool = Field(default=False, title="Show a colour key")


class Bars(TokenDisplay):
    """A bar above each token."""

    type: Literal["bars"] = "bars"


class Highlights(TokenDisplay):
    """Running text, in which the strongest tokens are marked in one shade for each sign."""

    type: Literal["highlights"] = "highlights"


class Reasons(SizedDisplay):
    """An explanation's text, its features' weights as bars, or both."""

    type: Literal["reasons"] = "reasons"
    draws = (explanations.Justification, explanations.Text, explanations.FeatureWeights)
    text: bool = Field(default=True, title="Show the text")
    weights: bool = Field(default=True, title="Show the weights")

    @model_validator(mode="after")
    def _shows_something(self) -> Self:
        if not (self.text or self.weights):
            raise ValueError("it must show the text, the weights or both")
        return self

    def can_show(self, explanation: object) -> bool:
        return (self.text and hasattr(explanation, "text")) or (
            self.weights and hasattr(explanation, "weights")
        )


class Image(BaseDisplay):
    """The picture, as wide as the page allows."""

    type: Literal["image"] = "image"
    draws = (explanations.Picture,)


Display = Annotated[Heatmap | Bars | Highlights | Reasons | Image, Field(discriminator="type")]


def usual_display(explanation: explanations.Explanation) -> Display:
    """What a new condition starts with."""
    if isinstance(explanation, explanations.TokenScores):
        return Heatmap(signed=any(score < 0 for score in explanation.scores))
    if isinstance(explanation, explanations.RandomScores):
        return Heatmap()
    return Image() if isinstance(explanation, explanations.Picture) else Reasons()
