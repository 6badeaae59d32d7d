"""What is wrong with a draft, and what deserves a second look."""

import re

from explainee.design.part import require_different
from explainee.design.questions import Question
from explainee.errors import InputError
from studies.models import Study
from studies.paradigm import Paradigm
from studies.registry import paradigm_of

# The templates mark in this way what only the researcher can say.
BLANK_TO_FILL = re.compile(r"\[\[(.+?)\]\]")
# What the exports have for every study, and the ratings' reader looks for.
SHARED_COLUMNS = (
    *("worker_id", "condition_order", "display_index", "completion_time_ms", "comment", "trap"),
    *("exclusion_reason", "simulated", "status", "consent_version", "arrived_at", "finished_at"),
    *("minutes", "median_seconds", "failed_traps", "reloads", "flags"),
)


def require_showable(study: Study) -> None:
    """Raise `InputError` unless conditions, questions and items fit the paradigm and each other."""
    paradigm = paradigm_of(study)
    paradigm.settings  # noqa: B018
    _check_conditions(paradigm)
    _check_questions(paradigm)
    paradigm.check()


def _check_conditions(paradigm: Paradigm) -> None:
    displays = {type(preset.display) for preset in paradigm.presets}
    for condition in paradigm.study.conditions:
        if type(condition.display) not in displays:
            raise InputError(f"conditions: a {paradigm.name} study cannot show {condition.key!r}.")
        for item in paradigm.items:
            if condition.source and condition.display:
                name = condition.source.explanation
                if not isinstance(item.explanations.get(name), condition.display.draws):
                    raise InputError(
                        f"The {paradigm.item_noun} {item.name!r} has no explanation {name!r} that the "
                        f"condition {condition.key!r} could show."
                    )


def _check_questions(paradigm: Paradigm) -> None:
    def shape(question: Question) -> tuple[object, ...]:
        return question.name, question.column, {value: question.exported(value) for value in question.values}

    stages = paradigm.study.stages
    asked = [shape(question) for question in stages.trials.questions]
    for question in paradigm.required_questions:
        if shape(question) not in asked:
            raise InputError(
                f"stages: the trials of a {paradigm.name} study must ask {question.name!r}, with the column, "
                "values and codes that it has in the template."
            )
    for question in stages.trials.questions:
        if (placeholder := paradigm.required_placeholders.get(question.name, "")) not in question.text:
            raise InputError(f"stages: the text of {question.name!r} must contain {placeholder}.")
    own = [paradigm.item_column, paradigm.condition_column]
    own += [column for column, entry in paradigm.columns.items() if entry]
    columns = [*SHARED_COLUMNS, *own, *(question.column for question in stages.questions)]
    try:
        require_different((column.replace("-", "_") for column in columns), "columns of the exports")
    except ValueError as error:
        raise InputError(f"stages: {error}.") from error


def design_problems(study: Study) -> list[str]:
    """What stands in the way of a preview."""
    noun, count = paradigm_of(study).item_noun, study.items.count()
    if not count:
        return [f"The study has no {noun}s yet. Choose them under Material."]
    if count < len(study.orders[0]):
        return [f"There are fewer {noun}s than blocks."]
    try:
        require_showable(study)
    except InputError as error:
        return [str(error)]
    return []


def require_previewable(study: Study) -> None:
    if problems := design_problems(study):
        raise InputError(problems[0])


def unfilled_blanks(*texts: str) -> list[str]:
    """A sentence that lists them, if there are any."""
    blanks = dict.fromkeys(BLANK_TO_FILL.findall("\n".join(texts)))
    return [f"These blanks are still to be filled in: {'; '.join(blanks)}."] if blanks else []


def blanks_in_texts(study: Study) -> list[str]:
    return unfilled_blanks(study.stages.consent.text, study.instructions, study.stages.debrief.text)


def launch_warnings(study: Study) -> list[str]:
    paradigm, warnings = paradigm_of(study), []
    orders = len(study.orders)
    if study.places % orders:
        fewer = study.places - study.places % orders
        better = f"{fewer} or {fewer + orders}" if fewer else str(orders)
        warnings.append(
            f"{study.places} places do not divide by the {orders} orders of conditions, so the groups will be"
            f" unequal. {better} places would."
        )
    blocks = len(study.orders[0])
    if study.items.count() % blocks:
        warnings.append(
            f"The {paradigm.item_noun}s do not divide by the {blocks} blocks, which will be unequal."
        )
    traps = study.stages.trials.traps.count
    if traps and study.max_failed_traps >= traps:
        warnings.append("Participants may fail every trap, so the traps exclude nobody.")
    return warnings + blanks_in_texts(study) + paradigm.warnings()
