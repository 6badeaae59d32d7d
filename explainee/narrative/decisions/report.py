"""A decision study's report, as one self-contained page."""

import base64
import math
from collections.abc import Sequence
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from explainee import __version__
from explainee.narrative.decisions import CONDITIONS
from explainee.narrative.decisions.inference import MIN_CLUSTERS
from explainee.narrative.decisions.measures import MEANS, MEASURES, YARDSTICKS, Results
from explainee.narrative.decisions.plot import measures_figure
from explainee.narrative.names import listed

ALPHA = 0.05
CHANGES = {
    "accuracy": ("decided rightly more often", "decided rightly less often"),
    "precision": ("were more often right when they acted", "were less often right when they acted"),
    "recall": ("took more of the good chances", "took fewer of the good chances"),
    "f1": ("had a higher F1", "had a lower F1"),
    "mean_return": ("earned more", "earned less"),
    "agreement": ("followed the model more often", "followed the model less often"),
    "followed_right_advice": ("followed right advice more often", "followed right advice less often"),
    "rejected_wrong_advice": ("rejected wrong advice more often", "rejected wrong advice less often"),
    "helpfulness": ("felt helped more often", "felt helped less often"),
    "satisfaction": ("were more satisfied", "were less satisfied"),
}
METHOD = (
    "Accuracy, precision, recall and F1 compare each decision with what really happened, whatever the model "
    "said. Acting is the positive class, and not acting returns 0.",
    "Intervals and tests allow for repeated participants and repeated items: standard errors are clustered "
    "both ways, and t has one degree of freedom fewer than there are participants or items, whichever is "
    "less. Shares have Wilson intervals at their effective sample size.",
    "Holm's adjustment covers the pairwise comparisons within each measure, not the ten measures.",
)


def report_html(results: Results, title: str, *, simulated: bool = False, notes: Sequence[str] = ()) -> str:
    pages = Environment(
        loader=FileSystemLoader(Path(__file__).parent), autoescape=True, undefined=StrictUndefined
    )
    pages.filters |= {"shown": shown, "difference": _difference, "p": _p_value}
    cells = {(row["measure"], row["condition"]): row for row in results.measures.to_dict("records")}
    return pages.get_template("report.html").render(
        title=title,
        simulated=simulated,
        notes=[*notes, *METHOD],
        results=results,
        findings=findings(results),
        cells=cells,
        comparisons=results.comparisons.to_dict("records"),
        plot=base64.b64encode(measures_figure(results.measures, "svg")).decode(),
        conditions={name: CONDITIONS[name] for name in results.measures["condition"].unique()},
        measures=MEASURES,
        yardsticks=YARDSTICKS,
        alpha=ALPHA,
        min_clusters=MIN_CLUSTERS,
        version=__version__,
    )


def findings(results: Results) -> list[str]:
    """In plain words: accuracy beside its yardsticks, then each clear difference from the bare prediction."""
    rows = results.measures.dropna(subset="estimate")
    pooled = (rows["estimate"] * rows["n"]).groupby(rows["measure"]).sum() / rows.groupby("measure")[
        "n"
    ].sum()
    habit = "always" if pooled["base_rate"] >= 0.5 else "never"
    lines = [
        f"Participants decided rightly in {pooled['accuracy']:.1%} of cases. On the same items the model "
        f"was right in {pooled['model_accuracy']:.1%}, and someone who {habit} acted would have been "
        f"right in {max(pooled['base_rate'], 1 - pooled['base_rate']):.1%}."
    ]
    estimates = rows.set_index(["measure", "condition"])["estimate"]
    against_bare = results.comparisons[results.comparisons["first"] == "prediction"]
    for condition, tests in against_bare.groupby("second", sort=False):
        clear = [
            f"{CHANGES[row.measure][int(row.difference < 0)]} "
            f"({shown(estimates[row.measure, condition], row.measure)} "
            f"against {shown(estimates[row.measure, 'prediction'], row.measure)})"
            for row in tests[tests["p_holm"] < ALPHA].itertuples()
        ]
        if tests["p_holm"].isna().all():
            verdict = "there are too few answers for a test"
        elif clear:
            verdict = f"people {listed(clear)}"
        else:
            verdict = "no clear difference, which does not show that there is none"
        lines.append(f"{CONDITIONS[condition]}, compared with the prediction alone: {verdict}.")
    return lines


def shown(value: float, measure: str) -> str:
    if math.isnan(value):
        return "–"
    return (_mean(value, measure) if measure in MEANS else f"{value:.1%}").replace("-", "−")


def _difference(value: float, measure: str) -> str:
    if math.isnan(value):
        return "–"
    size = _mean(abs(value), measure) if measure in MEANS else f"{abs(value) * 100:.1f} points"
    return ("−" if value < 0 else "+") + size


def _mean(value: float, measure: str) -> str:
    # A return may be a fraction of a price or a sum of money.
    return f"{value:,.2f}" if measure == "satisfaction" or abs(value) >= 1 else f"{value:.4f}"


def _p_value(value: float) -> str:
    return "–" if math.isnan(value) else "< 0.001" if value < 0.001 else f"{value:.3f}"
