"""From a table and its roles to the rows and the specification of a model."""

from dataclasses import dataclass, replace

import pandas as pd

from explainee.files import column_key
from explainee.files.cells import to_numbers
from explainee.outcomes import exports, scales
from explainee.outcomes.families import Reading, read_outcome
from explainee.outcomes.roles import Roles
from explainee.outcomes.tables import AnswerTable, TableInput, open_table, unused_notes
from explainee.report.canvas import label
from explainee.stats.models import MAX_FIXED_LEVELS
from explainee.stats.specification import EXCLUSION, Covariate, Outcome, Specification, Variable
from explainee.wording import counted, listed

MAX_CONDITIONS = 30
# With this share of numbers in a covariate, its other cells are slips and not categories.
NUMERIC_SHARE = 0.9
AXIS_LENGTH = 45


@dataclass(frozen=True, eq=False)
class Answers:
    name: str
    sha256: str
    simulated: bool
    n_total: int
    rows: pd.DataFrame
    """Those that count, under the file's headers. The index is the row in the file."""
    specification: Specification
    outcome: Reading
    notes: tuple[str, ...]


def read_answers(given: TableInput, roles: Roles) -> Answers:
    whole = _open(given, roles)
    table, roles, notes = exports.with_defaults(whole, roles)
    roles.require_complete(table)
    table = _without_excluded(table, column_key(roles.participant or ""), notes)

    outcome_key, condition_key = column_key(roles.outcome or ""), column_key(roles.condition or "")
    outcome = read_outcome(table, outcome_key, roles.family)
    source = "as asked" if roles.family else "judging by its values"
    notes.append(f"“{table.headers[outcome_key]}” is {outcome.family}, {source}: {outcome.meaning}.")
    rows = _complete(table, _columns(table, roles, outcome), notes)

    def header(name: str | None) -> str:
        return table.headers[column_key(name)] if name else ""

    covariates = [_covariate(rows[header(name)]) for name in roles.covariates]
    conditions = _in_order(table, condition_key, rows[header(condition_key)]) if condition_key else []
    specification = Specification(
        outcomes=(
            Outcome(header(outcome_key), f"“{header(outcome_key)}”", outcome.family, scale=outcome.scale),
        ),
        conditions={key: key for key in conditions},
        participant=Variable(header(roles.participant), "participant"),
        item=Variable(header(roles.item), "item"),
        condition=Variable(header(roles.condition), "condition"),
        covariates=tuple(covariates),
        baseline=conditions[0] if conditions else None,
    )
    notes += _covariate_notes(covariates, rows)
    # Without items, one person's equal answers are to be expected.
    notes += _copy_notes(table, rows) if roles.item else []
    notes += unused_notes(_unused(whole, roles))
    return Answers(
        name=whole.source.name,
        sha256=whole.source.sha256,
        simulated=whole.is_simulated(),
        n_total=len(whole),
        rows=rows,
        specification=specification,
        outcome=outcome,
        notes=tuple(notes),
    )


def _open(given: TableInput, roles: Roles) -> AnswerTable:
    """The columns that are sought also tell the header from the titles above it."""
    sought = [key for key in roles.columns if key not in exports.DERIVED]
    table = open_table(given, sought)
    makeable = exports.derivable(table.headers) if exports.PARTICIPANT in table else []
    at_hand = {*table.headers, *({column_key(roles.outcome or "")} & set(makeable))}
    return table if at_hand >= set(roles.columns) else open_table(given, roles.columns)


def _columns(table: AnswerTable, roles: Roles, outcome: Reading) -> pd.DataFrame:
    """NaN stands where a value is missing."""
    columns = {roles.outcome: outcome.values}
    for name in filter(None, (roles.participant, roles.item)):
        columns[name] = table.levels(column_key(name))
        is_named = columns[name].notna() | outcome.values.isna()
        table.require(column_key(name), is_named, "must not be empty or NA")
    if roles.condition:
        columns[roles.condition] = _levels(table, column_key(roles.condition), MAX_CONDITIONS, "conditions")
    for name in roles.covariates:
        columns[name] = _covariate_values(table, column_key(name))
    return pd.DataFrame({table.headers[column_key(name or "")]: values for name, values in columns.items()})


