"""How a report writes and draws estimates with their intervals."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from textwrap import fill
from typing import Self

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from explainee.analysis.comparisons import Comparisons
from explainee.analysis.measure import Measure
from explainee.display.style import series_colours
from explainee.report.canvas import ACCENT, MUTED, WIDTH, Chart, label, new_chart
from explainee.wording import capitalised, number

MOST_PANELS = 6


@dataclass(frozen=True)
class Numbers:
    """Writes the figures of one measure. A dash stands for one that is not known."""

    decimals: int
    is_in_points: bool = False
    is_change: bool = False

    @classmethod
    def of(cls, measure: Measure, levels: pd.DataFrame) -> Self:
        """Return as many decimals as the measure's rows in `levels` are precise enough for."""
        rows = levels[levels["measure"] == measure.key]
        if measure.is_in_points:
            return cls(1, True, measure.minus is not None)
        if measure.kind == "tracking":
            return cls(2)
        return cls.for_values(rows["estimate"], rows["margin"], is_change=measure.minus is not None)

    @classmethod
    def for_values(cls, values: Sequence[float], margins: Sequence[float] = (), **options: bool) -> Self:
        known = [each for each in margins if each > 0] or [abs(each) / 10 for each in values if abs(each) > 0]
        precision = max(known, default=0.1)
        return cls(
            2
            if (0.04 if len(margins) else 0.01) <= precision < 1
            else max(0, 1 - math.floor(math.log10(precision))),
            **options,
        )

    def bare(self, value: float, *, signed: bool = False) -> str:
        if not math.isfinite(value):
            return "–"
        return number(value * (100 if self.is_in_points else 1), self.decimals, signed=signed)

    def level(self, value: float) -> str:
        if self.is_change:
            return self.difference(value)
        return self.bare(value) + "%" * (self.is_in_points and math.isfinite(value))

    def difference(self, value: float, *, signed: bool = True) -> str:
        return self.bare(value, signed=signed) + " points" * (self.is_in_points and math.isfinite(value))

    def span(self, lower: float, upper: float, *, signed: bool = True) -> str:
        return (
            f"{self.bare(lower, signed=signed)} to {self.bare(upper, signed=signed)}"
            if lower <= upper
            else "–"
        )

    def level_span(self, lower: float, upper: float) -> str:
        return f"{self.level(lower)} to {self.level(upper)}" if lower <= upper else "–"


def interval_chart(
    name: str, caption: str, axis: str, names: Sequence[str], table: pd.DataFrame, colours: Sequence[str] = ()
) -> tuple[Chart, Axes]:
    """Return a chart with a line for each row of a table that has `estimate`, `lower` and `upper`."""
    names = [label(capitalised(each)) for each in names]
    height, left = max(1.5, 0.8 + 0.3 * len(names)), min(0.07 + 0.019 * max(map(len, names)), 0.62)
    chart, axes = new_chart(
        name, caption, label(capitalised(axis), round(62 * (1 - left))), "", height=height, left=left
    )
    _draw_intervals(axes, names, table, colours or [ACCENT])
    return chart, axes


def measure_chart(found: Comparisons, measure: Measure) -> Chart:
    """Return the chart of one measure in each condition."""
    labels = found.answers.labels
    caption = f"{capitalised(measure.label)} in each condition, with 95% confidence intervals"
    table = _rows_of(found, measure)
    colours = list(series_colours(list(labels)).values())
    chart, axes = interval_chart("conditions", caption, measure.label, list(labels.values()), table, colours)
    _mark_scale(axes, measure)
    return chart


def measures_chart(found: Comparisons, measures: Sequence[Measure]) -> Chart:
    """Return a chart with a panel for each of the first measures, and marks for their baselines."""
    labels, measures = found.answers.labels, measures[:MOST_PANELS]
    names, colours = [label(text) for text in labels.values()], list(series_colours(list(labels)).values())
    lines, panel = math.ceil(len(measures) / 2), 0.25 * len(labels) + 0.2
    baselines = [
        each for measure in measures for each in measure.baselines if each in found.answers.with_baselines
    ]
    below = 0.3 + 0.2 * math.ceil(len(baselines) / 2)
    figure = Figure(figsize=(2 * WIDTH + 0.5, height := lines * (panel + 0.7) - 0.35 + below))
    left = 0.03 + 0.009 * max(map(len, names))
    figure.subplots_adjust(left, below / height, 0.97, 1 - 0.35 / height, wspace=0.12, hspace=0.7 / panel)
    markers = dict(zip(baselines, "Dxs+^v" * len(baselines), strict=False))
    for place, measure in enumerate(measures):
        axes = figure.add_subplot(lines, 2, place + 1)
        _draw_intervals(axes, [] if place % 2 else names, _rows_of(found, measure), colours)
        for each in (each for each in measure.baselines if each in markers):
            values, name = _rows_of(found, each)["estimate"], capitalised(each.label)
            axes.plot(
                values, range(len(labels)), markers[each], color=MUTED, label=name, ms=5, fillstyle="none"
            )
        axes.set_title(fill(label(capitalised(measure.label), 80), 42))
        _mark_scale(axes, measure)
    if baselines:
        figure.legend(loc="lower center", ncols=2)
    return Chart("measures", "Measures in each condition, with 95% confidence intervals", figure, wide=True)


def _rows_of(found: Comparisons, measure: Measure) -> pd.DataFrame:
    rows = found.levels[found.levels["measure"] == measure.key]
    return rows.set_index("condition").reindex(list(found.answers.labels))


def _draw_intervals(axes: Axes, names: Sequence[str], table: pd.DataFrame, colours: Sequence[str]) -> None:
    places = np.arange(len(table))
    axes.hlines(places, table["lower"], table["upper"], colors=colours)
    axes.scatter(table["estimate"], places, s=22, color=colours, zorder=3)
    axes.set_yticks(places[: len(names)], names)
    axes.set_ylim(len(table) - 0.4, -0.6)
    axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))


def _mark_scale(axes: Axes, measure: Measure) -> None:
    if measure.is_in_points:
        unit = " pts" if measure.minus else "%"
        axes.xaxis.set_major_formatter(lambda share, _: f"{round(100 * share, 6):zg}{unit}".replace("-", "−"))
    if measure.minus:
        axes.axvline(0, color=MUTED, linewidth=0.8)
