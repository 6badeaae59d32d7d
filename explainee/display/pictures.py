"""Heatmap, bars and bias map, from checked input."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal

from explainee.arguments import as_share, checks_options, finite_numbers, is_share, token_list
from explainee.display.languages import language_by_script
from explainee.display.markup import Kind, Markup, showable
from explainee.display.saving import captioned_html, save_pictures
from explainee.display.style import PALETTES, USUAL_PALETTE
from explainee.errors import InputError
from explainee.pieces import are_pieces, words
from explainee.pieces.spacing import usual_gaps

if TYPE_CHECKING:
    from explainee.display.images import ImageHeatmap

UNMERGED = "These tokens look like word pieces. explainee.words(tokens, scores) merges them into words."
UNSIGNED_KEY = ("Less important", "More important")
SIGNED_KEY = ("Negative score", "Positive score")
BIAS_KEY = ("Looks less important than it is", "Looks more important than it is")


class Picture(Markup):
    @property
    def notes(self) -> list[str]:
        return [UNMERGED] if are_pieces(self.tokens) else []

    def save(self, path: str | PathLike[str]) -> None:
        """Write an .html, .svg or .png file."""
        save_pictures([("", self)], path, self.notes)

    def _repr_html_(self) -> str:
        return captioned_html([("", self)], self.notes)


@checks_options
def heatmap(
    tokens: Any,
    scores: Any = None,
    *,
    target: int | None = None,
    language: str | None = None,
    palette: str = USUAL_PALETTE,
    scale: Literal["score", "rank"] = "score",
    key: bool = False,
    opacity: float | None = None,
    top_share: float | None = None,
) -> "Picture | ImageHeatmap":
    """Draw a text with each token on a colour as strong as its score, or draw a map over an image.

    Args:
        tokens: A list of words. Or, without `scores`, anything that `explainee.words` takes or gives: then
            the largest score gets the full colour, and negative ones the palette's second. Or an
            image, as a path, a PIL image, an array or a tensor. Or SHAP's result for one image.
        scores: One for each token, from 0 to 1. For an image, Captum's attribution or any grid.
        target: The index of a token to mark.
        language: A code such as "ar", which sets the direction. By default the letters decide.
        palette: "red-blue", "blue-orange", "purple-green" or "green-red".
        scale: With "rank", the tokens get evenly spaced shades in the order of their scores.
        key: Whether to draw a colour key below the text.
        opacity: For an image, that of the largest score's colour. By default 0.8.
        top_share: For an image, colour only this share of it, where the scores are largest.

    Returns:
        A picture that shows itself in a notebook. Its `save` writes an .html, .svg or .png file. For an
        image, its `scores` are the grid that an items file takes as a map.

    Example:
        >>> explainee.heatmap(["Great", "food", "!"], [0.7, 0.2, 0.1], key=True).save("heatmap.svg")
    """
    from explainee.display.images import image_heatmap, is_image

    options = {
        name: each for name, each in {"opacity": opacity, "top_share": top_share}.items() if each is not None
    }
    if is_image(tokens, scores):
        if target is not None or language or scale != "score" or key:
            raise InputError("The options target, language, scale and key are for texts, not for images.")
        check_palette(palette)
        return image_heatmap(tokens, scores, palette=palette, **options)
    if options:
        raise InputError("The options opacity and top_share are for images, not for texts.")
    if scale not in ("score", "rank"):
        raise InputError(f"The scale must be score or rank, not {scale!r}.")
    forms, values, gaps = given(tokens, scores)
    shown = by_rank(values) if scale == "rank" else values
    return picture_of(
        "heatmap", forms, shown, gaps, target=target, language=language, palette=palette, key=key
    )


def by_rank(values: Sequence[float]) -> list[float]:
    """Replace each size by its rank, as a share of the top rank. Signs, ties and zeros stay."""
    sizes = sorted(abs(value) for value in values if value)
    # Equal sizes share the mean of their ranks.
    ranks = [(bisect_left(sizes, abs(value)) + bisect_right(sizes, abs(value)) + 1) / 2 for value in values]
    return [
        math.copysign(rank / max(ranks), value) if value else 0.0
        for rank, value in zip(ranks, values, strict=True)
    ]


@checks_options
def bars(
    tokens: Any,
    scores: Sequence[float] | None = None,
    *,
    target: int | None = None,
    language: str | None = None,
    palette: str = USUAL_PALETTE,
) -> Picture:
    """Draw a text with a bar above each token, between lines at 0 and 1.

    The arguments are those of `heatmap` for a text.

    Returns:
        A picture that shows itself in a notebook. Its `save` writes an .html, .svg or .png file.

    Example:
        >>> explainee.bars(["Great", "food", "!"], [0.7, 0.2, 0.1]).save("bars.svg")
    """
    return picture_of("bars", *given(tokens, scores), target=target, language=language, palette=palette)


def given(tokens: Any, scores: Sequence[float] | None) -> tuple[list[str], list[float], list[str]]:
    """The tokens, their values from −1 to 1, and their gaps if they are a text's."""
    if scores is None:
        found = words(tokens)
        return found.tokens, found.scaled(), found.gaps
    tokens = token_list(tokens)
    return tokens, checked_scores(tokens, scores), []


