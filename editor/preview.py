"""What participants would see of a design, which need not have been saved."""

from django.template.loader import render_to_string

from annotation.services.rendering import example_view, explaining_screen, page_context
from annotation.services.samples import sample_screens
from annotation.services.trials import for_preview
from explainee.design.screens import Screen
from explainee.design.stages import EXAMPLE_ITEMS, Trials
from explainee.errors import InputError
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


def item_preview_html(study: Study, name: str) -> str:
    """Return a whole page that shows one item as each condition does."""
    task = task_of(study)
    if not (found := task.load(study.items.filter(name=name))):
        raise InputError("That item is no longer in the study. Choose another under Material.")
    item = found[0]
    problems = checks.preview_problems(task)
    stages = [stage for stage in study.stages.of_type(Trials) if stage.items == item.stage]
    is_example = item.stage == EXAMPLE_ITEMS and item.stage in checks.explained_stages(study)
    screens = []
    for condition in study.conditions if (stages or is_example) and not problems else []:
        screen = (
            Screen(stages[-1], stages[-1].role, condition) if stages else explaining_screen(task, condition)
        )
        if task.in_sets_of([condition], [item]):
            screens.append((condition.label, task.stimulus(example_view(task, item, screen))))
    return render_to_string(
        "editor/preview.html", page_context(task, "") | {"problems": problems, "screens": screens}
    )


def refusal_html(reasons: list[str]) -> str:
    return render_to_string("editor/preview.html", page_context(None, "") | {"problems": reasons})
