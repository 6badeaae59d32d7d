"""How well the model fits, and how well it predicts new readers."""

from collections.abc import Iterator

import numpy as np
from matplotlib.ticker import PercentFormatter
from scipy.special import ndtri

from explainee.perception.results import Results
from explainee.report.canvas import ACCENT, MUTED, SIGNAL, new_chart
from explainee.report.content import Block, Text

QUANTILES = 150


def diagnostics(fit: Results) -> Iterator[Block]:
    found = fit.diagnostics
    yield Text(
        f"The fit {'converged' if fit.estimate.converged else 'did not converge'}. On the ratings it was "
        f"fitted to, its likeliest rating is the one given in {found.exact:.0%} of cases and within one "
        f"point in {found.within_one:.0%}. Its expected rating is off by {found.mean_error:.2f} points on "
        "average."
    )
    chart, axes = new_chart(
        "diagnostic-ratings",
        "Ratings given (bars) and predicted (dots). They should agree.",
        "Rating",
        "Share",
    )
    axes.bar(found.shares.index, found.shares["observed"], color=ACCENT, alpha=0.35)
    axes.plot(found.shares["predicted"], "o", color=ACCENT)
    axes.set_xticks(found.shares.index)
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    yield chart

    chart, axes = new_chart(
        "diagnostic-calibration",
        "Mean rating in groups of rising prediction. The dots should follow the line.",
        "Predicted rating",
        "Mean rating given",
    )
    axes.plot([1, 7], [1, 7], color=MUTED, linewidth=0.6)
    axes.plot(found.calibration["predicted"], found.calibration["observed"], "o", color=ACCENT, ms=4)
    axes.set(xticks=range(1, 8), yticks=range(1, 8))
    yield chart

    chart, axes = new_chart(
        "diagnostic-residuals",
        "Randomized quantile residuals. Ends that leave the line mean more stray ratings than expected.",
        "Normal quantile",
        "Residual",
    )
    normal = ndtri((np.arange(len(found.residuals)) + 0.5) / len(found.residuals))
    shown = np.unique(np.searchsorted(normal, np.linspace(normal[0], normal[-1], QUANTILES)))
    axes.axline((0, 0), slope=1, color=MUTED, linewidth=0.6)
    axes.plot(normal[shown], np.sort(found.residuals)[shown], "o", color=ACCENT, ms=2)
    yield chart

    chart, axes = new_chart(
        "diagnostic-participants",
        "How closely each participant follows saliency. Anyone near zero ignored it.",
        "Correlation of rating and saliency",
        "Participants",
    )
    lowest = min(np.floor(found.correlations.min() * 10) / 10, 0)
    axes.hist(found.correlations.clip(max=1), np.linspace(lowest, 1, 21).tolist(), color=ACCENT, rwidth=0.9)
    axes.locator_params("y", integer=True)
    yield chart


def validation(fit: Results) -> list[Block]:
    if (result := fit.checks.validation) is None:
        return []
    chart, axes = new_chart(
        "cross-validation",
        "Each held-out participant's gain over saliency alone. Above zero the model is better. "
        "The line and band are the mean and its 95% interval.",
        "Participants, by gain",
        "Gain in log loss",
        left=0.21,
    )
    axes.axhline(0, color=MUTED, linewidth=0.6)
    axes.axhspan(*result.gain_interval, color=SIGNAL, alpha=0.15, lw=0)
    axes.axhline(result.gain, color=SIGNAL, linewidth=1.2)
    axes.plot(sorted(result.participant_gains), "o", color=ACCENT, ms=3)
    axes.set_xticks([])
    return [Text(result.describe()), chart]
