from importlib import import_module

from django.apps import AppConfig


class JustificationConfig(AppConfig):
    name = "justification"
    verbose_name = "Justifications"

    def ready(self) -> None:
        # These register the kinds of job.
        import_module("justification.services.classifiers")
        import_module("justification.services.data_sets")
