"""The embedded broker: a SQLite file that stands in for Redis."""

import sqlite3
from contextlib import closing

QUEUES = ("short", "long")
# Kombu only hides a delivered message, and the scheduler alone sends 20,000 a day.
FORGET_DELIVERED = """
    CREATE TRIGGER IF NOT EXISTS forget_delivered AFTER UPDATE OF visible ON kombu_message
    WHEN NOT NEW.visible BEGIN DELETE FROM kombu_message WHERE id = NEW.id; END
"""


def prepare() -> None:
    from django.conf import settings

    from server.celery import app

    if settings.REDIS_URL:
        return
    with app.connection_for_write() as connection:
        for queue in QUEUES:
            connection.default_channel.queue_declare(queue)
        connection.default_channel.session.close()
    with closing(sqlite3.connect(settings.EMBEDDED_BROKER_FILE, timeout=30)) as database:
        database.execute(FORGET_DELIVERED)


def renew() -> None:
    """Call before any worker starts, since two that both create the tables collide.

    Jobs that the last stop interrupted start again at once.
    """
    from django.conf import settings

    from studies.models import Job
    from studies.services import jobs

    if not settings.REDIS_URL:
        prepare()
        jobs.requeue(Job.objects.filter(state__in=Job.PENDING))
