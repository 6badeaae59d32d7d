"""The consent text: what the templates start from, and its versions."""

from django.utils.translation import gettext as _

from explainee.design.stages import Consent
from studies.models import ConsentVersion, Study


def standard(task: str, *, names_a_model: bool = True) -> Consent:
    """Return a consent in the active language. [[Double brackets]] mark what only the researcher can say.

    It is read before anyone has a condition, so it names no model where a condition may have none.
    """
    if names_a_model:
        purpose = _(
            "This study looks at how people read explanations of computer predictions. It is run by "
            "[[your name and institution]]. {task}"
        )
    else:
        purpose = _(
            "This study looks at how people make judgements. It is run by [[your name and institution]]. "
            "{task}"
        )
    paragraphs = [
        _("## Would you like to take part?"),
        purpose.format(task=task),
        _("### Your data"),
        _(
            "We store your answers, your comments, the time that each answer takes and whether this tab was "
            "in view. If you came from a platform, we store your id there in order to pay you and to keep "
            "you from taking part twice. We may publish the answers and comments, without that id."
        ),
        _("### Your choice"),
        _(
            "Taking part is voluntary, and you must be 18 or older. You can stop at any time. The link "
            "“Withdraw from the study” at the foot of the page deletes your answers, also after you have "
            "finished."
        ),
        _("For questions, write to [[your contact address]]."),
    ]
    return Consent(text="\n\n".join(paragraphs), records_events=True)


def whole_text(study: Study) -> str:
    """Return the researcher's text, and a sentence on events if the study records them."""
    text = study.stages.consent.text
    return f"{text}\n\n{study.words['events_recorded']}" if study.records_events else text


def publish(study: Study) -> ConsentVersion:
    """The version that holds the study's present consent text. Needs the lock."""
    latest, text = study.consent_versions.last(), whole_text(study)
    # A browser sends an untouched text back with other line ends.
    if latest and latest.text.strip().splitlines() == text.strip().splitlines():
        return latest
    return study.consent_versions.create(number=latest.number + 1 if latest else 1, text=text)


def on_offer(study: Study) -> ConsentVersion:
    """A draft has no version yet, so its previews get one that is not stored."""
    return study.consent_versions.last() or ConsentVersion(number=0, text=whole_text(study))