@checks_options
def bias_map(
    tokens: Sequence[str], bias: Sequence[float], *, target: int | None = None, scale: float | None = None
) -> Picture:
    """Red for tokens that look too important, blue for the reverse.

    A bias of `scale` gets the full colour; by default the largest one does.
    """
    tokens = token_list(tokens)
    values = numbers_for(tokens, bias)
    full = abs(scale or max(map(abs, values)) or 1)
    return picture_of("bias", tokens, [max(-1, min(1, value / full)) for value in values], target=target)


def checked_scores(tokens: Sequence[str], scores: Sequence[float]) -> list[float]:
    """One plain float in [0, 1] for each token, from a list, array or tensor."""
    values = numbers_for(tokens, scores)
    for token, value in zip(tokens, values, strict=True):
        if not is_share(value):
            raise InputError(
                f"Scores must lie between 0 and 1, but {token!r} has {value:.9g}. "
                "For raw attributions, give explainee.words(tokens, scores) as the only argument."
            )
    return list(map(as_share, values))


def numbers_for(tokens: Sequence[str], scores: Sequence[float]) -> list[float]:
    """One finite float for each token."""
    if isinstance(tokens, str) or not len(tokens):
        raise InputError("Give the tokens as a list of one or more strings.")
    values = finite_numbers(scores)
    if len(values) != len(tokens):
        raise InputError(f"There are {len(tokens)} tokens but {len(values)} scores.")
    return values


def check_target(target: int | None, token_count: int) -> None:
    if target is not None and not 0 <= target < token_count:
        raise InputError(f"The target must be a token's index, from 0 to {token_count - 1}, not {target}.")


def picture_of(
    kind: Kind,
    tokens: Sequence[str],
    values: Sequence[float],
    gaps: Sequence[str] = (),
    *,
    target: int | None = None,
    language: str | None = None,
    palette: str = USUAL_PALETTE,
    key: bool = False,
) -> Picture:
    """For values from −1 to 1."""
    check_target(target, len(values))
    check_palette(palette)
    shown = [showable(str(token)) for token in tokens]
    signed = kind != "bias" and min(values) < 0
    labels = BIAS_KEY if kind == "bias" else SIGNED_KEY if signed else UNSIGNED_KEY
    return Picture(
        kind,
        tuple(shown),
        tuple(values),
        target,
        gaps=tuple(gaps or usual_gaps(shown)),
        language=language or language_by_script("".join(shown)) or "en",
        signed=signed,
        palette=palette,
        keeps_gaps=bool(gaps),
        key=labels if key else None,
    )


def check_palette(palette: str) -> None:
    if palette not in PALETTES:
        raise InputError(f"The palette must be one of {', '.join(PALETTES)}, not {palette!r}.")
