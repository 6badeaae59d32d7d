from django.db import models


class FormReceipt(models.Model):
    """A form of the admin panel that was sent lately. See `studies.admin.once`."""

    digest = models.CharField(max_length=64, primary_key=True)
    led_to = models.TextField(blank=True)
    """Blank while the form is being acted on."""
    created_at = models.DateTimeField(auto_now_add=True)
