"""Reading an items file: JSON Lines, one JSON array, CSV or .xlsx."""

from collections.abc import Mapping
from dataclasses import dataclass

from pydantic import ValidationError

from explainee.files import Source, Table
from explainee.files.documents import first_problem
from explainee.files.understood import ROWS_SHOWN
from explainee.items import agreement
from explainee.items.case import MAX_ITEMS, Case
from explainee.items.entries import Entry
from explainee.items.from_json import is_json, json_entries
from explainee.items.from_table import table_entries
from explainee.items.options import settle_options
from explainee.items.pieces import merge_pieces
from explainee.items.roles import ROLES, USUAL_HEADERS, chosen_roles, guess_roles
from explainee.items.tables import open_table
from explainee.items.values import quoted, tidy
from explainee.wording import listed

__all__ = ["MAX_FILE_BYTES", "ROLES", "CaseFile", "TableHead", "describe_table", "read_cases"]

MAX_FILE_BYTES = 50_000_000


@dataclass(frozen=True)
class CaseFile:
    cases: list[Case]
    notes: list[str]
    """Sentences on what was understood or left out."""


@dataclass(frozen=True)
class TableHead:
    """What a page needs to ask which column is what."""

    headers: list[str]
    rows: list[list[str]]
    """The first few, with a text for each header."""
    row_count: int
    roles: dict[str, str]
    """The guess: a key of `ROLES` for each header."""


def read_cases(
    source: Source,
    roles: Mapping[str, str] | None = None,
    *,
    quantities: bool = False,
    leave_out: bool = False,
) -> CaseFile:
    """Read and check every case, or raise `InputError`.

    source: The file.
    roles: For a table, a key of `ROLES` for each header that is used. Without it, the roles are guessed.
    quantities: Whether truths and predictions are numbers, and not classes.
    leave_out: Whether to skip the items whose options cannot be offered. Otherwise the file is refused.
    """
    source = Source.open(source, MAX_FILE_BYTES)
    entries, notes = json_entries(source) if is_json(source) else _read_table(source, roles, quantities)
    if not entries:
        raise source.error("there are no items.")
    notes = [*source.understood.notes, *notes, *merge_pieces(entries)]
    placed = [(entry, _case(entry)) for entry in entries]
    agreement.require_agreement(placed)
    if quantities:
        agreement.require_numbers(placed)
    placed, on_options = settle_options(placed, leave_out=leave_out)
    cases = [case for _, case in placed]
    with_classes = [case for case in cases if not (case.options or quantities)]
    notes += on_options + agreement.unify_classes(with_classes)
    notes += agreement.notes_on_classes(with_classes)
    notes += agreement.notes_on_pictures(placed)
    notes += agreement.notes_on_covariates(placed)
    notes += agreement.notes_on_gaps(placed)
    return CaseFile(cases, notes)


def describe_table(source: Source, *, quantities: bool = False) -> TableHead | None:
    """None for JSON, which says itself what is what."""
    source = Source.open(source, MAX_FILE_BYTES)
    if is_json(source):
        return None
    table = open_table(source, USUAL_HEADERS, MAX_ITEMS, "item")
    first_rows = table.frame.head(ROWS_SHOWN).itertuples(index=False)
    return TableHead(
        headers=list(table.headers.values()),
        rows=[[tidy(cell) for cell in row] for row in first_rows],
        row_count=len(table),
        roles={
            table.headers[column]: role for column, role in guess_roles(table, quantities=quantities).items()
        },
    )


def _read_table(
    source: Source, by_header: Mapping[str, str] | None, quantities: bool
) -> tuple[list[Entry], list[str]]:
    table = open_table(source, USUAL_HEADERS, MAX_ITEMS, "item")
    roles = guess_roles(table, quantities=quantities) if by_header is None else chosen_roles(table, by_header)
    entries, notes = table_entries(table, roles, quantities=quantities)
    if by_header is None:
        notes.insert(0, _guess_described(table, roles))
    return entries, notes


def _guess_described(table: Table, roles: Mapping[str, str]) -> str:
    readings = [
        f"{quoted(table.headers[column])} as {role}" for column, role in roles.items() if role != "unused"
    ]
    return f"The columns are read by their headers: {listed(readings)}."


def _case(entry: Entry) -> Case:
    try:
        return Case.model_validate(entry.values)
    except ValidationError as error:
        raise entry.error(first_problem(error)) from error
