"""A study's settings, material, launch and changes of state."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from explainee.errors import InputError
from studies.admin.pages import render_page, study_page
from studies.admin.study_forms import StudyForm
from studies.kinds import kind_of
from studies.models import Study
from studies.services import audit, checks, consent, drafts, seats


@study_page("material", tab="Material", position=10, when=lambda study: study.is_draft)
def material(request: HttpRequest, study: Study) -> HttpResponse:
    kind = kind_of(study)
    form = kind.material_form(request.POST or None, request.FILES or None, study=study, user=request.user)
    form.initial = {**form.initial, **request.GET.dict()}
    if form.is_valid():
        try:
            form.save()
        except InputError as error:
            form.add_error(None, str(error))
        else:
            messages.success(request, f"The study now has {study.items.count()} {kind.item_noun}.")
            return redirect(study.page_url("material"))
    return render_page(request, study, "studies/material.html", form=form, kind=kind, items=study.items.all())


@study_page("settings", tab="Settings", position=20)
def settings(request: HttpRequest, study: Study) -> HttpResponse:
    if request.method != "POST":
        return render_page(
            request, study, "studies/settings.html", form=StudyForm(instance=study, user=request.user)
        )
    # Under the lock, so that a launch in another window freezes the fields for this form too.
    with seats.locked(study.pk) as current:
        form = StudyForm(request.POST, instance=current, user=request.user)
        if not form.is_valid():
            return render_page(request, study, "studies/settings.html", form=form)
        form.save()
        if current.is_draft:
            current.participants.all().delete()
        elif form.has_changed():
            consent.publish(current)
            audit.record(current, request.user, "edited", ", ".join(form.changed_data))
    messages.success(request, "The settings were saved.")
    for warning in checks.launch_warnings(current) if current.is_draft else []:
        messages.warning(request, warning)
    return redirect(study.page_url("settings"))


@study_page("clone")
@require_POST
def clone(request: HttpRequest, study: Study) -> HttpResponse:
    copy = drafts.clone(study, request.user)
    messages.success(request, "This is the copy: a draft without participants.")
    return redirect(copy.page_url("settings"))
