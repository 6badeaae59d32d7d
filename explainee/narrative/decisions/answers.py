"""A decision study's ratings export."""

from dataclasses import dataclass
from os import PathLike

import pandas as pd

from explainee.errors import InputError
from explainee.files import Source, read_table

NUMBERS = ("acted", "should_act", "advised_to_act", "return_if_acted", "helped", "satisfaction")
LABELS = ("worker_id", "item_id", "condition")


@dataclass(frozen=True)
class Answers:
    usable: pd.DataFrame
    left_out: dict[str, int]
    """How many participants were left out for each reason."""


def read_answers(path: str | PathLike[str] | Source) -> Answers:
    table = read_table(path, required=[*LABELS, *NUMBERS, "exclusion_reason"])
    answers = pd.DataFrame(
        {name: table.text(name) for name in LABELS} | {name: table.numbers(name) for name in NUMBERS}
    )
    reasons = table.text("exclusion_reason", allow_blank=True)
    if (reasons != "").all():
        raise InputError("Every participant so far is unfinished or excluded.")
    left_out = answers["worker_id"].groupby(reasons).nunique().drop("", errors="ignore")
    return Answers(answers[reasons == ""], left_out.to_dict())
