"""The signed token that stands in for a cookie. It opens one participant's pages and nothing else."""

from django.core.signing import BadSignature, Signer
from django.urls import reverse

from studies.models import Participant

SALT = "explainee.participant"


def token_for(participant: Participant) -> str:
    return Signer(salt=SALT, sep=".").sign(participant.pseudonym)


def pseudonym_in(token: str) -> str | None:
    try:
        return Signer(salt=SALT, sep=".").unsign(token)
    except BadSignature:
        return None


def page_of(participant: Participant) -> str:
    return reverse("participate", args=[token_for(participant)])
