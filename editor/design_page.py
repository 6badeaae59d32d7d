"""The Design tab: a study's conditions, stages, questions and pictures, beside a preview."""

from dataclasses import dataclass

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from annotation.services.plan_text import describe_plan
from annotation.services.procedure import describe_explanation, only_for, summarise_procedure
from editor import edits
from editor.base_form import DesignForm
from editor.edits import Json
from editor.preview import preview_html
from editor.stage_forms import QUESTION_TYPES
from explainee.design.questions import Question
from explainee.design.stages import EXAMPLE_ITEMS, TEST_ITEMS, Instructions, Trials, order_fault
from explainee.errors import InputError
from explainee.files import Source
from explainee.wording import counted
from studies.admin.pages import render_page, study_page
from studies.models import Study
from studies.registry import task_of
from studies.services import checks, drafts, items, pictures
from studies.task import Task

PAGE_LABELS = {"first_questions": "Before the advice", "questions": "", "block_questions": "After each block"}
STEPS = {"up": -1, "down": 1}


class ButtonsForm(DesignForm):
    """Each button's value is a verb and the path to a part, such as "remove stages 3 questions 0"."""

    action = forms.RegexField(
        r"^(add-stage|(remove|up|down) (conditions|stages) \d{1,3}( \w*questions \d{1,3})?)\Z"
    )
    kind = forms.CharField(required=False)

    def edit(self, design: Json) -> None:
        verb, *path = self.cleaned_data["action"].split()
        if verb == "add-stage":
            edits.add_stage(design, self.cleaned_data["kind"])
            return
        parts = design[path[0]] if len(path) == 2 else edits.questions_at(design, int(path[1]), path[2])
        index = int(path[-1])
        edits.at(parts, index)
        if verb == "remove":
            removed = parts.pop(index)
            if path[0] == "conditions":
                edits.follow_conditions(design, {removed["key"]: []})
        else:
            edits.move(parts, index, STEPS[verb])


@dataclass(frozen=True)
class StageRow:
    title: str
    detail: str
    audience: str
    is_fixed: bool
    impossible_moves: list[str]
    lacking: tuple[str, int] | None
    """If it is the first to lack some items: their mark, and how many are usually set aside for it."""
    pages: list[tuple[str, str, list[Question]]]
    """For each list of questions that it can have: the list's attribute, its label and its questions."""


@study_page("design", tab="Design")
def design(request: HttpRequest, study: Study) -> HttpResponse:
    if request.method == "POST":
        with drafts.changing(study) as current:
            form = ButtonsForm(request.POST, None, study=current, query={})
            if not form.is_valid():
                raise InputError(str(next(iter(form.errors.values()))[0]))
            drafts.apply_design(current, form.edited_design())
        return redirect(study.page_url("design"))
    task = task_of(study)
    return render_page(
        request,
        study,
        "editor/design.html",
        form=ButtonsForm(None, None, study=study, query={}),
        conditions=[
            (condition, describe_explanation(condition) + summarise_procedure(condition))
            for condition in study.conditions
        ],
        stages=[_row(task, index) for index in range(len(study.stages.root))],
        plan=describe_plan(task),
        new_stages={
            name: label
            for name, (label, _) in edits.NEW_STAGES.items()
            if name != "calibration" or task_of(study).template.calibrates
        },
        question_types=[
            name for name in QUESTION_TYPES if name != "highlight" or task.template.hides_the_model
        ],
        pictures=study.pictures.defer("content"),
        task=task,
        preview=preview_html(study),
    )


def _row(task: Task, index: int) -> StageRow:
    stage = task.study.stages[index]
    title, detail = stage.type.capitalize(), getattr(stage, "heading", "")
    if isinstance(stage, Trials):
        title = f"{stage.role.capitalize()} “{stage.name}”"
        size = task.stage_sizes[stage.items]
        count = task.count_shown_in(stage) if task.has_item_sets else stage.count_shown(size)
        detail = f"{count:,} of " * (count < size) + counted(size, task.item_noun)
        detail += f", {counted(stage.trap_count, 'attention check')}" if stage.trap_count else ""
    elif isinstance(stage, Instructions):
        detail = stage.text.partition("\n")[0].lstrip("# ")
    offered = [page for page in PAGE_LABELS if page != "first_questions" or task.template.hides_the_model]
    pages = [(page, PAGE_LABELS[page], getattr(stage, page)) for page in offered if hasattr(stage, page)]
    marks = [
        EXAMPLE_ITEMS if getattr(each, "example", False) else getattr(each, "items", TEST_ITEMS)
        for each in task.study.stages
    ]
    mark, tests = marks[index], task.stage_sizes[TEST_ITEMS]
    lacks_items = tests and not task.stage_sizes[mark] and marks.index(mark) == index
    return StageRow(
        title,
        detail,
        only_for(task.study, stage),
        is_fixed=stage.type in ("consent", "screening", "debrief"),
        impossible_moves=[verb for verb, step in STEPS.items() if not _can_move(task.study, index, step)],
        lacking=(mark, items.usual_count_for(mark, tests)) if lacks_items else None,
        pages=pages,
    )


def _can_move(study: Study, index: int, step: int) -> bool:
    types = [stage.type for stage in study.stages]
    if not 0 <= index + step < len(types):
        return False
    types.insert(index + step, types.pop(index))
    return order_fault(types) is None


@study_page("pictures", when=lambda study: study.is_draft)
@require_POST
def change_pictures(request: HttpRequest, study: Study) -> HttpResponse:
    """pictures.js sends a large upload in parts, and reads the replies itself."""
    is_a_part = "part" in request.POST
    try:
        if "remove" in request.POST:
            pictures.remove(study, request.POST["remove"].replace("\0", ""))
        else:
            pictures.add(
                study, [Source(str(file.name), file.read()) for file in request.FILES.getlist("pictures")]
            )
    except InputError as error:
        if is_a_part:
            return JsonResponse({"problem": str(error)})
        messages.error(request, str(error))
    page = "material" if request.POST.get("page") == "material" else "design"
    return JsonResponse({}) if is_a_part else redirect(study.page_url(page))


@study_page("set-aside", when=lambda study: study.is_draft)
@require_POST
def set_aside(request: HttpRequest, study: Study) -> HttpResponse:
    stage = request.POST.get("stage", "")
    count = request.POST.get(f"count-{stage}", "").strip()
    try:
        if count and not (count.isdecimal() and len(count) < 6):
            raise InputError("Say how many to set aside, as a whole number.")
        if stage in checks.stages_without_items(task_of(study)):
            messages.success(request, items.set_aside(study, stage, int(count) if count else None))
    except InputError as error:
        messages.error(request, str(error))
    return redirect(study.page_url("design"))
