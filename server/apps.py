from importlib import import_module

from django.apps import AppConfig


class ServerConfig(AppConfig):
    name = "server"

    def ready(self) -> None:
        # The apps send their tasks to Celery's default app, which must be ours by then.
        import_module("server.celery")
        import_module("server.doctor.probes")
