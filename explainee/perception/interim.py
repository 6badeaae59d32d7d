"""Effect curves for a study that is still running. They have no p-values, so as not to invite stopping."""

from math import ceil

from matplotlib.figure import Figure

from explainee.analysis.tables import TableInput
from explainee.perception.columns import WORKER
from explainee.perception.exclusions import select_rows
from explainee.perception.ratings import read_ratings
from explainee.perception.report.effect_charts import EFFECT_AXIS, display_labels, draw_curves
from explainee.perception.settings import specify
from explainee.report.canvas import SIGNAL, render, styled
from explainee.stats import builtin
from explainee.stats.effects import Effects
from explainee.wording import counted

COLUMNS = 4
PANEL_WIDTH, PANEL_HEIGHT = 2.9, 2.2


def interim_curves(ratings: TableInput) -> str:
    """An SVG document of the main model's curves. While ratings are too few, an InputError says so."""
    data = read_ratings(ratings)
    rows = select_rows(data.table).rows
    frame = specify(rows)
    effects = Effects(frame, builtin.fit_model(frame, starts=1))
    numeric = [
        each
        for each in frame.specification.covariates
        if each.column in effects.covariates and not each.categorical
    ]
    lines = ceil(len(numeric) / COLUMNS)
    people = counted(rows[WORKER].nunique(), "simulated participant" if data.simulated else "participant")
    with styled():
        figure = Figure(figsize=(COLUMNS * PANEL_WIDTH, lines * PANEL_HEIGHT + 0.3), layout="constrained")
        for place, covariate in enumerate(numeric):
            axes = figure.add_subplot(lines, COLUMNS, place + 1, xlabel=covariate.axis_label)
            axes.set_ylabel("" if place % COLUMNS else EFFECT_AXIS)
            curves = draw_curves(axes, effects, covariate.column)
        if labels := display_labels(effects):
            figure.legend(curves, labels, loc="outside lower center", ncols=len(labels))
        figure.suptitle(
            f"Interim, from {counted(len(rows), 'rating')} by {people}. "
            "Curves and bands will still move: finish the planned sample before you draw conclusions.",
            x=0.005,
            ha="left",
            color=SIGNAL,
        )
        return render(figure).decode()
