"""What to analyse in one of Explainee's own exports, where the researcher does not say."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import pandas as pd

from explainee.files import column_key
from explainee.outcomes.roles import Roles
from explainee.outcomes.tables import AnswerTable, TableInput, is_table
from explainee.wording import counted, listed

PARTICIPANT = "worker_id"
ITEMS = ("item_id", "sentence_id")
CONDITIONS = ("condition", "visualization_condition")
UNEXPLAINED = ("none", "prediction")
"""The keys that the templates give to the condition without an explanation."""
STAGE, BASELINE_STAGE = "stage", "before"
GUESS = "guess_right"
RATING, SALIENCY = "human_importance_rating", "saliency"


@dataclass(frozen=True)
class Derived:
    """A template's main measure, where its export has only the makings."""

    needs: tuple[str, ...]
    meaning: str


DERIVED = {
    "acted_right": Derived(("acted", "should_act"), "1 where acted equals should_act"),
    "left_preferred": Derived(
        ("preferred", "left", "right"),
        "1 where the row's condition, which stood on the left, was preferred to the one on the right",
    ),
}
OUTCOMES = ("final_answer_right", GUESS, *DERIVED, RATING)


def is_export(given: TableInput) -> bool:
    """Of a study whose task is not word rating."""
    return is_table(given, [PARTICIPANT, ITEMS[0], CONDITIONS[0]])


def derivable(columns: Collection[str]) -> list[str]:
    return [name for name, each in DERIVED.items() if name not in columns and set(each.needs) <= set(columns)]


def default_roles(columns: Collection[str]) -> Roles:
    """For an export with these columns."""

    def first(*names: str) -> str | None:
        return next((name for name in names if name in columns or name in derivable(columns)), None)

    scored = [name for name in columns if name.endswith("_right") and name.removesuffix("_right") in columns]
    outcome = first(*OUTCOMES, *scored)
    covariates = (SALIENCY,) if outcome == RATING and SALIENCY in columns else ()
    return Roles(outcome, PARTICIPANT, first(*ITEMS), first(*CONDITIONS), covariates)


def with_defaults(table: AnswerTable, given: Roles) -> tuple[AnswerTable, Roles, list[str]]:
    """The table to analyse, all of its roles, and notes on what was chosen."""
    if PARTICIPANT not in table:
        return table, given, []
    defaults = default_roles(list(table.headers))
    chosen = {
        role: column
        for role in ("outcome", "participant", "item", "condition")
        if getattr(given, role) is None
        and (column := getattr(defaults, role))
        and column not in given.columns
    }
    roles = replace(given, **chosen)
    choices = [f"{column} as the {role}" for role, column in chosen.items()]
    if "outcome" in chosen:
        added = [name for name in defaults.covariates if name not in roles.columns]
        roles = replace(roles, covariates=(*added, *roles.covariates))
        choices += [f"{name} as a covariate" for name in added]
    notes = [f"Chosen from the export's columns: {listed(choices)}."] if choices else []
    if (outcome := column_key(roles.outcome or "")) in derivable(table.headers):
        table = _with_derived(table, outcome)
        notes.append(f"The outcome {outcome} is {DERIVED[outcome].meaning}.")
    if STAGE in table and STAGE not in roles.columns:
        table = _of_explained_stages(table, notes, may_drop=chosen.get("outcome") == GUESS)
    return table, roles, notes


def _with_derived(table: AnswerTable, name: str) -> AnswerTable:
    if name == "acted_right":
        acted = table.flags("acted")
        holds, is_blank = acted == table.flags("should_act"), acted.isna()
    else:
        preferred = table.labels("preferred", allow_blank=True).str.casefold()
        table.require("preferred", preferred.isin(["left", "right", ""]), "must be left or right")
        holds, is_blank = preferred == "left", preferred == ""
    cells: pd.Series = holds.astype(int).astype(str).mask(is_blank, "")
    return replace(table, frame=table.frame.assign(**{name: cells}), headers=table.headers | {name: name})


def _of_explained_stages(table: AnswerTable, notes: list[str], *, may_drop: bool) -> AnswerTable:
    """A forward simulation's first test precedes all explanations, so no condition shows in it."""
    stages = table.labels(STAGE, allow_blank=True)
    if stages.nunique() == 1:
        return table
    before = stages == BASELINE_STAGE
    if may_drop and before.any():
        notes.append(
            f"Left out: {counted(before.sum(), 'row')} of the stage “{BASELINE_STAGE}”, which comes before "
            "any explanation. To keep them, name the outcome."
        )
        return replace(table, frame=table.frame[~before])
    names = listed(f"“{name}”" for name in stages.unique())
    notes.append(f"The stages {names} are pooled, which dilutes a difference that only one of them has.")
    return table
