"""How people differ in an effect: a chart of each one's, and sentences."""

import math

import numpy as np

from explainee.comparison.verdict_blocks import decimals_for
from explainee.report.canvas import ACCENT, MUTED, SIGNAL, Chart, new_chart
from explainee.stats.people import net_of_noise
from explainee.stats.regression import Estimates
from explainee.wording import counted, number

STRONGEST_SHARE = 0.1


def people_sentences(sizes: Estimates, noun: str) -> str:
    """`sizes` has each person's effect, in the direction in which the average one is positive."""
    values, margins = sizes.values, sizes.margins()
    with_it, against_it = (values > margins).sum(), (values < -margins).sum()
    count = math.ceil(STRONGEST_SHARE * len(values))
    mean, rest = values.mean(), np.sort(net_of_noise(sizes))[:-count].mean()
    decimals = decimals_for(mean)
    carriers = "A few carry most of it" if rest < mean / 2 else "It does not rest on a few"
    strongest = "strongest" if count == 1 else f"{count} strongest"
    return (
        f"Of {counted(len(values), noun)}, {(values > 0).sum()} lean this way. Taken alone, "
        f"{with_it or 'none'} clearly {'shows' if with_it < 2 else 'show'} it and {against_it or 'none'} the "
        f"opposite. {carriers}: without the {strongest}, it is about {number(rest, decimals)}."
    )


def people_chart(name: str, caption: str, sizes: Estimates, noun: str, unit: str) -> Chart:
    order = np.argsort(sizes.values)
    values, margins = sizes.values[order], sizes.margins()[order]
    chart, axes = new_chart(name, caption, f"Each {noun}, from the least to the most", unit)
    places = 1 + np.arange(len(values))
    axes.vlines(places, values - margins, values + margins, color=ACCENT, alpha=0.3, linewidth=1)
    axes.plot(places, values, "o", color=ACCENT, ms=2.5)
    axes.axhline(0, color=MUTED, linewidth=0.6, zorder=0)
    axes.axhline(values.mean(), color=SIGNAL, linewidth=1, linestyle="--")
    axes.set_xticks([])
    return chart
