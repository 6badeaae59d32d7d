"""A study's material and settings, and cloning it."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.text import Truncator
from django.views.decorators.http import require_POST

from explainee.errors import InputError
from explainee.wording import counted
from studies.admin.pages import render_page, researcher_of, study_page
from studies.admin.study_forms import StudyForm
from studies.material import TypedItem
from studies.models import Study, visible_to
from studies.registry import TEMPLATES, task_of
from studies.services import audit, checks, consent, drafts, items, seats
from studies.services.class_names import class_name
from studies.task import Task

ITEMS_ON_A_PAGE = 50


@study_page("material", tab="Material", when=lambda study: study.is_draft)
def material(request: HttpRequest, study: Study) -> HttpResponse:
    task, user = task_of(study), researcher_of(request)
    form = task.template.material_form(request.POST or None, request.FILES or None, study=study, user=user)
    form.initial = {**form.initial, **request.GET.dict()}
    if form.is_valid():
        try:
            next_page = form.save()
        except InputError as error:
            form.add_error(None, str(error))
        else:
            if next_page:
                return redirect(study.page_url(next_page))
            messages.success(request, f"The study now has {counted(study.items.count(), task.item_noun)}.")
            return redirect(study.page_url("material"))
    wanted, stage = request.GET.get("q", "").strip(), request.GET.get("stage", "")
    rows = Paginator(_matching(task, wanted, stage), ITEMS_ON_A_PAGE).get_page(request.GET.get("page"))
    shown = task.load(study.items.filter(pk__in=list(rows)))
    # Looking for missing pictures loads every item, so it is done only if some item names a picture.
    names_pictures = (
        any(map(task.pictures_of, shown)) or study.items.filter(data__icontains='"file"').exists()
    )
    return render_page(
        request,
        study,
        "studies/material.html",
        form=form,
        task=task,
        rows=rows,
        table=[(item, task.item_text(item), _answers_of(study, item)) for item in shown],
        has_answers=task.template.hides_the_model,
        example=study.template if study.template in TEMPLATES else task.template.name,
        wanted=wanted,
        stage=stage,
        stages=items.marks_of(task),
        missing_pictures=checks.missing_pictures(task) if names_pictures else [],
    )


def _matching(task: Task, wanted: str, stage: str) -> list[int]:
    """Return the keys of a stage's items, or of all, whose id, text, prediction or truth has these words."""
    if not wanted:
        marked = task.study.items.values_list("pk", "stage")
        return [key for key, mark in marked if stage in ("", mark)]
    return [
        item.pk
        for item in task.outline
        if stage in ("", item.stage)
        and wanted.casefold()
        in " ".join([item.name, task.item_text(item), *_answers_of(task.study, item)]).casefold()
    ]


def _answers_of(study: Study, item: TypedItem) -> list[str]:
    """Return an item's prediction and its truth, as participants read them."""
    values = (getattr(item.data, name, None) for name in ("prediction", "truth"))
    return [class_name(study, value) if value else "" for value in values]


@study_page("change-items", when=lambda study: study.is_draft)
@require_POST
def change_items(request: HttpRequest, study: Study) -> HttpResponse:
    names = request.POST.getlist("item")
    try:
        if "remove" in request.POST:
            messages.success(request, items.remove(study, names))
        else:
            messages.success(request, items.move(study, names, request.POST.get("to", "")))
    except InputError as error:
        messages.error(request, str(error))
    return redirect(f"{study.page_url('material')}?{request.GET.urlencode()}".removesuffix("?"))


@study_page("settings", tab="Settings")
def settings(request: HttpRequest, study: Study) -> HttpResponse:
    if request.method != "POST":
        form = StudyForm(instance=study, user=researcher_of(request))
        return render_page(request, study, "studies/settings.html", form=form)
    # Under the lock, so that a launch in another window freezes the fields for this form too.
    with seats.locked(study.pk) as current:
        form = StudyForm(request.POST, instance=current, user=researcher_of(request))
        if not form.is_valid():
            return render_page(request, study, "studies/settings.html", form=form)
        form.save()
        if current.is_draft:
            current.participants.all().delete()
        elif form.has_changed():
            consent.publish(current)
            audit.record(current, researcher_of(request), "edited", _changes(form))
    if not visible_to(researcher_of(request), Study).filter(pk=study.pk).exists():
        messages.success(request, f"The settings were saved. “{study}” is no longer shared with you.")
        return redirect("admin:studies_study_changelist")
    messages.success(request, "The settings were saved.")
    for warning in (
        checks.launch_warnings(task_of(current)) + checks.blanks_in_texts(current) if current.is_draft else []
    ):
        messages.warning(request, warning)
    return redirect(study.page_url("settings"))


@study_page("clone")
@require_POST
def clone(request: HttpRequest, study: Study) -> HttpResponse:
    copy = drafts.clone(study, researcher_of(request))
    messages.success(request, "This is the copy: a draft without participants.")
    return redirect(copy.page_url("settings"))


def _changes(form: StudyForm) -> str:
    """Each changed field with its new value. Of a long text, such as the consent, only the start."""
    changes = []
    for name in form.changed_data:
        value = form.cleaned_data[name]
        text = ", ".join(map(str, value)) if isinstance(value, list | QuerySet) else str(value)
        changes.append(f"{form[name].label}: {Truncator(text or 'none').chars(80)}")
    return "; ".join(changes)
