"""Which column plays which part in an analysis: as the researcher names them, or as an export has them."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd
from pydantic import ValidationError

from explainee.analysis.catalogue import MEASURE_SETS
from explainee.analysis.design import DESIGN_COLUMN, AnalysisDesign
from explainee.analysis.tables import AnswerTable, TableInput, open_table
from explainee.errors import InputError
from explainee.files import cells, column_key
from explainee.stats.specification import Family

PARTICIPANT, STAGE = "worker_id", "stage"
ITEMS = ("item_id", "sentence_id")
CONDITIONS = ("condition", "visualization_condition")
MODEL_RIGHT = "model_right"
"""Can be named like a column wherever the true class and the prediction are known."""
_NAMES_A_PERSON = re.compile(
    r"particip|subj|worker|user|person|respon(dent|se_?id)|proband|rater|\bp?id\b|who"
)
_FEWEST_PEOPLE = 5


@dataclass(frozen=True)
class Roles:
    """None leaves the choice to an export's columns. An empty name means that there is no such column."""

    outcome: str | None = None
    participant: str | None = None
    item: str | None = None
    condition: tuple[str, ...] | None = None
    """One column, or two that are crossed."""
    covariates: tuple[str, ...] = ()
    family: Family | None = None
    truth: str | None = None
    prediction: str | None = None
    first_answer: str | None = None
    time: str | None = None
    split: str | None = None
    interaction: tuple[str, ...] = ()
    missing: tuple[str, ...] | None = None
    """The codes for "no answer". Once they are given, no other value is suspected of being one."""

    def __post_init__(self) -> None:
        if len(self.condition or ()) > 2:
            raise InputError("Name at most two columns as the condition. Further ones can be covariates.")
        if self.interaction and (
            len(self.interaction) != 2 or len(set(map(column_key, self.interaction))) != 2
        ):
            raise InputError("An interaction takes two different columns.")
        if self.split and column_key(self.split) in map(
            column_key, (*(self.condition or ()), self.outcome or "")
        ):
            raise InputError("The column to split by must be another than the outcome and the condition.")

    @property
    def advice(self) -> dict[str, str]:
        """The columns that are named for the advice measures, by what their formulas call them."""
        named = {name: getattr(self, name) for name in ("truth", "prediction", "first_answer")}
        return {name: column for name, column in named.items() if column}

    @property
    def parts(self) -> list[str]:
        """The keys of the columns that play one part each."""
        named = [self.outcome, self.participant, self.item, *(self.condition or ()), *self.covariates]
        return [column_key(name) for name in [*named, *self.advice.values(), self.time] if name]

    @property
    def columns(self) -> list[str]:
        """The keys of all columns that are named."""
        return list(
            dict.fromkeys([*self.parts, *map(column_key, filter(None, [self.split, *self.interaction]))])
        )

    @property
    def repeated(self) -> str | None:
        """A column that is given two parts."""
        return next((key for key, count in Counter(self.parts).items() if count > 1), None)

    def without_defaults(self, columns: Collection[str]) -> "Roles":
        """Return the roles in which these differ from what an export with such columns would supply."""
        usual = export_roles(columns)
        named = {"participant": self.participant, "item": self.item}
        same = [role for role, name in named.items() if name and column_key(name) == getattr(usual, role)]
        if self.condition and tuple(map(column_key, self.condition)) == usual.condition:
            same.append("condition")
        unnamed: dict[str, Any] = dict.fromkeys(same)
        return replace(self, **unnamed)


def export_roles(columns: Collection[str]) -> Roles:
    """Return the participant, item and condition of a table that names its columns as our exports do."""
    if PARTICIPANT not in columns:
        return Roles()
    item, condition = (
        next((name for name in names if name in columns), None) for names in (ITEMS, CONDITIONS)
    )
    if "preferred" in columns and "left" in columns:
        condition = condition or "left"
    return Roles(participant=PARTICIPANT, item=item, condition=(condition,) if condition else None)


