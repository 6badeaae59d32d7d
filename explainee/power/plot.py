"""Power against participants and cost, in a panel for each effect."""

from functools import partial
from math import ceil
from textwrap import fill

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from explainee.power.plan import BasePlan
from explainee.report.canvas import ACCENT, MUTED, SIGNAL, render, styled
from explainee.wording import capitalised, counted

MOST_COLUMNS = 3
PANEL_WIDTH, PANEL_HEIGHT = 3.1, 2.5
CHARACTERS = 38
"""What fits on one line above a panel."""
BOLD_CHARACTERS = 29


@styled()
def power_svg(plan: BasePlan, table: pd.DataFrame, titles: list[str], target: float) -> str:
    """`titles` follow the effects of the table."""
    columns = min(MOST_COLUMNS, len(titles))
    lines = ceil(len(titles) / columns)
    each = plan.cost_of_usable
    figure = Figure(figsize=(columns * PANEL_WIDTH, lines * PANEL_HEIGHT + 0.55))
    # The layout misjudges the axis of costs, whose place depends on the panel's final height.
    figure.set_layout_engine(
        "constrained", hspace=0.06, wspace=0.04, rect=(0, 0.04 / lines, 1, 1 - 0.04 / lines)
    )
    studies = counted(plan.replicates, "study")
    heading = f"Simulated power, with 95% Monte Carlo intervals; {studies} of each size"
    figure.suptitle(fill(heading, CHARACTERS * columns), x=0.005, ha="left", color=SIGNAL)
    for place, (_, rows) in enumerate(table.groupby("effect", sort=False)):
        axes = figure.add_subplot(lines, columns, place + 1, xlabel="Participants", ylim=(-0.03, 1.03))
        axes.set_title(fill(capitalised(titles[place]), BOLD_CHARACTERS), fontweight="bold")
        axes.set_ylabel("" if place % columns else "Power")
        axes.axhline(target, color=MUTED, linestyle=":", linewidth=1)
        axes.vlines(rows["participants"], rows["lower"], rows["upper"], color=ACCENT, linewidth=4, alpha=0.3)
        axes.plot(rows["participants"], rows["power"], "o-", color=ACCENT, markersize=3.5)
        axes.set_xlim(0, 1.06 * plan.participants[-1])
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        cost = axes.secondary_xaxis(
            -0.3, functions=(partial(np.multiply, each), partial(np.multiply, 1 / each))
        )
        cost.set_xlabel("Cost", color=MUTED)
        cost.tick_params(colors=MUTED)
        cost.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    return render(figure).decode()
