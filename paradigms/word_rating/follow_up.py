"""From a finished fit to a study that tests its correction."""

from copy import deepcopy
from typing import cast

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import translation
from django.utils.timezone import localtime
from django.utils.translation import gettext as _

from explainee.correction import PerceptionModel
from explainee.design.conditions import Source
from explainee.design.displays import Heatmap
from explainee.design.plan import Plan
from explainee.design.stages import Instructions
from explainee.errors import InputError
from paradigms.word_rating import biases, material
from studies.models import Job, Study
from studies.services import drafts


@transaction.atomic
def create_follow_up(study: Study, fit: Job, owner: User) -> Study:
    """A draft with all three displays and the same sentences, closed to the earlier participants."""
    if fit.is_out_of_date:
        raise InputError("This analysis is out of date: its participants have changed. Analyse again first.")
    stages = study.stages.model_copy(deep=True)
    with translation.override(study.language):
        title = _("Follow-up: {title}").format(title=study.title)[:120]
        stages.of_type(Instructions)[0].text = biases.instructions(study.text_language, all_displays=True)
        stages.debrief.text = biases.debrief(all_displays=True)
    source = f"“{study}”, as analysed on {localtime(fit.created_at):%d %b %Y, %H:%M}"
    model = material.model_settings(_model_of_the_heatmap(study, fit), source)
    design = biases.ThreeDisplays.design()
    conditions = deepcopy(design["conditions"])
    for condition in conditions:
        # The same scores as before, whatever they are called.
        condition.source.explanation = cast(Source, study.conditions[0].source).explanation
    follow_up = drafts.clone(
        study,
        owner,
        title=title,
        template=biases.ThreeDisplays.name,
        places=design["places"],
        conditions=conditions,
        between_factor="",
        within_subjects=True,
        stages=stages,
        plan=Plan(outcome="tracking"),
        settings=study.settings | model,
        # What was learnt from simulated readers must not be shown to real ones.
        simulated=study.simulated,
    )
    follow_up.excluded_studies.add(study)
    return follow_up


def _model_of_the_heatmap(study: Study, fit: Job) -> PerceptionModel:
    model = PerceptionModel.model_validate_json(fit.read("model.json"))
    for condition in study.conditions:
        if condition.key == model.display and condition.display != Heatmap():
            raise InputError(
                f"This analysis describes how “{condition.label}” is read, and only the plain red heatmap "
                "can be corrected."
            )
    return model