def _without_excluded(table: AnswerTable, participant: str, notes: list[str]) -> AnswerTable:
    reasons = table.exclusion_reasons()
    excluded = reasons != ""
    if excluded.all():
        raise table.source.error(f"every row has an {EXCLUSION}, so there is nothing to analyse.")
    people = table.frame[participant][excluded].groupby(reasons[excluded])
    if counts := [
        f"{counted(len(rows), 'row')} of {counted(rows.nunique(), 'participant')} ({reason})"
        for reason, rows in people
    ]:
        notes.append(f"Left out for their {EXCLUSION}: {'; '.join(counts)}.")
    return replace(table, frame=table.frame[~excluded])


def _levels(table: AnswerTable, key: str, limit: int, noun: str) -> pd.Series:
    labels = table.levels(key)
    if labels.nunique() > limit:
        raise table.source.error(
            f"{table.headers[key]} has {labels.nunique():,} different values. The limit is {limit} {noun}."
        )
    return labels


def _covariate_values(table: AnswerTable, key: str) -> pd.Series:
    if key not in table.categories:
        bare = scales.without_captions(table, key)
        if scales.share_of_numbers(bare, key) >= NUMERIC_SHARE:
            return bare.numbers(key, allow_blank=True)
    return _levels(table, key, MAX_FIXED_LEVELS, "categories")


def _covariate(values: pd.Series) -> Covariate:
    header = str(values.name)
    return Covariate(
        header, f"“{header}”", axis=label(header, AXIS_LENGTH), categorical=values.dtype != float
    )


def _complete(table: AnswerTable, rows: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """Each row that lacks a value is counted once, under the first column that it lacks."""
    for name in rows:
        lacking = rows[name].isna()
        if lacking.all():
            raise table.source.error(f"{name} is empty in every row that is left to analyse.")
        if lacking.any():
            notes.append(
                f"Left out: {counted(lacking.sum(), 'row')} without a value for “{name}”, "
                f"the first in row {lacking.idxmax()}."
            )
        rows = rows[~lacking]
    return rows


def _covariate_notes(covariates: list[Covariate], rows: pd.DataFrame) -> list[str]:
    kinds = []
    for each in covariates:
        kind = counted(rows[each.column].nunique(), "category") if each.categorical else "numbers"
        kinds.append(f"{each.label} as {kind}")
    return [f"Covariates were read like this: {listed(kinds)}."] if kinds else []


def _copy_notes(table: AnswerTable, rows: pd.DataFrame) -> list[str]:
    copies = table.frame.loc[rows.index].duplicated()
    if not copies.any():
        return []
    return [
        f"{counted(copies.sum(), 'row')} cannot be told from an earlier one, the first in row "
        f"{copies.idxmax()}. They were kept. If they are copies, remove them."
    ]


def _unused(table: AnswerTable, roles: Roles) -> list[str]:
    used = {*roles.columns, EXCLUSION, "simulated"}
    if (outcome := column_key(roles.outcome or "")) not in table:
        used.update(exports.DERIVED[outcome].needs)
    return [header for key, header in table.headers.items() if key not in used]


def _in_order(table: AnswerTable, key: str, conditions: pd.Series) -> list[str]:
    """A DataFrame's own order. Otherwise by number or alphabet, after a condition without explanation."""
    shown = conditions.drop_duplicates()
    if key in table.categories:
        return [each for each in dict.fromkeys(table.categories[key].labels) if each in set(shown)]
    numbers = dict(zip(shown, to_numbers(shown, ".").fillna(float("inf")), strict=True))
    return sorted(
        shown, key=lambda each: (each not in exports.UNEXPLAINED, numbers[each], each.casefold(), each)
    )
