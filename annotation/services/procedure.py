"""A study's conditions and stages in sentences. They are derived, so they cannot describe another study."""

from collections.abc import Sequence

from explainee.design.conditions import Condition
from explainee.design.displays import Arranged, Heatmap, Overlay, Reasons, TokenDisplay
from explainee.design.explanations import pieces_of
from explainee.design.questions import (
    Checkboxes,
    Choice,
    FreeText,
    ItemChoice,
    Number,
    Probability,
    Question,
    Scale,
    Slider,
    scale_scores,
)
from explainee.design.screens import Screen
from explainee.design.stages import EXAMPLE_ITEMS, Check, Instructions, Questionnaire, Stage, Trials
from explainee.wording import counted, listed
from studies.phrases import language_name
from studies.task import Task

DISPLAYS = {
    "heatmap": "a heatmap",
    "bars": "bars",
    "highlights": "highlights",
    "image": "a picture",
    "overlay": "a map over a grey copy of the picture",
}
MOST_QUESTIONS_QUOTED = 4


def describe_conditions(task: Task) -> list[str]:
    study = task.study
    names = ", ".join(study.condition_labels.values())
    orders = len(study.orders)
    if len(study.conditions) == 1:
        design = f"There was one condition: {names}."
    elif len(study.orders[0]) == 1:
        design = f"Each participant was assigned in turn to one of {orders} conditions ({names})."
    else:
        met = f"all conditions ({names})"
        if study.between_factor:
            met = f"one level of {study.between_factor}, assigned in turn, and within it all conditions"
        how = f"in blocks, in one of {orders} counterbalanced orders"
        if all(stage.interleaved for stage in study.stages.tasks):
            how = "mixed" if any(stage.fixed_order for stage in study.stages.tasks) else "in random order"
        design = (
            f"Every participant met {met} {how}, with the {task.item_noun}s rotated through the conditions."
        )
    crossed = [f"The factors {listed(study.factors)} were crossed."] if len(study.factors) > 1 else []
    return [*crossed, design, *(_condition(task, condition) for condition in study.conditions)]


def _screens(task: Task, stage: Trials, conditions: Sequence[Condition]) -> list[Screen]:
    """Return a stage's main screen in each condition, resolved as a participant's page resolves it."""
    return [Screen(stage, stage.role, each, task.sample_case(stage, each)) for each in conditions]


def _condition(task: Task, condition: Condition) -> str:
    stages = [stage for stage in task.study.stages.of_type(Trials) if task.stage_sizes[stage.items]]
    screens = [screen for stage in stages for screen in _screens(task, stage, [condition])]
    parts, hidden = [], ""
    if task.template.hides_the_model and any(screen.shows_prediction for screen in screens):
        items = (item.explanation_in(condition) for item in task.outline)
        own = (
            "a prediction of its own" if any(each and each.prediction for each in items) else "the prediction"
        )
        parts.append(f"{own} with its confidence" if condition.shows_confidence else own)
        tasks = (screen for screen in screens if screen.stage.role == "task")
        if hiding := [f"“{screen.stage.name}”" for screen in tasks if not screen.shows_prediction]:
            hidden = f", except that the prediction was hidden in {listed(hiding)}"
    elif task.template.hides_the_model and any(screen.case and screen.case.prediction for screen in screens):
        hidden = ", and never the prediction"
    explanations = (item.explanation_in(condition) for item in task.outline)
    has_content = any(each and pieces_of(each) for each in explanations)
    is_explained = has_content and any(screen.shows_explanation for screen in screens)
    parts.append(describe_explanation(condition) if is_explained else "no explanation")
    return f"The condition “{condition.label}” showed {listed(parts)}{hidden}."


