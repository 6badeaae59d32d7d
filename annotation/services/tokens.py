"""The signed token that stands in for a cookie. It opens one participant's pages and nothing else."""

import re
from functools import lru_cache

from django.conf import settings
from django.core.signing import BadSignature, Signer
from django.urls import reverse

from studies.models import Participant, Study
from studies.models.participant import new_pseudonym

SALT = "explainee.participant"


def token_for(participant: Participant) -> str:
    return Signer(salt=SALT, sep=".").sign(participant.pseudonym)


def pseudonym_in(token: str) -> str | None:
    try:
        return _verified(token, settings.SECRET_KEY)
    except BadSignature:
        return None


@lru_cache(maxsize=2_048)
def _verified(token: str, key: str) -> str:
    """Return the pseudonym in a token. Valid tokens are cached, since every answer sends one again."""
    return Signer(key=key, salt=SALT, sep=".").unsign(token)


def preview_pseudonym(study: Study) -> str:
    """It names the study, so that a preview which a save has ended can still lead back there."""
    return f"preview-{study.pk}-{new_pseudonym()}"


def study_previewed_by(token: str) -> Study | None:
    found = re.match(r"preview-(\d+)-", pseudonym_in(token) or "")
    return Study.objects.filter(pk=found[1]).first() if found else None


def page_of(participant: Participant) -> str:
    return reverse("participate", args=[token_for(participant)])
