"""Word rating under variants of a heatmap: which conveys the scores best?"""

from typing import Any

from django.utils.translation import gettext as _

from explainee.design.conditions import Condition, Source
from explainee.design.displays import Heatmap
from explainee.design.stages import Debrief, Instructions, Screening, Stage, Stages
from explainee.items.samples import REVIEWS
from paradigms import parts
from paradigms.items_form import ItemsForm, use_samples
from paradigms.word_rating.biases import rating_trials
from paradigms.word_rating.template import RatingTemplate
from studies.registry import register
from studies.services import consent

SCORES = Source(explanation="integrated gradients")


@register
class HeatmapVariants(RatingTemplate):
    name = kind = "heatmap-variants"
    question = "Which kind of heatmap is read best?"
    summary = "People rate words under other palettes, signs, ranks or a colour key."
    presets = (
        Condition(key="red", label="red", source=SCORES, display=Heatmap()),
        Condition(key="blue", label="blue", source=SCORES, display=Heatmap(palette="blue-orange")),
        Condition(key="signed", label="signed", source=SCORES, display=Heatmap(signed=True)),
        Condition(key="top-3", label="top 3", source=SCORES, display=Heatmap(top_k=3)),
        Condition(key="rank", label="by rank", source=SCORES, display=Heatmap(scale="rank")),
        Condition(key="key", label="with a key", source=SCORES, display=Heatmap(key=True)),
    )
    material_form = ItemsForm

    @classmethod
    def design(cls) -> dict[str, Any]:
        instructions = parts.paragraphs(
            _("## What you will do"),
            _(
                "A computer model has read short texts and made a decision on each. The colour behind a word "
                "shows how much the word mattered for that decision: **the stronger the colour, the more it "
                "mattered.** The colours change during the study, and sometimes only a few words have one."
            ),
            _(
                "We ask how important one word was **to the model**, from 1 (not important at all) to 7 "
                "(very important). Punctuation marks count as words. Go by what you are shown, not by your "
                "own opinion of the word."
            ),
            parts.reading_reminder(),
        )
        stages: list[Stage] = [
            consent.standard(_("You will see short sentences and rate one word in each.")),
            Screening(),
            Instructions(text=instructions, example=True),
            rating_trials(),
            parts.demographics(),
            Debrief(
                text=parts.debrief(
                    _("We study which way of colouring a text shows best what mattered to a model.")
                )
            ),
        ]
        return {
            "title": _("How important is this word?"),
            "places": 40,
            # Settings offers the others.
            "conditions": list(cls.presets[:4]),
            "stages": Stages(stages),
        }

    def use_sample_material(self, count: int | None = None) -> None:
        use_samples(self.study, count, only=SCORES.explanation)

    @classmethod
    def example_table(cls) -> list[dict[str, object]]:
        kept = ("id", "text", SCORES.explanation)
        return [{name: row[name] for name in kept} for row in REVIEWS.table()]

    def notes(self) -> list[str]:
        return [self.describe(), *super().notes()]
