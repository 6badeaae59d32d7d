"""Ways to see a study before anyone takes it: as a participant, on paper, and with simulated people."""

import random

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotation.phrases import PHRASES
from annotation.services import journey, methods, quality, rehearsal, screening, tokens
from explainee.errors import InputError
from recruiting.services import recruiting
from studies.admin.pages import render_page, study_page
from studies.kinds import kind_of
from studies.models import Participant, Study
from studies.services import checks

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
        return redirect(rehearsal.start_rehearsal(study, request.user, data["participants"], data["dropout"]))
    intro = (
        "Careful, careless and departing simulated participants take a copy of this study, through the same "
        "addresses as real ones. The copy is marked as simulated. Nobody is recruited or paid."
    )
    return render_page(
        request, study, "studies/form.html", form=form, heading="Rehearsal", intro=intro, submit="Rehearse"
    )


@study_page("ethics-pack")
def ethics_pack(request: HttpRequest, study: Study) -> HttpResponse:
    if problems := checks.design_problems(study):
        raise InputError(problems[0])
    kind, nobody, examples = kind_of(study), Participant(study=study), {}
    for seat in range(len(study.orders)):
        for trial in journey.build_trials(study, nobody, seat, random.Random(study.seed)):
            name = "Trap" if trial.is_trap else f"Trial: {kind.conditions[trial.condition]}"
            if name not in examples:
                examples[name] = kind.render(study, trial.shown)
    words = PHRASES[study.language]
    context = {
        "study": study,
        "kind": kind,
        "words": words,
        "consent": journey.consent_on_offer(nobody),
        "plates": [screening.plate(digit) for digit in screening.plate_digits(nobody)],
        "examples": examples,
        "design": methods.describe_design(study),
        "recruiting": recruiting.describe(study),
        "rules": quality.describe_rules(study),
        "endings": [
            words[name]
            for name in ("declined", "screened_out", "turned_away", "took_earlier_study", "withdrawn")
        ],
    }
    return render(request, "annotation/ethics_pack.html", context)
