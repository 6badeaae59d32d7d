"""A study's conditions and stages in sentences. They are derived, so they cannot describe another study."""

from collections.abc import Sequence

from explainee.design.conditions import Condition
from explainee.design.displays import Heatmap, Reasons, TokenDisplay
from explainee.design.questions import Choice, FreeText, Number, Question, Scale, Slider, scale_scores
from explainee.design.stages import EXAMPLE_ITEMS, Check, Instructions, Questionnaire, Stage, Trials
from explainee.wording import counted, listed
from studies.phrases import language_name
from studies.task import Task

DISPLAYS = {"heatmap": "a heatmap", "bars": "bars", "highlights": "highlights", "image": "a picture"}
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
            how = "in random order"
        design = (
            f"Every participant met {met} {how}, with the {task.item_noun}s rotated through the conditions."
        )
    crossed = [f"The factors {listed(study.factors)} were crossed."] if len(study.factors) > 1 else []
    return [*crossed, design, *(_condition(task, condition) for condition in study.conditions)]


def _condition(task: Task, condition: Condition) -> str:
    parts = []
    stages = [stage for stage in task.study.stages.of_type(Trials) if task.stage_sizes[stage.items]]
    # A condition shows only what some stage lets it.
    shows_prediction = condition.shows_prediction and any(stage.shows_prediction for stage in stages)
    if task.template.hides_the_model and shows_prediction:
        parts.append("the prediction with its confidence" if condition.shows_confidence else "the prediction")
    shows_explanation = not task.template.hides_the_model or any(stage.shows_explanation for stage in stages)
    parts.append(describe_explanation(condition) if shows_explanation else "no explanation")
    hidden = "" if shows_prediction or not task.template.hides_the_model else ", and never the prediction"
    hiding = [f"“{stage.name}”" for stage in stages if stage.role == "task" and not stage.shows_prediction]
    if task.template.hides_the_model and shows_prediction and hiding:
        hidden = f", except that the prediction was hidden in {listed(hiding)}"
    return f"The condition “{condition.label}” showed {listed(parts)}{hidden}."


def describe_explanation(condition: Condition) -> str:
    source, display = condition.source, condition.display
    if not (source and display):
        return "no explanation"
    if isinstance(display, Reasons):
        form = "it was given" if display.text and display.weights else "a text" if display.text else "bars"
    else:
        form = DISPLAYS[display.type]
    whose = "the participant's own" if source.personal else "readers'"
    options = [f"corrected for {whose} biases"] if source.corrected else []
    if isinstance(display, TokenDisplay):
        positive, negative = display.palette.split("-")
        options.append(
            f"{positive} for positive and {negative} for negative scores"
            if display.signed
            else f"unsigned, in {positive}"
        )
    if isinstance(display, Heatmap):
        options += ["coloured by rank within the text"] if display.scale == "rank" else []
        options += ["with a colour key"] if display.key else []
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
    if task.template.hides_the_model:
        parts = {"prediction": stage.shows_prediction, "explanation": stage.shows_explanation}
        shown = [f"their condition's {part}" for part, is_shown in parts.items() if is_shown]
        shown += ["the true class"] if stage.shows_truth else []
        hidden = [part for part, is_shown in parts.items() if not is_shown]
        phrases = [f"with {listed(shown)}"] if shown else []
        phrases += [f"without {listed(hidden, 'or')}"] if hidden else []
        text += f", {' but '.join(phrases)}"
    if stage.first_questions:
        text += f", first answering {_questions(stage.first_questions)} unaided"
    if stage.questions:
        text += (
            f", and {'then ' if stage.first_questions else ''}answered for each {_questions(stage.questions)}"
        )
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
        case Choice():
            return counted(len(question.options), "option")
        case Slider():
            return f"a slider {question.span}"
        case Number():
            return "a number"
        case FreeText():
            return "free text"
