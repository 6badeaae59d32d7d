"""A trial as safe HTML, for participants, previews and the ethics pack alike."""

import math
import random
from collections.abc import Sequence
from dataclasses import replace
from html import escape
from typing import Any, NamedTuple, cast

from annotation.models import OpenTrial, Trial
from explainee.design import Role, Slot, widgets
from explainee.design.conditions import EVERYONE, Condition
from explainee.design.content import Content
from explainee.design.questions import Answer, Highlight, NumericQuestion, Question, Value
from explainee.design.screens import Screen
from explainee.design.stages import EXAMPLE_ITEMS, Check, Instructions, Trials, questions_of
from explainee.display.tokens import runs_from_the_right
from recruiting.services import recruiting
from studies.limits import MAX_COMMENT_CHARACTERS
from studies.markdown import to_html, visible_text
from studies.material import TypedItem
from studies.phrases import FOR_THE_SCRIPT, shipped_phrases
from studies.task import Planned, Task, TrialView


class Clock(NamedTuple):
    """How far a timed trial has run."""

    elapsed_ms: int
    has_advice: bool
    """Whether advice that the condition holds back is due."""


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
    stage = task.study.stages[trial.stage]
    if not isinstance(stage, Trials):
        return questions_of(stage), None
    questions = stage.asked_in(trial.role, task.study.condition(trial.condition))
    if trial.item_id is None:
        # A trap without an item has no words to mark.
        return [question for question in questions if not isinstance(question, Highlight)], None
    if not any(question.needs for question in questions):
        return questions, None
    screen = view_of(task, trial).screen
    return screen.questions, screen.case


def recalls_an_answer(task: Task, trial: Trial | OpenTrial) -> bool:
    """Whether the trial repeats what the participant answered on the screen before."""
    stage = task.study.stages[trial.stage]
    if isinstance(stage, Trials) and stage.first_questions and trial.role == stage.role:
        return bool(stage.asked_in(Role.FIRST_ANSWER, task.study.condition(trial.condition)))
    return trial.role == Role.FEEDBACK


def trial_html(
    task: Task, trial: Trial | OpenTrial, answer_before: Answer | None = None, clock: Clock | None = None
) -> str:
    """Without a `clock`, a timed trial looks as it does when it starts."""
    study = task.study
    is_practice = getattr(study.stages[trial.stage], "role", None) == Role.PRACTICE
    heading = f'<h2 class="practice">{escape(study.words["practice"])}</h2>' if is_practice else ""
    if trial.item_id is None:
        return heading + _without_an_item(task, trial)
    view, recalled = view_of(task, trial), ""
    if trial.role == Role.FEEDBACK:
        recalled = _feedback(task, view, answer_before or {})
    elif answer_before:
        recalled = _first_answer(task, view.screen.asked_on(Role.FIRST_ANSWER), answer_before)
    if task.is_timed and view.screen.is_timed:
        stimulus = _timed_stimulus(task, view, clock or Clock(0, has_advice=False))
    else:
        stimulus = task.stimulus(view)
    bonus = _bonus(task, view.screen) if task.varies_bonus_within else ""
    return heading + bonus + stimulus + recalled + task.questions_html(view)


def _without_an_item(task: Task, trial: Trial | OpenTrial) -> str:
    questions, _ = asked_in(task, trial)
    if trial.role == Role.TRAP:
        return task.bare_trap_html(trial.stage, questions, trial.shown["expected"])
    if trial.role == Role.INSTRUCTIONS:
        return instructions_html(
            task, cast(Instructions, task.study.stages[trial.shown["page"]]), [trial.condition]
        )
    return _heading(task, trial) + "".join(question.html({}) for question in questions)


def _timed_stimulus(task: Task, view: TrialView, clock: Clock) -> str:
    """Return the stimulus with the countdowns that clock.js runs, and without any advice that is not due."""
    screen, words = view.screen, task.study.words

    def countdown(until: str, seconds: int) -> str:
        left_ms = max(0, 1000 * seconds - clock.elapsed_ms)
        text = escape(words[f"until_{until}"]).replace("{seconds}", f"<b>{math.ceil(left_ms / 1000)}</b>")
        return f'<p class="countdown" role="timer" data-until="{until}" data-ms="{left_ms}">{text}</p>'

    if clock.has_advice or not screen.holds_back_advice:
        html = task.stimulus(view)
    else:
        label = escape(words["show_advice"])
        button = f'<p class="actions"><button type="button" class="plain">{label}</button></p>'
        way_to_advice = countdown("advice", screen.wait_seconds) if screen.wait_seconds else button
        unadvised = task.stimulus(replace(view, screen=replace(screen, advice_is_due=False)))
        html = f'<div class="held" tabindex="-1" aria-live="polite">{unadvised}{way_to_advice}</div>'
    if 1000 * screen.least_seconds > max(1000 * screen.wait_seconds, clock.elapsed_ms):
        html += countdown("answer", screen.least_seconds)
    if screen.most_seconds:
        notice = f'<p class="alert time-is-up" role="alert" hidden>{escape(words["time_is_up"])}</p>'
        html = countdown("end", screen.most_seconds) + notice + html
    return html


def _bonus(task: Task, screen: Screen) -> str:
    """Where a participant's bonus changes with the condition, each case of a task says what it is worth."""
    if screen.stage.role != "task" or screen.role == Role.FEEDBACK:
        return ""
    amount = recruiting.bonus_told(task.study, [screen.condition.key])
    text = amount and task.study.words["case_bonus"].replace("{amount}", f"\u2066{amount}\u2069")
    return f'<p class="recalled case-bonus">{escape(text)}</p>' if text else ""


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
    examples = task.items_for(EXAMPLE_ITEMS) if stage.example else []
    if drawn := dict.fromkeys(
        task.stimulus(example_view(task, item, explaining_screen(task, condition)))
        for condition in map(study.condition, conditions)
        for item in task.in_sets_of([condition], examples)[:1]
    ):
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
        for index, read in enumerate(study.stages.root[: trial.stage]):
            own_pages = trial.shown.get("own_pages", ())
            if isinstance(read, Instructions) and (read.shown_to == EVERYONE or index in own_pages):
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
    for question in view.screen.asked_on(view.screen.stage.role):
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
