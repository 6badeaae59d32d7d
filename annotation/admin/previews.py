"""Ways to see a study before anyone takes it: as a participant, on paper, and with simulated people."""

import random

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotation.notices import NOTICES
from annotation.services import journey, methods, quality, rehearsal, screening, tokens
from annotation.services.trials import build_trials, trial_html
from explainee.design import Role
from recruiting.services import recruiting
from studies.admin.pages import render_page, researcher_of, study_page
from studies.models import Participant, Study
from studies.paradigm import Paradigm
from studies.registry import paradigm_of
from studies.services import checks, consent

MOST_REHEARSED = 1000


class RehearsalForm(forms.Form):
    participants = forms.IntegerField(
        min_value=1, max_value=MOST_REHEARSED, help_text="Usable ones, at the end."
    )
    dropout = forms.FloatField(
        min_value=0, max_value=rehearsal.MOST_DROPOUT, initial=0.2, help_text="The share who leave midway."
    )


@study_page("preview")
def preview(request: HttpRequest, study: Study) -> HttpResponse:
    return redirect(tokens.page_of(journey.start_preview(study)))


@study_page("rehearse")
def rehearse(request: HttpRequest, study: Study) -> HttpResponse:
    form = RehearsalForm(request.POST or None, initial={"participants": min(study.places, MOST_REHEARSED)})
    if form.is_valid():
        data = form.cleaned_data
        return redirect(
            rehearsal.start_rehearsal(study, researcher_of(request), data["participants"], data["dropout"])
        )
    intro = (
        "Careful, careless and departing simulated participants take a copy of this study, through the same "
        "addresses as real ones. The copy is marked as simulated. Nobody is recruited or paid."
    )
    return render_page(
        request, study, "studies/form.html", form=form, heading="Rehearsal", intro=intro, submit="Rehearse"
    )


@study_page("ethics-pack")
def ethics_pack(request: HttpRequest, study: Study) -> HttpResponse:
    checks.require_previewable(study)
    paradigm = paradigm_of(study)
    endings = ("declined", "screened_out", "turned_away", "took_earlier_study", "withdrawn")
    context = {
        "study": study,
        "paradigm": paradigm,
        "consent": consent.on_offer(study),
        "plates": screening.plates(Participant(study=study)),
        "stages": list(zip(study.stages, _example_trials(paradigm), strict=True)),
        "items": [paradigm.item_text(item) for item in paradigm.items],
        "design": methods.describe_design(study),
        "recruiting": recruiting.describe(study),
        "rules": quality.describe_rules(study),
        "endings": [NOTICES[name] for name in endings],
    }
    return render(request, "annotation/ethics_pack.html", context)


def _example_trials(paradigm: Paradigm) -> list[dict[str, str]]:
    """For each stage, the HTML of one trial of each role and condition, by its heading."""
    study = paradigm.study
    examples: list[dict[str, str]] = [{} for _ in study.stages]
    for seat in range(len(study.orders)):
        for trial in build_trials(paradigm, seat, random.Random(study.seed)):
            is_task = trial.role == Role.TASK
            heading = (
                f"Trial: {study.condition(trial.condition).label}" if is_task else trial.role.capitalize()
            )
            if heading not in examples[trial.stage]:
                examples[trial.stage][heading] = trial_html(paradigm, trial)
    return examples
