from django.conf import settings
from django.db import models


class Lab(models.Model):
    """What a researcher enters once, to fill the blanks of all their consent texts."""

    researcher = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="lab")
    name = models.CharField("your name and institution", max_length=300, help_text="As in “It is run by …”.")
    contact = models.CharField(
        "contact address", max_length=300, help_text="Where participants can send their questions."
    )
    retention = models.CharField(
        "how long data are kept", max_length=500, help_text="For example: 10 years after publication."
    )
    controller = models.CharField(
        "data controller",
        max_length=500,
        blank=True,
        help_text="Who is legally responsible for the data, which is often the university. If this is empty, "
        "the consent repeats your name and institution.",
    )
    legal_basis = models.CharField(
        max_length=500,
        blank=True,
        help_text="If this is empty, the consent says “your consent, which you can withdraw at any time”.",
    )
    risks = models.CharField(
        max_length=1000,
        blank=True,
        help_text="If this is empty, the consent says “none that we know of, beyond those of using a "
        "computer”.",
    )

    DETAILS = ("name", "contact", "retention", "controller", "legal_basis", "risks")
