"""Any study's outcomes, compared between its conditions. It is the report that a new paradigm starts with."""

from collections.abc import Sequence

from explainee.comparison.analysis import ConditionComparison
from explainee.files import Source
from explainee.stats.specification import Specification


def compare_conditions(
    ratings: Source, specification: Specification, *, title: str, notes: Sequence[str] = ()
) -> ConditionComparison:
    """Each outcome's mean or share by condition, with intervals and pairwise tests.

    Args:
        ratings: A study's ratings export. Rows with an `exclusion_reason` are left out.
        specification: The outcomes and conditions, and the columns that hold them.
        title: The report's heading.
        notes: Sentences that join the report's notes.
    """
    return ConditionComparison(ratings, specification, title, notes)
