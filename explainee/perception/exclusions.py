"""Which ratings enter the model, and an account of those that do not."""

from dataclasses import dataclass

import pandas as pd

from explainee.errors import InputError
from explainee.perception.columns import TIME, WORKER
from explainee.stats.specification import EXCLUSION
from explainee.wording import counted

MAX_WORD_LENGTH = 19
MAX_SECONDS = 60.0


@dataclass(frozen=True)
class Exclusion:
    rule: str
    subject: str
    """The participants' reason, or words that complete "we excluded 12 ..."."""
    ratings: int
    """Counted after the rules before this one, so that the counts add up."""
    participants: int = 0
    """How many people the rule removes as a whole."""


@dataclass(frozen=True)
class Selection:
    rows: pd.DataFrame
    exclusions: tuple[Exclusion, ...]


def select_rows(
    table: pd.DataFrame, *, max_word_length: int = MAX_WORD_LENGTH, max_seconds: float = MAX_SECONDS
) -> Selection:
    """Drop excluded participants, then slow ratings, then long words. A limit of 0 means none."""
    if not (max_word_length >= 0 and max_seconds >= 0):
        raise InputError("The limits on word length and time must be positive, or 0 for no limit.")
    rows, exclusions = table, []
    if EXCLUSION in table:
        reasons = table[table[EXCLUSION] != ""].groupby(WORKER)[EXCLUSION].first()
        for reason, workers in reasons.groupby(reasons):
            theirs = rows[WORKER].isin(workers.index)
            exclusions.append(
                Exclusion(f"Participant excluded: {reason}", str(reason), int(theirs.sum()), len(workers))
            )
            rows = rows[~theirs]
    if max_seconds and TIME in rows:
        slow = rows[TIME] >= max_seconds * 1000
        took = f"took {counted(max_seconds, 'second')} or more"
        exclusions.append(Exclusion(f"Rating {took}", f"that {took}", int(slow.sum())))
        rows = rows[~slow]
    if max_word_length and "word_length" in rows:
        long = rows["word_length"] > max_word_length
        longer = f"longer than {counted(max_word_length, 'character')}"
        exclusions.append(Exclusion(f"Word {longer}", f"for words {longer}", int(long.sum())))
        rows = rows[~long]
    return Selection(rows, tuple(exclusions))
