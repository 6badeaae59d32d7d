from collections import Counter, defaultdict
from collections.abc import Mapping

from django.db.models import Count, Q
from django.template.loader import render_to_string

from annotation.models import Trial
from studies.models import Study


def accuracy_so_far(study: Study, should_act: Mapping[int, bool]) -> str:
    """`should_act` tells, by the key of each item, whether acting on it is right."""
    trials = Trial.objects.ratings().filter(participant__in=study.participants.usable())
    cells = trials.values_list("condition", "item").annotate(
        Count("pk"), acts=Count("pk", filter=Q(answer__decision="act"))
    )
    tallies: dict[str, Counter[str]] = defaultdict(Counter)
    for condition, item, count, acts in cells:
        tallies[condition].update(
            all=count, base=count * should_act[item], right=acts if should_act[item] else count - acts
        )
    rows = [(label, dict(tallies[name])) for name, label in study.condition_labels.items() if name in tallies]
    return render_to_string("paradigms/decisions_so_far.html", {"conditions": rows}) if rows else ""
