"""A study's analyses."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from analysis.services import reports
from studies.admin.pages import render_page, researcher_of, study_page
from studies.models import Study
from studies.registry import paradigm_of


# The second address is for bookmarks of a decision study's results.
@study_page("results", tab="Results", position=60, when=lambda study: not study.is_draft)
@study_page("decisions", when=lambda study: not study.is_draft)
def results(request: HttpRequest, study: Study) -> HttpResponse:
    paradigm = paradigm_of(study)
    data = request.POST if request.method == "POST" else None
    form = paradigm.analysis_form(data, initial=paradigm.analysis_defaults())
    if form.is_valid():
        return redirect(reports.start_analysis(study, researcher_of(request), form.cleaned_data))
    analyses = list(reports.analyses_of(study))
    return render_page(
        request,
        study,
        "analysis/results.html",
        form=form,
        paradigm=paradigm,
        analyses=analyses,
        pending=any(job.is_pending for job in analyses),
        usable=study.participants.usable().count(),
    )
