"""Partial effects, interactions, and the differences between displays."""

from collections.abc import Iterator, Sequence
from math import ceil
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from scipy.spatial import KDTree

from explainee.gamm.columns import ORDER, PLAIN_NAMES, SALIENCY, display_name
from explainee.gamm.effects import Z_95, Effect, Effects
from explainee.gamm.report.canvas import (
    ACCENT,
    COLOURS,
    DASHES,
    HEIGHT,
    MUTED,
    SIGNAL,
    Chart,
    label,
    new_chart,
)
from explainee.gamm.report.phrases import PHRASES, listed, sentence_case, short_number
from explainee.gamm.specification import Term
from explainee.gamm.tables import ALPHA, p_text

if TYPE_CHECKING:
    from explainee.gamm.result import Fit

EFFECT_AXIS = "Effect (latent scale)"
MAX_LEVELS = 40
# An axis at least this long keeps an effect that is shrunk to nothing from filling the plot.
LEAST_REACH = 0.25
TOO_FAR = 0.12


def partial_effects(fit: "Fit") -> Iterator[Chart]:
    """With several displays, these are the comparison plots."""
    effects = fit.effects
    for covariate in effects.covariates:
        tests = [
            (f"{display_name(found.display)}: " if found.display else "") + _test(fit, found.term)
            for found in fit.findings
            if found.covariate == covariate
        ]
        name, caption = f"effect-{covariate}", f"{sentence_case(PLAIN_NAMES[covariate])} ({'; '.join(tests)})"
        if effects.term(covariate, effects.displays[0]).categorical:
            if covariate != ORDER:
                yield _levels_chart(effects, covariate, name, caption)
            continue
        chart, axes = new_chart(name, caption, PHRASES[covariate].axis, EFFECT_AXIS)
        if any(
            term.kind == "interaction" and covariate in term.covariates for term in fit.specification.terms
        ):
            total = effects.of(covariate, interactions=True)
            axes.plot(total.at, total.values, "--", color="black", linewidth=1, zorder=3)
        _add_legend(chart, draw_curves(axes, effects, covariate), effects)
        yield chart


def _test(fit: "Fit", term: str) -> str:
    fitted = fit.estimate.terms[term]
    p_value = p_text(fitted.p_value)
    freedom = f"edf {fitted.edf:.2f}" if "(" in term else f"df {fitted.edf:.0f}"
    return f"{freedom}, " + f"p {p_value if p_value.startswith('<') else '= ' + p_value}".replace(" ", "\xa0")


def _each_display(effects: Effects, covariate: str) -> list[Effect]:
    return [effects.of(covariate, display) for display in effects.displays]


def draw_curves(axes: Axes, effects: Effects, covariate: str) -> list[Artist]:
    """Returns a line for each display."""
    curves, lines = _each_display(effects, covariate), []
    for index, curve in enumerate(curves):
        colour, margin = COLOURS[index % len(COLOURS)], Z_95 * curve.errors
        axes.fill_between(
            curve.at, curve.values - margin, curve.values + margin, color=colour, alpha=0.17, lw=0
        )
        lines += axes.plot(curve.at, curve.values, DASHES[index % len(DASHES)], color=colour, linewidth=1.6)
    _frame(axes, curves[0])
    return list(lines)


