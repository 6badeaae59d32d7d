"""Power against participants and cost, in a panel for each effect."""

from functools import partial
from math import ceil
from textwrap import fill

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from explainee.gamm.power_curve import TARGET, PowerCurve
from explainee.gamm.report.canvas import ACCENT, MUTED, SIGNAL

COLUMNS = 3
PANEL_WIDTH, PANEL_HEIGHT = 3.1, 2.5


def power_figure(curve: PowerCurve) -> Figure:
    lines, each = ceil(len(curve.effects) / COLUMNS), curve.plan.cost_of_usable
    figure = Figure(figsize=(COLUMNS * PANEL_WIDTH, lines * PANEL_HEIGHT + 0.3))
    figure.set_layout_engine("constrained", hspace=0.06, wspace=0.04)
    figure.suptitle(
        f"Simulated power, with 95% Monte Carlo intervals; {curve.plan.replicates:,} studies of each size",
        x=0.005,
        ha="left",
        color=SIGNAL,
    )
    for place, (effect, rows) in enumerate(curve.table.groupby("effect", sort=False)):
        axes = figure.add_subplot(lines, COLUMNS, place + 1, xlabel="Participants", ylim=(-0.03, 1.03))
        axes.set_title(fill(curve.title(effect).capitalize(), 40), fontweight="bold")
        axes.set_ylabel("" if place % COLUMNS else "Power")
        axes.axhline(TARGET, color=MUTED, linestyle=":", linewidth=1)
        axes.vlines(rows["participants"], rows["low"], rows["high"], color=ACCENT, linewidth=4, alpha=0.3)
        axes.plot(rows["participants"], rows["power"], "o-", color=ACCENT, markersize=3.5)
        axes.set_xlim(0, 1.06 * curve.plan.participants[-1])
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        cost = axes.secondary_xaxis(
            -0.3, functions=(partial(np.multiply, each), partial(np.multiply, 1 / each))
        )
        cost.set_xlabel("Cost", color=MUTED)
        cost.tick_params(colors=MUTED)
        cost.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    return figure
