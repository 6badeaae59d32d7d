"""Partial effects, interactions, and the differences between displays."""

from collections.abc import Iterator, Sequence
from itertools import cycle
from math import ceil
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from scipy.spatial import KDTree

from explainee.display.style import series_colours
from explainee.perception.columns import HEATMAP, ORDER
from explainee.perception.results import Results
from explainee.report.canvas import ACCENT, HEIGHT, MUTED, SIGNAL, Chart, label, new_chart
from explainee.stats.differences import Difference
from explainee.stats.effects import Z_95, Effect, Effects
from explainee.stats.frame import Term
from explainee.stats.regression import ALPHA
from explainee.wording import capitalised, listed, p_phrase, short_number, short_pair

EFFECT_AXIS = "Effect (latent scale)"
MAX_LEVELS = 40
# They keep the displays apart in print.
DASHES = ("-", "--", "-.", ":")
# An axis at least this long keeps an effect that is shrunk to nothing from filling the plot.
LEAST_REACH = 0.25
TOO_FAR = 0.12


def partial_effects(fit: Results) -> Iterator[Chart]:
    """With several displays, these are the comparison plots."""
    effects, specification = fit.effects, fit.specification
    for covariate in effects.covariates:
        tests = [
            (f"{specification.condition_label(found.condition)}: " if found.condition else "")
            + _test(found.p_holm)
            for found in fit.findings
            if found.covariate == covariate
        ]
        name = f"effect-{covariate}"
        caption = f"{capitalised(specification.label(covariate))} ({'; '.join(tests)})"
        if effects.term(covariate, effects.conditions[0]).categorical:
            if covariate != ORDER:
                yield _levels_chart(effects, covariate, name, caption)
            continue
        chart, axes = new_chart(name, caption, specification.covariate(covariate).axis_label, EFFECT_AXIS)
        if any(covariate in term.covariates for term in fit.frame.interactions):
            total = effects.of(covariate, interactions=True)
            axes.plot(total.at, total.values, "--", color="black", linewidth=1, zorder=3)
        _add_legend(chart, draw_curves(axes, effects, covariate), effects)
        yield chart


def _test(p_holm: float) -> str:
    return "not tested" if np.isnan(p_holm) else f"Holm's {p_phrase(p_holm)}".replace(" ", "\xa0")


def _colours(effects: Effects) -> list[str]:
    """One for each of `effects.conditions`."""
    return list(
        series_colours(effects.frame.conditions or [effects.frame.only_condition or HEATMAP]).values()
    )


def _draw_band(
    axes: Axes, effect: Effect | Difference, margin: np.ndarray, colour: str, dashes: str = "-"
) -> Artist:
    axes.fill_between(
        effect.at, effect.values - margin, effect.values + margin, color=colour, alpha=0.17, lw=0
    )
    return axes.plot(effect.at, effect.values, dashes, color=colour, linewidth=1.6)[0]


def draw_curves(axes: Axes, effects: Effects, covariate: str) -> list[Artist]:
    """Returns a line for each display."""
    lines = []
    for condition, colour, dashes in zip(effects.conditions, _colours(effects), cycle(DASHES)):
        curve = effects.of(covariate, condition)
        lines.append(_draw_band(axes, curve, Z_95 * curve.errors, colour, dashes))
    _frame(axes, curve)
    return lines


def display_labels(effects: Effects) -> list[str]:
    return [label(effects.specification.condition_label(display)) for display in effects.frame.conditions]


def _add_legend(chart: Chart, marks: Sequence[Any], effects: Effects) -> None:
    """Below the plot, where it hides nothing."""
    if labels := display_labels(effects):
        figure, added = chart.figure, 0.2 * ceil(len(labels) / 3)
        old, margins = figure.get_figheight(), figure.subplotpars
        figure.set_figheight(new := old + added)
        figure.subplots_adjust(
            bottom=(margins.bottom * old + added) / new, top=(margins.top * old + added) / new
        )
        figure.legend(marks, labels, loc="lower center", ncols=3, borderaxespad=0, columnspacing=1.2)


def _frame(axes: Axes, effect: Effect) -> None:
    """The zero line, and a rug that has a tick for every half percent of the ratings."""
    axes.axhline(0, color=MUTED, linewidth=0.6, zorder=0)
    ticks = np.unique(
        np.quantile(effect.at, np.linspace(0, 1, 201), weights=effect.shares, method="inverted_cdf")
    )
    axes.plot(
        ticks, np.zeros(len(ticks)), "|", color=MUTED, ms=7, mew=0.5, transform=axes.get_xaxis_transform()
    )
    low, high = axes.get_ylim()
    axes.set(xlim=(effect.at[0], effect.at[-1]), ylim=(min(low, -LEAST_REACH), max(high, LEAST_REACH)))
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10], integer=bool(np.ptp(effect.at) > 3)))


