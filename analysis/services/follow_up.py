"""From a finished fit to a study that tests its correction."""

import json
from typing import Any

from django.db import transaction

from annotation.word_rating import texts
from explainee.errors import InputError
from studies.kinds import template_named
from studies.models import Job, Study
from studies.services import drafts

TEXTS = {
    "en": {"instructions": texts.DISPLAYS_INSTRUCTIONS, "debrief": texts.DISPLAYS_DEBRIEF},
    "de": {"instructions": texts.GERMAN_DISPLAYS_INSTRUCTIONS, "debrief": texts.GERMAN_DISPLAYS_DEBRIEF},
}


@transaction.atomic
def create_follow_up(study: Study, fit: Job, owner: Any) -> Study:
    """A draft with all three displays and the same sentences, closed to the earlier participants."""
    if fit.stale:
        raise InputError("This analysis used answers that have been erased. Analyse again first.")
    template = template_named("three-displays")
    follow_up = drafts.clone(
        study,
        owner,
        template=template.name,
        places=template.fields["places"],
        conditions=template.fields["conditions"],
        within_subjects=True,
        # What was learnt from simulated readers must not be shown to real ones.
        simulated=study.simulated,
        settings=study.settings | {"perception_model": json.loads(fit.read("model.json"))},
        **TEXTS[study.language],
    )
    follow_up.excluded_studies.add(study)
    return follow_up
