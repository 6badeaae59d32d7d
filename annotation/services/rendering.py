"""A trial as safe HTML, for participants, previews and the ethics pack alike."""

import random
from collections.abc import Sequence
from html import escape
from typing import Any

from annotation.models import OpenTrial, Trial
from explainee.design import Role, Slot, widgets
from explainee.design.conditions import Condition
from explainee.design.content import Content
from explainee.design.questions import Answer, NumericQuestion, Question, Value
from explainee.design.screens import Screen
from explainee.design.stages import EXAMPLE_ITEMS, Check, Instructions, Trials
from explainee.display.tokens import runs_from_the_right
from studies.limits import MAX_COMMENT_CHARACTERS
from studies.markdown import to_html, visible_text
from studies.material import TypedItem
from studies.phrases import FOR_THE_SCRIPT, shipped_phrases
from studies.task import Planned, Task, TrialView


def page_context(task: Task | None, screen: str) -> dict[str, Any]:
    """What annotation/page.html needs to frame one of the templates under annotation/screens."""
    study = task.study if task else None
    language = study.language if study else "en"
    words = study.words if study else shipped_phrases(language)
    return {
        "study": study,
        "task": task,
        "name": screen,
        "screen": f"annotation/screens/{screen}.html",
        "words": words,
        "words_for_script": {name: words[name] for name in FOR_THE_SCRIPT},
        "language": language,
        "direction": "rtl" if runs_from_the_right(language) else "ltr",
        "comment_limit": MAX_COMMENT_CHARACTERS,
    }


def prose_html(task: Task, markdown: str, classes: str = "prose") -> str:
    """Return a researcher's text as safe HTML, laid out in the direction of its letters."""
    html = to_html(markdown, task.picture_urls)
    return f'<div class="{classes}"{widgets.direction(visible_text(html))}>{html}</div>'


def view_of(task: Task, trial: Trial | OpenTrial) -> TrialView:
    """For a trial that has an item."""
    study = task.study
    stage = study.stages[trial.stage]
    assert isinstance(stage, Trials) and trial.item_id is not None
    screen = Screen(stage, trial.role, study.condition(trial.condition))
    return task.view(task.items_by_pk[trial.item_id], screen, task.shown_type.model_validate(trial.shown))


def asked_in(task: Task, trial: Trial | OpenTrial) -> tuple[list[Question], Content | None]:
    """Return a trial's questions as they were asked, and its item if any of them is about that."""
    questions = task.study.stages.asked_in(trial.stage, trial.role)
    if trial.item_id is None or not any(question.needs for question in questions):
        return questions, None
    screen = view_of(task, trial).screen
    return screen.questions, screen.case


def recalls_an_answer(task: Task, trial: Trial | OpenTrial) -> bool:
    """Whether the trial repeats what the participant answered on the screen before."""
    stage = task.study.stages[trial.stage]
    follows_first_answer = isinstance(stage, Trials) and stage.first_questions and trial.role == stage.role
    return bool(follows_first_answer) or trial.role == Role.FEEDBACK


def trial_html(task: Task, trial: Trial | OpenTrial, answer_before: Answer | None = None) -> str:
    study = task.study
    is_practice = getattr(study.stages[trial.stage], "role", None) == Role.PRACTICE
    heading = f'<h2 class="practice">{escape(study.words["practice"])}</h2>' if is_practice else ""
    return heading + _content(task, trial, answer_before)


def _content(task: Task, trial: Trial | OpenTrial, answer_before: Answer | None) -> str:
    if trial.item_id is None and trial.role == Role.TRAP:
        return task.bare_trap_html(trial.stage, trial.shown["expected"])
    if trial.item_id is None:
        questions = task.study.stages.asked_in(trial.stage, trial.role)
        return _heading(task, trial) + "".join(question.html({}) for question in questions)
    view = view_of(task, trial)
    recalled = ""
    if trial.role == Role.FEEDBACK:
        recalled = _feedback(task, view, answer_before or {})
    elif answer_before:
        recalled = _first_answer(task, view.screen.resolved(view.screen.stage.first_questions), answer_before)
    return task.stimulus(view) + recalled + task.questions_html(view)


def example_view(task: Task, item: TypedItem, screen: Screen) -> TrialView:
    """A trial that belongs to nobody, and looks the same each time."""
    planned = Planned(item, screen, Slot(Role.TASK, 0, screen.condition.key, 0), seat=0)
    (shown,) = task.build([planned], random.Random(task.study.seed))
    return task.view(item, screen, shown)


def explaining_screen(task: Task, condition: Condition) -> Screen:
    """Of the last stage that shows the explanations."""
    stages = task.study.stages
    explaining = [stage for stage in stages.of_type(Trials) if stage.shows_explanation] or [stages.main_task]
    return Screen(explaining[-1], explaining[-1].role, condition)


def instructions_html(task: Task, stage: Instructions, conditions: Sequence[str]) -> str:
    """With any example, drawn in each of the reader's conditions."""
    study = task.study
    html = prose_html(task, stage.text)
    for item in task.items_for(EXAMPLE_ITEMS)[:1] if stage.example else []:
        screens = (explaining_screen(task, study.condition(key)) for key in conditions)
        drawn = dict.fromkeys(task.stimulus(example_view(task, item, screen)) for screen in screens)
        html += f"<h2>{escape(study.words['example'])}</h2>"
        html += "".join(f'<div class="example">{example}</div>' for example in drawn)
    return html


def _heading(task: Task, trial: Trial | OpenTrial) -> str:
    study = task.study
    stage, words = study.stages[trial.stage], study.words
    if not isinstance(stage, Check):
        heading = getattr(stage, "heading", "")
        return f"<h2{widgets.direction(heading)}>{escape(heading)}</h2>" if heading else ""
    attempt = trial.shown["attempt"]
    count = words["attempt"].replace("{number}", str(attempt)).replace("{total}", str(stage.attempts))
    html = f'<h2>{escape(words["check"])}</h2><p class="hint">{escape(count)}</p>'
    if attempt > 1:
        html += f'<p class="alert">{escape(words["check_again"])}</p>'
        for read in study.stages.of_type(Instructions)[: study.stages.instructions_before(trial.stage)]:
            html += prose_html(task, read.text, "prose again")
    return html


def _first_answer(task: Task, questions: Sequence[Question], answer: Answer) -> str:
    first = questions[0]
    if (value := answer.get(first.name)) is None:
        return ""
    return f'<p class="recalled">{_fact(task.study.words["first_answer"], first, value)}</p>'


def _feedback(task: Task, view: TrialView, answer: Answer) -> str:
    words = task.study.words
    html = ""
    for question in view.screen.resolved(view.screen.stage.questions):
        right, given = question.right_answer_in(view.screen.case), answer.get(question.name)
        if right is None:
            continue
        facts, verdict = [_fact(words["right_answer"], question, right)], ""
        if given is not None:
            facts.insert(0, _fact(words["your_answer"], question, given))
        # An estimate is neither right nor wrong.
        if given is not None and not isinstance(question, NumericQuestion):
            verdict = "was_right" if question.credit(given, view.screen.case) else "was_wrong"
            facts.insert(0, f"<b>{escape(words[verdict])}</b>")
        html += f'<p class="recalled {verdict}">{"<br>".join(facts)}</p>'
    return html


def _fact(label: str, question: Question, value: Value) -> str:
    return f"{escape(label)}: <b><bdi>{escape(question.in_words(value))}</bdi></b>"
