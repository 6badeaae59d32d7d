"""What choices between two explanations add: each pair's shares, and a Bradley–Terry ranking."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import expit, stdtrit

from explainee.analysis.catalogue import HEAD_TO_HEAD
from explainee.analysis.comparisons import Comparisons
from explainee.analysis.figures import Numbers, interval_chart
from explainee.report.canvas import MUTED, Chart
from explainee.report.content import Grid, Point, Row, Section, Text
from explainee.stats.regression import Regression

MAX_STEPS, LONGEST_STEP, TOLERANCE = 200, 1.0, 1e-11
# A liking for one side that may move a pair's share by more than this gets a warning.
MAX_SIDE_SHIFT = 0.02
RANKING_KEY = (
    "A strength is the log-odds of being chosen over an average condition: a lead of 1 means being chosen "
    "73% of the time. A rank is no test; the comparisons show which differences are significant."
)


@dataclass(frozen=True, eq=False)
class Preferences:
    found: Comparisons

    @cached_property
    def choices(self) -> pd.DataFrame:
        rows = self.found.answers.rows
        return rows[(rows["on_left"] == 1) & rows["won"].notna()]

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """The rows of pairs.csv: each comparison, as the share of its choices that `a` won."""
        rows, tests = self.found.answers.rows, self.found.pairs
        tests = tests[tests["measure"] == HEAD_TO_HEAD.key]
        counts = rows[rows["won"].notna()].groupby(["condition", "rival"])
        counts = counts.agg(n=("won", "size"), a_left=("on_left", "sum"), a_wins=("won", "sum"))
        counts = counts.reindex(pd.MultiIndex.from_frame(tests[["a", "b"]]), fill_value=0).astype(int)
        shares = (1 - tests[["difference", "upper", "lower"]].clip(-1, 1).to_numpy()) / 2
        counts[["a_share", "lower", "upper"]] = shares
        counts[["p_value", "p_holm"]] = tests[["p_value", "p_holm"]].to_numpy()
        return counts.reset_index()

    @cached_property
    def ranking(self) -> pd.DataFrame:
        """The rows of ranking.csv, the strongest first. Equal ones share a rank."""
        choices, keys = self.choices, np.array(list(self.found.answers.labels), dtype=object)
        on_left, on_right = (choices[side].to_numpy()[:, None] == keys for side in ("condition", "rival"))
        sides, won = 1.0 * on_left - on_right, choices["won"].to_numpy()
        strengths, information = _bradley_terry(sides, won)
        centring, expected = np.eye(len(keys)) - 1 / len(keys), expit(sides @ strengths)
        # The errors are those of the fit's last step of weighted least squares.
        roots = np.sqrt(expected * (1 - expected))
        people = pd.factorize(choices["participant"])[0]
        items = pd.factorize(choices["item"])[0] if "item" in choices else None
        # One that always wins has almost no residuals, and so a clustered error that is far too small.
        least = np.sqrt(np.diag(centring @ np.linalg.solve(information, centring)))
        found = Regression(sides * roots[:, None], (won - expected) / roots, people, items).estimate(
            centring, if_constant=least
        )
        strength, margin = centring @ strengths, stdtrit(found.df, 0.975) * np.maximum(found.errors, least)
        table = pd.DataFrame(
            {"condition": keys, "strength": strength, "lower": strength - margin, "upper": strength + margin}
        )
        table.insert(0, "rank", table["strength"].round(9).rank(method="min", ascending=False).astype(int))
        return table.assign(n=(sides != 0).sum(axis=0)).sort_values("rank", kind="stable", ignore_index=True)

    def point(self) -> Point:
        ranks = (
            f"{each.rank}. {self.found.answers.label(each.condition)}" for each in self.ranking.itertuples()
        )
        return Point(f"{', '.join(ranks)}.", "Ranking in this sample:")

    def notes(self) -> list[str]:
        left_share, pairs = self.choices["won"].mean(), self.pairs
        notes = [f"The explanation on the left was chosen in {left_share:.1%} of choices."]
        if ((2 * pairs["a_left"] / pairs["n"] - 1) * (left_share - 0.5)).abs().max() > MAX_SIDE_SHIFT:
            notes.append(
                "In some pairs one condition stood on the left more often, so a liking for a side could pass "
                "for a preference. pairs.csv has the counts."
            )
        if (pairs["n"] == 0).any():
            notes.append("Some conditions never met, so the ranking can only guess at their order.")
        return [*notes, "A further question, and the time, count for the condition on the left."]

    def chart(self) -> Chart:
        names = [self.found.answers.labels[key] for key in self.ranking["condition"]]
        caption = "Bradley–Terry strengths, with 95% confidence intervals"
        table = self.ranking.rename(columns={"strength": "estimate"})
        chart, axes = interval_chart("strengths", caption, "Strength (log-odds)", names, table)
        axes.axvline(0, color=MUTED, linewidth=0.8)
        return chart

    def section(self) -> Section:
        labels, numbers = self.found.answers.labels, Numbers(2)
        rows = [
            Row(
                [
                    str(each.rank),
                    labels[each.condition],
                    numbers.difference(each.strength),
                    numbers.span(each.lower, each.upper),
                    f"{each.n:,}",
                ]
            )
            for each in self.ranking.itertuples()
        ]
        grid = Grid(
            "ranking",
            "Bradley–Terry ranking",
            ["Rank", "Condition", "Strength", "95% CI", "Choices"],
            "llrrr",
            rows,
        )
        return Section("preferences", "Ranking", [grid, Text(RANKING_KEY, "aside")])


def _bradley_terry(sides: np.ndarray, left_won: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the strengths and their information matrix, by Newton's method.

    `sides` has a row for each choice and a column for each competitor: 1 on the left, -1 on the right.
    """
    count = sides.shape[1]
    # Each competitor also draws once with an imaginary one of strength 0, which keeps all strengths finite.
    design = np.vstack([sides, np.eye(count)])
    wins = np.concatenate([left_won, np.full(count, 0.5)])
    strengths = np.zeros(count)
    for _ in range(MAX_STEPS):
        expected = expit(design @ strengths)
        information = (design.T * expected * (1 - expected)) @ design
        step = np.linalg.solve(information, design.T @ (wins - expected))
        length = np.abs(step).max()
        if length < TOLERANCE:
            break
        strengths += step * min(1, LONGEST_STEP / length)
    return strengths, information
