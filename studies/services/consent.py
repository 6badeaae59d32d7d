"""Versions of the consent text."""

from studies.models import ConsentVersion, Study


def publish(study: Study) -> ConsentVersion:
    """The version that holds the study's present consent text. Needs the lock."""
    latest = study.consent_versions.last()
    # A browser sends an untouched text back with other line ends.
    if latest and latest.text.strip().splitlines() == study.consent.strip().splitlines():
        return latest
    return study.consent_versions.create(number=latest.number + 1 if latest else 1, text=study.consent)
