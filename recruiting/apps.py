from importlib import import_module

from django.apps import AppConfig


class RecruitingConfig(AppConfig):
    name = "recruiting"

    def ready(self) -> None:
        import_module("recruiting.services.prices")
        import_module("recruiting.services.receivers")