def display_labels(effects: Effects) -> list[str]:
    return [label(display_name(display)) for display in effects.specification.displays]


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
    series = _each_display(effects, covariate)
    first, rows = series[0], len(effects.specification.rows)
    shown = np.argsort(-first.shares, kind="stable")[:MAX_LEVELS]
    if len(shown) < len(first.at):
        caption += f", the {MAX_LEVELS} most frequent"
    shown = shown[np.argsort(first.values[shown], kind="stable")]
    height = max(HEIGHT, 0.7 + (0.08 + 0.05 * len(series)) * len(shown))
    chart, axes = new_chart(name, f"{caption}. Counts in brackets.", EFFECT_AXIS, "", height=height)
    marks = []
    for index, effect in enumerate(series):
        places = np.arange(len(shown)) + ((len(series) - 1) / 2 - index) * 0.7 / len(series)
        style = {"color": COLOURS[index % len(COLOURS)], "fmt": "osD^"[index % 4], "ms": 3, "lw": 0.9}
        marks.append(axes.errorbar(effect.values[shown], places, xerr=Z_95 * effect.errors[shown], **style))  # type: ignore[arg-type]
    _add_legend(chart, marks, effects)
    names = [f"{label(first.at[level])} ({round(first.shares[level] * rows):,})" for level in shown]
    axes.set_yticks(range(len(shown)), names, fontsize=7.5)
    axes.axvline(0, color=MUTED, linewidth=0.6, zorder=0)
    # A level with one extreme rating has an endless interval, which must not flatten the others.
    reach = np.clip(np.abs(axes.get_xlim()), LEAST_REACH, 6)
    axes.set(xlim=(-reach[0], reach[1]), ylim=(-0.7, len(shown) - 0.3))
    chart.figure.subplots_adjust(left=min(0.06 + 0.0175 * max(map(len, names)), 0.7))
    return chart


def interactions(fit: "Fit") -> Iterator[Chart]:
    for term in fit.specification.terms:
        if term.kind == "interaction" and fit.estimate.terms[term.label].p_value < ALPHA:
            yield _surface_chart(fit, term)


def _surface_chart(fit: "Fit", term: Term) -> Chart:
    first, second = term.covariates
    chart, axes = new_chart(
        f"interaction-{first}-{second}",
        f"{sentence_case(PLAIN_NAMES[first])} × {PLAIN_NAMES[second]} ({_test(fit, term.label)})",
        PHRASES[first].axis,
        sentence_case(PLAIN_NAMES[second]),
        right=0.88,
    )
    rated = fit.specification.rows[[first, second]].to_numpy()
    grid, span = np.column_stack(list(fit.specification.grid(term).values())), np.ptp(rated, axis=0)
    surface = fit.effects.surface(term)
    distances, _ = KDTree(rated / span).query(grid / span)
    surface = np.ma.masked_where(distances.reshape(surface.shape) > TOO_FAR, surface)
    reach = max(np.abs(surface).max(), LEAST_REACH)
    levels = MaxNLocator(12, steps=[1, 2, 5, 10], symmetric=True).tick_values(-reach, reach)
    filled = axes.contourf(*fit.specification.axes(term), surface.T, levels=levels, cmap="RdBu_r")
    axes.set_facecolor("#d1d5db")
    chart.figure.colorbar(filled, fraction=0.07)
    return chart


def differences(fit: "Fit") -> Iterator[Chart]:
    displays = fit.specification.displays
    for comparison in fit.comparisons:
        if (difference := comparison.difference) is None:
            continue
        effect, margin, display = difference.effect, difference.margin, str(comparison.other.display)
        stretches = [
            f"at {short_number(low)}" if low == high else f"from {short_number(low)} to {short_number(high)}"
            for low, high in difference.stretches
        ]
        where = f"significant {listed(stretches)}" if stretches else "nowhere significant"
        chart, axes = new_chart(
            f"difference-{displays.index(display)}-{effect.covariate}",
            f"{sentence_case(PLAIN_NAMES[effect.covariate])}: {display_name(display)} minus "
            f"{display_name(displays[0])}, {where}",
            PHRASES[effect.covariate].axis,
            "Difference (latent scale)" if effect.covariate == SALIENCY else "Difference in effect",
        )
        axes.fill_between(
            effect.at, effect.values - margin, effect.values + margin, color=ACCENT, alpha=0.17, lw=0
        )
        axes.plot(effect.at, effect.values, color=ACCENT, linewidth=1.6)
        half_step = min(np.diff(effect.at).max() / 2, np.ptp(effect.at) / 100)
        for low, high in difference.stretches:
            axes.axvspan(low - half_step, high + half_step, color=SIGNAL, alpha=0.14, lw=0, zorder=0)
            axes.axvspan(low - half_step, high + half_step, ymin=0.975, color=SIGNAL, lw=0)
        _frame(axes, effect)
        yield chart