def describe_explanation(condition: Condition) -> str:
    source, display = condition.source, condition.display
    if not (source and display):
        return "no explanation"
    if isinstance(display, Reasons):
        form = "it was given" if display.text and display.weights else "a text" if display.text else "bars"
    elif isinstance(display, Arranged):
        form = "parts side by side" if display.side_by_side else "stacked parts"
    else:
        form = DISPLAYS[display.type]
    whose = "the participant's own" if source.personal else "readers'"
    options = [f"corrected for {whose} biases"] if source.corrected else []
    if isinstance(display, TokenDisplay | Overlay):
        positive, negative = display.palette.split("-")
        options.append(
            f"{positive} for positive and {negative} for negative scores"
            if display.signed
            else f"unsigned, in {positive}"
        )
    if isinstance(display, Heatmap):
        options += ["coloured by rank within the text"] if display.scale == "rank" else []
        options += ["with a colour key"] if display.key else []
    if isinstance(display, Overlay):
        options.append(f"at most {display.opacity:.0%} opaque")
        options += (
            [f"only the strongest {100 * display.top_share:g}% of the area"] if display.top_share else []
        )
    if top_k := getattr(display, "top_k", None):
        options.append(f"only the strongest {top_k}")
    if font_size := getattr(display, "font_size", None):
        options.append(f"in {font_size}-pixel type")
    return f"the explanation “{source.explanation}” as {form}" + (
        f" ({', '.join(options)})" if options else ""
    )


def describe_procedure(task: Task) -> list[str]:
    study = task.study
    steps = [step for stage in study.stages if (step := _step(task, stage))]
    numbered = "; ".join(f"({number}) {step}" for number, step in enumerate(steps, start=1))
    for name, words in task.template.fixed_placeholders().items():
        numbered = numbered.replace(f"{{{name}}}", words)
    return [
        f"The study was in {language_name(study.language)}.",
        f"After consenting, participants {numbered}.",
    ]


def _step(task: Task, stage: Stage) -> str:
    match stage:
        case Instructions(example=True) if task.stage_sizes[EXAMPLE_ITEMS]:
            return "read instructions with an example"
        case Instructions():
            return "read instructions"
        case Check():
            return "took a comprehension check"
        case Questionnaire():
            return f"answered {_questions(stage.questions)}"
        case Trials() if task.stage_sizes[stage.items]:
            return _trials(task, stage)
    return ""


def _trials(task: Task, stage: Trials) -> str:
    verb = {"practice": "practised on", "learning": "studied"}.get(stage.role, "saw")
    text = f"{verb} {counted(task.count_shown_in(stage), task.item_noun)}"
    if stage.role == "calibration":
        text += " for calibration"
    elif task.count_shown_in(stage) < (size := task.stage_sizes[stage.items]):
        text += f" from a pool of {size:,}, which was dealt evenly to participants and conditions"
    text += " in a fixed order" if stage.fixed_order else ""
    screens = _screens(task, stage, task.study.conditions)
    asked = screens[0].resolved
    if screens[0].case and screens[0].case.options and stage.shuffles_options:
        text += ", their options shuffled"
    if task.template.hides_the_model:
        parts = {
            "prediction": any(screen.shows_prediction for screen in screens),
            "explanation": any(screen.shows_explanation for screen in screens),
        }
        shown = [f"their condition's {part}" for part, is_shown in parts.items() if is_shown]
        shown += ["the true answer"] if screens[0].shows_truth else []
        hidden = [part for part, is_shown in parts.items() if not is_shown]
        phrases = [f"with {listed(shown)}"] if shown else []
        phrases += [f"without {listed(hidden, 'or')}"] if hidden else []
        text += f", {' but '.join(phrases)}"
    if stage.first_questions:
        text += f", first answering {_questions(asked(stage.first_questions))} unaided"
    if stage.questions:
        then = "then " if stage.first_questions else ""
        text += f", and {then}answered for each {_questions(asked(stage.questions))}"
    if stage.feedback:
        text += ", with feedback after each"
    if stage.block_questions:
        text += f", and after each block {_questions(stage.block_questions)}"
    return text


def _questions(questions: Sequence[Question]) -> str:
    if len(questions) <= MOST_QUESTIONS_QUOTED:
        return listed(f"“{question.text}” ({_form_of(question)})" for question in questions)
    scores = [
        f"{name} ({counted(len(members), 'item')})" for name, members in scale_scores(list(questions)).items()
    ]
    return counted(len(questions), "question") + (
        f", which gave the scores {listed(scores)}" if scores else ""
    )


def _form_of(question: Question) -> str:
    match question:
        case Scale():
            return f"from {question.first} to {question.last}"
        case ItemChoice():
            return "the item's own options"
        case Choice():
            return counted(len(question.options), "option")
        case Checkboxes():
            return f"any of {counted(len(question.options), 'option')}"
        case Probability():
            return "a probability"
        case Slider():
            return f"a slider {question.span}"
        case Number():
            return "a number"
        case FreeText():
            return "free text"
