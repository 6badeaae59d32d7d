"""A study's analyses."""

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from analysis.admin.exploration_form import ExplorationForm
from analysis.services import explorations, reports
from studies.admin.pages import render_page, researcher_of, study_page
from studies.models import Study
from studies.registry import task_of


class OptionsForm(forms.Form):
    """What any analysis offers."""

    model_tests = forms.BooleanField(
        label="The mixed model's own tests",
        required=False,
        help_text=(
            "Add them to compare with a paper that reports them. Their p-values are too small for a claim "
            "about people at large."
        ),
    )
    include_free_text = forms.BooleanField(
        label="Publish free text",
        required=False,
        help_text=(
            "Put the participants' comments and typed answers into publication.zip. They can name people, so "
            "read them first in the tables under Export."
        ),
    )


# The second address is for bookmarks of a decision study's results.
@study_page("results", tab="Results", when=lambda study: not study.is_draft)
@study_page("decisions", when=lambda study: not study.is_draft)
def results(request: HttpRequest, study: Study) -> HttpResponse:
    task = task_of(study)
    data = request.POST if request.method == "POST" else None
    explores = any(name in request.POST for name in explorations.CHOICES)
    form = task.template.analysis_form(None if explores else data)
    ticked = dict.fromkeys(OptionsForm(request.POST).changed_data, True)
    if form.is_valid():
        return redirect(reports.start_analysis(study, researcher_of(request), form.cleaned_data | ticked))
    exploration = ExplorationForm(study, data if explores else None)
    if exploration.is_valid():
        return redirect(explorations.start(study, researcher_of(request), exploration.cleaned_data | ticked))
    analyses = list(reports.analyses_of(study))
    return render_page(
        request,
        study,
        "analysis/results.html",
        form=form,
        exploration=exploration,
        options_form=OptionsForm(),
        explored_options_form=OptionsForm(auto_id="explore_%s"),
        task=task,
        analyses=analyses,
        pending=any(job.is_pending for job in analyses),
        usable=study.participants.usable().count(),
    )
