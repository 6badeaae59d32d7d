"""What participants would see of a design, which need not have been saved."""

from django.template.loader import render_to_string

from annotation.services.rendering import page_context
from annotation.services.samples import sample_screens
from annotation.services.trials import for_preview
from studies.models import Study
from studies.registry import task_of
from studies.services import checks


def preview_html(study: Study, stage: int | None = None, condition: str = "") -> str:
    """A whole page, of one stage's screens, one condition's, or all."""
    task = for_preview(task_of(study))
    problems = checks.preview_problems(task)
    stages = [] if problems else sample_screens(task, condition)
    if condition:
        stages = [screens for index, screens in enumerate(stages) if study.stages[index].type == "trials"]
    elif stage is not None:
        stages = stages[stage : stage + 1]
    screens = [screen for of_stage in stages for screen in of_stage.items()]
    return render_to_string(
        "editor/preview.html", page_context(task, "") | {"problems": problems, "screens": screens}
    )


def refusal_html(reasons: list[str]) -> str:
    return render_to_string("editor/preview.html", page_context(None, "") | {"problems": reasons})
