"""Whether people with advice beat both people alone and the model alone."""

from collections.abc import Collection
from typing import Any

import pandas as pd

from explainee.comparison.grids import TEST_HEADER, row_of_test, shown_difference
from explainee.experiments.advice_measures import ACCURACY, ALONE, MODEL
from explainee.report.content import Grid, Point, Section, Text
from explainee.stats.measures import TEST_COLUMNS, clusters_of, holm_family, ratio_among
from explainee.stats.ratios import Contrast
from explainee.stats.significance import ALPHA
from explainee.stats.specification import Specification
from explainee.wording import capitalised, listed

RIVALS = {"alone": "people alone", "model": "the model"}
METHOD = (
    "People with advice count as beating both people alone and the model if both differences are positive "
    "and significant, after Holm's adjustment over all such tests of the study."
)


def team_table(
    specification: Specification,
    answers: pd.DataFrame,
    unadvised: Collection[str],
    also_alone: Collection[str],
) -> pd.DataFrame:
    """Final accuracy minus that of people alone, and minus the model's, in each condition with advice.

    In the conditions `also_alone`, people are set against their own answers without advice. In the others,
    they are set against the `unadvised` conditions, if there are any.
    """
    shown = answers[specification.condition.column]
    contrasts = {}
    for key in specification.conditions:
        if key in unadvised:
            continue
        rows = (shown == key).to_numpy()
        team = ratio_among(answers, ACCURACY, rows)
        if alone_in := [key] if key in also_alone else unadvised:
            alone = ratio_among(answers, ALONE, shown.isin(alone_in).to_numpy())
            contrasts[key, "alone"] = Contrast.between(alone, team)
        contrasts[key, "model"] = Contrast.between(ratio_among(answers, MODEL, rows), team)
    tests = holm_family(clusters_of(specification, answers), contrasts)
    return pd.DataFrame(tests, columns=["condition", "against", *TEST_COLUMNS])


def team_findings(specification: Specification, team: pd.DataFrame) -> list[Point]:
    if team.empty:
        return []
    wins = team[(team["p_holm"] < ALPHA) & (team["difference"] > 0)]["condition"].value_counts()
    winners = [
        f"“{label}”" for key, label in specification.conditions.items() if wins.get(key) == len(RIVALS)
    ]
    if winners:
        verdict = f"Yes, with {listed(winners)}."
    elif "alone" not in set(team["against"]):
        verdict = "This study cannot tell, because nobody answered without advice."
    elif team["p_holm"].isna().groupby(team["condition"]).any().all():
        verdict = "There are too few answers, or too little variation among them, to tell."
    else:
        verdict = "Not clearly, in any condition."
    return [Point(verdict, "Did people with advice beat both people alone and the model?")]


def standing(team: pd.DataFrame, key: str) -> str:
    """How one condition's final accuracy compares with its rivals, as a sentence."""
    tests = team[team["condition"] == key].dropna(subset="p_holm")
    phrases = [_standing_against(test) for test in tests.itertuples()]
    return f"With advice they were {listed(phrases)}." if phrases else ""


def team_section(specification: Specification, team: pd.DataFrame) -> Section:
    labels = specification.conditions
    rows = [
        row_of_test([labels[test.condition], capitalised(RIVALS[test.against])], test, ACCURACY)
        for test in team.itertuples()
    ]
    caption = "Accuracy with advice, minus that of people alone and of the model"
    grid = Grid("team", caption, ["Condition", "Against", *TEST_HEADER], "llrrrr", rows, "wide")
    return Section(
        "teams", "People and model as a team", [grid, Text(METHOD, "aside")] if rows else [], "Team"
    )


def _standing_against(test: Any) -> str:
    relation = "not clearly different from"
    if test.p_holm < ALPHA:
        relation = "clearly better than" if test.difference > 0 else "clearly worse than"
    return f"{relation} {RIVALS[test.against]} ({shown_difference(test.difference, ACCURACY)})"