def _levels_chart(effects: Effects, covariate: str, name: str, caption: str) -> Chart:
    series = [effects.of(covariate, condition) for condition in effects.conditions]
    first, rows = series[0], len(effects.frame.rows)
    shown = np.argsort(-first.shares, kind="stable")[:MAX_LEVELS]
    if len(shown) < len(first.at):
        caption += f", the {MAX_LEVELS} most frequent"
    shown = shown[np.argsort(first.values[shown], kind="stable")]
    height = max(HEIGHT, 0.7 + (0.08 + 0.05 * len(series)) * len(shown))
    chart, axes = new_chart(name, f"{caption}. Counts in brackets.", EFFECT_AXIS, "", height=height)
    marks = []
    for index, (effect, colour) in enumerate(zip(series, _colours(effects), strict=True)):
        places = np.arange(len(shown)) + ((len(series) - 1) / 2 - index) * 0.7 / len(series)
        margins = Z_95 * effect.errors[shown]
        marker = "osD^"[index % 4]
        marks.append(
            axes.errorbar(effect.values[shown], places, xerr=margins, color=colour, fmt=marker, ms=3, lw=0.9)
        )
    _add_legend(chart, marks, effects)
    names = [f"{label(first.at[level])} ({round(first.shares[level] * rows):,})" for level in shown]
    axes.set_yticks(range(len(shown)), names, fontsize=7.5)
    axes.axvline(0, color=MUTED, linewidth=0.6, zorder=0)
    # A level with one extreme rating has an endless interval, which must not flatten the others.
    reach = np.clip(np.abs(axes.get_xlim()), LEAST_REACH, 6)
    axes.set(xlim=(-reach[0], reach[1]), ylim=(-0.7, len(shown) - 0.3))
    chart.figure.subplots_adjust(left=min(0.06 + 0.0175 * max(map(len, names)), 0.7))
    return chart


def interactions(fit: Results) -> Iterator[Chart]:
    """Yield the significant ones, and with the model's own tests also those that it calls significant."""
    for term, p_holm in zip(fit.frame.interactions, fit.tests.interactions["p_holm"], strict=True):
        if p_holm < ALPHA or (fit.options.model_tests and fit.estimate.terms[term.label].p_value < ALPHA):
            yield _surface_chart(fit, term, p_holm)


def _surface_chart(fit: Results, term: Term, p_holm: float) -> Chart:
    first, second = map(fit.specification.covariate, term.covariates)
    name = f"interaction-{first.column}-{second.column}"
    caption = f"{capitalised(first.label)} × {second.label} ({_test(p_holm)})"
    chart, axes = new_chart(name, caption, first.axis_label, capitalised(second.label), right=0.88)
    rated = fit.frame.rows[list(term.covariates)].to_numpy()
    grid = np.column_stack(list(fit.frame.grid(term).values()))
    span = np.ptp(rated, axis=0)
    surface = fit.effects.surface(term)
    distances, _ = KDTree(rated / span).query(grid / span)
    surface = np.ma.masked_where(distances.reshape(surface.shape) > TOO_FAR, surface)
    reach = max(np.abs(surface).max(), LEAST_REACH)
    levels = MaxNLocator(12, steps=[1, 2, 5, 10], symmetric=True).tick_values(-reach, reach)
    filled = axes.contourf(*fit.frame.axes(term), surface.T, levels=levels, cmap="RdBu_r")
    axes.set_facecolor("#d1d5db")
    chart.figure.colorbar(filled, fraction=0.07)
    return chart


def differences(fit: Results) -> Iterator[Chart]:
    displays = fit.frame.conditions
    for comparison in fit.comparisons:
        if (difference := comparison.difference) is None:
            continue
        display = str(comparison.other.condition)
        covariate = fit.specification.covariate(comparison.other.covariate)
        pair = " minus ".join(map(fit.specification.condition_label, (display, displays[0])))
        stretches = [
            f"at {short_number(low)}" if low == high else "from {} to {}".format(*short_pair(low, high))
            for low, high in comparison.stretches
        ]
        where = "a significant difference" if comparison.differs else "no significant difference in shape"
        where += f" {listed(stretches)}" if stretches else ""
        chart, axes = new_chart(
            f"difference-{displays.index(display)}-{covariate.column}",
            f"{capitalised(covariate.label)}: {pair}, {where}",
            covariate.axis_label,
            "Difference in rating points",
        )
        _draw_band(axes, difference, difference.margins, ACCENT)
        half_step = np.ptp(difference.at) / 100
        for low, high in comparison.stretches:
            axes.axvspan(low - half_step, high + half_step, color=SIGNAL, alpha=0.14, lw=0, zorder=0)
            axes.axvspan(low - half_step, high + half_step, ymin=0.975, color=SIGNAL, lw=0)
        axes.axhline(0, color=MUTED, linewidth=0.6, zorder=0)
        yield chart
