"""The dashboard's chart of mean ratings against saliency."""

from django.db.models import Avg, FloatField
from django.db.models.fields.json import KT
from django.db.models.functions import Cast, Floor, Least
from django.template.loader import render_to_string

from annotation.models import Trial
from explainee.display.style import series_colours
from explainee.perception.columns import SCALE
from studies.models import Study

BINS = 10
LEFT, WIDTH, BOTTOM, HEIGHT = 40, 440, 190, 180


def ratings_against_saliency(study: Study) -> str:
    saliency = Cast(KT("shown__saliency"), FloatField())
    counted = study.participants.counted().filter(exclusion_reason="")
    means = (
        Trial.objects.ratings()
        .filter(participant__in=counted)
        # A rating stays blank if its time runs out.
        .exclude(answer__rating=None)
        .values("condition", bin=Least(Floor(saliency * BINS), BINS - 1.0))
        .annotate(x=Avg(saliency), y=Avg(Cast(KT("answer__rating"), FloatField())))
        .order_by("bin")
    )
    colours = series_colours(list(study.condition_labels))
    lines = [
        {"label": label, "colour": colours[name], "points": points}
        for name, label in study.condition_labels.items()
        if (points := [(_x(row["x"]), _y(row["y"])) for row in means if row["condition"] == name])
    ]
    context = {
        "lines": lines,
        "ratings": [(rating, _y(rating)) for rating in SCALE],
        "saliencies": [(f"{share:g}", _x(share)) for share in (0, 0.25, 0.5, 0.75, 1)],
    }
    return render_to_string("paradigms/ratings_chart.html", context)


def _x(saliency: float) -> int:
    return round(LEFT + WIDTH * saliency)


def _y(rating: float) -> int:
    return round(BOTTOM - HEIGHT * (rating - SCALE[0]) / (SCALE[-1] - SCALE[0]))
