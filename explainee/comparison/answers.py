"""Reading the answers that a specification names from a ratings export."""

from collections.abc import Mapping

import pandas as pd

from explainee.errors import InputError
from explainee.files import Table, column_key
from explainee.stats.specification import EXCLUSION, Family, Specification


def read_answers(table: Table, specification: Specification, families: Mapping[str, Family]) -> pd.DataFrame:
    """The participant, item, condition and exclusion of every row, and the columns of `families`."""
    condition = specification.condition.column
    answers = pd.DataFrame(
        {name: table.text(column_key(name)) for name in (*specification.groups, condition)}
    )
    known = answers[condition].isin(list(specification.conditions))
    table.require(column_key(condition), known, f"must be one of {', '.join(specification.conditions)}")
    for name, family in families.items():
        key = column_key(name)
        answers[name] = table.flags(key) if family == "binary" else table.numbers(key, allow_blank=True)
    answers[EXCLUSION] = table.text(EXCLUSION, allow_blank=True) if EXCLUSION in table else ""
    if (answers[EXCLUSION] != "").all():
        raise InputError("Every participant so far is unfinished or excluded.")
    return answers
