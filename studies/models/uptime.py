from django.db import models


class Uptime(models.Model):
    """When participants could last reach this server at one of its public addresses."""

    address = models.CharField(max_length=300, unique=True)
    up_at = models.DateTimeField()
    problem = models.TextField(blank=True)
    """What the check of the address has met since, once that has lasted long enough to be an outage."""
