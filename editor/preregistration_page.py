"""The Preregistration tab: the researcher's own statements, and the answers to AsPredicted's questions."""

from django.contrib import messages
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import redirect

from annotation.services import preregistration
from editor.plan_form import PreregistrationForm
from explainee.errors import InputError
from studies.admin.pages import render_page, study_page
from studies.models import Study
from studies.services import drafts, registration


@study_page("preregistration", tab="Preregistration", when=lambda study: not study.simulated)
def preregistration_page(request: HttpRequest, study: Study) -> HttpResponseBase:
    form = PreregistrationForm(None, None, study=study, query={})
    if request.method == "POST":
        with drafts.changing(study) as current:
            form = PreregistrationForm(request.POST, None, study=current, query={})
            if form.is_valid():
                drafts.apply_design(current, form.edited_design())
        if form.is_valid():
            messages.success(request, "The plan was saved.")
            return redirect(study.page_url("preregistration"))
    try:
        answers, obstacle = preregistration.answers(study), ""
    except InputError as error:
        answers, obstacle = {}, str(error)
    return render_page(
        request,
        study,
        "editor/preregistration.html",
        form=form,
        answers=answers,
        obstacle=obstacle,
        changes=registration.changes(study),
    )
