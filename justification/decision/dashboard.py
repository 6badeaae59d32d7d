from collections import Counter, defaultdict

from django.db.models import Count, Q
from django.template.loader import render_to_string

from annotation.models import Trial
from explainee.narrative.decisions import CONDITIONS
from studies.models import Study


def accuracy_so_far(study: Study) -> str:
    should_act = {item.pk: item.data["outcome"] == study.settings["act_on"] for item in study.items.all()}
    trials = Trial.objects.filter(participant__in=study.participants.usable(), display_index__isnull=False)
    cells = trials.values_list("condition", "item").annotate(
        Count("pk"), acts=Count("pk", filter=Q(answer__decision="act"))
    )
    tallies: dict[str, Counter[str]] = defaultdict(Counter)
    for condition, item, count, acts in cells:
        tallies[condition].update(
            all=count, base=count * should_act[item], right=acts if should_act[item] else count - acts
        )
    rows = [(label, dict(tallies[name])) for name, label in CONDITIONS.items() if name in tallies]
    return render_to_string("justification/dashboard.html", {"conditions": rows}) if rows else ""