def open_for(given: TableInput, roles: Roles) -> AnswerTable:
    """Open a table that has the named columns. They also tell its header from the titles above it."""
    try:
        return open_table(given, roles.columns or [PARTICIPANT])
    except InputError:
        if not roles.columns:
            return open_table(given, [])
        # These may be no columns, but a measure of the study or a field of JSON cells.
        outcome = column_key(roles.outcome or "")
        derived = [key for key in roles.columns if key in (outcome, MODEL_RIGHT) or "." in key]
        table = open_table(given, [key for key in roles.columns if key not in derived])
        design = design_of(table)
        measures = [column_key(each.key) for each in (*design.measures, *design.measure_set.on_request)]
        known = {*table.headers, MODEL_RIGHT, *(measures if design.task and not roles.advice else ())}
        fields = [key for key in table.headers if table.peek(key).str.startswith('{"').any()]
        if all(key in known or key.rpartition(".")[0] in fields for key in derived):
            return table
        raise


def design_of(table: AnswerTable) -> AnalysisDesign:
    """Return the design that an export carries, or else the little that its columns tell."""
    carried = set(table.peek(DESIGN_COLUMN)) - {"", "NA"} if DESIGN_COLUMN in table else set()
    if len(carried) > 1:
        raise table.source.error(
            f"{DESIGN_COLUMN} holds the designs of several studies. Analyse each by itself, or remove that "
            "column to pool them."
        )
    try:
        if carried:
            return AnalysisDesign.model_validate_json(carried.pop())
    except ValidationError as error:
        raise table.source.error(
            f"{DESIGN_COLUMN} was changed, or comes from a later version. Download the file again, or remove "
            "that column."
        ) from error
    known = [
        task
        for task, each in MEASURE_SETS.items()
        if each.recognised_by and all(name in table for name in (PARTICIPANT, *each.recognised_by))
    ]
    is_before = STAGE in table and (table.peek(STAGE) == "before").any() and table.peek(STAGE).nunique() > 1
    return AnalysisDesign(task=known[0] if known else "", stage_before="before" if is_before else None)


def completed(roles: Roles, table: AnswerTable, notes: list[str]) -> Roles:
    """Return the roles with an export's columns filled in. Refuse them if they cannot be followed."""
    usual, chosen = export_roles(table.headers), {}
    for role in ("participant", "item", "condition"):
        default = getattr(usual, role)
        name = default[0] if isinstance(default, tuple) else default
        if getattr(roles, role) is None and name and name not in roles.parts:
            chosen[role] = default
    roles = replace(roles, **chosen)
    if roles.repeated:
        name = table.headers.get(roles.repeated, roles.repeated)
        raise table.source.error(f"{name} is named twice. Use each column for one purpose only.")
    if roles.participant is None and (suspect := _may_tell_people_apart(table, roles)):
        raise table.source.error(
            "name the column that says who gave each answer (--participant), or else one person's answers "
            f"would count as many people's. It may be {suspect}. "
            'If each row is another person, give --participant "".'
        )
    if not roles.participant:
        notes.append("No column is named as the participant, so each row is taken to be another person.")
    return roles


def _may_tell_people_apart(table: AnswerTable, roles: Roles) -> str | None:
    """Return the header of a column which suggests that people gave several answers, if there is one."""
    unused = {key: table.peek(key) for key in table.headers if key not in roles.columns}
    named = [key for key in unused if _NAMES_A_PERSON.search(key.replace("_id", " id"))]
    recurring = [key for key, values in unused.items() if values[values != ""].duplicated().any()]
    suspects = [key for key in named if key in recurring]
    if not named:
        suspects = [key for key in recurring if _is_like_ids(unused[key])]
    if suspects:
        return table.headers[suspects[0]]
    # People who answer about an item seldom answer about only one.
    return "one that the table lacks" if roles.item and not named else None


def _is_like_ids(values: pd.Series) -> bool:
    """Ids are words, or stand in runs, or recur about equally often. Ages and ratings do none of this."""
    counts, runs = values.value_counts(), (values != values.shift()).sum()
    if not _FEWEST_PEOPLE <= len(counts) < 0.75 * len(values):
        return False
    is_even = (counts == counts.mode()[0]).mean() > 0.5 and counts.mode()[0] > 1
    return bool(is_even or runs < 1.5 * len(counts) or cells.to_numbers(values, ".").isna().mean() > 0.5)
