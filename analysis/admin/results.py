"""A word-rating study's analyses."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.loader import render_to_string
from django.views.decorators.http import require_POST

from analysis.services import fits, follow_up, interim
from studies.admin.pages import PANELS, render_page, study_page
from studies.kinds import kind_of
from studies.models import Study


class FitForm(forms.Form):
    model = forms.ChoiceField(
        choices={
            "main": "Main effects",
            "interactions": "Main effects and all pairwise interactions",
        }.items(),
        initial="main",
        help_text="With several displays, each gets curves of its own and there are no interactions.",
    )
    engine = forms.ChoiceField(
        choices={
            "": "mgcv where R is installed, else built-in",
            "mgcv": "mgcv",
            "builtin": "Built-in",
        }.items(),
        required=False,
        help_text="mgcv is the engine of record, and takes minutes. The built-in engine takes seconds.",
    )
    max_word_length = forms.IntegerField(
        label="Longest word", min_value=0, initial=19, help_text="In characters. 0 means no limit."
    )
    max_seconds = forms.FloatField(
        label="Time limit of a rating",
        min_value=0,
        initial=60,
        help_text="In seconds. Slower ones are left out. 0 means no limit.",
    )
    neighbours = forms.BooleanField(
        label="Neighbours' saliencies", required=False, help_text="Add them as covariates."
    )
    seed = forms.IntegerField(min_value=0, max_value=2**31 - 1, initial=0)

    def options(self) -> dict[str, Any]:
        return self.cleaned_data | {"engine": self.cleaned_data["engine"] or None}


def is_fitted(study: Study) -> bool:
    return not study.is_draft and kind_of(study).report_job == "fit"


@study_page("results", tab="Results", position=60, when=is_fitted)
def results(request: HttpRequest, study: Study) -> HttpResponse:
    # German compounds are long, and Schuff et al. (2022) kept them all.
    form = FitForm(request.POST or None, initial={"max_word_length": 0} if study.language == "de" else {})
    if form.is_valid():
        return redirect(fits.start_fit(study, request.user, form.options()))
    own = list(study.jobs.filter(kind="fit"))
    pending = any(job.is_pending for job in own)
    return render_page(request, study, "analysis/results.html", form=form, fits=own, pending=pending)


@study_page("follow-up", when=is_fitted)
@require_POST
def make_follow_up(request: HttpRequest, study: Study) -> HttpResponse:
    number = request.POST.get("fit", "")
    fit = get_object_or_404(
        fits.finished_fits(request.user), study=study, pk=int(number) if number.isdecimal() else 0
    )
    draft = follow_up.create_follow_up(study, fit, request.user)
    messages.success(
        request,
        "This draft shows all three displays, and corrects its heatmaps with that analysis. Its places, "
        "instructions and debrief are those of the three-displays template, and it is shared with nobody.",
    )
    return redirect(draft)


def interim_panel(study: Study) -> str:
    if not is_fitted(study) or study.state == Study.State.CLOSED:
        return ""
    job = interim.latest_curves(study)
    return render_to_string(
        "analysis/interim.html", {"job": job, "curves": job and job.file_url(interim.CURVES)}
    )


PANELS.append(interim_panel)
