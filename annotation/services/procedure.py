"""A study's conditions and stages in sentences. They are derived, so they cannot describe another study."""

from collections.abc import Sequence

from explainee.design import Role
from explainee.design.conditions import EVERYONE, Audience, Condition, includes
from explainee.design.displays import Arranged, Heatmap, Overlay, Reasons, TokenDisplay
from explainee.design.explanations import pieces_of
from explainee.design.questions import (
    BaseQuestion,
    Checkboxes,
    Choice,
    FreeText,
    Highlight,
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
from studies.models import Study
from studies.phrases import language_name
from studies.task import Task

DISPLAYS = {
    "heatmap": "a heatmap",
    "bars": "bars",
    "highlights": "highlights",
    "image": "a picture",
    "overlay": "a map over a grey copy of the picture",
    "own": "the researchers' own display",
}
MOST_QUESTIONS_QUOTED = 4
EVENTS = (
    "With their times, we recorded what participants opened, enlarged, followed or changed, and when they "
    "copied, pasted or left the tab."
)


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
        through = "the conditions that shared them" if task.has_item_sets else "the conditions"
        design = f"Every participant met {met} {how}, with the {task.item_noun}s rotated through {through}."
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
    sentence = f"The condition “{condition.label}” showed {listed(parts)}{hidden}."
    clauses = _procedure_of(task, condition, screens)
    return f"{sentence} In it, {'; '.join(clauses)}." if clauses else sentence


def _procedure_of(task: Task, condition: Condition, screens: Sequence[Screen]) -> list[str]:
    """Return a clause on each way in which a condition's trials proceed, if the study has any of its own."""
    study, clauses = task.study, []
    main = study.stages.main_task
    if condition.item_set:
        size = counted(len(task.keys_in(main.items, condition)), task.item_noun)
        clauses.append(f"the task drew on the {size} whose {condition.item_set}")
    first_asked = [
        [bool(screen.stage.asked_in(Role.FIRST_ANSWER, each)) for screen in screens]
        for each in study.conditions
    ]
    asks_first = any(screen.asked_on(Role.FIRST_ANSWER) for screen in screens)
    if any(asked != first_asked[0] for asked in first_asked):
        clauses.append(
            "participants first answered unaided" if asks_first else "no first answer was asked for"
        )
    if not any(screen.holds_back_advice for screen in screens):
        is_advised = any(screen.shows_prediction or screen.shows_explanation for screen in screens)
        if is_advised and any(each.advice != "at once" for each in study.conditions):
            clauses.append(
                f"the advice appeared {'right after that answer' if asks_first else 'with the case'}"
            )
    elif condition.advice == "on request":
        clauses.append("the advice appeared only if the participant asked for it")
    else:
        clauses.append(
            f"the advice appeared after {condition.wait_seconds} s, and no answer was accepted before"
        )
    if condition.least_seconds:
        clauses.append(f"each screen of a case was shown for at least {condition.least_seconds} s")
    if condition.most_seconds:
        clauses.append(
            f"each screen of a case disappeared after {condition.most_seconds} s, leaving open questions "
            "blank"
        )
    return clauses


def summarise_procedure(condition: Condition) -> str:
    """Return in a few words what is unusual about a condition's trials, for the list of conditions."""
    notes = {
        "no prediction": not condition.shows_prediction,
        "with confidence": condition.shows_prediction and condition.shows_confidence,
        "no first answer": not condition.asks_first,
        "advice on request": condition.advice == "on request",
        f"advice after {condition.wait_seconds} s": condition.advice == "after a wait",
        f"at least {condition.least_seconds} s": condition.least_seconds,
        f"at most {condition.most_seconds} s": condition.most_seconds,
        f"items whose {condition.item_set}": condition.item_set,
        f"{condition.bonus_percent}% of the bonus": condition.bonus_percent != 100,
    }
    return "".join(f"; {note}" for note, holds in notes.items() if holds)


def is_for_anyone(study: Study, stage: Stage) -> bool:
    return any(includes(getattr(stage, "shown_to", EVERYONE), way.conditions) for way in study.itineraries)


def only_for(study: Study, part: Stage | Question) -> str:
    """Return a remark in brackets on the conditions that get a stage or a question, unless all do."""
    audience: Audience = getattr(part, "shown_to", EVERYONE)
    if isinstance(audience, list) or isinstance(part, BaseQuestion):
        met = [each for each in study.conditions if includes(audience, [each])]
    else:
        met = [
            each for way in study.itineraries if includes(audience, way.conditions) for each in way.conditions
        ]
    if len(met) == len(study.conditions):
        return ""
    return f" (only in {listed(f'“{each.label}”' for each in met)})" if met else " (for nobody at present)"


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
    steps = [
        step + only_for(study, stage) + _when(study, index)
        for index, stage in enumerate(study.stages)
        if is_for_anyone(study, stage) and (step := _step(task, stage))
    ]
    numbered = "; ".join(f"({number}) {step}" for number, step in enumerate(steps, start=1))
    for name, words in task.template.fixed_placeholders().items():
        numbered = numbered.replace(f"{{{name}}}", words)
    return [
        f"The study was in {language_name(study.language)}.",
        f"After consenting, participants {numbered}.",
        *(
            ["Attention checks were alike in all conditions, with no wait or time limit."]
            * (task.is_timed and study.stages.trap_count > 0)
        ),
        *([EVENTS] if study.records_events else []),
    ]


def _when(study: Study, index: int) -> str:
    is_put_off = any(way.has(index) and not way.has_in_its_place(index) for way in study.itineraries)
    if not is_put_off:
        return ""
    return (
        ", before each such block"
        if isinstance(study.stages[index], Instructions)
        else ", before the first such block"
    )


def _step(task: Task, stage: Stage) -> str:
    match stage:
        case Instructions(example=True) if task.stage_sizes[EXAMPLE_ITEMS]:
            return "read instructions with an example"
        case Instructions():
            return "read instructions"
        case Check():
            return "took a comprehension check"
        case Questionnaire():
            return f"answered {_questions(task.study, stage.questions)}"
        case Trials() if task.stage_sizes[stage.items]:
            return _trials(task, stage)
    return ""


def describe_count(task: Task, stage: Trials) -> str:
    """Return how many items a participant gets in a stage, such as "8 to 12 items" if the groups differ."""
    counts = [task.count_shown_in(stage, group) for group in task.study.groups]
    most = counted(max(counts), task.item_noun)
    return f"{min(counts)} to {most}" if min(counts) < max(counts) else most


def _trials(task: Task, stage: Trials) -> str:
    verb = {"practice": "practised on", "learning": "studied"}.get(stage.role, "saw")
    study = task.study
    text = f"{verb} {describe_count(task, stage)}"
    if stage.role == "calibration":
        text += " for calibration"
    elif any(task.item_set_in(stage.items, each) for each in study.conditions):
        text += " from their conditions' item sets"
    elif task.count_shown_in(stage) < (size := task.stage_sizes[stage.items]):
        text += f" from a pool of {size:,}, which was dealt evenly to participants and conditions"
    text += " in a fixed order" if stage.fixed_order else ""
    screens = _screens(task, stage, task.study.conditions)

    def asked(questions: Sequence[Question]) -> str:
        return _questions(study, [question.for_item(screens[0].case) for question in questions])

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
    if asking := [screen.condition for screen in screens if screen.asked_on(Role.FIRST_ANSWER)]:
        where = f" in {listed(f'“{each.label}”' for each in asking)}" * (len(asking) < len(screens))
        text += f", first answering {asked(stage.first_questions)} unaided{where}"
    if stage.questions:
        text += f", and {'then ' * bool(asking)}answered for each {asked(stage.questions)}"
    if stage.feedback:
        text += ", with feedback after each"
    if stage.block_questions:
        text += f", and after each block {asked(stage.block_questions)}"
    return text


def _questions(study: Study, questions: Sequence[Question]) -> str:
    if len(questions) <= MOST_QUESTIONS_QUOTED:
        return listed(
            f"“{question.text}” ({_form_of(question)}){only_for(study, question)}" for question in questions
        )
    scores = [
        f"{name} ({counted(len(members), 'item')})" for name, members in scale_scores(list(questions)).items()
    ]
    some = ", some only in certain conditions" * any(only_for(study, question) for question in questions)
    return (
        counted(len(questions), "question")
        + some
        + (f", which gave the scores {listed(scores)}" if scores else "")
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
        case Highlight():
            return "by marking words of the text"
