"""Ways to see a study before anyone takes it: as a participant, on paper, and with simulated people."""

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotation.services import journey, methods, quality, rehearsal, tokens
from annotation.services.plan_text import describe_plan
from annotation.services.rendering import page_context
from annotation.services.samples import sample_screens
from explainee.design.stages import Check
from recruiting.services import recruiting
from studies.admin.pages import render_page, researcher_of, study_page
from studies.models import Study
from studies.registry import task_of
from studies.services import checks, consent

LAB_HEADINGS = {
    "name": "Run by",
    "contact": "Contact",
    "controller": "Data controller",
    "legal_basis": "Legal basis",
    "retention": "Retention",
    "risks": "Risks",
}


class RehearsalForm(forms.Form):
    participants = forms.IntegerField(
        min_value=1, max_value=rehearsal.MOST_REHEARSED, help_text="How many usable participants to simulate."
    )
    dropout = forms.FloatField(
        min_value=0,
        max_value=rehearsal.MOST_DROPOUT,
        initial=rehearsal.USUAL_DROPOUT,
        help_text="The share of participants who leave midway, such as 0.2.",
    )


@study_page("preview")
def preview(request: HttpRequest, study: Study) -> HttpResponse:
    return redirect(tokens.page_of(journey.start_preview(study)))


@study_page("rehearse")
def rehearse(request: HttpRequest, study: Study) -> HttpResponse:
    form = RehearsalForm(
        request.POST or None, initial={"participants": min(study.places, rehearsal.MOST_REHEARSED)}
    )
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


def _lab_facts(study: Study) -> list[tuple[str, str, bool]]:
    """Return each detail's heading and text, and whether the consent has a blank that it fills."""
    details, told = consent.details_of(study), consent.details_asked_for(study.stages.consent.text)
    return [(heading, details.get(name, ""), name in told) for name, heading in LAB_HEADINGS.items()]


@study_page("ethics-pack")
def ethics_pack(request: HttpRequest, study: Study) -> HttpResponse:
    checks.require_previewable(study)
    task = task_of(study)
    endings = ["declined", "screened_out", "turned_away", "took_earlier_study", "withdrawn"]
    if study.stages.of_type(Check):
        endings.append("failed_check")
    context = page_context(task, "end") | {
        "stages": sample_screens(task),
        "items": [task.item_text(item) for item in task.outline],
        "design": methods.describe_design(study),
        "plan": describe_plan(task),
        "lab": _lab_facts(study),
        "recruiting": recruiting.describe(study),
        "rules": quality.describe_rules(study),
        "endings": [study.words[name] for name in endings],
    }
    return render(request, "annotation/ethics_pack.html", context)
