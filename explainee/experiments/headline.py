"""A report's first sentence: what its main measure says, after Holm's adjustment."""

from dataclasses import dataclass

import pandas as pd

from explainee.comparison.grids import few_named
from explainee.report.content import Text
from explainee.stats.significance import ALPHA
from explainee.stats.specification import Specification
from explainee.wording import counted, either

UNTESTED = "There are too few answers, or too little variation among them, to compare the conditions."


@dataclass(frozen=True)
class MainMeasure:
    column: str
    claim: str
    """What a lower and a higher value mean: "People decided rightly [less|more] often"."""
    topic: str
    """Completes "No clear difference in": "how often people decided rightly"."""


def headline(specification: Specification, comparisons: pd.DataFrame, main: MainMeasure) -> Text:
    """The conditions that clearly differ from the baseline; failing that, the clearest pair."""
    if len(specification.conditions) == 1:
        return Text("Only one condition has answers, so there is nothing to compare it with.", "headline")
    tests = comparisons[comparisons["measure"] == main.column]
    if tests["p_holm"].isna().all():
        return Text(UNTESTED, "headline")
    clear = tests[tests["p_holm"] < ALPHA]
    if clear.empty:
        text = f"No clear difference in {main.topic}. That does not show that there is none."
    else:
        text = _against_baseline(specification, clear, main) or _clearest_pair(specification, clear, main)
    if untested := tests["p_holm"].isna().sum():
        text += f" {counted(untested, 'pair')} of conditions could not be tested."
    return Text(text, "headline")


def _against_baseline(specification: Specification, clear: pd.DataFrame, main: MainMeasure) -> str:
    labels, baseline = specification.conditions, specification.baseline
    leads = {test.second: test.difference for test in clear.itertuples() if test.first == baseline}
    leads |= {test.first: -test.difference for test in clear.itertuples() if test.second == baseline}
    sentences = []
    for is_higher in (True, False):
        if others := [labels[key] for key, lead in leads.items() if (lead > 0) == is_higher]:
            claim = either(main.claim, second=is_higher)
            sentences.append(f"{claim} with {few_named(others)} than with “{labels[str(baseline)]}”.")
    return " ".join(sentences)


def _clearest_pair(specification: Specification, clear: pd.DataFrame, main: MainMeasure) -> str:
    labels = specification.conditions
    test = clear.sort_values("p_value").iloc[0]
    lower, higher = test["first"], test["second"]
    if test["difference"] < 0:
        lower, higher = higher, lower
    text = f"{either(main.claim, second=True)} with “{labels[higher]}” than with “{labels[lower]}”."
    if specification.baseline is not None and specification.baseline in labels:
        return f"{text} No condition differed clearly from “{labels[specification.baseline]}”."
    return text if len(clear) == 1 else f"{text} That is the clearest of {len(clear)} clear differences."
