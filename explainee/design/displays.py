"""How an explanation is shown."""

import hashlib
from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, model_validator

from explainee.design import explanations
from explainee.design.part import Part

Palette = Literal["red-blue", "blue-orange", "purple-green", "green-red"]
"""The colours of positive and of negative scores. Only green-red is unsafe for colour-blind readers."""
ColourScale = Literal["score", "rank"]
FONT_SIZES = range(10, 41)
MAX_OWN_DISPLAY_CHARACTERS = 1_000_000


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


class Overlay(BaseDisplay):
    """A map of scores, in colour over a grey copy of the case's picture."""

    type: Literal["overlay"] = "overlay"
    draws = (explanations.Map,)
    signed: bool = False
    """Give negative scores the palette's second colour. Otherwise only their size is shown."""
    palette: Palette = "red-blue"
    """The colours of positive and of negative scores. All but green-red suit colour-blind readers."""
    opacity: float = Field(default=0.8, gt=0, le=1)
    """Of the largest score's colour, up to 1."""
    top_share: float | None = Field(default=None, gt=0, le=1)
    """Colour only this share of the picture, such as 0.1, where the scores are largest. Empty colours all."""


class Arranged(BaseDisplay):
    """The parts of an explanation, each in its usual display."""

    type: Literal["parts"] = "parts"
    draws = (explanations.Parts,)
    side_by_side: bool = False
    """Otherwise they are stacked. A phone stacks what is too wide for it."""


class OwnDisplay(BaseDisplay):
    """The researcher's own page, which runs in a sandboxed frame and gets the item's data by message."""

    type: Literal["own"] = "own"
    draws = (explanations.BaseExplanation,)
    html: str = Field(min_length=1, max_length=MAX_OWN_DISPLAY_CHARACTERS)
    """One HTML file with all of its scripts and styles in it. The frame can load nothing."""

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.html.encode()).hexdigest()


Display = Annotated[
    Heatmap | Bars | Highlights | Reasons | Image | Overlay | Arranged | OwnDisplay,
    Field(discriminator="type"),
]


def usual_display(explanation: explanations.BaseExplanation) -> Display:
    """What a new condition starts with."""
    if isinstance(explanation, explanations.TokenScores):
        return Heatmap(signed=any(score < 0 for score in explanation.scores))
    if isinstance(explanation, explanations.RandomScores):
        return Heatmap()
    if isinstance(explanation, explanations.Map):
        return Overlay(signed=explanation.signed)
    if isinstance(explanation, explanations.Parts):
        pictured = (explanations.Picture, explanations.Map)
        return Arranged(side_by_side=all(isinstance(each.content, pictured) for each in explanation.parts))
    return Image() if isinstance(explanation, explanations.Picture) else Reasons()
