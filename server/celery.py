"""The Celery app."""

from celery import Celery

app = Celery("explainee")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
app.set_default()
