"""The consent text: what the templates start from, how its blanks are filled, and its versions."""

import re
from collections.abc import Mapping
from functools import cache

from django.conf import settings
from django.utils import translation
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from explainee.design.stages import Consent
from studies.models import ConsentVersion, Lab, Study
from studies.phrases import is_shipped

# The templates mark in this way what only the researcher can say.
BLANK_TO_FILL = re.compile(r"\[\[(.+?)\]\]")
SENTENCES = {
    "name": gettext_noop(
        "This study looks at how people read explanations of computer predictions. It is run by "
        "[[your name and institution]]. {task}"
    ),
    "controller": gettext_noop("Responsible for the data: [[the data controller]]."),
    "legal_basis": gettext_noop("Legal basis: [[the legal basis]]."),
    "retention": gettext_noop("How long we keep the data: [[the retention period]]."),
    "risks": gettext_noop("Risks of taking part: [[the risks]]."),
    "contact": gettext_noop("For questions, write to [[your contact address]]."),
}
"""Each has one blank, which the detail of the same name in a `Lab` fills."""


def standard(task: str, *, names_a_model: bool = True) -> Consent:
    """Return a consent in the active language. [[Double brackets]] mark what only the researcher can say.

    It is read before anyone has a condition, so it names no model where a condition may have none.
    """
    if names_a_model:
        purpose = _(SENTENCES["name"])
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
        *(_(SENTENCES[name]) for name in ("controller", "legal_basis", "retention")),
        _("### Your choice"),
        _(SENTENCES["risks"]),
        _(
            "Taking part is voluntary, and you must be 18 or older. You can stop at any time. The link "
            "“Withdraw from the study” at the foot of the page deletes your answers, also after you have "
            "finished."
        ),
        _(SENTENCES["contact"]),
    ]
    return Consent(text="\n\n".join(paragraphs), records_events=True)


def details_of(study: Study) -> dict[str, str]:
    """Return what fills the study's blanks, by the names of `Lab.DETAILS`. It is empty without a lab."""
    if not study.is_draft:
        return study.lab_details
    entered = Lab.objects.filter(researcher=study.owner_id).values(*Lab.DETAILS).first()
    return with_usual_details(entered, study.language) if entered else {}


def with_usual_details(entered: Mapping[str, str], language: str) -> dict[str, str]:
    with translation.override(language if is_shipped(language) else "en"):
        usual = {
            "controller": entered["name"],
            "legal_basis": _("your consent, which you can withdraw at any time"),
            "risks": _("none that we know of, beyond those of using a computer"),
        }
    return usual | {name: text for name, text in entered.items() if text}


def filled(text: str, details: Mapping[str, str]) -> str:
    """Return the text with these details in their blanks. Any other blank stays."""

    def filling(blank: re.Match[str]) -> str:
        detail = details.get(_details_by_blank().get(blank[1], ""), blank[0])
        return detail.removesuffix(".") if text.startswith(".", blank.end()) else detail

    return BLANK_TO_FILL.sub(filling, text)


def details_asked_for(text: str) -> set[str]:
    """Return the names of the lab's details for which a text has a blank."""
    return {name for blank in BLANK_TO_FILL.findall(text) if (name := _details_by_blank().get(blank))}


@cache
def _details_by_blank() -> dict[str, str]:
    """In every language that ships, since a researcher may keep a paragraph when they change it."""
    names: dict[str, str] = {}
    for language, _name in settings.LANGUAGES:
        with translation.override(language):
            for name, sentence in SENTENCES.items():
                names[BLANK_TO_FILL.findall(translation.gettext(sentence))[0]] = name
    return names


def whole_text(study: Study) -> str:
    """Return the researcher's text with its blanks filled, and a sentence on events if they are recorded."""
    text = filled(study.stages.consent.text, details_of(study))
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
