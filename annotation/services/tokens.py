"""The signed token that stands in for a cookie. It opens one participant's pages and nothing else."""

import re

from django.core.signing import BadSignature, Signer
from django.urls import reverse

from studies.models import Participant, Study
from studies.models.participant import new_pseudonym

SALT = "explainee.participant"


def token_for(participant: Participant) -> str:
    return Signer(salt=SALT, sep=".").sign(participant.pseudonym)


def pseudonym_in(token: str) -> str | None:
    try:
        return Signer(salt=SALT, sep=".").unsign(token)
    except BadSignature:
        return None


def preview_pseudonym(study: Study) -> str:
    """It names the study, so that a preview which a save has ended can still lead back there."""
    return f"preview-{study.pk}-{new_pseudonym()}"


def study_previewed_by(token: str) -> Study | None:
    found = re.match(r"preview-(\d+)-", pseudonym_in(token) or "")
    return Study.objects.filter(pk=found[1]).first() if found else None


def page_of(participant: Participant) -> str:
    return reverse("participate", args=[token_for(participant)])
