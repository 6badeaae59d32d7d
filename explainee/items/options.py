"""An item's own options: which one its truth and prediction name, and the rows in which that fails."""

import re
from collections import defaultdict

from explainee.design.content import LETTERS
from explainee.errors import InputError
from explainee.items.agreement import Placed
from explainee.items.case import Case
from explainee.wording import capitalised, counted, folded, listed

PLACES_NAMED = 10


class UnusableOptions(InputError):
    """Some items' options cannot be offered. The file can be read without those items."""


def settle_options(placed: Placed, *, leave_out: bool) -> tuple[Placed, list[str]]:
    """Make each truth and prediction one of its item's options. Return the usable items, and notes."""
    notes = _name_options([case for _, case in placed if case.options])
    faults = {
        index: fault
        for index, (_, case) in enumerate(placed)
        if (fault := case.option_fault(case.explanations))
    }
    if not faults:
        return placed, notes
    causes = [f"in {placed[index][0].place}, {fault}" for index, fault in list(faults.items())[:PLACES_NAMED]]
    causes += [f"and {len(faults) - PLACES_NAMED:,} more"] if len(faults) > PLACES_NAMED else []
    if leave_out and len(faults) < len(placed):
        kept = [each for index, each in enumerate(placed) if index not in faults]
        return kept, [*notes, f"Left out: {counted(len(faults), 'item')}. {capitalised('; '.join(causes))}."]
    entry, _ = placed[first := next(iter(faults))]
    message = str(entry.error("; ".join([faults[first], *causes[1:]]) + "."))
    if len(faults) == len(placed):
        raise InputError(message)
    raise UnusableOptions(f"{message} Mend {'it' if len(faults) == 1 else 'these'}, or leave out such items.")


def _name_options(cases: list[Case]) -> list[str]:
    """A column of letters is read as letters throughout, even where an option is itself a letter."""
    columns = defaultdict(list)
    for case in cases:
        holders = {"the truth": (case, "truth"), "the prediction": (case, "prediction")}
        for role, (holder, name) in [
            *holders.items(),
            *(
                (f"the prediction of “{key}”", (each, "prediction"))
                for key, each in case.explanations.items()
            ),
        ]:
            if (written := getattr(holder, name)) is not None:
                columns[role].append((holder, name, written, case.option_values))
    lettered = []
    for role, cells in columns.items():
        are_options = all(written in options for *_, written, options in cells)
        are_letters = not are_options and all(re.fullmatch(_LETTER, written) for *_, written, _ in cells)
        lettered += [role] if are_letters else []
        for holder, name, written, options in cells:
            by_text = None if are_letters else _by_text(written, options)
            setattr(holder, name, by_text or _by_letter(written, options) or written)
    return [f"A letter names an option in {listed(lettered)}, where A is the first."] if lettered else []


_LETTER = r"\(?([A-Za-z])[).]?"


def _by_letter(written: str, options: list[str]) -> str | None:
    found = re.fullmatch(_LETTER, written)
    return dict(zip(LETTERS, options, strict=False)).get(found[1].upper()) if found else None


def _by_text(written: str, options: list[str]) -> str | None:
    alike = [written] if written in options else [each for each in options if folded(each) == folded(written)]
    return alike[0] if len(alike) == 1 else None
