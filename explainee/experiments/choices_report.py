"""A preference study's pairs and ranking in words, tables and a chart."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import pandas as pd
from matplotlib.figure import Figure

from explainee.comparison.findings import MAX_PAIRS_TOLD
from explainee.comparison.grids import SEE_PLAN, few_named, shown, shown_interval
from explainee.display.style import series_colours
from explainee.report.canvas import MUTED, WIDTH, Chart, label
from explainee.report.content import Grid, Point, Row, Section, Text
from explainee.stats.significance import ALPHA
from explainee.stats.specification import Outcome
from explainee.wording import counted, listed, number, p_text

WIN_SHARE = Outcome("win_share", "Share of wins against all others", "binary")
RANKING_KEY = (
    "A strength is the log-odds of being chosen over an average condition: a lead of 1 means being chosen "
    "73% of the time. A rank is no test; the pairs show which differences are clear."
)

Labels = Mapping[str, str]


class Win(NamedTuple):
    winner: str
    loser: str
    share: float
    choices: int


def clear_wins(pairs: pd.DataFrame) -> list[Win]:
    """The clearest first."""
    clear = pairs[pairs["p_holm"] < ALPHA].sort_values("p_value", kind="stable")
    return [
        Win(pair.a, pair.b, pair.a_share, pair.n)
        if pair.a_share > 0.5
        else Win(pair.b, pair.a, 1 - pair.a_share, pair.n)
        for pair in clear.itertuples()
    ]


def headline(labels: Labels, pairs: pd.DataFrame, ranking: pd.DataFrame) -> Text:
    """The best-ranked condition that clearly beat another."""
    wins = clear_wins(pairs)
    winners = [key for key in ranking["condition"] if any(win.winner == key for win in wins)]
    if pairs["p_holm"].isna().all():
        return Text("There are too few answers to tell which explanation people prefer.", "headline")
    if not winners:
        return Text("No clear preference. That does not show that there is none.", "headline")
    beaten = [labels[win.loser] for win in wins if win.winner == winners[0]]
    others = "every other explanation" if len(beaten) == len(labels) - 1 > 1 else few_named(beaten)
    return Text(f"People preferred “{labels[winners[0]]}” to {others}.", "headline")


def findings(labels: Labels, pairs: pd.DataFrame, ranking: pd.DataFrame) -> list[Point]:
    ranks = [f"{each.rank}. “{labels[each.condition]}”" for each in ranking.itertuples()]
    points = [Point(f"{', '.join(ranks)}.", "Ranking in this sample:")]
    wins = clear_wins(pairs)
    for win in wins[:MAX_PAIRS_TOLD]:
        detail = f"chosen in {win.share:.1%} of {counted(win.choices, 'choice')}, a clear preference."
        points.append(Point(detail, f"“{labels[win.winner]}” over “{labels[win.loser]}”:"))
    if len(wins) > MAX_PAIRS_TOLD:
        points.append(Point(f"The table has {counted(len(wins) - MAX_PAIRS_TOLD, 'more clear preference')}."))
    undecided = {
        "No clear preference:": pairs[pairs["p_holm"] >= ALPHA],
        "Too few answers for a test:": pairs[pairs["p_holm"].isna()],
    }
    return points + [Point(_pairs_named(labels, rows), lead) for lead, rows in undecided.items() if len(rows)]


def section(labels: Labels, pairs: pd.DataFrame, ranking: pd.DataFrame) -> Section:
    ranks = [
        Row([str(each.rank), labels[each.condition], _signed(each.strength), _interval(each), f"{each.n:,}"])
        for each in ranking.itertuples()
    ]
    rank_header = ["Rank", "Condition", "Strength", "95% interval", "Choices"]
    pair_rows = [_pair_row(labels, pair) for pair in pairs.itertuples()]
    pair_header = ["A", "B", "Choices", "A was chosen", "95% interval", "p", "Holm's p"]
    blocks = (
        _ranking_chart(labels, ranking),
        Grid("ranking", "Bradley–Terry ranking", rank_header, "llrrr", ranks),
        Text(RANKING_KEY, "aside"),
        Grid("pairs", "Each pair, tested against an even split", pair_header, "llrrrrr", pair_rows, "wide"),
    )
    return Section("preferences", "Ranking and pairs", blocks, "Ranking")


def _pairs_named(labels: Labels, pairs: pd.DataFrame) -> str:
    if len(pairs) > MAX_PAIRS_TOLD:
        return f"{counted(len(pairs), 'pair')}."
    return listed(f"“{labels[pair.a]}” against “{labels[pair.b]}”" for pair in pairs.itertuples()) + "."


def _pair_row(labels: Labels, pair: Any) -> Row:
    cells = [
        labels[pair.a],
        labels[pair.b],
        f"{pair.n:,}",
        shown(pair.a_share, WIN_SHARE),
        shown_interval(pair, WIN_SHARE),
        p_text(pair.p_value, 3),
        SEE_PLAN if pair.planned else p_text(pair.p_holm, 3),
    ]
    return Row(cells, strong=pair.p_holm < ALPHA and not pair.planned)


def _signed(value: float) -> str:
    return number(value, signed=True)


def _interval(row: Any) -> str:
    return "–" if math.isnan(row.low) else f"{_signed(row.low)} to {_signed(row.high)}"


def _ranking_chart(labels: Labels, ranking: pd.DataFrame) -> Chart:
    palette = series_colours(list(labels))
    colours = [palette[key] for key in ranking["condition"]]
    places = range(len(ranking))
    figure = Figure(figsize=(WIDTH, 0.9 + 0.25 * len(ranking)), layout="constrained")
    axes = figure.add_subplot(xlabel="Strength (log-odds)", ylim=(len(ranking) - 0.5, -0.5))
    axes.axvline(0, color=MUTED, linewidth=0.8)
    axes.hlines(places, ranking["low"], ranking["high"], colors=colours)
    axes.scatter(ranking["strength"], places, color=colours, zorder=3)
    axes.set_yticks(places, [label(labels[key]) for key in ranking["condition"]])
    axes.locator_params(axis="x", nbins=5)
    return Chart("strengths", "Bradley–Terry strengths, with 95% intervals", figure)
