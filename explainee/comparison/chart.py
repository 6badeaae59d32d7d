"""The measures with their intervals, one panel each."""

from collections.abc import Container
from itertools import cycle
from math import ceil
from textwrap import fill

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from explainee.display.style import series_colours
from explainee.report.canvas import MUTED, WIDTH, Chart, label
from explainee.stats.measures import of_measure
from explainee.stats.specification import Specification
from explainee.wording import capitalised


def measures_chart(specification: Specification, measures: pd.DataFrame, unplotted: Container[str]) -> Chart:
    outcomes = [outcome for outcome in specification.outcomes if outcome.column not in unplotted]
    conditions = specification.conditions
    palette = series_colours(list(conditions))
    colours = [palette[key] for key in conditions]
    places = range(len(conditions))
    columns = min(len(outcomes), 2)
    lines = ceil(len(outcomes) / columns)
    figure = Figure(figsize=(WIDTH * columns + 0.5, lines * (0.8 + 0.25 * len(conditions)) + 0.4))
    figure.set_layout_engine("constrained", h_pad=0.1, wspace=0.06)
    markers = cycle("Dxs+")
    for panel, outcome in enumerate(outcomes):
        axes = figure.add_subplot(lines, columns, panel + 1, ylim=(len(conditions) - 0.5, -0.5))
        rows = of_measure(measures, outcome, conditions)
        axes.hlines(places, rows["low"], rows["high"], colors=colours)
        axes.scatter(rows["estimate"], places, color=colours, zorder=3)
        for yardstick in outcome.yardsticks:
            values = of_measure(measures, yardstick, conditions)["estimate"]
            axes.plot(
                values, places, next(markers), color=MUTED, ms=5, fillstyle="none", label=yardstick.label
            )
        axes.set_title(fill(label(capitalised(outcome.label), 80), 40))
        axes.set_yticks(places, [label(text) for text in conditions.values()])
        axes.tick_params(labelleft=panel % columns == 0)
        axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        if outcome.family == "binary":
            unit = "%" if outcome.is_share else ""
            axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0, symbol=unit))
        if outcome.minus:
            axes.axvline(0, color=MUTED, linewidth=0.8)
            axes.set_xlabel("Percentage points" if outcome.family == "binary" else "")
        axes.grid(axis="x", color="#e5e7eb")
        axes.set_axisbelow(True)
    if any(outcome.yardsticks for outcome in outcomes):
        figure.legend(loc="outside lower center", ncols=2)
    return Chart("measures", "Measures in each condition, with 95% intervals", figure, wide=columns > 1)
