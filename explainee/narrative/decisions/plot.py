"""The measures with their intervals, one panel each."""

import io
from typing import Literal

import pandas as pd
from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from explainee.narrative.decisions import CONDITIONS
from explainee.narrative.decisions.measures import MEANS, MEASURES
from explainee.narrative.graphic import AGAINST_COLOUR, FOR_COLOUR

PANELS = (
    "accuracy",
    "mean_return",
    "followed_right_advice",
    "rejected_wrong_advice",
    "helpfulness",
    "satisfaction",
)
MARKS = {
    "accuracy": ("base_rate", "model_accuracy"),
    "mean_return": ("always_act_return", "model_return"),
}


def measures_figure(measures: pd.DataFrame, format: Literal["svg", "pdf"], title: str = "") -> bytes:
    figure = Figure(figsize=(8.5, 6.6))
    figure.set_layout_engine("constrained", hspace=0.08, wspace=0.06)
    by_measure = dict(list(measures.groupby("measure")))
    labels = [CONDITIONS[condition] for condition in measures["condition"].unique()]
    positions = range(len(labels))
    for name, axes in zip(PANELS, figure.subplots(3, 2, sharey=True).flat, strict=True):
        rows = by_measure[name]
        axes.hlines(positions, rows["low"], rows["high"], color=FOR_COLOUR)
        axes.plot(rows["estimate"], positions, "o", color=FOR_COLOUR, label="Participants, with 95% interval")
        styles = (("D", "#6b7280", "Always acting (base rate)"), ("x", AGAINST_COLOUR, "Following the model"))
        for yardstick, (marker, colour, label) in zip(MARKS.get(name, ()), styles, strict=False):
            axes.plot(
                by_measure[yardstick]["estimate"], positions, marker, color=colour, markersize=5, label=label
            )
        axes.set_title(MEASURES[name], loc="left", fontsize=11)
        axes.set_yticks(positions, labels)
        axes.set_ylim(len(labels) - 0.5, -0.5)
        axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        if name not in MEANS:
            axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(axis="x", color="#e5e7eb")
        axes.set_axisbelow(True)
    figure.legend(
        *figure.axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=3, frameon=False
    )
    if title:
        figure.suptitle(title, fontsize=11)
    drawing = io.BytesIO()
    with rc_context({"svg.hashsalt": "explainee", "pdf.fonttype": 42}):
        figure.savefig(drawing, format=format)
    return drawing.getvalue()
