"""A page for each part of a design: its form, and beside it a preview that follows the typing."""

from functools import partial

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from editor.base_form import DesignForm
from editor.condition_forms import ArrangementForm, ConditionForm
from editor.plan_form import PlanForm
from editor.preview import preview_html, refusal_html
from editor.stage_forms import PhrasesForm, QuestionForm, QuestionnaireForm, StageForm
from explainee.errors import InputError
from studies.admin.pages import render_page, study_page
from studies.models import Study
from studies.services import drafts

FORMS: dict[str, type[DesignForm]] = {
    "condition": ConditionForm,
    "arrangement": ArrangementForm,
    "stage": StageForm,
    "question": QuestionForm,
    "questionnaire": QuestionnaireForm,
    "plan": PlanForm,
    "phrases": PhrasesForm,
}


def edit_part(form_class: type[DesignForm], request: HttpRequest, study: Study) -> HttpResponse:
    query = request.GET.dict()
    if request.method != "POST":
        return render_page(
            request, study, "editor/part.html", form=form_class(None, None, study=study, query=query)
        )
    if "only-preview" in request.POST:
        return HttpResponse(_preview(form_class(request.POST, request.FILES, study=study, query=query)))
    form = None
    try:
        # Under the lock, so that nothing changes between the form's look at the design and its save.
        with drafts.changing(study) as current:
            form = form_class(request.POST, request.FILES, study=current, query=query)
            if not form.is_valid():
                raise InputError
            drafts.apply_design(current, form.edited_design())
    except InputError as error:
        if form is None:
            raise
        if str(error):
            form.add_error(None, str(error))
        return render_page(request, study, "editor/part.html", form=form)
    messages.success(request, "The design was saved.")
    return redirect(study.page_url("design"))


def _preview(form: DesignForm) -> str:
    if not form.is_valid():
        named = (
            f"{form[name].label}: {errors[0]}" if name in form.fields else str(errors[0])
            for name, errors in form.errors.items()
        )
        return refusal_html(list(named))
    try:
        drafts.apply_design(form.study, form.edited_design())
    except InputError as error:
        return refusal_html([str(error)])
    return preview_html(form.study, form.preview_stage, form.preview_condition)


for slug, form_class in FORMS.items():
    study_page(slug, when=lambda study: study.is_draft)(partial(edit_part, form_class))
