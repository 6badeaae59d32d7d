"""Calibration: whether what people call 70% likely comes about in 70% of cases."""

import numpy as np
import pandas as pd
from matplotlib.ticker import PercentFormatter

from explainee.analysis.answers import Answers
from explainee.display.style import series_colours
from explainee.report.canvas import MUTED, Chart, label, new_chart
from explainee.report.content import Block, Section, Text

COLUMNS = ["question", "condition", "bin_from", "bin_to", "stated", "observed", "n"]
# With fewer answers in a condition, ten bins would mostly show noise.
ANSWERS_FOR_TEN_BINS = 500
KEY = (
    "Each point holds the answers of one range of probabilities, and its area grows with their number. On "
    "the diagonal, people are calibrated. Below it, they state a higher probability than is observed."
)


def calibration_table(answers: Answers) -> pd.DataFrame:
    """Return the rows of calibration-curve.csv. It is empty if no question asks for a probability."""
    tables = []
    for number, question in answers.design.probabilities.items():
        names = {f"question_{number}": "stated", f"happened_{number}": "observed"}
        if not set(names) <= set(answers.rows):
            continue
        rows = answers.rows[["condition", *names]].rename(columns=names).dropna()
        count = 10 if rows["condition"].value_counts().min() >= ANSWERS_FOR_TEN_BINS else 5
        place = np.floor((count * rows["stated"]).round(9)).clip(upper=count - 1)
        bins = rows.assign(bin_from=place / count, bin_to=(place + 1) / count).groupby(
            COLUMNS[1:4], as_index=False
        )
        table = bins.agg(stated=("stated", "mean"), observed=("observed", "mean"), n=("stated", "size"))
        tables.append(table.assign(question=question.column)[COLUMNS])
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=COLUMNS)


def calibration_section(answers: Answers) -> Section:
    texts = {each.column: each.text for each in answers.design.questions}
    questions = calibration_table(answers).groupby("question", sort=False)
    blocks: list[Block] = [
        _chart(f"calibration-{place}", texts[column], rows, answers)
        for place, (column, rows) in enumerate(questions, start=1)
    ]
    return Section("calibration", "Calibration", [*blocks, Text(KEY, "aside")] if blocks else [])


def _chart(name: str, question: str, table: pd.DataFrame, answers: Answers) -> Chart:
    caption = f"Calibration of the answers to “{question}”"
    chart, axes = new_chart(name, caption, "Stated probability", "Observed share", height=3.2, left=0.2)
    axes.plot([0, 1], [0, 1], "--", color=MUTED, linewidth=0.8)
    for key, colour in series_colours(list(answers.labels)).items():
        rows = table[table["condition"] == key]
        axes.plot(
            rows["stated"], rows["observed"], color=colour, linewidth=1, label=label(answers.labels[key])
        )
        axes.scatter(
            rows["stated"], rows["observed"], 4 + 60 * rows["n"] / table["n"].max(), colour, clip_on=False
        )
    axes.set(xlim=(0, 1.04), ylim=(0, 1.04))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1))
    if len(answers.labels) > 1:
        axes.legend(loc="best")
    return chart
