"""Keeping a draft's analysis plan true to the rest of its design."""

from explainee.errors import InputError
from studies.models import Study
from studies.paradigm import Paradigm
from studies.registry import paradigm_of

MEND = "Change the analysis plan under Design."


def check_plan(paradigm: Paradigm) -> None:
    """Raise `InputError` if the report could not carry out the plan."""
    study, plan = paradigm.study, paradigm.study.plan
    if plan is None:
        return
    outcomes = paradigm.plan_outcomes()
    if plan.outcome not in outcomes:
        raise InputError(
            f"The plan's primary outcome is “{plan.outcome}”, which this design would not measure. {MEND} "
            f"Its choices would be: {', '.join(outcomes) or 'none'}."
        )
    comparable = paradigm.compared_on(plan.outcome)
    for key in (key for pair in plan.chosen_pairs for key in pair):
        if key not in study.condition_labels:
            raise InputError(f"The plan compares the condition “{key}”, which this design would lack. {MEND}")
        if key not in comparable:
            raise InputError(
                f"The plan compares “{study.condition_labels[key]}” with another condition, which cannot be "
                f"done on “{plan.outcome}”. {MEND}"
            )


def follow_main_measure(study: Study, outcome_before: str | None) -> None:
    """Forward simulation, for one, has another main measure once its first test is removed."""
    paradigm = paradigm_of(study)
    if not study.plan or study.plan.outcome != outcome_before or outcome_before in paradigm.plan_outcomes():
        return
    if natural := paradigm.natural_plan():
        study.plan = study.plan.model_copy(update={"outcome": natural.outcome})


def planned_main_measure(study: Study) -> str | None:
    """The plan's outcome, if it is the main one of the paradigm's own measures."""
    paradigm = paradigm_of(study)
    main = next(iter(paradigm.plan_outcomes()), None)
    return main if study.plan and study.plan.outcome == main and main in paradigm.measures else None
