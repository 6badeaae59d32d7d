"""A correction map: the original heatmap, its bias and the corrected one."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field
from os import PathLike
from statistics import fmean
from typing import Any

from explainee.correction.batch import Correction
from explainee.correction.evidence import KEPT
from explainee.display.pictures import Picture, picture_of
from explainee.display.saving import captioned_html, save_pictures
from explainee.display.style import USUAL_PALETTE
from explainee.saliency.scores import (
    FORMAT_VERSION,
)
from explainee.wording import number

# About one rating point. One scale for all maps keeps a slight bias from looking grave.
FULL_BIAS = 2.0
OTHER_PALETTES = {
    "red-blue": "purple-green",
    "blue-orange": "purple-green",
    "purple-green": "blue-orange",
    "green-red": "blue-orange",
}


@dataclass(frozen=True)
class CorrectionMap(Correction):
    """`scores` and `corrected` keep the attributions' signs. The biases are those of their sizes."""

    tokens: list[str]
    scores: list[float]
    _: KW_ONLY
    tracking_gain: float | None = None
    """How much the rank correlation of real readers' ratings with the scores is expected to rise."""
    gaps: list[str] = field(default_factory=list, repr=False)
    language: str | None = field(default=None, repr=False)
    palette: str = field(default=USUAL_PALETTE, repr=False)

    def pictures(self) -> list[tuple[str, Picture]]:
        is_signed = min(self.scores) < 0
        original, corrected = (
            picture_of(
                "heatmap",
                self.tokens,
                values,
                self.gaps,
                language=self.language,
                palette=self.palette,
                key=is_signed,
            )
            for values in (self.scores, self.corrected)
        )
        # Where both colours of the palette stand for signs, the bias gets two others.
        palette = OTHER_PALETTES[self.palette] if is_signed else USUAL_PALETTE
        too_much, too_little = palette.split("-")
        values = [max(-1, min(1, value / FULL_BIAS)) for value in self.bias_before]
        bias = picture_of(
            "bias", self.tokens, values, self.gaps, language=self.language, palette=palette, key=is_signed
        )
        return [
            ("Original", original),
            (f"Predicted bias: {too_much} looks too important, {too_little} too little", bias),
            (self._caption, corrected),
        ]

    @property
    def _caption(self) -> str:
        if KEPT in self.notes:
            return f"Not corrected. {KEPT}"
        gain = "" if self.tracking_gain is None else describe_gain([self])
        removed = f"{self.removed_share:.0%} of the predicted bias is removed."
        return " ".join(filter(None, ["Corrected.", self.caution, gain, removed]))

    def to_json(self) -> dict[str, Any]:
        """As in a scores file, `scores` and `corrected` are sizes."""
        line = {name: getattr(self, name) for name in ("bias_before", "bias_after", "notes", "tokens")}
        line |= {name: list(map(abs, getattr(self, name))) for name in ("corrected", "scores")}
        if min(self.scores) < 0:
            line["signed_corrected"] = self.corrected
        figures = {"removed_share": self.removed_share, "tracking_gain": self.tracking_gain}
        return line | figures | {"format_version": FORMAT_VERSION}

    def save(self, path: str | PathLike[str]) -> None:
        """Write the three pictures as an .html, .svg or .png file."""
        save_pictures(self.pictures(), path, self._further_notes)

    def _repr_html_(self) -> str:
        return captioned_html(self.pictures(), self._further_notes)

    @property
    def _further_notes(self) -> list[str]:
        return [note for note in self.notes if note not in (self.caution, KEPT)]


def describe_gain(maps: Sequence[CorrectionMap]) -> str:
    gain = fmean(each.tracking_gain or 0 for each in maps)
    return f"Expected gain in tracking for real readers: {number(gain, 3, signed=True)}."


def map_pictures(ids: Sequence[object], maps: Sequence[CorrectionMap]) -> list[tuple[str, Picture]]:
    """The pictures of many maps, each caption led by its sentence's id."""
    return [
        (caption if id is None else f"{id} · {caption}", picture)
        for id, correction_map in zip(ids, maps, strict=True)
        for caption, picture in correction_map.pictures()
    ]


def summarize_notes(corrections: Sequence[Correction]) -> list[str]:
    """Each note once, with the number of sentences it concerns unless that is all."""
    counts = Counter(note for correction in corrections for note in correction.notes)
    return [
        note if count == len(corrections) else f"{note} ({count:,} of {len(corrections):,} sentences)"
        for note, count in counts.most_common()
    ]
