"""Signs that a program, or somebody with a chatbot, gave the answers. None proves it, so none excludes.

No sign looks at how somebody points, types or moves through the page. People who use a keyboard or a screen
reader therefore look like everyone else.
"""

from collections.abc import Sequence

from annotation.models import Event, Trial
from explainee.design.events import EventKind
from studies.models import Participant, Study

LONG_AWAY_SECONDS = 60
# An absence counts from this length on, and absences count once they are this many and this share of the
# cases.
LEAST_AWAY_MS, LEAST_TRIALS_AWAY, LEAST_SHARE_AWAY = 2_000, 3, 0.25
# People copy a few words to look them up.
LEAST_COPIED_CHARACTERS = 40
# People paste their platform id, which is shorter than this.
LONG_PASTE_CHARACTERS = 50
LEAST_SCREENS = 2


def flags_of(study: Study, participant: Participant, trials: Sequence[Trial]) -> list[str]:
    """Return a finished participant's flags."""
    kinds = (EventKind.COPIED, EventKind.PASTED, EventKind.FOLLOWED)
    events = (
        list(Event.objects.filter(trial__participant=participant, kind__in=kinds))
        if study.records_events
        else []
    )

    def screens_with(kind: EventKind, least_characters: int = 0) -> set[int]:
        return {
            each.trial_id for each in events if each.kind == kind and _characters(each) >= least_characters
        }

    # A link opens in another tab, so whoever follows one of the study's own is away for a good reason.
    with_links = screens_with(EventKind.FOLLOWED)
    absences = [trial.away_ms or 0 for trial in trials if trial.pk not in with_links]
    cases = {(trial.stage, trial.item_id) for trial in trials if trial.item_id}
    flags = {
        "away": sum(absences) > LONG_AWAY_SECONDS * 1000,
        "often_away": sum(each >= LEAST_AWAY_MS for each in absences)
        >= max(LEAST_TRIALS_AWAY, LEAST_SHARE_AWAY * len(cases)),
        "copied": len(screens_with(EventKind.COPIED, LEAST_COPIED_CHARACTERS)) >= LEAST_SCREENS,
        "pasted": len(screens_with(EventKind.PASTED)) >= LEAST_SCREENS
        or bool(screens_with(EventKind.PASTED, LONG_PASTE_CHARACTERS)),
        "automation": any(trial.automated for trial in trials),
    }
    return [flag for flag, is_raised in flags.items() if is_raised]


def _characters(event: Event) -> int:
    return int(event.value) if event.value.isdecimal() else 0


def describe_flags(study: Study) -> str:
    """Return the rules in two sentences, whose verbs are in the past or the future as `either` reads them."""
    signs = [
        f"[were|are] away from the tab for over {LONG_AWAY_SECONDS} s or in a quarter of the trials",
        *(["[copied|copy] the text of several cases, [pasted|paste] an answer"] * study.records_events),
        "or [used|use] a browser that a program [drove|drives]",
    ]
    return (
        f"Participants who {', '.join(signs)} [were|will be] flagged for review. A flag alone "
        "[excluded|will exclude] nobody."
    )
