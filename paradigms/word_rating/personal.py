"""Word rating with plain heatmaps, and with ones corrected for the average reader and for this one."""

from typing import Any

from django.utils.translation import gettext as _

from explainee.design.conditions import Condition, Source
from explainee.design.displays import Heatmap
from explainee.design.stages import Debrief, Instructions, Screening, Stage, Stages
from explainee.perception.columns import CORRECTED, HEATMAP
from paradigms.word_rating.biases import Biases, debrief, instructions, rating_trials
from paradigms.word_rating.data import EXPLANATION
from studies.registry import register
from studies.services import consent


def _heatmap(key: str, label: str, **source: bool) -> Condition:
    return Condition(
        key=key, label=label, source=Source(explanation=EXPLANATION, **source), display=Heatmap()
    )


@register
class PersonalCorrection(Biases):
    name = "personal-correction"
    question = "Does it help to correct a heatmap for each reader?"
    summary = (
        "People rate words in plain heatmaps, in ones corrected for the average reader, and in ones "
        "corrected for their own biases."
    )

    @classmethod
    def design(cls) -> dict[str, Any]:
        calibration = rating_trials().model_copy(
            update={"name": "calibration", "role": "calibration", "traps": None}
        )
        # The three look alike, and mixing them keeps learning and tiredness from favouring one.
        task = rating_trials().model_copy(update={"interleaved": True})
        stages: list[Stage] = [
            consent.standard(_("You will see short sentences and rate one word in each.")),
            Screening(),
            Instructions(text=instructions("en", all_displays=False)),
            calibration,
            task,
            Debrief(text=debrief(all_displays=True)),
        ]
        return {
            "title": _("How important is this word?"),
            "places": 60,
            "conditions": [
                _heatmap(HEATMAP, "plain heatmap"),
                _heatmap(CORRECTED, "average correction", corrected=True),
                _heatmap("saliency-personal", "personal correction", corrected=True, personal=True),
            ],
            "stages": Stages(stages),
            "settings": {"min_tokens": 1, "max_tokens": 11},
        }
