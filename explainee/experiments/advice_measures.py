"""The measures of an advice study, and how each follows from the answers."""

import numpy as np
import pandas as pd

from explainee.files import Table
from explainee.stats.specification import Outcome

ALONE = Outcome("accuracy_alone", "Accuracy alone", "binary")
MODEL = Outcome("model_accuracy", "The model's accuracy", "binary")
ACCURACY = Outcome("accuracy", "Final accuracy", "binary", "decided rightly [less|more] often")
GAIN = Outcome(
    "accuracy_gain", "Gain over deciding alone", "binary", "gained [less|more] from the advice", minus=ALONE
)
FOLLOWED_WRONG = Outcome(
    "followed_wrong_advice", "Followed wrong advice", "binary", "followed wrong advice [less|more] often"
)
REJECTED_RIGHT = Outcome(
    "rejected_right_advice", "Rejected right advice", "binary", "rejected right advice [less|more] often"
)
SWITCHED = Outcome("switched", "Changed their answer", "binary", "changed their answer [less|more] often")
SWITCHED_TO_MODEL = Outcome(
    "switched_to_model",
    "Switched to the model where it disagreed",
    "binary",
    "switched to a model that disagreed [less|more] often",
)
OF_ADVICE = (GAIN, FOLLOWED_WRONG, REJECTED_RIGHT, SWITCHED, SWITCHED_TO_MODEL)
"""The measures that mean nothing where no advice was shown."""


def advice_columns(table: Table, advised: pd.Series, condition: pd.Series) -> dict[str, pd.Series]:
    """For each measure, 1 or 0 where an answer counts towards it, else NaN. advice.R does the same."""
    first, final, truth, prediction = (
        _classes(table, name)[advised.index]
        for name in ("first_answer", "final_answer", "truth", "prediction")
    )
    final_right = _equal(final, truth)
    model_right = _equal(prediction, truth)
    followed = _equal(final, prediction).where(advised)
    # A condition with advice may have a stage without, whose answers are given alone.
    counts_as_final = advised | ~advised.groupby(condition).transform("any")
    accuracy = final_right.where(counts_as_final)
    return {
        ALONE.column: _equal(first, truth).fillna(final_right.mask(advised)),
        MODEL.column: model_right.where(accuracy.notna()),
        ACCURACY.column: accuracy,
        GAIN.column: accuracy.where(advised),
        FOLLOWED_WRONG.column: followed.where(model_right == 0),
        REJECTED_RIGHT.column: 1 - followed.where(model_right == 1),
        SWITCHED.column: 1 - _equal(first, final).where(advised),
        SWITCHED_TO_MODEL.column: followed.where(_equal(first, prediction) == 0),
    }


def require_classes(table: Table) -> None:
    """Answers that were exported under codes of their own would all be counted as wrong."""
    truth = table.labels("truth")
    for name in ("first_answer", "final_answer"):
        if name in table and f"{name}_right" in table:
            marked = table.flags(f"{name}_right")
            agrees = marked.isna() | (marked == _equal(_classes(table, name), truth))
            table.require(
                name, agrees, f"does not fit {name}_right. It must be spelt as the classes in truth"
            )


def _classes(table: Table, column: str) -> pd.Series:
    return table.labels(column, allow_blank=True) if column in table else pd.Series("", table.frame.index)


def _equal(one: pd.Series, other: pd.Series) -> pd.Series:
    return (one == other).astype(float).mask((one == "") | (other == ""), np.nan)
